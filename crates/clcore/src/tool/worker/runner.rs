//! The parent's side: send a job, pass on its events, and turn a death or a silence into an error.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::{
    Header, Job, JobType, Message, Progress, SHORT_TIMEOUT, STOP, Settings, Slot,
    link::{Ending, Link},
    wait,
};
use crate::{
    Crash, DeviceEntry, Error, Inventory, Result, text,
    tool::{signals, stderr},
};

/// Starts a tool's workers. [`App::launcher`](crate::app::App::launcher) makes one.
#[derive(Clone)]
pub struct Launcher {
    /// How the next worker is started.
    pub settings: Settings,
    pub(crate) job_types: &'static [JobType],
}

impl Launcher {
    /// Starts a worker, and waits for its list of devices. From here on, Ctrl-C makes the
    /// methods of any runner return [`Error::Interrupted`].
    pub fn start(&self) -> Result<Runner> {
        signals::leave_to_runners();
        let mut runner = Runner {
            settings: self.settings.clone(),
            link: None,
            inventory: Inventory::default(),
            printed: String::new(),
            job_types: self.job_types,
        };
        runner.inventory = runner.connect()?;
        Ok(runner)
    }
}

/// Runs jobs in a worker, and starts a new worker when the last one has ended.
///
/// Dropping the runner ends the worker, and copies to standard error whatever the driver printed.
pub struct Runner {
    settings: Settings,
    link: Option<Link>,
    inventory: Inventory,
    printed: String,
    job_types: &'static [JobType],
}

impl Runner {
    /// A runner for the same devices that draws its progress in `slot`. It takes over this one's
    /// worker if there is one, and otherwise starts its own with its first job.
    pub(crate) fn branch(&mut self, slot: Slot) -> Self {
        Self {
            settings: self.settings.beside_others(slot),
            link: self.link.take(),
            inventory: self.inventory.clone(),
            printed: String::new(),
            job_types: self.job_types,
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
    ///
    /// # Panics
    ///
    /// If neither the tool nor any of its commands has named this type of job.
    pub fn run<J: Job>(
        &mut self,
        device: &DeviceEntry,
        job: &J,
        mut handle: impl FnMut(J::Event) -> Result<()>,
    ) -> Result<()> {
        self.follow(Some(device), job, &mut handle).inspect_err(|_| drop(self.disconnect()))
    }

    /// The same, for work that concerns the drivers and no one device.
    pub fn run_without_device<J: Job>(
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

    fn follow<J: Job>(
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
        self.send(self.order(device, job));
        let outcome = self.relay(job, handle, signals::interrupted);
        if outcome != Err(Error::Interrupted) || self.link.is_none() {
            return outcome;
        }
        if !job.winds_down() {
            return self.relay_unread(handle).and(outcome);
        }
        self.send(STOP.into());
        match self.relay(job, handle, signals::repeated) {
            Ok(()) | Err(Error::Interrupted) => {}
            Err(wrong @ Error::WrongData(_)) => return Err(wrong),
            Err(error) => stderr::notice("warning", &format!("while stopping: {error}")),
        }
        Err(Error::Interrupted)
    }

    /// On a busy machine the worker may be well ahead when Ctrl-C comes, and what it had found by
    /// then must not be lost.
    fn relay_unread<E: DeserializeOwned>(
        &self,
        handle: &mut dyn FnMut(E) -> Result<()>,
    ) -> Result<()> {
        const PAUSE: Duration = Duration::from_millis(30);
        const LONGEST: Duration = Duration::from_millis(200);
        let start = Instant::now();
        while let Some(link) = &self.link
            && start.elapsed() < LONGEST
            && let Ok(line) = link.replies.recv_timeout(PAUSE)
        {
            if let Ok(Message::Event(event)) = serde_json::from_str(&line) {
                handle(event)?;
            }
        }
        Ok(())
    }

    fn order<J: Job>(&self, device: Option<&DeviceEntry>, job: &J) -> String {
        let Some(job_type) = self.job_types.iter().position(JobType::is::<J>) else {
            panic!("no command names the job {}", std::any::type_name::<J>())
        };
        let header = Header { job_type, device: device.map(|device| device.index) };
        let header = serde_json::to_string(&header).expect("a header is plain data");
        header + "\t" + &serde_json::to_string(job).expect("jobs are plain data")
    }

    fn send(&self, line: String) {
        if let Some(link) = &self.link {
            // If the worker has died, the next read finds that out.
            let _ = link.orders.send(line);
        }
    }

    /// Passes on what the worker sends, until the job ends or `is_interrupted`.
    fn relay<J: Job>(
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
            (Error::Crashed(crash), Some(earlier)) => Err(Error::Crashed(Crash {
                how: format!("{crash}; its last error was in {earlier}"),
                ..crash
            })),
            (loss, earlier) => {
                self.settings.swap_error_before_hang(earlier);
                Err(loss)
            }
        }
    }

    fn connect(&mut self) -> Result<Inventory> {
        self.link = Some(Link::open(&self.settings, self.job_types)?);
        match self.receive::<()>(SHORT_TIMEOUT, signals::interrupted) {
            Ok(Message::Listed(inventory)) => inventory,
            Ok(_) => Err(Error::Crashed("it listed no devices".into())),
            Err(Error::Crashed(crash)) => Err(Error::Crashed(Crash {
                how: format!("{crash}, while listing devices"),
                ..crash
            })),
            Err(error) => Err(error),
        }
    }

    fn receive<E: DeserializeOwned>(
        &mut self,
        default_timeout: Duration,
        is_interrupted: fn() -> bool,
    ) -> Result<Message<E>> {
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
    fn disconnect(&mut self) -> Crash {
        let Ending { how, printed } = self.link.take().map(Link::close).unwrap_or_default();
        self.printed += &printed;
        how
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        stderr::to_stderr(&text::block("", &self.retire()));
    }
}
