//! What a sweep says about itself. Commands, help, text, CSV, charts and `compare` follow from it.

use clcore::{
    Limits, Result,
    cli::{Args, Flag},
};

use super::run::{Options, Run};
use crate::model::{
    findings::{Conclusion, Digest, Evidence},
    plan::Plan,
    point::{Key, Point, Unit},
    report::{Finding, Method},
};

pub const HOW_FAST: &str = "How fast is the memory?";
pub const WHAT_COST: &str = "What does my way of using it cost?";

pub struct Sweep {
    /// Its command, and its key in the JSON.
    pub name: &'static str,
    pub about: &'static str,
    /// The heading that the help lists it under.
    pub question: &'static str,
    pub examples: &'static [&'static str],
    pub input: Input,
    pub plan: fn(&Options, &Limits) -> Plan,
    /// Runs in the worker, and emits each verified point.
    pub measure: fn(&Run) -> Result<()>,
    pub axes: Axes,
    /// What was done, as in "a random pointer chase".
    pub subject: fn(&Method) -> String,
    pub piped: Piped,
    /// For a point that is not on the axes.
    pub aside: fn(&Point) -> Option<Aside>,
    pub conclude: fn(&Evidence) -> Vec<Conclusion>,
    /// Reads one of its saved findings back.
    pub digest: fn(&Finding) -> Digest,
}

impl Sweep {
    /// The unit of one of its points.
    pub fn unit_of(&self, point: &Point) -> Unit {
        (self.aside)(point).map_or(self.axes.unit, |aside| aside.unit)
    }
}

/// What a sweep takes from the command line.
pub struct Input {
    /// Its own flags, which `all` takes too.
    pub flags: &'static [Flag],
    /// Those that `all` does not take.
    pub solo_flags: &'static [Flag],
    /// For a sweep that measures what the user describes, as the help shows them. Such a sweep is
    /// no part of `all`, and has no `--size`.
    pub operands: Option<&'static str>,
    pub read: fn(&Args) -> Result<Options>,
}

impl Input {
    pub const NONE: Self =
        Self { flags: &[], solo_flags: &[], operands: None, read: |_| Ok(Options::new(())) };
}

/// What the times in a sweep's piped rows mean.
pub struct Piped {
    /// The comment above the rows, given the sweep's subject.
    pub legend: fn(&str, &Method) -> String,
    /// How many launches a time stands for.
    pub launches: fn(&Method) -> usize,
}

impl Piped {
    pub const ONE_LAUNCH: Self =
        Self { legend: |subject, method| legend(subject, "launch", method), launches: |_| 1 };
}

/// The legend of rows whose time is that of one `timed`, such as "launch".
pub fn legend(subject: &str, timed: &str, method: &Method) -> String {
    format!(
        "{subject}. Time is the median seconds of one {timed}, by the {}'s clock; the fourth column \
         is the spread.",
        method.timer
    )
}

/// How its points are laid out, in tables and in charts.
pub struct Axes {
    pub title: &'static str,
    /// All that it varies. Points of two runs are compared if they agree in these.
    pub varies: &'static [Key],
    /// Those that tell its curves apart: none, one or two. A curve's points must come in a row.
    pub curves: &'static [Key],
    pub x: Key,
    pub x_label: &'static str,
    /// The heading of the first column in piped text.
    pub x_column: &'static str,
    pub scale: Scale,
    pub unit: Unit,
}

/// How the values of x are spaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Small counts, evenly.
    Linear,
    /// Counts, by doublings.
    Doublings,
    /// Bytes, by doublings.
    Sizes,
    /// Words, each with a bar.
    Names,
}

/// A figure that stands beside a sweep's curves.
pub struct Aside {
    pub unit: Unit,
    /// It as a comment in piped text.
    pub remark: String,
}
