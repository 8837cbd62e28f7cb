//! Keeping memory from other programs, and checking it at the end.

use std::time::Duration;

use clcore::{Error, Result, units, worker::Stopwatch};

use super::{Amount, HEARTBEAT, Hold, measure, pattern::whole_blocks, plan::Plan, pool::Pool};
use crate::report::Stop;

/// How often every buffer is used.
const TOUCH_EVERY: Duration = Duration::from_millis(250);

pub fn run(pool: &mut Pool, plan: &Plan, Hold { leave, duration }: Hold) -> Result<()> {
    if let Some(leave) = leave {
        retake_all_but(pool, plan, leave)?;
    }
    if pool.figures.falls_short() {
        return Ok(());
    }
    pool.figures.held_bytes = Some(pool.held_bytes());
    pool.publish();
    let doing = format!("holding {}", units::decimal(pool.held_bytes()));
    let start = Stopwatch::start();
    let mut touched = Duration::ZERO;
    while !pool.sink.is_asked_to_stop()
        && duration.is_none_or(|duration| start.elapsed() < duration)
    {
        let share = duration.map_or(1.0, |duration| start.elapsed().div_duration_f64(duration));
        pool.sink.progress(share, &doing);
        std::thread::sleep(HEARTBEAT);
        if start.elapsed() >= touched + TOUCH_EVERY {
            pool.touch()?;
            touched = start.elapsed();
        }
    }
    pool.figures.verified_bytes = pool.verify("the hold", None)?.sound_bytes;
    Ok(())
}

/// `leave` comes off the total that was just measured, since the reported size cannot all be had.
fn retake_all_but(pool: &mut Pool, plan: &Plan, leave: Amount) -> Result<()> {
    let usable = pool.figures.usable_bytes();
    let leave_bytes = leave.of(pool.figures.reported_global_bytes);
    let cap_bytes = whole_blocks(usable.saturating_sub(leave_bytes));
    if cap_bytes == 0 {
        let usable = units::decimal(usable);
        return Err(Error::Usage(format!("--leave is not less than the {usable} that is usable")));
    }
    pool.empty()?;
    let figures = &mut pool.figures;
    figures.cap_bytes = cap_bytes;
    figures.required_bytes = Some(cap_bytes);
    figures.allocated_bytes = 0;
    figures.verified_bytes = 0;
    figures.spill_from_bytes = None;
    measure::total(pool, &Plan { cap_bytes, capped_by: Stop::Maxmem, ..*plan })
}
