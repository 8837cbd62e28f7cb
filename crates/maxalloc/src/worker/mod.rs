//! What the worker does: plan, take the memory, then measure, test or hold it.

use std::time::{Duration, Instant};

use clcore::{
    Device, DeviceKind, Error, Limits, Result, Session, host, units,
    worker::{Job, Sink},
};
use serde::{Deserialize, Serialize};

use crate::{
    memtest,
    pool::Pool,
    report::{Figures, Stop},
    search::{self, Plan, whole_blocks},
    sweeper::Sweeper,
};

const MAX_BUFFERS: u64 = 250_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Amount {
    Bytes(u64),
    /// Of the size that the device reports.
    Share(f64),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Task {
    Measure,
    Test { passes: u64, duration: Option<Duration>, inject: bool },
    Hold { leave: Option<Amount>, duration: Option<Duration> },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub task: Task,
    pub maxmem: Option<Amount>,
    pub chunk: Option<Amount>,
    pub at_least: Option<Amount>,
    pub overcommit: bool,
    pub seed: u32,
}

impl Amount {
    fn of(self, global_bytes: u64) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Share(share) => (global_bytes as f64 * share) as u64,
        }
    }
}

impl Request {
    fn plan(&self, limits: &Limits, host_bytes: Option<u64>) -> Result<Plan> {
        let global = limits.global_bytes;
        let chunk_bytes = self.chunk.map(|chunk| whole_blocks(chunk.of(global)));
        let default = match (limits.kind, self.task) {
            (DeviceKind::Simulator, Task::Test { .. }) => Some(chunk_bytes.unwrap_or(16_000)),
            (DeviceKind::Simulator, _) => Some(chunk_bytes.unwrap_or(units::MB)),
            _ => self.overcommit.then_some(global.saturating_mul(2)),
        };
        let caps = [
            ((!self.overcommit).then_some(global), Stop::DeviceSize),
            (self.maxmem.map(|most| most.of(global)).or(default), Stop::Maxmem),
            (
                host_bytes.filter(|_| limits.shares_host_memory).map(|free| free / 4 * 3),
                Stop::HostMemory,
            ),
        ];
        let caps =
            caps.into_iter().filter_map(|(bytes, reason)| Some((whole_blocks(bytes?), reason)));
        let (cap_bytes, capped_by) =
            caps.min_by_key(|cap| cap.0).unwrap_or((global, Stop::DeviceSize));
        let cap = units::decimal(cap_bytes);
        match chunk_bytes {
            _ if cap_bytes == 0 => Err(Error::Usage("--maxmem leaves no memory to take".into())),
            Some(chunk) if chunk > cap_bytes => {
                Err(Error::Usage(format!("--chunk is more than the {cap} that may be taken")))
            }
            Some(chunk) if cap_bytes / chunk.max(1) > MAX_BUFFERS || chunk == 0 => {
                Err(Error::Usage(format!(
                    "--chunk is too small: {cap} would need {} buffers, and the limit is {MAX_BUFFERS}",
                    cap_bytes / chunk.max(1)
                )))
            }
            _ => Ok(Plan {
                cap_bytes,
                capped_by,
                chunk_bytes,
                max_buffer_bytes: limits.max_buffer_bytes,
            }),
        }
    }
}

impl Job for Request {
    type Event = Figures;

    fn run(&self, device: &Device, sink: &Sink<Figures>) -> Result<()> {
        let session = Session::open(device)?;
        let limits = session.limits().clone();
        let host_bytes = host::available_bytes();
        let plan = self.plan(&limits, host_bytes)?;
        let required =
            if matches!(self.task, Task::Hold { .. }) { self.maxmem } else { self.at_least };
        let figures = Figures {
            reported_global_bytes: limits.global_bytes,
            reported_max_buffer_bytes: limits.max_buffer_bytes,
            cap_bytes: plan.cap_bytes,
            required_bytes: required.map(|amount| whole_blocks(amount.of(limits.global_bytes))),
            seed: self.seed,
            ..Figures::default()
        };
        sink.emit(figures.clone());
        // A little under the quarter that the plan leaves, since the driver needs some too.
        let host_floor_bytes = host_bytes.unwrap_or(0) / 5;
        let mut pool = Pool::new(
            Sweeper::new(session, matches!(self.task, Task::Test { .. }))?,
            figures,
            host_floor_bytes,
            sink,
        );
        let outcome = take(&mut pool, &plan).and_then(|()| match self.task {
            Task::Test { passes, duration, inject } => {
                memtest::run(&mut pool, passes, duration, inject)
            }
            _ if pool.figures.error_count > 0 => Ok(()),
            Task::Measure => find_largest(&mut pool, &plan),
            Task::Hold { leave, duration } => hold(&mut pool, &plan, leave, duration),
        });
        pool.publish();
        outcome
    }
}

fn take(pool: &mut Pool, plan: &Plan) -> Result<()> {
    let total = search::total(pool, plan)?;
    pool.figures.stopped_by = Some(total.stopped_by);
    pool.figures.refusal = total.refusal.as_ref().map(ToString::to_string);
    if total.bytes == 0 {
        return Err(total
            .refusal
            .unwrap_or(Error::Unsupported("the host has no memory to spare".into())));
    }
    pool.figures.verified_bytes = pool.verify("the total")?;
    pool.publish();
    Ok(())
}

fn find_largest(pool: &mut Pool, plan: &Plan) -> Result<()> {
    let upper = match pool.figures.stopped_by {
        Some(Stop::Driver) => plan.cap_bytes.min(pool.held_bytes() + plan.chunk_bytes.unwrap_or(0)),
        _ => pool.figures.spill_from_bytes.unwrap_or(plan.cap_bytes),
    };
    let holds = |bytes| {
        let holds = pool.holds_one(bytes)?;
        if holds {
            pool.figures.largest_buffer_bytes = Some(bytes);
        }
        pool.publish();
        Ok(holds)
    };
    search::largest(upper, plan.max_buffer_bytes, holds).map(drop)
}

fn hold(
    pool: &mut Pool,
    plan: &Plan,
    leave: Option<Amount>,
    duration: Option<Duration>,
) -> Result<()> {
    if let Some(leave) = leave {
        // What can be left is a part of what can really be had, not of what is reported.
        let usable = pool.figures.usable_bytes();
        let cap_bytes =
            whole_blocks(usable.saturating_sub(leave.of(pool.figures.reported_global_bytes)));
        if cap_bytes == 0 {
            return Err(Error::Usage(format!(
                "--leave is not less than the {} that is usable",
                units::decimal(usable)
            )));
        }
        pool.empty()?;
        pool.figures = Figures {
            cap_bytes,
            required_bytes: Some(cap_bytes),
            allocated_bytes: 0,
            verified_bytes: 0,
            spill_from_bytes: None,
            ..pool.figures.clone()
        };
        take(pool, &Plan { cap_bytes, capped_by: Stop::Maxmem, ..*plan })?;
    }
    if pool.figures.falls_short() {
        return Ok(());
    }
    pool.figures.held_bytes = Some(pool.held_bytes());
    pool.publish();
    let (start, doing) = (Instant::now(), format!("holding {}", units::decimal(pool.held_bytes())));
    while duration.is_none_or(|duration| start.elapsed() < duration) {
        pool.sink.progress(
            duration.map_or(1.0, |duration| start.elapsed().div_duration_f64(duration)),
            &doing,
        );
        std::thread::sleep(Duration::from_millis(50));
    }
    pool.figures.verified_bytes = pool.verify("the hold")?;
    Ok(())
}
