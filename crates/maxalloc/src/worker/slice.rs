//! The buffers that are held, and the stretches of them that kernels work on.

use std::ops::Range;

use clcore::Buffer;

use super::pattern::BLOCK_BYTES;

/// A buffer and its place among all buffers.
pub struct Chunk {
    pub buffer: Buffer,
    pub index: usize,
    pub origin_bytes: u64,
}

impl Chunk {
    pub fn whole(&self) -> Slice<'_> {
        let count = self.buffer.bytes() / BLOCK_BYTES;
        Slice { chunk: self, first: 0, count, origin: self.origin_bytes / BLOCK_BYTES }
    }
}

/// A stretch of one buffer, in blocks.
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    chunk: &'a Chunk,
    pub first: u64,
    pub count: u64,
    /// The number of its first block, which decides what a pattern puts there.
    origin: u64,
}

impl<'a> Slice<'a> {
    pub fn chunk(&self) -> &'a Chunk {
        self.chunk
    }

    /// The numbers of its blocks, counted across all buffers.
    pub fn blocks(&self) -> Range<u64> {
        self.origin..self.origin + self.count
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
        let starts = (0..self.count).step_by((bytes / BLOCK_BYTES) as usize);
        starts.map(move |done| self.after(done).first_bytes(bytes))
    }

    /// What follows its first `blocks`.
    fn after(self, blocks: u64) -> Self {
        Self {
            first: self.first + blocks,
            count: self.count - blocks,
            origin: self.origin + blocks,
            ..self
        }
    }

    /// Its lower and its upper half. An odd block at the end is in neither.
    pub fn halves(self) -> [Self; 2] {
        let count = self.count / 2;
        [self, self.after(count)].map(|half| Self { count, ..half })
    }

    /// Pieces that cover it, in which each half is numbered as the other. What is written to them
    /// is in its proper place once the halves are exchanged.
    pub fn crossed(self) -> impl Iterator<Item = Self> {
        let [lower, upper] = self.halves();
        let pieces = [
            Self { origin: upper.origin, ..lower },
            Self { origin: lower.origin, ..upper },
            self.after(2 * lower.count),
        ];
        pieces.into_iter().filter(|piece| piece.count > 0)
    }
}

pub fn bytes_in(slices: &[Slice]) -> u64 {
    slices.iter().map(Slice::bytes).sum()
}
