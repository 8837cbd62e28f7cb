//! Every property that can be asked for: one table, and how to show each kind of row.

mod format;
pub mod names;
mod table;

pub use format::{items, raw, readable};
pub use table::{DEVICE, PLATFORM};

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

pub fn rows_of(groups: &'static [Group]) -> impl Iterator<Item = &'static Row> {
    groups.iter().flat_map(|group| group.rows)
}

fn all_rows() -> impl Iterator<Item = &'static Row> {
    rows_of(DEVICE).chain(rows_of(PLATFORM))
}

pub fn row(name: &str) -> Option<&'static Row> {
    all_rows().find(|row| row.name == name)
}

/// The row that a user means by `name`, in any case and with or without its prefix.
pub fn named(name: &str) -> Option<&'static Row> {
    let names = ["", "CL_DEVICE_", "CL_"].map(|prefix| format!("{prefix}{}", name.trim()));
    all_rows().find(|row| names.iter().any(|name| row.name.eq_ignore_ascii_case(name)))
}

/// The property called `text`, or failing that all whose names contain it.
pub fn matching(text: &str) -> Result<Vec<&'static str>, String> {
    let all = all_rows().map(|row| row.name);
    let found: Vec<_> = match named(text) {
        Some(row) => vec![row.name],
        None => all.filter(|name| name.to_uppercase().contains(&text.to_uppercase())).collect(),
    };
    if found.is_empty() {
        Err("no property has that in its name; --raw lists them".into())
    } else {
        Ok(found)
    }
}

/// The first dotted number in `text`: `[3, 0, 1]` from "OpenCL 3.0.1-beta".
pub fn version_in(text: &str) -> Option<Vec<u64>> {
    let numbers =
        text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|run| run.trim_matches('.'));
    let mut versions = numbers.filter_map(|run| {
        run.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>()
    });
    versions.clone().find(|version| version.len() > 1).or_else(|| versions.next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_stands_twice() {
        let names: Vec<_> = all_rows().map(|row| row.name).collect();
        assert_eq!(names.len(), std::collections::BTreeSet::from_iter(&names).len());
    }

    #[test]
    fn odd_versions_are_read() {
        let versions =
            ["OpenCL 3.0.1 x", "OpenCL 3.0-beta", "r32 OpenCL C 1.2 ", "580.178.04", "7", "none"];
        let expected = [
            Some(vec![3, 0, 1]),
            Some(vec![3, 0]),
            Some(vec![1, 2]),
            Some(vec![580, 178, 4]),
            Some(vec![7]),
            None,
        ];
        assert_eq!(versions.map(version_in), expected);
    }
}
