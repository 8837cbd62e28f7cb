//! The worker's side: list the devices, then run jobs until the parent goes away.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    marker::PhantomData,
    sync::{Mutex, OnceLock, mpsc},
    thread,
    time::Duration,
};

use serde::Serialize;

use super::{Job, Message, Order, STOP};
use crate::{
    Error, Identity, Inventory, error::ON_FAILED_CALL, opencl::activity, system, tool::signals,
};

/// How often a worker looks for signs that its driver is alive.
const HEARTBEAT: Duration = Duration::from_millis(200);

/// The pipe to the parent, in a worker that is a process.
static PARENT: OnceLock<Mutex<File>> = OnceLock::new();

/// Where a [`Job`] reports. Every report also shows that the worker is alive.
pub struct Sink<E> {
    send: Box<dyn Fn(String)>,
    identity: Option<Identity>,
    event: PhantomData<E>,
}

impl<E: Serialize> Sink<E> {
    /// Hands `event` to the parent.
    pub fn emit(&self, event: E) {
        self.post(&Message::Event(event));
    }

    /// Says what is being done, and what share of it is finished.
    pub fn progress(&self, share: f64, doing: &str) {
        // JSON has no NaN or infinity.
        let share = if share.is_finite() { share } else { 0.0 };
        self.post(&Message::Progress { share, doing: doing.into() });
    }

    /// The names of the device that the job is running on, unless it runs without one.
    pub fn identity(&self) -> Option<&Identity> {
        self.identity.as_ref()
    }

    /// Whether the user wants a job that [winds down](Job::winds_down) to finish and return.
    pub fn is_asked_to_stop(&self) -> bool {
        signals::interrupted()
    }

    fn post(&self, message: &Message<E>) {
        (self.send)(serde_json::to_string(message).expect("events are plain data"));
    }
}

/// [`serve`] for some type of job. Code that takes this is compiled once, and not into every tool.
pub(super) type Serve = fn(&mut dyn Iterator<Item = String>, Box<dyn Fn(String)>);

pub(super) fn serve<J: Job>(orders: &mut dyn Iterator<Item = String>, send: Box<dyn Fn(String)>) {
    let mut sink = Sink::<J::Event> { send, identity: None, event: PhantomData };
    let (inventory, devices) = match Inventory::scan() {
        Ok(found) => found,
        Err(error) => return sink.post(&Message::Listed(Err(error))),
    };
    sink.post(&Message::Listed(Ok(inventory.clone())));
    let is_process = PARENT.get().is_some();
    if is_process {
        // The parent expects the list of devices before anything else.
        watch_driver();
    }
    for order in orders.filter(|order| order != STOP) {
        let order = serde_json::from_str::<Order<J>>(&order);
        if is_process && order.as_ref().is_ok_and(|order| order.job.winds_down()) {
            signals::ignore();
        }
        let entry = order.as_ref().ok().and_then(|order| inventory.devices().nth(order.device?));
        sink.identity = entry.map(|entry| entry.identity.clone());
        let result = match order {
            Ok(Order { device: None, job }) => job.run_without_device(&sink),
            Ok(Order { device: Some(index), job }) if index < devices.len() => {
                job.run(&devices[index], &sink)
            }
            _ => Err(Error::Io("the worker cannot follow its order".into())),
        };
        system::flush_c_streams();
        sink.post(&Message::Done(result));
    }
}

pub(crate) fn serve_parent<J: Job>() -> ! {
    serve_parent_with(serve::<J>)
}

fn serve_parent_with(serve: Serve) -> ! {
    system::become_expendable();
    let Ok(channel) = system::take_channel() else { system::exit_now(3) };
    PARENT.get_or_init(|| Mutex::new(channel.replies));
    // Unwinding would release OpenCL objects in an unknown state, which can hang.
    std::panic::set_hook(Box::new(|panic| {
        let _ = writeln!(io::stderr(), "{panic}");
        system::exit_now(101)
    }));
    let (sender, orders) = mpsc::channel();
    // The pipe of orders closes when the parent ends, however it ends, and this thread is free to
    // notice even while the driver hangs.
    thread::spawn(move || {
        for line in BufReader::new(channel.orders).lines().map_while(Result::ok) {
            if line == STOP {
                signals::interrupt();
            } else if sender.send(line).is_err() {
                break;
            }
        }
        system::exit_now(0)
    });
    serve(&mut orders.iter(), Box::new(send_to_parent));
    system::exit_now(0)
}

fn send_to_parent(line: String) {
    let mut pipe = PARENT.get().expect("this is a worker").lock().expect("a panic ends a worker");
    if pipe.write_all((line + "\n").as_bytes()).is_err() {
        system::exit_now(0);
    }
}

fn tell_parent(message: &Message<()>) {
    send_to_parent(serde_json::to_string(message).expect("messages are plain data"));
}

/// Tells the parent what the driver does, whether or not the job reports it.
fn watch_driver() {
    thread::spawn(|| {
        let mut reported = 0;
        loop {
            thread::sleep(HEARTBEAT);
            let signs = activity::count();
            if signs > reported {
                tell_parent(&Message::Alive);
            }
            reported = signs;
        }
    });
    ON_FAILED_CALL.get_or_init(|| {
        |error| {
            // Refused queries are routine, and say nothing about a later hang.
            if !matches!(error, Error::Call { call, .. } if call.starts_with("clGet")) {
                tell_parent(&Message::CallFailed(error.clone()));
            }
        }
    });
}
