//! What becomes of the variants' outputs.

use clcore::{
    Error, Result,
    cli::{Args, Flag},
    units,
};

use super::sweep::VARY;

pub const TOLERANCE: Flag =
    Flag::value("--tolerance", "SHARE", "how far floats may differ, as in 5% (default 1e-4)");
pub const SAME: Flag = Flag::switch("--same", "exit 1 if the variants' outputs differ");
pub const NO_SAME: Flag = Flag::switch("--no-same", "do not compare their outputs");

/// It allows for a sum of thousands of floats that is taken in another order.
const DEFAULT_TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Skipped,
    Reported,
    /// Required by `--vary`, of every variant that ran whole.
    Implied,
    /// The run passes only if they are the same.
    Required,
}

impl Comparison {
    /// For so many `variants`.
    pub fn read(args: &Args, variants: usize) -> Result<Self> {
        args.exclusive(&NO_SAME, &[SAME, TOLERANCE])?;
        match args.has(&SAME) {
            true if variants < 2 => {
                Err(Error::Usage("--same compares variants; give several files or entries".into()))
            }
            true => Ok(Self::Required),
            false if args.has(&NO_SAME) => Ok(Self::Skipped),
            false if args.has(&VARY) && variants > 1 => Ok(Self::Implied),
            false => Ok(Self::Reported),
        }
    }

    pub fn must_agree(self) -> bool {
        matches!(self, Self::Implied | Self::Required)
    }

    /// The error for a run in which they must agree, and some were not compared.
    pub fn unmet(self) -> Error {
        let flag = if self == Self::Implied { "--vary implies --same, which" } else { "--same" };
        Error::Cannot {
            what: format!("{flag} cannot pass, since not every output was compared"),
            hint:
                "give all variants the same buffers with --arg, and in `trace` add --all-groups; \
                   or give --no-same"
                    .into(),
        }
    }
}

pub fn tolerance(args: &Args) -> Result<f64> {
    let parse = |text: &str| {
        let share = units::parse_percent(text).ok().or(text.parse().ok());
        share
            .filter(|share| (0.0..1.0).contains(share))
            .ok_or("expected a percentage such as 5%, or a share below 1 such as 1e-3".into())
    };
    Ok(args.value(&TOLERANCE, parse)?.unwrap_or(DEFAULT_TOLERANCE))
}
