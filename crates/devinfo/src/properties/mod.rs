//! Every property that can be asked for: one table, and how to show each kind of row.

mod format;
mod kind;
pub mod names;
mod table;

pub use format::{items, raw, readable};
pub use kind::{Group, Kind, Names, Row, Width};
pub use table::{DEVICE, PLATFORM};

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

/// As [`named`], also without the `_KHR` that OpenCL 3.1 dropped from the queries that it made core.
pub fn named_with_any_suffix(name: &str) -> Option<&'static Row> {
    named(name).or_else(|| named(&format!("{}_KHR", name.trim())))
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
