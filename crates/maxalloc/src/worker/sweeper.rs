//! Runs a step over buffers on the device, and brings back what it found, with proof that it ran.

use std::ops::Range;

use clcore::{Buffer, DeviceKind, Error, Grid, Kernel, Result, Session, random};

use super::{
    pattern::{BLOCK_BYTES, Fill, Kind, Step},
    tally::{self, Faults},
};

/// The blocks that one work-item takes.
const PER_ITEM: u64 = 4;
/// Launches queued between two waits: enough to hide the wait, few enough to report often.
const LAUNCHES_PER_BATCH: usize = 32;

/// What a sweeper is built for.
#[derive(Clone, Copy, PartialEq)]
pub enum Patterns {
    All,
    /// It can only write and check random data, and builds in half the time.
    OnlyRandom,
}

/// A buffer and its place among all buffers.
pub struct Chunk {
    pub buffer: Buffer,
    pub index: usize,
    pub origin_bytes: u64,
}

/// What one launch covers, in blocks.
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    chunk: &'a Chunk,
    first: u64,
    count: u64,
}

impl Slice<'_> {
    pub fn chunk(&self) -> &Chunk {
        self.chunk
    }

    /// The numbers of its blocks, counted across all buffers.
    pub fn blocks(&self) -> Range<u64> {
        let origin = self.chunk.origin_bytes / BLOCK_BYTES + self.first;
        origin..origin + self.count
    }

    pub fn bytes(&self) -> u64 {
        self.count * BLOCK_BYTES
    }
}

pub struct Sweeper {
    pub session: Session,
    fill: Kernel,
    check: Kernel,
    replace: Option<Kernel>,
    tally: Buffer,
}

impl Sweeper {
    pub fn new(session: Session, patterns: Patterns) -> Result<Self> {
        let all_patterns = patterns == Patterns::All;
        let source = tally::define_layout(random::source())
            .define("ALL_PATTERNS", u32::from(all_patterns))
            .define("PER_ITEM", PER_ITEM)
            .then(clcore::embed!("patterns.cl"))
            .then(clcore::embed!("sweep.cl"));
        let program = session.build(&source)?;
        let sweeper = Self {
            fill: program.kernel("fill")?,
            check: program.kernel("check")?,
            replace: all_patterns.then(|| program.kernel("replace")).transpose()?,
            tally: session.upload(&tally::EMPTY)?,
            session,
        };
        sweeper.warm_up()?;
        Ok(sweeper)
    }

    /// Drivers load a kernel at its first launch, and would find no room for it on a full device.
    fn warm_up(&self) -> Result<()> {
        let chunk = [Chunk { buffer: self.session.buffer(4096)?, index: 0, origin_bytes: 0 }];
        let mut fills = vec![Fill::new(1)];
        // Going from one fill to another launches `replace`.
        if self.replace.is_some() {
            fills.push(Fill::new(2));
        }
        for step in Step::chain(Kind::Random, &fills) {
            if self.run(&self.batches(&chunk, false)[0], &step)?.count > 0 {
                return Err(Error::WrongData(
                    "a 4 KiB buffer does not hold what a kernel wrote to it".into(),
                ));
            }
        }
        Ok(())
    }

    /// Cuts `chunks` into launches that stay far below a watchdog's limit, even after a spill.
    pub fn batches<'a>(&self, chunks: &'a [Chunk], descending: bool) -> Vec<Vec<Slice<'a>>> {
        let limits = self.session.limits();
        let most_bytes: u64 = if limits.kind == DeviceKind::Simulator {
            16 << 10
        } else if limits.shares_host_memory {
            32 << 20
        } else {
            1 << 30
        };
        let most = most_bytes / BLOCK_BYTES;
        let cut = |chunk: &'a Chunk| {
            let blocks = chunk.buffer.bytes() / BLOCK_BYTES;
            (0..blocks).step_by(most as usize).map(move |first| Slice {
                chunk,
                first,
                count: most.min(blocks - first),
            })
        };
        let mut slices: Vec<_> = chunks.iter().flat_map(cut).collect();
        if descending {
            slices.reverse();
        }
        slices.chunks(LAUNCHES_PER_BATCH).map(<[_]>::to_vec).collect()
    }

    /// Applies `step` to `slices`, and waits.
    pub fn run(&self, slices: &[Slice], step: &Step) -> Result<Faults> {
        let kernel = match (step.expect, step.write) {
            (None, _) => &self.fill,
            (Some(_), None) => &self.check,
            (Some(_), Some(_)) => self.replace.as_ref().expect("only the memory test replaces"),
        };
        if step.expect.is_some() {
            self.session.write(&self.tally, 0, &tally::EMPTY)?;
        }
        for slice in slices {
            self.launch(kernel, slice, step)?;
        }
        self.session.finish()?;
        let Some(expected) = step.expect else { return Ok(Faults::NONE) };
        tally::read(&self.session.download(&self.tally)?, slices, step.kind, expected)
    }

    fn launch(&self, kernel: &Kernel, slice: &Slice, step: &Step) -> Result<()> {
        // A kernel ignores the fill that it has no use for.
        let old = step.expect.unwrap_or(Fill::new(0));
        let new = step.write.unwrap_or(Fill::new(0));
        let grid = Grid::line(slice.count.div_ceil(PER_ITEM), kernel.group_size(256));
        // SAFETY: the kernel touches `count` blocks from `first`, which `batches` keeps inside the
        // buffer, and the tally's words.
        unsafe {
            self.session.launch(
                kernel,
                &[
                    &slice.chunk.buffer,
                    &slice.first,
                    &(slice.count as u32),
                    &slice.blocks().start,
                    &self.tally,
                    &(step.kind as u32),
                    &old.parameter,
                    &old.flip,
                    &new.parameter,
                    &new.flip,
                    &u32::from(step.descending),
                ],
                grid,
            )?
        };
        Ok(())
    }
}
