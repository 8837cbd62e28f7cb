//! The worker's jobs and events, and what the commands share on the device.
//!
//! A command adds a variant to [`Job`], and does its work in a `worker.rs` of its own.

mod candidate;
mod diagnose;
mod signature;
pub mod timing;
pub mod trial;

use std::time::Duration;

use clcore::{
    Device, Error, Result, Session,
    worker::{SHORT_TIMEOUT, Sink},
};
use serde::{Deserialize, Serialize};

pub use candidate::{Author, Candidate, Entrant};
pub use trial::Trial;

use crate::{
    check, demo,
    labs::WhichCase,
    launch::Launch,
    litmus,
    report::{Finding, Trace},
    time, trace,
};

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// The classic demo on the numbers from 1 to `width`.
    Demo { entrant: Entrant, width: usize },
    /// The classic demo, with one work-item watched.
    Explain { item: usize },
    /// An answer on each of a lab's cases, and then on a large one.
    Check { entrant: Entrant, timed: bool },
    /// An answer on a lab's first few `cases`, for a worker that Oclgrind watches.
    Simulate { entrant: Entrant, cases: usize },
    /// An answer on a lab's first case, for a worker that the tracer watches.
    Count(Entrant),
    /// The speed of one of a lab's own kernels.
    Time(Entrant),
    /// A step of `memmodel time`.
    Measure(time::worker::Task),
    /// A user's kernel, for a worker that the tracer watches.
    Trace { launch: Launch, most_bytes: Option<u64> },
    /// The litmus tests.
    Litmus(litmus::worker::Order),
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Reached(Stage),
    Began(WhichCase),
    /// The work-group size that the kernel was built for.
    GroupSize(u64),
    /// Why the walk that the kernel recorded is not coalesced.
    Strided(String),
    Output(Vec<i32>),
    Traced(Trace),
    /// What is wrong with the kernel. A later one replaces it.
    Failed(Finding),
    Timed {
        elements: u64,
        samples_s: Vec<f64>,
    },
    Learnt(time::worker::Learnt),
    Litmus(litmus::worker::Sighting),
    /// The buffers would pass the job's limit, so nothing was run.
    TooLarge,
    Note(String),
}

/// What the worker is doing. If it dies or falls silent, the stage tells the parent whom to blame.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    /// Nothing that goes wrong is the kernel's doing.
    #[default]
    Opening,
    /// A crash or a hang is the kernel's doing.
    Building,
    /// A crash, a hang or an error from the driver is the kernel's doing.
    Running,
    /// As `Running`, except that taking too long is only slowness.
    Timing,
}

/// Why a job stopped early.
pub enum Stop {
    /// The kernel is at fault, which is a result.
    Fault(Finding),
    /// The work could not be done.
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// The result of a step that may find fault with the kernel.
pub type Judged<T = ()> = std::result::Result<T, Stop>;

impl clcore::worker::Job for Job {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        match self.perform(&Session::open(device)?, sink) {
            Ok(()) => {}
            Err(Stop::Fault(fault)) => sink.emit(Event::Failed(fault)),
            Err(Stop::Error(error)) => return Err(error),
        }
        Ok(())
    }

    fn timeout(&self) -> Duration {
        SHORT_TIMEOUT
    }
}

impl Job {
    fn perform(&self, session: &Session, sink: &Sink<Event>) -> Judged {
        match self {
            Self::Demo { entrant, width } => demo::worker::classic(session, sink, entrant, *width),
            Self::Explain { item } => demo::worker::explain(session, sink, *item),
            Self::Check { entrant, timed } => check::worker::check(session, sink, entrant, *timed),
            Self::Simulate { entrant, cases } => {
                check::worker::simulate(session, sink, entrant, *cases)
            }
            Self::Count(entrant) => trace::worker::run_first_case(session, sink, entrant),
            Self::Trace { launch, most_bytes } => {
                trace::worker::run(session, sink, launch, *most_bytes)
            }
            Self::Time(entrant) => {
                timing::run_large_case(Candidate::build(session, sink, entrant)?, true)
            }
            Self::Litmus(order) => Ok(litmus::worker::run(session, sink, order)?),
            Self::Measure(task) => time::worker::perform(session, sink, task),
        }
    }
}
