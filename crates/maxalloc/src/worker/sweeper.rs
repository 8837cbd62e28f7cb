//! Runs a step over buffers on the device, and brings back what it found, with proof that it ran.

use clcore::{Buffer, DeviceKind, Error, Grid, Kernel, Result, Session, random};

use crate::{
    pattern::{BLOCK_BYTES, Fill, Kind, Step},
    report::{Faults, LISTED_ERRORS, WrongWord},
};

const PER_ITEM: u64 = 4;
const WITNESS_EVERY: u64 = 1 << 16;
/// Launches queued between two waits: enough to hide the wait, few enough to report often.
const LAUNCHES_PER_BATCH: usize = 32;

// Places in the tally. The error count has two words.
const ERRORS: usize = 0;
const DETAILED: usize = 2;
const WITNESSES: usize = 3;
const WITNESS_SUM: usize = 4;
const FLIPS: usize = 8;
const RECORD: usize = FLIPS + 32;
const TALLY_WORDS: usize = RECORD + 4 * LISTED_ERRORS;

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
    fn origin(&self) -> u64 {
        self.chunk.origin_bytes / BLOCK_BYTES + self.first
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
    /// Without `all_patterns` it can only write and check random data, and builds in half the time.
    pub fn new(session: Session, all_patterns: bool) -> Result<Self> {
        let places = [
            ("ALL_PATTERNS", all_patterns.into()),
            ("PER_ITEM", PER_ITEM as usize),
            ("WITNESS_EVERY", WITNESS_EVERY as usize),
            ("RECORDS", LISTED_ERRORS),
            ("ERRORS", ERRORS),
            ("DETAILED", DETAILED),
            ("WITNESSES", WITNESSES),
            ("WITNESS_SUM", WITNESS_SUM),
            ("FLIPS", FLIPS),
            ("RECORD", RECORD),
        ];
        let source = (places
            .iter()
            .fold(random::source(), |source, (name, value)| source.define(name, value)))
        .then(clcore::embed!("patterns.cl"))
        .then(clcore::embed!("sweep.cl"));
        let program = session.build(&source)?;
        let sweeper = Self {
            fill: program.kernel("fill")?,
            check: program.kernel("check")?,
            replace: all_patterns.then(|| program.kernel("replace")).transpose()?,
            tally: session.upload(&[0; TALLY_WORDS])?,
            session,
        };
        sweeper.warm_up()?;
        Ok(sweeper)
    }

    /// Drivers load a kernel at its first launch, and would find no room for it on a full device.
    fn warm_up(&self) -> Result<()> {
        let chunk = [Chunk { buffer: self.session.buffer(4096)?, index: 0, origin_bytes: 0 }];
        let fills = [Fill::new(1), Fill::new(2)];
        for step in Step::chain(Kind::Random, &fills[..1 + usize::from(self.replace.is_some())]) {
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
        let most_bytes: u64 = match limits.kind {
            DeviceKind::Simulator => 16 << 10,
            _ if limits.shares_host_memory => 32 << 20,
            _ => 1 << 30,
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
            self.session.write(&self.tally, 0, &[0; TALLY_WORDS])?;
        }
        let (old, new) = (step.expect.unwrap_or_default(), step.write.unwrap_or_default());
        let (kind, descending) = (step.kind as u32, u32::from(step.descending));
        for slice in slices {
            let grid = Grid::line(slice.count.div_ceil(PER_ITEM), kernel.group_size(256));
            let (data, count, origin) = (&slice.chunk.buffer, slice.count as u32, slice.origin());
            // SAFETY: the kernel touches `count` blocks from `first`, which `batches` keeps
            // inside the buffer, and the tally's words.
            unsafe {
                self.session.launch(
                    kernel,
                    &[
                        data,
                        &slice.first,
                        &count,
                        &origin,
                        &self.tally,
                        &kind,
                        &old.parameter,
                        &old.flip,
                        &new.parameter,
                        &new.flip,
                        &descending,
                    ],
                    grid,
                )?
            };
        }
        self.session.finish()?;
        let Some(expected) = step.expect else { return Ok(Faults::default()) };
        let tally = self.session.download(&self.tally)?;
        let faults = faults_in(&tally, slices);
        let (count, sum) = witnesses(slices, step.kind, expected);
        if tally[WITNESSES] != count || (faults.count == 0 && tally[WITNESS_SUM] != sum) {
            return Err(Error::WrongData(
                "the driver reported success, but the checking kernel did nothing or saw other data".into(),
            ));
        }
        Ok(faults)
    }
}

/// How many samples the kernel takes, and what they should add up to.
fn witnesses(slices: &[Slice], kind: Kind, fill: Fill) -> (u32, u32) {
    let blocks = slices
        .iter()
        .flat_map(|s| (s.origin()..s.origin() + s.count).rev().step_by(WITNESS_EVERY as usize));
    blocks.fold((0, 0), |(count, sum), block| {
        (
            count + 1,
            (0..4).map(|lane| fill.word(kind, 4 * block + lane)).fold(sum, u32::wrapping_add),
        )
    })
}

fn faults_in(tally: &[u32], slices: &[Slice]) -> Faults {
    let wide = |words: &[u32]| u64::from(words[0]) | u64::from(words[1]) << 32;
    let locate = |record: &[u32]| {
        let block = wide(record) / 4;
        let chunk =
            slices.iter().find(|s| (s.origin()..s.origin() + s.count).contains(&block))?.chunk;
        let offset_bytes = 4 * wide(record) - chunk.origin_bytes;
        Some(WrongWord {
            during: String::new(),
            buffer: chunk.index,
            offset_bytes,
            expected: record[2],
            actual: record[3],
        })
    };
    let mut words: Vec<_> =
        tally[RECORD..].chunks(4).take(tally[DETAILED] as usize).filter_map(locate).collect();
    words.sort_by_key(|word| (word.buffer, word.offset_bytes));
    Faults {
        count: wide(&tally[ERRORS..]),
        words,
        flipped_bits: std::array::from_fn(|bit| tally[FLIPS + bit].into()),
    }
}
