//! Running OpenCL work where it cannot take the tool down with it.
//!
//! A [`Runner`] starts the tool's own binary again as a worker. The worker lists the devices, then
//! runs each [`Job`] that it is sent and streams the job's events back. The parent keeps the
//! terminal, the time-out and Ctrl-C, so it can report whatever arrived before a crash or a hang.

mod link;
mod progress;
mod runner;
mod serve;

use std::{
    ffi::OsString,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use progress::Progress;
pub use runner::{Launcher, Runner};
pub use serve::Sink;
pub(crate) use serve::serve_parent;

use crate::{Device, Error, Inventory, Result, system};

pub(crate) const WORKER_FLAG: &str = "--as-worker";

/// The default time-out for listing devices, and for a user's kernel.
pub const SHORT_TIMEOUT: Duration = Duration::from_secs(20);

/// Work for one device.
pub trait Job: Serialize + DeserializeOwned + 'static {
    /// What it reports as it goes.
    type Event: Serialize + DeserializeOwned;

    /// Does the work, in the worker.
    fn run(&self, device: &Device, sink: &Sink<Self::Event>) -> Result<()>;

    /// Does the work of [`Runner::run_without_device`]. Most jobs have none.
    fn run_without_device(&self, _sink: &Sink<Self::Event>) -> Result<()> {
        Err(Error::Unsupported("this job needs a device".into()))
    }

    /// How long it may stay silent, unless the user says otherwise.
    fn timeout(&self) -> Duration {
        Duration::from_secs(60)
    }
}

/// How to start a worker.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// How long it may stay silent, in place of the defaults.
    pub timeout: Option<Duration>,
    /// Whether to draw no progress.
    pub quiet: bool,
    /// Whether to use a thread and no time-out. `env` and `wrapper` then have no effect.
    pub in_process: bool,
    /// Variables to set, or with `None` to remove.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// A command to run it under, such as `oclgrind` and its flags.
    pub wrapper: Vec<OsString>,
}

/// A line from the parent to its worker.
#[derive(Serialize, Deserialize)]
struct Order<J> {
    /// The device's [index](crate::DeviceEntry::index), unless the job is to run without one.
    device: Option<usize>,
    job: J,
}

/// A line from the worker to its parent.
#[derive(Serialize, Deserialize)]
enum Message<E> {
    Listed(Result<Inventory>),
    Event(E),
    Progress { share: f64, doing: String },
    Done(Result<()>),
}

/// The next item from `receiver`, or `None` once its sender is gone.
pub(crate) fn wait<T>(receiver: &Receiver<T>, timeout: Option<Duration>) -> Result<Option<T>> {
    // This counts ticks and reads no clock, so that time spent suspended is not taken for a hang.
    const TICK: Duration = Duration::from_millis(20);
    let mut silence = Duration::ZERO;
    loop {
        let received = receiver.recv_timeout(TICK);
        silence += TICK;
        match (received, timeout) {
            _ if system::interrupted() => return Err(Error::Interrupted),
            (Ok(item), _) => return Ok(Some(item)),
            (Err(RecvTimeoutError::Disconnected), _) => return Ok(None),
            (_, Some(limit)) if silence >= limit => {
                return Err(Error::TimedOut(limit.as_secs_f64()));
            }
            _ => {}
        }
    }
}
