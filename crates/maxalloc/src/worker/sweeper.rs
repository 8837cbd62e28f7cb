//! Runs a step over buffers on the device, and brings back what it found, with proof that it ran.

use std::{cell::Cell, ops::Range, time::Instant};

use clcore::{Buffer, DeviceKind, Error, Grid, Kernel, Result, Session, random};

use super::{
    pacing::LaunchSize,
    pattern::{BLOCK_BYTES, Fill, Kind, Step},
    search::SMALLEST_CHUNK,
    tally::{self, Faults},
};

/// The blocks that one work-item takes.
const PER_ITEM: u64 = 4;
/// Slices queued between two waits: enough to hide the wait, few enough to report often.
const SLICES_PER_BATCH: usize = 32;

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

impl Chunk {
    pub fn whole(&self) -> Slice<'_> {
        Slice { chunk: self, first: 0, count: self.buffer.bytes() / BLOCK_BYTES }
    }
}

/// A stretch of one buffer, in blocks.
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    chunk: &'a Chunk,
    first: u64,
    count: u64,
}

impl<'a> Slice<'a> {
    pub fn chunk(&self) -> &'a Chunk {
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

    /// Where it begins, counted across all buffers.
    pub fn origin_bytes(&self) -> u64 {
        self.blocks().start * BLOCK_BYTES
    }

    /// Its start, up to `bytes`.
    pub fn first_bytes(self, bytes: u64) -> Self {
        Self { count: self.count.min(bytes / BLOCK_BYTES), ..self }
    }

    /// Pieces of at most `bytes` that cover it, in order.
    pub fn cut(self, bytes: u64) -> impl Iterator<Item = Self> {
        let rest = move |done| Self { first: self.first + done, count: self.count - done, ..self };
        let starts = (0..self.count).step_by((bytes / BLOCK_BYTES) as usize);
        starts.map(move |done| rest(done).first_bytes(bytes))
    }
}

pub fn bytes_in(slices: &[Slice]) -> u64 {
    slices.iter().map(Slice::bytes).sum()
}

pub struct Sweeper {
    pub session: Session,
    fill: Kernel,
    check: Kernel,
    replace: Option<Kernel>,
    tally: Buffer,
    launch_size: Cell<LaunchSize>,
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
        Ok(Self {
            fill: program.kernel("fill")?,
            check: program.kernel("check")?,
            replace: all_patterns.then(|| program.kernel("replace")).transpose()?,
            tally: session.upload(&tally::EMPTY)?,
            launch_size: Cell::new(LaunchSize::CAUTIOUS),
            session,
        })
    }

    /// Drivers load a kernel at its first launch, and would find no room for it on a full device.
    pub fn warm_up(&self) -> Result<()> {
        let chunk = Chunk { buffer: self.session.buffer(4096)?, index: 0, origin_bytes: 0 };
        let mut fills = vec![Fill::new(1)];
        // Going from one fill to another launches `replace`.
        if self.replace.is_some() {
            fills.push(Fill::new(2));
        }
        for step in Step::chain(Kind::Random, &fills) {
            if self.run(&[chunk.whole()], &step)?.count > 0 {
                return Err(Error::WrongData(
                    "a 4 KiB buffer does not hold what a kernel wrote to it".into(),
                ));
            }
        }
        Ok(())
    }

    /// Lets launches grow as large as their time allows, now that nothing is known to have spilt.
    pub fn trust_the_memory(&self) {
        self.launch_size.set(self.launch_size.get().unbounded());
    }

    /// Cuts `chunks` into slices, each little enough to take from the host between two looks at it.
    pub fn slices<'a>(&self, chunks: &'a [Chunk]) -> Vec<Slice<'a>> {
        let limits = self.session.limits();
        let most_bytes: u64 = if limits.kind == DeviceKind::Simulator {
            16 << 10
        } else if limits.shares_host_memory {
            32 << 20
        } else {
            1 << 30
        };
        chunks.iter().flat_map(|chunk| chunk.whole().cut(most_bytes)).collect()
    }

    /// Every slice by itself, except that tiny ones are put together to share a wait.
    pub fn parts<'a>(&self, chunks: &'a [Chunk]) -> Vec<Vec<Slice<'a>>> {
        let mut parts: Vec<Vec<Slice>> = Vec::new();
        let mut last_bytes = 0;
        for slice in self.slices(chunks) {
            last_bytes += slice.bytes();
            match parts.last_mut() {
                Some(last) if last_bytes <= SMALLEST_CHUNK => last.push(slice),
                _ => {
                    last_bytes = slice.bytes();
                    parts.push(vec![slice]);
                }
            }
        }
        parts
    }

    /// The slices of `chunks`, in the groups that a memory test queues together.
    pub fn batches<'a>(&self, chunks: &'a [Chunk], descending: bool) -> Vec<Vec<Slice<'a>>> {
        let mut slices = self.slices(chunks);
        if descending {
            slices.reverse();
        }
        slices.chunks(SLICES_PER_BATCH).map(<[_]>::to_vec).collect()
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
        let launches = self.launches(slices, step.descending);
        let start = Instant::now();
        for launch in &launches {
            self.launch(kernel, launch, step)?;
        }
        self.session.finish()?;
        let each_s = start.elapsed().as_secs_f64() / launches.len() as f64;
        let largest_bytes = launches.iter().map(Slice::bytes).max().unwrap_or(0);
        self.launch_size.set(self.launch_size.get().after(largest_bytes, each_s));
        let Some(expected) = step.expect else { return Ok(Faults::NONE) };
        tally::read(&self.session.download(&self.tally)?, &launches, step.kind, expected)
    }

    fn launches<'a>(&self, slices: &[Slice<'a>], descending: bool) -> Vec<Slice<'a>> {
        let mut launches = Vec::with_capacity(slices.len());
        for slice in slices {
            let first = launches.len();
            launches.extend(slice.cut(self.launch_size.get().bytes));
            if descending {
                launches[first..].reverse();
            }
        }
        launches
    }

    fn launch(&self, kernel: &Kernel, slice: &Slice, step: &Step) -> Result<()> {
        // A kernel ignores the fill that it has no use for.
        let old = step.expect.unwrap_or(Fill::new(0));
        let new = step.write.unwrap_or(Fill::new(0));
        let grid = Grid::line(slice.count.div_ceil(PER_ITEM), kernel.group_size(256));
        // SAFETY: the kernel touches `count` blocks from `first`, which a slice keeps inside the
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
