//! The patterns and the steps that apply them: the host's twin of `patterns.cl`.

use clcore::random;

/// The kernels work on blocks of this size, so every buffer is a multiple of it.
pub const BLOCK_BYTES: u64 = 16;

pub fn whole_blocks(bytes: u64) -> u64 {
    bytes / BLOCK_BYTES * BLOCK_BYTES
}

/// In the order of the kernel's `enum`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Random,
    OwnAddress,
    Solid,
    Walking,
    Modulo,
    /// As `Modulo`, but writing leaves the marked lines alone.
    ModuloOthers,
}

/// One state of memory, within a [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    pub parameter: u32,
    /// The bits that are inverted.
    pub flip: u32,
}

/// One walk over memory, which checks for `expect` and then writes `write`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub kind: Kind,
    pub expect: Option<Fill>,
    pub write: Option<Fill>,
    pub descending: bool,
}

impl Fill {
    pub fn new(parameter: u32) -> Self {
        Self { parameter, flip: 0 }
    }

    pub fn inverse(self) -> Self {
        Self { flip: !self.flip, ..self }
    }

    /// The word at `position`, counted across all buffers.
    pub fn word(self, kind: Kind, position: u64) -> u32 {
        let Self { parameter, flip } = self;
        flip ^ match kind {
            Kind::Random => random::word(position, parameter),
            Kind::OwnAddress => {
                position as u32 ^ ((position >> 32) as u32).wrapping_mul(0x9E37_79B1)
            }
            Kind::Solid => parameter,
            Kind::Walking => 1u32.rotate_left((position as u32).wrapping_add(parameter)),
            Kind::Modulo | Kind::ModuloOthers => {
                // One line of 32 words in every twenty is marked.
                let is_marked = (position >> 5) as u32 % 20 == parameter % 20;
                if is_marked { parameter } else { !parameter }
            }
        }
    }
}

impl Step {
    pub fn write(kind: Kind, fill: Fill) -> Self {
        Self { kind, expect: None, write: Some(fill), descending: false }
    }

    pub fn check(kind: Kind, fill: Fill) -> Self {
        Self { kind, expect: Some(fill), write: None, descending: false }
    }

    /// Writes the first of `fills`, replaces each by the next in alternating directions, and
    /// checks the last.
    pub fn chain(kind: Kind, fills: &[Fill]) -> Vec<Self> {
        let step = |n: usize| Self {
            kind,
            expect: n.checked_sub(1).map(|before| fills[before]),
            write: fills.get(n).copied(),
            descending: n > 0 && n.is_multiple_of(2),
        };
        (0..=fills.len()).map(step).collect()
    }

    /// The bytes that it reads and writes in `bytes` of memory.
    pub fn traffic(&self, bytes: u64) -> u64 {
        let written = if self.kind == Kind::ModuloOthers { bytes / 20 * 19 } else { bytes };
        self.expect.map_or(0, |_| bytes) + self.write.map_or(0, |_| written)
    }
}
