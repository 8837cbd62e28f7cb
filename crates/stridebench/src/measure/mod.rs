//! The worker's side: each sweep, at the largest size that the device will take.

mod arrays;
mod banks;
mod bench;
mod cache;
mod classic;
mod latency;
mod shapes;
mod tally;
mod transfer;
mod walk;

use clcore::{
    Device, Error, Result, Session, host, units,
    worker::{Job, Sink},
};
use serde::{Deserialize, Serialize};

use crate::{
    plan::{self, Request},
    report::{Clock, Method, Point, Sweep},
};
use bench::Bench;

/// A driver error that is still there at this size is not about size.
const SMALLEST_RETRY_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Sent again when a sweep starts over at a smaller size.
    Begun(Sweep, Method),
    Measured(Sweep, Point),
    Ended(Sweep),
    Skipped(Sweep, String),
    HostClock,
    Note(String),
}

impl Job for Request {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        let mut bench = Bench::new(Session::open(device)?, sink)?;
        for &sweep in &self.sweeps {
            match self.run_shrinking(&mut bench, sweep) {
                Ok(()) => sink.emit(Event::Ended(sweep)),
                Err(Error::Unsupported(reason)) => sink.emit(Event::Skipped(sweep, reason)),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl Request {
    fn run_shrinking(&self, bench: &mut Bench, sweep: Sweep) -> Result<()> {
        let limits = bench.session.limits().clone();
        let wanted = self.wanted_bytes(sweep, &limits);
        let allowed = self.allowed_bytes(sweep, &limits, host::available_bytes());
        let mut bytes = plan::whole_granules(wanted.min(allowed));
        if bytes < plan::SMALLEST_BYTES || (self.classic && allowed < wanted) {
            let (wanted, allowed) = (units::decimal(wanted), units::decimal(allowed));
            return Err(Error::Unsupported(format!(
                "it needs arrays of {wanted}, and there is room for {allowed}"
            )));
        }
        if allowed < wanted && sweep != Sweep::Banks {
            let (bytes, wanted) = (units::binary(bytes), units::binary(wanted));
            bench.note(format!(
                "{sweep}: there is room for {bytes} and not {wanted}, so that size is used"
            ));
        }
        loop {
            bench.begin(sweep, self.method(sweep, bytes, plan::beyond_cache_bytes(&limits)));
            match self.run_once(bench, sweep, bytes) {
                Err(refusal @ Error::Call { .. })
                    if bytes / 2 >= SMALLEST_RETRY_BYTES && !self.classic =>
                {
                    bytes = plan::whole_granules(bytes / 2);
                    bench
                        .note(format!("{sweep}: {refusal}; shrinking to {}", units::binary(bytes)));
                    bench.session.recover()?;
                }
                outcome => return outcome,
            }
        }
    }

    fn run_once(&self, bench: &Bench, sweep: Sweep, bytes: u64) -> Result<()> {
        match sweep {
            Sweep::Stride if self.classic => classic::sweep(bench, &self.strides, bytes),
            Sweep::Stride => walk::strides(bench, self, bytes),
            Sweep::Stream => walk::streams(bench, bytes),
            Sweep::Offset => walk::offsets(bench, self, bytes),
            Sweep::Cache => cache::sweep(bench, bytes),
            Sweep::Latency => latency::sweep(bench, bytes),
            Sweep::Banks => banks::sweep(bench),
            Sweep::Transfer => transfer::sweep(bench, bytes),
        }
    }

    fn method(&self, sweep: Sweep, bytes: u64, beyond_cache_bytes: u64) -> Method {
        let (element, kernel) = match sweep {
            Sweep::Stride | Sweep::Offset => (self.element.to_string(), Some(self.operation)),
            Sweep::Stream => ("float".into(), None),
            _ => ("uint".into(), None),
        };
        let size_bytes = if sweep == Sweep::Banks { banks::TILE_BYTES } else { bytes };
        let name = if self.classic { "classic" } else { "default" }.into();
        let timer = if sweep == Sweep::Transfer { Clock::Host } else { Clock::Device };
        Method { name, element, kernel, timer, size_bytes, beyond_cache_bytes }
    }
}
