//! Pseudo-random data that the host and the device can both compute from a position and a seed.

use std::hash::{BuildHasher, RandomState};

use crate::Source;

/// OpenCL C for `uint random_word(ulong position, uint seed)`, which equals [`word`], and for
/// `uint4 random_block(ulong block, uint seed)`, the four words from position `4 * block`.
/// It needs 64-bit integers: see [`Session::require_int64`](crate::Session::require_int64).
pub fn source() -> Source {
    crate::embed!("random.cl")
}

/// The word at `position` in the sequence `seed`.
#[inline]
pub fn word(position: u64, seed: u32) -> u32 {
    let counter = (position as u32)
        .wrapping_mul(0x9E37_79B1)
        .wrapping_add(((position >> 32) as u32).wrapping_mul(0x7FEB_352D))
        .wrapping_add(seed);
    let mixed = (counter ^ (counter >> 16)).wrapping_mul(0x85EB_CA6B);
    mixed ^ (mixed >> 13)
}

/// A seed that differs from call to call, so that data left by an earlier run cannot pass a check.
pub fn fresh_seed() -> u32 {
    RandomState::new().hash_one(0) as u32
}
