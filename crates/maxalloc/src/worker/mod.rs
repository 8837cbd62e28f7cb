//! What runs in the worker: plan, take the memory, then measure, test or hold it.

mod guard;
mod hold;
mod measure;
mod memtest;
mod pacing;
mod pattern;
mod plan;
mod pool;
mod readback;
mod recipes;
mod search;
mod slice;
mod spill;
mod sweeper;
mod tally;
mod verify;

use std::time::Duration;

use clcore::{Device, Limits, Result, Session, worker::Sink};
use serde::{Deserialize, Serialize};

use crate::report::Figures;
use guard::Guard;
pub use guard::Host;
use pattern::whole_blocks;
use plan::Plan;
use pool::Pool;
use sweeper::{Patterns, Sweeper};

/// How often a worker that waits tells the parent that it is alive, and asks whether to stop.
const HEARTBEAT: Duration = Duration::from_millis(50);

/// Every event is all the figures so far, so the latest one is the result.
pub type Event = Figures;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Amount {
    Bytes(u64),
    /// Of the size that the device reports.
    Share(f64),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Task {
    Measure,
    Test(Test),
    Hold(Hold),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Test {
    pub passes: u64,
    /// In place of `passes`: go on until the first pattern that ends after this time.
    pub duration: Option<Duration>,
    pub inject: bool,
    /// With it, each pass ends with bit fade, whose data rests this long.
    pub fade: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hold {
    pub leave: Option<Amount>,
    /// Without one, the hold lasts until it is interrupted.
    pub duration: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    pub maxmem: Option<Amount>,
    pub chunk: Option<Amount>,
    pub at_least: Option<Amount>,
    pub overcommit: bool,
    pub seed: u32,
    /// What the parent saw, if several devices run at once. A worker that looked for itself would
    /// count the memory that the others are about to take.
    pub shared_host: Option<Host>,
}

impl Amount {
    fn of(self, global_bytes: u64) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Share(share) => (global_bytes as f64 * share) as u64,
        }
    }
}

impl clcore::worker::Job for Job {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        let session = Session::open(device)?;
        session.require_int64()?;
        let host = self.shared_host.unwrap_or_else(|| Host::now(1));
        let guard = Guard::new(host, session.limits());
        let plan = Plan::new(self, session.limits(), guard.cap_bytes)?;
        let figures = self.first_figures(session.limits(), &plan);
        sink.emit(figures.clone());
        let patterns = match self.task {
            Task::Test(_) => Patterns::All,
            Task::Measure | Task::Hold(_) => Patterns::OnlyRandom,
        };
        let mut pool = Pool::new(Sweeper::new(session, patterns)?, figures, guard, sink);
        let outcome = self.perform(&mut pool, &plan);
        pool.publish();
        outcome
    }

    /// Ctrl-C is the usual end of a hold, which has then still to be checked.
    fn winds_down(&self) -> bool {
        matches!(self.task, Task::Hold(_))
    }
}

impl Job {
    fn first_figures(&self, limits: &Limits, plan: &Plan) -> Figures {
        let as_taken = |amount: Amount| whole_blocks(amount.of(limits.global_bytes));
        let required_bytes = match (self.task, self.at_least) {
            (Task::Hold(_), _) => self.maxmem.map(as_taken),
            (_, Some(Amount::Bytes(bytes))) => Some(bytes),
            // A share is rounded as it is for `--maxmem`, so that the same share of both can be met.
            (_, share) => share.map(as_taken),
        };
        let test = match self.task {
            Task::Test(test) => Some(memtest::first_figures(test)),
            Task::Measure | Task::Hold(_) => None,
        };
        Figures {
            reported_global_bytes: limits.global_bytes,
            reported_max_buffer_bytes: limits.max_buffer_bytes,
            cap_bytes: plan.cap_bytes,
            required_bytes,
            seed: self.seed,
            test,
            ..Figures::default()
        }
    }

    fn perform(&self, pool: &mut Pool, plan: &Plan) -> Result<()> {
        pool.sweeper.warm_up()?;
        measure::total(pool, plan)?;
        match self.task {
            Task::Test(test) => memtest::run(pool, test),
            // Memory that has given wrong data is only worth testing.
            Task::Measure | Task::Hold(_) if pool.figures.error_count > 0 => Ok(()),
            Task::Measure => measure::largest_buffer(pool, plan),
            Task::Hold(hold) => hold::run(pool, plan, hold),
        }
    }
}
