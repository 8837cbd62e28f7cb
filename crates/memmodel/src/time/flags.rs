//! The flags of `time`, and the variants that its files and entries make.

use std::path::Path;

use clcore::{
    Result,
    cli::{Args, Flag},
    units,
};

use super::{Contender, Request};
use crate::launch::{self, Launch};

const BYTES: Flag =
    Flag::value("--bytes", "SIZE", "what a launch moves, if not its buffers' sizes");
const TOLERANCE: Flag =
    Flag::value("--tolerance", "SHARE", "how far floats may differ; 1e-4 by default");
pub const OWN: [Flag; 2] = [BYTES, TOLERANCE];

/// It allows for a sum of thousands of floats that is taken in another order.
const DEFAULT_TOLERANCE: f64 = 1e-4;

pub fn read(args: &Args) -> Result<Request> {
    let bytes = args.value(&BYTES, parse_bytes)?;
    let tolerance = args.value(&TOLERANCE, parse_tolerance)?.unwrap_or(DEFAULT_TOLERANCE);
    let entries = args.value(&launch::flags::ENTRY, parse_entries)?.unwrap_or_default();
    let files = args.operands();
    let mut contenders = Vec::new();
    for (at, file) in files.iter().enumerate() {
        let launch = launch::flags::read(args, Path::new(file))?;
        let file = file.to_string_lossy();
        if entries.len() <= 1 {
            contenders.push(Contender { name: file.into(), launch });
            continue;
        }
        let own_entries = if entries.len() == files.len() { &entries[at..=at] } else { &entries };
        contenders.extend(own_entries.iter().map(|entry| Contender {
            name: if files.len() == 1 { entry.clone() } else { format!("{file}:{entry}") },
            launch: Launch { entry: Some(entry.clone()), ..launch.clone() },
        }));
    }
    Ok(Request { contenders, bytes, tolerance })
}

fn parse_entries(text: &str) -> std::result::Result<Vec<String>, String> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().into()).collect();
    match names.iter().any(String::is_empty) {
        true => Err("expected kernels' names with commas between".into()),
        false => Ok(names),
    }
}

/// A bare number is in megabytes elsewhere, which nobody would expect of this flag.
fn parse_bytes(text: &str) -> std::result::Result<u64, String> {
    let unit = if text.ends_with(|c: char| c.is_ascii_digit()) { "B" } else { "" };
    units::parse_size(&format!("{text}{unit}"))
}

fn parse_tolerance(text: &str) -> std::result::Result<f64, String> {
    let share = units::parse_percent(text).ok().or(text.parse().ok());
    share
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("expected a share below 1, such as 1e-3 or 0.1%".into())
}
