//! Runs a step over buffers on the device, and brings back what it found, with proof that it ran.

use std::{cell::Cell, time::Instant};

use clcore::{Buffer, DeviceKind, Error, Grid, Kernel, Result, Session, random};

use super::{
    pacing::LaunchSize,
    pattern::{Fill, Kind, Step},
    search::SMALLEST_CHUNK,
    slice::{Chunk, Slice},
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

fn grid_for(kernel: &Kernel, slice: &Slice) -> Grid {
    Grid::line(slice.count.div_ceil(PER_ITEM), kernel.group_size(256))
}

pub struct Sweeper {
    pub session: Session,
    fill: Kernel,
    check: Kernel,
    replace: Option<Kernel>,
    exchange: Option<Kernel>,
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
        let source = if all_patterns { source.then(clcore::embed!("exchange.cl")) } else { source };
        let program = session.build(&source)?;
        Ok(Self {
            fill: program.kernel("fill")?,
            check: program.kernel("check")?,
            replace: all_patterns.then(|| program.kernel("replace")).transpose()?,
            exchange: all_patterns.then(|| program.kernel("exchange")).transpose()?,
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
        if self.exchange.is_some() {
            self.exchange_halves(&[chunk.whole()])?;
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

    /// Exchanges the two halves of each of `slices`, and waits.
    pub fn exchange_halves(&self, slices: &[Slice]) -> Result<()> {
        let kernel = self.exchange.as_ref().expect("only the memory test moves blocks");
        // A launch covers a piece of each half.
        let piece_bytes = self.launch_size.get().bytes / 2;
        let mut lower_pieces = Vec::new();
        self.session.write(&self.tally, 0, &tally::EMPTY)?;
        for [lower, upper] in slices.iter().map(|slice| slice.halves()) {
            for (lower, upper) in lower.cut(piece_bytes).zip(upper.cut(piece_bytes)) {
                let buffer = &lower.chunk().buffer;
                let count = lower.count as u32;
                // SAFETY: the kernel touches the two pieces, which are equally long and lie inside
                // the buffer, and the tally's words.
                unsafe {
                    self.session.launch(
                        kernel,
                        &[buffer, &lower.first, &upper.first, &count, &self.tally],
                        grid_for(kernel, &lower),
                    )?
                };
                lower_pieces.push(lower);
            }
        }
        self.session.finish()?;
        tally::confirm_moves(&self.session.download(&self.tally)?, &lower_pieces)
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
        // SAFETY: the kernel touches `count` blocks from `first`, which a slice keeps inside the
        // buffer, and the tally's words.
        unsafe {
            self.session.launch(
                kernel,
                &[
                    &slice.chunk().buffer,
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
                grid_for(kernel, slice),
            )?
        };
        Ok(())
    }
}
