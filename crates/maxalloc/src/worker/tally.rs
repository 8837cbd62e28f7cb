//! The words in which a checking kernel reports: its errors, and witnesses that it really ran.

use clcore::{Error, Result, Source};

use super::{
    pattern::{Fill, Kind},
    slice::Slice,
};
use crate::report::{Figures, LISTED_ERRORS, WrongWord};

/// The kernel takes one block in this many as a witness, counting back from a launch's last.
const WITNESS_EVERY: usize = 1 << 16;

// Places in the tally. The error count has two words.
const ERRORS: usize = 0;
const DETAILED: usize = 2;
const WITNESSES: usize = 3;
const WITNESS_SUM: usize = 4;
const FLIPS: usize = 8;
const RECORD: usize = FLIPS + 32;
/// A record is a wrong word's position, in two words, then its expected and its actual value.
const RECORD_WORDS: usize = 4;

pub const EMPTY: [u32; RECORD + RECORD_WORDS * LISTED_ERRORS] = [0; _];

/// What one check found.
pub struct Faults {
    pub count: u64,
    words: Vec<WrongWord>,
    flipped_bits: [u64; 32],
}

impl Faults {
    pub const NONE: Self = Self { count: 0, words: Vec::new(), flipped_bits: [0; 32] };

    /// `during` names the pattern or the search that found them.
    pub fn add_to(self, figures: &mut Figures, during: &str) {
        figures.error_count += self.count;
        let words = self.words.into_iter().map(|word| WrongWord { during: during.into(), ..word });
        figures.errors.extend(words);
        figures.errors.truncate(LISTED_ERRORS);
        for (total, more) in figures.flipped_bits.iter_mut().zip(self.flipped_bits) {
            *total += more;
        }
    }
}

/// Tells the kernel the tally's layout.
pub fn define_layout(source: Source) -> Source {
    source
        .define("WITNESS_EVERY", WITNESS_EVERY)
        .define("RECORDS", LISTED_ERRORS)
        .define("ERRORS", ERRORS)
        .define("DETAILED", DETAILED)
        .define("WITNESSES", WITNESSES)
        .define("WITNESS_SUM", WITNESS_SUM)
        .define("FLIPS", FLIPS)
        .define("RECORD", RECORD)
}

/// The faults that a check of `slices` for `fill` found. A kernel that never ran also finds none, so
/// it is an error if the witnesses are not those that the host works out.
pub fn read(tally: &[u32], slices: &[Slice], kind: Kind, fill: Fill) -> Result<Faults> {
    let faults = faults_in(tally, slices);
    let expected = Witnesses::expected(slices, kind, fill);
    // A wrong word may be a witness, so the sum only counts where there are none.
    let saw_other_data = faults.count == 0 && tally[WITNESS_SUM] != expected.sum;
    if tally[WITNESSES] != expected.count || saw_other_data {
        let message =
            "the driver reported success, but the checking kernel did nothing or saw other data";
        return Err(Error::WrongData(message.into()));
    }
    Ok(faults)
}

/// It is an error unless a kernel that moves blocks has counted every witness in `slices`. What the
/// blocks hold is left to the check that follows, which can say where it is wrong.
pub fn confirm_moves(tally: &[u32], slices: &[Slice]) -> Result<()> {
    let expected: u64 = slices.iter().map(|slice| slice.count.div_ceil(WITNESS_EVERY as u64)).sum();
    if u64::from(tally[WITNESSES]) != expected {
        let message = "the driver reported success, but the kernel that moves blocks did nothing";
        return Err(Error::WrongData(message.into()));
    }
    Ok(())
}

struct Witnesses {
    count: u32,
    /// Of all their words.
    sum: u32,
}

impl Witnesses {
    fn expected(slices: &[Slice], kind: Kind, fill: Fill) -> Self {
        let mut witnesses = Self { count: 0, sum: 0 };
        for block in slices.iter().flat_map(|slice| slice.blocks().rev().step_by(WITNESS_EVERY)) {
            let words = (0..4).map(|lane| fill.word(kind, 4 * block + lane));
            witnesses.count += 1;
            witnesses.sum = words.fold(witnesses.sum, u32::wrapping_add);
        }
        witnesses
    }
}

/// The number in the first two of `words`, low half first.
fn wide(words: &[u32]) -> u64 {
    u64::from(words[0]) | u64::from(words[1]) << 32
}

fn faults_in(tally: &[u32], slices: &[Slice]) -> Faults {
    let locate = |record: &[u32]| {
        let position = wide(record);
        let chunk = slices.iter().find(|slice| slice.blocks().contains(&(position / 4)))?.chunk();
        Some(WrongWord {
            during: String::new(),
            buffer: chunk.index,
            offset_bytes: 4 * position - chunk.origin_bytes,
            expected: record[2],
            actual: record[3],
        })
    };
    let records = tally[RECORD..].chunks(RECORD_WORDS).take(tally[DETAILED] as usize);
    let mut words: Vec<_> = records.filter_map(locate).collect();
    words.sort_by_key(|word| (word.buffer, word.offset_bytes));
    Faults {
        count: wide(&tally[ERRORS..]),
        words,
        flipped_bits: std::array::from_fn(|bit| tally[FLIPS + bit].into()),
    }
}
