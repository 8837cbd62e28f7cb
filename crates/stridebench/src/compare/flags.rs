//! The command line of `compare`.

use clcore::{
    cli::{Command, Flag},
    units,
};

pub const TOLERANCE: Flag =
    Flag::value("--tolerance", "PERCENT", "the slowdown allowed beyond noise (default 5%)");

pub fn command() -> Command {
    Command::new("compare", "ratios point by point; exit 1 on a slowdown")
        .operands("OLD NEW")
        .flags(&[TOLERANCE])
        .examples(&["stridebench compare before.json after.json --tolerance 2%"])
}

pub fn parse_tolerance(text: &str) -> Result<f64, String> {
    match units::parse_percent(&format!("{}%", text.trim_end_matches('%')))? {
        // A bare 0.05 may mean 5% or 0.05%.
        share if share > 0.0 && share < 0.01 && !text.ends_with('%') => {
            Err("ambiguous; write it with a %".into())
        }
        1.0.. => Err("it must be below 100%".into()),
        share => Ok(share),
    }
}
