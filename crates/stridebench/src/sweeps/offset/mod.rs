//! Bandwidth by starting element, which shows the cost of misalignment.

mod findings;
mod worker;

use super::{
    definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST},
    run::Options,
    walking::{self, Choice, KERNEL, TYPE},
};
use crate::model::{
    findings::digest,
    point::{GB_PER_S, Key},
};

const OFFSET: Key = Key::plain("offset");
/// The last offset, which is aligned again.
const LAST_OFFSET: u64 = 32;

pub static SWEEP: Sweep = Sweep {
    name: "offset",
    about: "bandwidth by starting element: misalignment",
    question: WHAT_COST,
    examples: &["stridebench offset --type double"],
    input: Input {
        flags: &[TYPE, KERNEL],
        read: |args| Choice::from_flags(args).map(Options::new),
        ..Input::NONE
    },
    plan: |options, limits| options.get::<Choice>().plan(limits),
    measure: worker::measure,
    axes: Axes {
        title: "Misaligned start",
        varies: &[OFFSET],
        curves: &[],
        x: OFFSET,
        x_label: "offset (elements)",
        x_column: "offset",
        scale: Scale::Linear,
        unit: GB_PER_S,
    },
    subject: walking::subject,
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::OffsetFact>,
};
