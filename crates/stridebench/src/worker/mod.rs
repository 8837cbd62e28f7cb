//! What runs in the worker: each sweep, at the largest size that the device will take. The
//! modules here are the tools with which a sweep's own `worker.rs` measures and verifies.

pub mod arrays;
mod bench;
pub mod shapes;
pub mod tally;
pub mod walk;

use clcore::{Device, Error, Result, Session, host, units, worker::Sink};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use bench::Bench;

use crate::{
    plan::{self, Plan, Size},
    point::Point,
    report::Method,
    sweeps::{self, Row},
};

/// A driver error that is still there at this size is not about size.
const SMALLEST_RETRY_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub tasks: Vec<Task>,
    /// From `--size`.
    pub size_bytes: Option<u64>,
}

/// A sweep to run, and what its own flags ask for.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub sweep: String,
    pub options: Value,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Sent again when a sweep starts over at a smaller size.
    Begun {
        sweep: String,
        method: Method,
    },
    Measured {
        sweep: String,
        point: Point,
    },
    Ended,
    Skipped {
        sweep: String,
        reason: String,
    },
    HostClock,
    Note(String),
}

impl clcore::worker::Job for Job {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        let mut bench = Bench::new(Session::open(device)?, sink)?;
        for Task { sweep, options } in &self.tasks {
            let row = sweeps::find(sweep).expect("the parent has the same table");
            match self.run_sweep(&mut bench, row, options) {
                Ok(()) => {
                    assert!(bench.has_points(), "{sweep} measured nothing");
                    sink.emit(Event::Ended);
                }
                Err(Error::Unsupported(reason)) => {
                    sink.emit(Event::Skipped { sweep: sweep.clone(), reason })
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl Job {
    /// Runs one sweep, and starts it again at half the size whenever the driver refuses.
    fn run_sweep(&self, bench: &mut Bench, row: &Row, options: &Value) -> Result<()> {
        let plan = (row.plan)(options, bench.session.limits());
        let mut bytes = self.first_size(bench, row, &plan)?;
        loop {
            let method = Method {
                procedure: plan.procedure.clone(),
                timer: plan.timer,
                size_bytes: bytes,
                beyond_cache_bytes: plan::beyond_cache_bytes(bench.session.limits()),
            };
            bench.begin(row.name, method);
            let may_shrink =
                matches!(plan.size, Size::Flexible(_)) && bytes / 2 >= SMALLEST_RETRY_BYTES;
            match (row.measure)(bench, options, bytes) {
                Err(refusal @ Error::Call { .. }) if may_shrink => {
                    bytes = plan::whole_granules(bytes / 2);
                    let size = units::binary(bytes);
                    bench.note(format!("{}: {refusal}; shrinking to {size}", row.name));
                    bench.session.recover()?;
                }
                outcome => return outcome,
            }
        }
    }

    fn first_size(&self, bench: &Bench, row: &Row, plan: &Plan) -> Result<u64> {
        let limits = bench.session.limits();
        let (buffers, wanted) = match plan.size {
            Size::Fixed(bytes) => return Ok(bytes),
            Size::Exact(buffers) => (buffers, buffers.wanted_bytes),
            Size::Flexible(buffers) => (buffers, buffers.chosen_bytes(limits, self.size_bytes)),
        };
        let allowed = buffers.allowed_bytes(limits, host::available_bytes());
        let least = if matches!(plan.size, Size::Exact(_)) { wanted } else { plan::SMALLEST_BYTES };
        if allowed < least {
            let [wanted, allowed] = [wanted, allowed].map(units::decimal);
            let why = format!("it needs arrays of {wanted}, and there is room for {allowed}");
            return Err(Error::Unsupported(why));
        }
        let bytes = plan::whole_granules(wanted.min(allowed));
        if allowed < wanted {
            let [room, wanted] = [bytes, wanted].map(units::binary);
            let sweep = row.name;
            bench.note(format!(
                "{sweep}: there is room for {room} and not {wanted}, so that size is used"
            ));
        }
        Ok(bytes)
    }
}
