//! The parent's side: send a job, pass on its events, and turn a death or a silence into an error.

use std::{marker::PhantomData, time::Duration};

use super::{
    Job, Message, Order, Progress, SHORT_TIMEOUT, STOP, Settings, Slot,
    link::{Ending, Link},
    serve::serve,
    wait,
};
use crate::{DeviceEntry, Error, Inventory, Result, app, text, tool::signals};

/// Starts workers for the tool's own type of job. Only [`App::launcher`](crate::app::App::launcher)
/// makes one, so a runner and its worker cannot disagree about that type.
pub struct Launcher<J> {
    /// How the next worker is started.
    pub settings: Settings,
    job: PhantomData<J>,
}

impl<J> Clone for Launcher<J> {
    fn clone(&self) -> Self {
        Self::new(self.settings.clone())
    }
}

impl<J> Launcher<J> {
    pub(crate) fn new(settings: Settings) -> Self {
        Self { settings, job: PhantomData }
    }
}

impl<J: Job> Launcher<J> {
    /// Starts a worker, and waits for its list of devices. From here on, Ctrl-C makes the
    /// methods of any runner return [`Error::Interrupted`].
    pub fn start(&self) -> Result<Runner<J>> {
        signals::leave_to_runners();
        let mut runner = Runner {
            settings: self.settings.clone(),
            link: None,
            inventory: Inventory::default(),
            printed: String::new(),
            job: PhantomData,
        };
        runner.inventory = runner.connect()?;
        Ok(runner)
    }
}

/// Runs jobs of type `J` in a worker, and starts a new worker when the last one has ended.
///
/// Dropping the runner ends the worker, and copies to standard error whatever the driver printed.
pub struct Runner<J: Job> {
    settings: Settings,
    link: Option<Link>,
    inventory: Inventory,
    printed: String,
    job: PhantomData<J>,
}

impl<J: Job> Runner<J> {
    /// As [`Launcher::start`]. The binary's `main` must serve the same `J`, and nothing checks it.
    #[deprecated(note = "use `App::launcher`, which knows the worker's type of job")]
    pub fn start(settings: Settings) -> Result<Self> {
        Launcher::new(settings).start()
    }

    /// A runner for the same devices that draws its progress in `slot`. It takes over this one's
    /// worker if there is one, and otherwise starts its own with its first job.
    pub(crate) fn branch(&mut self, slot: Slot) -> Self {
        Self {
            settings: self.settings.beside_others(slot),
            link: self.link.take(),
            inventory: self.inventory.clone(),
            printed: String::new(),
            job: PhantomData,
        }
    }

    /// The last call that the driver refused, if the worker then hung.
    pub(crate) fn take_error_before_hang(&self) -> Option<Error> {
        self.settings.swap_error_before_hang(None)
    }

    /// The devices that the first worker found.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    /// Runs `job` on `device`, and hands each of its events to `handle`, which may print. After
    /// any error the worker has been ended.
    pub fn run(
        &mut self,
        device: &DeviceEntry,
        job: &J,
        mut handle: impl FnMut(J::Event) -> Result<()>,
    ) -> Result<()> {
        self.follow(Some(device), job, &mut handle).inspect_err(|_| drop(self.disconnect()))
    }

    /// The same, for work that concerns the drivers and no one device.
    pub fn run_without_device(
        &mut self,
        job: &J,
        mut handle: impl FnMut(J::Event) -> Result<()>,
    ) -> Result<()> {
        self.follow(None, job, &mut handle).inspect_err(|_| drop(self.disconnect()))
    }

    /// Ends the worker, and returns what drivers and kernels have printed, up to 64 KiB a worker.
    pub fn retire(&mut self) -> String {
        self.disconnect();
        std::mem::take(&mut self.printed)
    }

    fn follow(
        &mut self,
        device: Option<&DeviceEntry>,
        job: &J,
        handle: &mut dyn FnMut(J::Event) -> Result<()>,
    ) -> Result<()> {
        if signals::interrupted() {
            return Err(Error::Interrupted);
        }
        if self.link.is_none() {
            let relisted = self.connect()?;
            let moved = |device: &&DeviceEntry| {
                !relisted.devices().any(|other| {
                    (other.index, &other.identity.id) == (device.index, &device.identity.id)
                })
            };
            if let Some(device) = device.filter(moved) {
                return Err(Error::Unsupported(format!("{} is no longer listed", device.identity)));
            }
        }
        let order = Order { device: device.map(|device| device.index), job };
        self.send(serde_json::to_string(&order).expect("jobs are plain data"));
        let outcome = self.relay(job, handle, signals::interrupted);
        if outcome != Err(Error::Interrupted) || !job.winds_down() || self.link.is_none() {
            return outcome;
        }
        self.send(STOP.into());
        match self.relay(job, handle, signals::repeated) {
            Ok(()) | Err(Error::Interrupted) => {}
            Err(wrong @ Error::WrongData(_)) => return Err(wrong),
            Err(error) => app::notice("warning", &format!("while stopping: {error}")),
        }
        Err(Error::Interrupted)
    }

    fn send(&self, line: String) {
        if let Some(link) = &self.link {
            // If the worker has died, the next read finds that out.
            let _ = link.orders.send(line);
        }
    }

    /// Passes on what the worker sends, until the job ends or `is_interrupted`.
    fn relay(
        &mut self,
        job: &J,
        handle: &mut dyn FnMut(J::Event) -> Result<()>,
        is_interrupted: fn() -> bool,
    ) -> Result<()> {
        let progress = Progress::new(&self.settings);
        let mut last_failed_call = None;
        let loss = loop {
            match self.receive(job.timeout(), is_interrupted) {
                Ok(Message::Event(event)) => progress.suspend(|| handle(event))?,
                Ok(Message::Progress { share, doing }) => progress.set(share, &doing),
                Ok(Message::CallFailed(error)) => last_failed_call = Some(error),
                Ok(Message::Done(result)) => return result,
                Ok(Message::Listed(_) | Message::Alive) => {}
                Err(loss) => break loss,
            }
        };
        match (loss, last_failed_call) {
            (Error::Crashed(how), Some(earlier)) => {
                Err(Error::Crashed(format!("{how}; its last error was in {earlier}")))
            }
            (loss, earlier) => {
                self.settings.swap_error_before_hang(earlier);
                Err(loss)
            }
        }
    }

    fn connect(&mut self) -> Result<Inventory> {
        self.link = Some(Link::open(&self.settings, serve::<J>)?);
        match self.receive(SHORT_TIMEOUT, signals::interrupted) {
            Ok(Message::Listed(inventory)) => inventory,
            Ok(_) => Err(Error::Crashed("it listed no devices".into())),
            Err(Error::Crashed(how)) => {
                Err(Error::Crashed(format!("{how}, while listing devices")))
            }
            Err(error) => Err(error),
        }
    }

    fn receive(
        &mut self,
        default_timeout: Duration,
        is_interrupted: fn() -> bool,
    ) -> Result<Message<J::Event>> {
        let timeout =
            (!self.settings.in_process).then(|| self.settings.timeout.unwrap_or(default_timeout));
        let line = self
            .link
            .as_ref()
            .map_or(Ok(None), |link| wait(&link.replies, timeout, is_interrupted))?;
        // A line that does not parse was cut short by the worker's death.
        line.and_then(|line| serde_json::from_str(&line).ok()).ok_or_else(|| {
            let how = self.disconnect();
            // A terminal sends Ctrl-C to the worker as well, which may die first.
            if is_interrupted() { Error::Interrupted } else { Error::Crashed(how) }
        })
    }

    /// Returns how the worker ended.
    fn disconnect(&mut self) -> String {
        let Ending { how, printed } = self.link.take().map(Link::close).unwrap_or_default();
        self.printed += &printed;
        how
    }
}

impl<J: Job> Drop for Runner<J> {
    fn drop(&mut self) {
        app::to_stderr(&text::block("", &self.retire()));
    }
}
