//! The searches for the total and for the largest buffer. They know the device only through a trait
//! and a closure, so that tests can simulate one.

use clcore::{Error, Result};

use super::{
    pattern::{BLOCK_BYTES, whole_blocks},
    plan::Plan,
};
use crate::report::Stop;

/// Below a megabyte, so that the total is right to within a megabyte.
pub const SMALLEST_CHUNK: u64 = 512 << 10;
const LARGEST_CHUNK: u64 = 1 << 30;
/// Even a small total is cut into this many, so that a spill shows and the host can be watched.
const FEWEST_CHUNKS: u64 = 32;
/// The largest buffer is found to one part in this many.
const PRECISION: u64 = 250;

pub enum Refusal {
    Driver(Error),
    HostMemory,
}

/// The outer error ends the run; the inner one is the answer "no".
pub type Attempt = Result<std::result::Result<(), Refusal>>;

pub trait Memory {
    /// Creates one more buffer.
    fn create(&mut self, bytes: u64) -> Attempt;
    /// Writes all of the oldest `count` buffers that are not yet written. A refusal writes none.
    fn fill_next(&mut self, count: usize) -> Attempt;
    /// Releases the buffers that are not written.
    fn drop_unfilled(&mut self) -> Result<()>;
    /// Whether the newest buffers are so much slower that they must lie elsewhere.
    fn has_spilled(&mut self) -> Result<bool>;
}

pub struct Total {
    pub bytes: u64,
    pub stopped_by: Stop,
    pub refusal: Option<Error>,
}

impl Total {
    fn refused(&mut self, refusal: Refusal) {
        match refusal {
            Refusal::Driver(error) => {
                self.stopped_by = Stop::Driver;
                self.refusal = Some(error);
            }
            Refusal::HostMemory => {
                self.stopped_by = Stop::HostMemory;
                self.refusal = None;
            }
        }
    }
}

/// Takes and writes as much as the plan and the device allow, and leaves it held.
pub fn total(memory: &mut impl Memory, plan: &Plan) -> Result<Total> {
    let mut total = Total { bytes: 0, stopped_by: plan.capped_by, refusal: None };
    match plan.chunk_bytes {
        Some(chunk) => in_whole_chunks(memory, plan, chunk, &mut total)?,
        None => in_shrinking_chunks(memory, plan, &mut total)?,
    }
    Ok(total)
}

/// Creates every buffer before it writes any, which shows how much more a driver promises than it
/// gives.
fn in_whole_chunks(
    memory: &mut impl Memory,
    plan: &Plan,
    chunk: u64,
    total: &mut Total,
) -> Result<()> {
    let mut created = 0;
    while created + chunk <= plan.cap_bytes {
        if let Err(refusal) = memory.create(chunk)? {
            total.refused(refusal);
            break;
        }
        created += chunk;
    }
    // Tiny buffers are written many at a time, until a refusal has to be traced to one of them.
    let mut together = (SMALLEST_CHUNK / chunk).max(1);
    while total.bytes < created {
        let count = together.min((created - total.bytes) / chunk);
        match memory.fill_next(count as usize)? {
            Ok(()) => total.bytes += count * chunk,
            Err(_) if count > 1 => {
                together = 1;
                continue;
            }
            Err(refusal) => {
                total.refused(refusal);
                break;
            }
        }
        if memory.has_spilled()? {
            total.stopped_by = Stop::Slowdown;
            break;
        }
    }
    memory.drop_unfilled()
}

/// Writes each buffer as it is created, and after a refusal goes on with smaller ones.
fn in_shrinking_chunks(memory: &mut impl Memory, plan: &Plan, total: &mut Total) -> Result<()> {
    // Powers of two waste nothing of the driver's pages.
    let wanted = (plan.cap_bytes / FEWEST_CHUNKS).min(plan.max_buffer_bytes);
    let mut chunk = 1 << wanted.clamp(SMALLEST_CHUNK, LARGEST_CHUNK).ilog2();
    while let bytes @ 1.. = whole_blocks((plan.cap_bytes - total.bytes).min(chunk)) {
        let attempt = match memory.create(bytes)? {
            Ok(()) => memory.fill_next(1)?,
            refused => refused,
        };
        let Err(refusal) = attempt else {
            total.bytes += bytes;
            if memory.has_spilled()? {
                total.stopped_by = Stop::Slowdown;
                break;
            }
            continue;
        };
        memory.drop_unfilled()?;
        if bytes <= SMALLEST_CHUNK {
            total.refused(refusal);
            break;
        }
        // The largest power of two below the size that was refused.
        chunk = 1 << (bytes - 1).ilog2();
    }
    Ok(())
}

/// The largest size up to `upper` for which `holds`, which is asked only about sizes above the
/// best so far. The likely answers go first, since a success costs a fill and a check.
pub fn largest(
    upper: u64,
    reported: u64,
    mut holds: impl FnMut(u64) -> Result<bool>,
) -> Result<u64> {
    let upper = whole_blocks(upper);
    let likely = [
        reported.min(upper),
        upper,
        upper - upper / PRECISION,
        reported.saturating_add(reported / PRECISION),
    ];
    let mut likely = likely.into_iter().map(whole_blocks);
    let mut good = 0;
    let mut bad = upper + BLOCK_BYTES;
    while good < upper {
        let has_failed = bad <= upper;
        let tolerance = (bad / PRECISION).max(BLOCK_BYTES) + BLOCK_BYTES;
        if has_failed && bad - good <= tolerance {
            break;
        }
        let bytes = likely
            .find(|&bytes| good < bytes && bytes < bad)
            .unwrap_or(whole_blocks(good.midpoint(bad)));
        if holds(bytes)? { good = bytes } else { bad = bytes }
    }
    Ok(good)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A device that rounds buffers up to its pages, and refuses early or late.
    #[derive(Default)]
    struct Simulated {
        capacity: u64,
        page: u64,
        lazy: bool,
        buffers: Vec<u64>,
        filled: usize,
        calls: usize,
    }

    impl Simulated {
        fn fit(&mut self, count: usize) -> Attempt {
            self.calls += 1;
            assert!(self.calls < 5000, "the search does not end");
            let used: u64 =
                self.buffers[..count].iter().map(|bytes| bytes.next_multiple_of(self.page)).sum();
            Ok(if used <= self.capacity { Ok(()) } else { Err(Refusal::Driver(Error::NoDriver)) })
        }
    }

    impl Memory for Simulated {
        fn create(&mut self, bytes: u64) -> Attempt {
            self.buffers.push(bytes);
            let answer = self.fit(if self.lazy { 0 } else { self.buffers.len() })?;
            Ok(answer.inspect_err(|_| _ = self.buffers.pop()))
        }

        fn fill_next(&mut self, count: usize) -> Attempt {
            Ok(self.fit(self.filled + count)?.inspect(|()| self.filled += count))
        }

        fn drop_unfilled(&mut self) -> Result<()> {
            self.buffers.truncate(self.filled);
            Ok(())
        }

        fn has_spilled(&mut self) -> Result<bool> {
            Ok(false)
        }
    }

    proptest! {
        #![proptest_config(testkit::seeded())]

        #[test]
        fn the_total_is_never_overstated_and_within_a_megabyte(
            capacity in 0..200u64 << 30, cap_bytes in 1000..200u64 << 30, page_bits in 4..20u32, lazy: bool,
        ) {
            let mut device = Simulated { capacity, page: 1u64 << page_bits, lazy, ..Simulated::default() };
            let plan = Plan { cap_bytes, capped_by: Stop::Maxmem, chunk_bytes: None, max_buffer_bytes: 1 << 28 };
            let found = total(&mut device, &plan).unwrap();
            prop_assert_eq!(found.bytes, device.buffers.iter().sum::<u64>());
            prop_assert!(capacity.min(cap_bytes).checked_sub(found.bytes).is_some_and(|missed| missed < 1_000_000));
            prop_assert_eq!(found.stopped_by == Stop::Maxmem, found.bytes == whole_blocks(cap_bytes));
        }

        #[test]
        fn with_a_chunk_only_whole_ones_count(capacity in 0..9000u64, cap_bytes in 0..9000u64, blocks in 1..40u64, lazy: bool) {
            let chunk = 16 * blocks;
            let mut device = Simulated { capacity, page: 1, lazy, ..Simulated::default() };
            let plan = Plan { cap_bytes, capped_by: Stop::Maxmem, chunk_bytes: Some(chunk), max_buffer_bytes: chunk };
            prop_assert_eq!(total(&mut device, &plan).unwrap().bytes, capacity.min(cap_bytes) / chunk * chunk);
        }

        #[test]
        fn the_largest_buffer_is_found_to_half_a_percent(sizes in [(0..40u32, 0..1u64 << 40), (0..40u32, 0..1u64 << 40), (0..40u32, 0..1u64 << 40)]) {
            let [real, upper, reported] = sizes.map(|(shift, bytes)| bytes >> shift);
            let mut tries = 0;
            let holds = |bytes| {
                tries += 1;
                assert!(tries < 50 && (1..=upper).contains(&bytes));
                Ok(bytes <= real)
            };
            let found = largest(upper, reported, holds).unwrap();
            let truth = real.min(upper);
            prop_assert!(found <= truth && truth - found <= truth / 200 + 48, "{found} of {truth}");
        }
    }
}
