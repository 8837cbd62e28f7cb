//! The worker's side: list the devices, then run jobs until the parent goes away.

use std::{
    io::{self, Write},
    marker::PhantomData,
    sync::mpsc::{self, Receiver},
    thread,
};

use serde::Serialize;

use super::{Job, Message, Order};
use crate::{Error, Inventory, system};

/// Where a [`Job`] reports. Every report also shows that the worker is alive.
pub struct Sink<E> {
    send: Box<dyn Fn(String)>,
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

    fn post(&self, message: &Message<E>) {
        (self.send)(serde_json::to_string(message).expect("events are plain data"));
    }
}

pub(super) fn serve<J: Job>(orders: &Receiver<String>, send: Box<dyn Fn(String)>) {
    let sink = Sink::<J::Event> { send, event: PhantomData };
    let (inventory, devices) = match Inventory::scan() {
        Ok(found) => found,
        Err(error) => return sink.post(&Message::Listed(Err(error))),
    };
    sink.post(&Message::Listed(Ok(inventory)));
    for order in orders {
        let result = match serde_json::from_str::<Order<J>>(&order) {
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
    system::become_expendable();
    let Ok(channel) = system::take_stdout() else { system::exit_now(3) };
    // Unwinding would release OpenCL objects in an unknown state, which can hang.
    std::panic::set_hook(Box::new(|panic| {
        let _ = writeln!(io::stderr(), "{panic}");
        system::exit_now(101)
    }));
    let (sender, orders) = mpsc::channel();
    // Standard input closes when the parent ends, however it ends, and this thread is free to
    // notice even while the driver hangs.
    thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|order| sender.send(order));
        system::exit_now(0)
    });
    let send = move |line: String| {
        if (&channel).write_all((line + "\n").as_bytes()).is_err() {
            system::exit_now(0);
        }
    };
    serve::<J>(&orders, Box::new(send));
    system::exit_now(0)
}
