//! The types that the table is written in. `faultcl` includes this file, the table and the names,
//! so those three use nothing else.

/// Names for the values of an enumeration, or for the bits of a bit field by their number.
pub type Names = &'static [(u64, &'static str)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    /// `cl_uint`
    Uint,
    /// `cl_ulong`, `cl_bitfield`
    Ulong,
    /// `size_t`, `intptr_t`, a handle
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    /// A string of items with this separator.
    Words(char),
    Bool,
    /// A number, and its unit.
    Number(Width, &'static str),
    Bytes(Width),
    Hex(Width),
    Numbers(Width),
    Bits(Width, Names),
    /// A bit field that PoCL answers in 32 bits and other drivers in 64.
    LooseBits(Names),
    Enum(Names),
    Enums(Width, Names),
    /// `cl_version`
    Version,
    /// An array of `cl_name_version`.
    NamedVersions,
    /// An array of pointers to C strings.
    StringAddresses,
    /// A structure of `cl_bool`, with a name for each.
    Flags(Names),
    Uuid,
    Luid,
    Pci,
    AmdTopology,
    /// All that is free and, from most drivers, the largest free block. Both are in KiB.
    AmdFreeMemory,
    IntelQueueFamilies,
    /// A handle, whose address means nothing outside the worker: only whether it is set is kept.
    Handle,
    /// An array of handles, of which only the count is kept.
    Handles,
}

#[derive(Debug)]
pub struct Row {
    pub id: u32,
    pub name: &'static str,
    pub kind: Kind,
    /// The OpenCL version or the extensions that bring it, any one of which is enough.
    pub needs: &'static str,
}

impl Row {
    /// Whether no version of OpenCL has it in its core.
    pub fn is_of_an_extension(&self) -> bool {
        !self.needs.starts_with(|first: char| first.is_ascii_digit())
    }
}

pub struct Group {
    pub title: &'static str,
    pub rows: &'static [Row],
}
