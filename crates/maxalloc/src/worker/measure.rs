//! The two measurements: the total, with which every task begins, and the largest buffer.

use clcore::{Error, Result};

use super::{plan::Plan, pool::Pool, search};
use crate::report::Stop;

/// Takes all that the plan and the device allow, verifies it, and leaves it held.
pub fn total(pool: &mut Pool, plan: &Plan) -> Result<()> {
    let total = search::total(pool, plan)?;
    pool.figures.stopped_by = Some(total.stopped_by);
    pool.figures.refusal = total.refusal.as_ref().map(ToString::to_string);
    if total.bytes == 0 {
        let host_is_full = Error::Unsupported("the host has no memory to spare".into());
        return Err(total.refusal.unwrap_or(host_is_full));
    }
    pool.figures.verified_bytes = pool.verify("the total")?;
    pool.publish();
    Ok(())
}

pub fn largest_buffer(pool: &mut Pool, plan: &Plan) -> Result<()> {
    let upper = if pool.figures.stopped_by == Some(Stop::Driver) {
        // A total of whole chunks may be up to one chunk short of what fits.
        plan.cap_bytes.min(pool.held_bytes() + plan.chunk_bytes.unwrap_or(0))
    } else {
        pool.figures.spill_from_bytes.unwrap_or(plan.cap_bytes)
    };
    // Each success is published at once, since the next try may crash the driver.
    search::largest(upper, plan.max_buffer_bytes, |bytes| {
        let holds = pool.holds_one(bytes)?;
        if holds {
            pool.figures.largest_buffer_bytes = Some(bytes);
        }
        pool.publish();
        Ok(holds)
    })?;
    Ok(())
}
