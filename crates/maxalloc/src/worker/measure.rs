//! The two measurements: the total, with which every task begins, and the largest buffer.

use clcore::Result;

use super::{
    plan::{self, Plan},
    pool::Pool,
    search,
    spill::Extent,
};
use crate::report::Stop;

/// Takes all that the plan and the device allow, verifies it, and leaves it held.
pub fn total(pool: &mut Pool, plan: &Plan) -> Result<()> {
    if let Some(bytes) = plan.chunk_bytes {
        pool.prepare_for_chunks_of(bytes)?;
    }
    let total = search::total(pool, plan)?;
    pool.figures.stopped_by = Some(total.stopped_by);
    pool.figures.refusal = total.refusal.as_ref().map(ToString::to_string);
    if total.bytes == 0 {
        return Err(total.refusal.unwrap_or_else(plan::host_is_full));
    }
    pool.publish();
    let verified = pool.verify("the total", Some(Extent::All))?;
    let mut spilt_bytes = verified.spilt_bytes;
    if total.stopped_by == Stop::Slowdown && spilt_bytes == 0 {
        // The newest chunk was proved slow, even if load or wrong data has hidden that since.
        spilt_bytes = pool.chunks.last().map_or(0, |chunk| chunk.buffer.bytes());
    }
    if spilt_bytes > 0 {
        pool.figures.stopped_by = Some(Stop::Slowdown);
        pool.figures.spill_from_bytes = Some(total.bytes - spilt_bytes);
    }
    pool.figures.verified_bytes = verified.sound_bytes;
    pool.publish();
    Ok(())
}

pub fn largest_buffer(pool: &mut Pool, plan: &Plan) -> Result<()> {
    let upper = match pool.figures.stopped_by {
        // A total of whole chunks may be up to one chunk short of what fits.
        Some(Stop::Driver) => plan.cap_bytes.min(pool.held_bytes() + plan.chunk_bytes.unwrap_or(0)),
        Some(Stop::HostMemory) => pool.held_bytes(),
        _ => pool.figures.spill_from_bytes.unwrap_or(plan.cap_bytes),
    };
    // Each success is published at once, since the next try may crash the driver.
    search::largest(upper, plan.max_buffer_bytes, |bytes| {
        let holds = holds_one(pool, bytes)?;
        if holds {
            pool.figures.largest_buffer_bytes = Some(bytes);
        }
        pool.publish();
        Ok(holds)
    })?;
    Ok(())
}

/// Whether one buffer of this size reads back right, and all of it at the device's own speed.
fn holds_one(pool: &mut Pool, bytes: u64) -> Result<bool> {
    if !pool.refill_with_one(bytes)? {
        return Ok(false);
    }
    let verified = pool.verify("the largest buffer", Some(Extent::Any))?;
    if verified.spilt_bytes > 0 {
        pool.figures.spilt_buffer_bytes = Some(bytes);
    }
    Ok(verified.sound_bytes == bytes && verified.spilt_bytes == 0)
}
