//! The small buffer in which kernels leave proof of their work: the host's side of `tally.cl`.
//!
//! Each launch counts itself. A kernel that reads adds its words to the total, which the host works
//! out from the data's seed. One that writes has its output overwritten first, and audited afterwards
//! by an untimed kernel. A driver could skip that too, so an audit passes only if it reports every
//! *witness*, one block in some thousands. Last, the host recomputes a few elements, so that the device
//! is not the only judge of its own work.
//!
//! Totals wrap at 32 bits. Whatever multiplies one is kept odd, or its top bit would shift out.

use clcore::{Buffer, Error, Limits, Result, Session, Source, random};

// Places in the tally. The total has several slots, a cache line apart, that groups spread over.
const LAUNCHES: usize = 0;
const FIRST_WRONG: usize = 1;
const WITNESSES: usize = 2;
const SLOT_WORDS: usize = 32;
const TOTAL: usize = SLOT_WORDS;
const TOTAL_SLOTS: usize = 32;
const WORDS: usize = TOTAL + TOTAL_SLOTS * SLOT_WORDS;

/// Left for the sum of a group, and for what a driver keeps there.
const SPARE_LOCAL_BYTES: u64 = 64;

pub struct Tally {
    pub buffer: Buffer,
}

pub struct Reading {
    pub launches: u32,
    pub first_wrong_block: Option<u32>,
    pub witnesses: u32,
    pub total: u32,
}

/// What every program here starts with.
pub fn prelude() -> Source {
    let places = [
        ("LAUNCHES", LAUNCHES),
        ("FIRST_WRONG", FIRST_WRONG),
        ("WITNESSES", WITNESSES),
        ("TOTAL", TOTAL),
        ("TOTAL_SLOTS", TOTAL_SLOTS),
        ("SLOT_WORDS", SLOT_WORDS),
    ];
    (places.iter().fold(random::source(), |source, (name, place)| source.define(name, place)))
        .then(clcore::embed!("tally.cl"))
}

/// The local memory that a kernel which adds to the total has left for itself.
pub fn free_local_bytes(limits: &Limits) -> u64 {
    limits.local_bytes.saturating_sub(SPARE_LOCAL_BYTES)
}

impl Tally {
    pub fn new(session: &Session) -> Result<Self> {
        Ok(Self { buffer: session.upload(&[0; WORDS])? })
    }

    pub fn reset(&self, session: &Session) -> Result<()> {
        let mut words = [0; WORDS];
        words[FIRST_WRONG] = u32::MAX;
        session.write(&self.buffer, 0, &words)
    }

    pub fn read(&self, session: &Session) -> Result<Reading> {
        let words = session.download(&self.buffer)?;
        Ok(Reading {
            launches: words[LAUNCHES],
            first_wrong_block: Some(words[FIRST_WRONG]).filter(|&block| block != u32::MAX),
            witnesses: words[WITNESSES],
            total: words[TOTAL..].iter().copied().fold(0, u32::wrapping_add),
        })
    }
}

pub fn require_total(total: u32, expected: u32) -> Result<()> {
    if total == expected {
        return Ok(());
    }
    Err(Error::WrongData(format!(
        "wrong data: a kernel's checksum is {total:#x}, not {expected:#x}"
    )))
}

pub fn did_nothing() -> Error {
    Error::WrongData("the driver reported success, but a kernel did nothing".into())
}
