//! Copies to and from the host, and an empty launch. These are always timed on the host: a
//! driver's events leave out its staging copies, which a program has to wait for all the same.

use std::time::Instant;

use clcore::{Access, DeviceKind, Grid, Result, Session, random};

use super::{
    arrays::{Array, Auditor, wrong_at},
    bench::Bench,
};
use crate::{
    element::Scalar,
    plan,
    report::{Direction, HostMemory, Operation, Point, Setting},
};

const LARGE_BYTES: u64 = 4 << 20;
const EMPTY_LAUNCHES: usize = 101;

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

pub fn sweep(bench: &Bench, bytes: u64) -> Result<()> {
    let session = &bench.session;
    let auditor = Auditor::new(bench, Scalar::Int)?;
    let mut sizes: Vec<_> = plan::footprints(bytes - 1, 1).into_iter().step_by(2).collect();
    sizes.push(bytes);
    let planned = 6 * sizes.len() + 1;

    let words = (bytes / 4) as usize;
    let (mut pageable, pinned) = (vec![0; words], session.pinned_buffer(bytes)?);
    // SAFETY: this buffer is used only through the mapping.
    let mut pinned = unsafe { session.map(&pinned, words, Access::Overwrite)? };
    for direction in [Direction::ToDevice, Direction::ToHost] {
        for memory in [HostMemory::Pageable, HostMemory::Pinned, HostMemory::Mapped] {
            for &size in &sizes {
                let all =
                    if memory == HostMemory::Pinned { &mut pinned[..] } else { &mut pageable[..] };
                let (host, mut array) = (&mut all[..(size / 4) as usize], auditor.array(size)?);
                let count = if bench.is(DeviceKind::Simulator) {
                    1
                } else if size > LARGE_BYTES {
                    5
                } else {
                    15
                };
                // One more than is kept, as the warm-up.
                let samples = (0..=count)
                    .map(|_| copy_checked(session, &auditor, &mut array, host, direction, memory));
                let samples_s = samples.collect::<Result<Vec<_>>>()?.split_off(1);
                let setting = Setting {
                    direction: Some(direction),
                    memory: Some(memory),
                    size_bytes: Some(size),
                    ..Setting::default()
                };
                bench.emit(Point::new(setting, size, samples_s), planned);
            }
        }
    }
    pinned.unmap()?;

    let launch = || {
        // SAFETY: the kernel touches nothing.
        unsafe { session.launch(&auditor.empty, &[&bench.tally.0], Grid::line(1, 1))? };
        session.finish()
    };
    let samples_s =
        (0..=EMPTY_LAUNCHES).map(|_| timed(launch)).collect::<Result<Vec<_>>>()?.split_off(1);
    let point =
        Point::new(Setting { kernel: Some(Operation::Empty), ..Setting::default() }, 0, samples_s);
    bench.emit(Point { latency_ns: Some(point.time_s * 1e9), ..point }, planned);
    Ok(())
}

/// Times one copy of new data, so that a driver cannot skip it, and checks all of it.
fn copy_checked(
    session: &Session,
    auditor: &Auditor,
    array: &mut Array,
    host: &mut [u32],
    direction: Direction,
    memory: HostMemory,
) -> Result<f64> {
    if direction == Direction::ToDevice {
        let seed = random::fresh_seed();
        host.iter_mut()
            .enumerate()
            .for_each(|(position, word)| *word = random::word(position as u64, seed));
        array.seed = seed;
    } else {
        auditor.refill(array)?;
    }
    let buffer = &array.buffer;
    let time_s = timed(|| match (direction, memory) {
        (_, HostMemory::Mapped) => {
            let access =
                if direction == Direction::ToDevice { Access::Overwrite } else { Access::Read };
            // SAFETY: nothing else uses the buffer until it is unmapped, just below.
            let mut mapping = unsafe { session.map(buffer, host.len(), access)? };
            if access == Access::Read {
                host.copy_from_slice(&mapping)
            } else {
                mapping.copy_from_slice(host)
            }
            mapping.unmap()
        }
        // A blocking write may return as soon as the driver has its own copy.
        (Direction::ToDevice, _) => session.write(buffer, 0, host).and_then(|()| session.finish()),
        (Direction::ToHost, _) => session.read(buffer, 0, host),
    })?;
    if direction == Direction::ToDevice {
        auditor.untouched(array, buffer.bytes())?;
    } else {
        let differences =
            || host.iter().enumerate().map(|(at, word)| word ^ random::word(at as u64, array.seed));
        // A fold has no early exit, so it runs in vectors.
        if differences().fold(0, |all, bits| all | bits) != 0 {
            return Err(wrong_at(4 * differences().take_while(|&bits| bits == 0).count() as u64));
        }
    }
    Ok(time_s)
}
