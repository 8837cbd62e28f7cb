//! The user's own gathers and scatters, described as Spatter describes them.

mod entry;
mod findings;
mod input;
mod notation;
mod shape;
mod verify;
mod worker;

use super::{
    definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST, legend},
    run::Options,
};
use crate::model::{
    findings::digest,
    plan::{Plan, Size},
    point::{GB_PER_S, Key},
};

const NAME: Key = Key::plain("name");
const KERNEL: Key = Key::plain("kernel");
const LENGTH: Key = Key::plain("length");
const DELTA: Key = Key::plain("delta");
const COUNT: Key = Key::plain("count");
const FOOTPRINT: Key = Key::size("footprint_bytes");
/// How often the pattern touches each of its elements, on average.
const REUSE: Key = Key::plain("reuse");
/// How many launches make one pass.
const LAUNCHES: Key = Key::plain("launches");

pub static SWEEP: Sweep = Sweep {
    name: "pattern",
    about: "your own gather or scatter, as Spatter takes it",
    question: WHAT_COST,
    examples: &[
        "stridebench pattern --pattern UNIFORM:256:2:NR --count 1000000",
        "stridebench pattern indices.npy --kernel scatter --count 1",
        "stridebench pattern lulesh_gpu.json",
    ],
    input: Input {
        solo_flags: &input::FLAGS,
        operands: Some("[FILE]"),
        read: |args| input::Request::read(args).map(Options::new),
        ..Input::NONE
    },
    // Each entry has a size of its own, and two runs are comparable entry by entry.
    plan: |_, _| Plan::on("long", Size::Fixed(0)),
    measure: worker::measure,
    axes: Axes {
        title: "Patterns",
        varies: &[NAME, KERNEL, LENGTH, DELTA, COUNT, FOOTPRINT],
        curves: &[],
        x: NAME,
        x_label: "pattern",
        x_column: "name",
        scale: Scale::Names,
        unit: GB_PER_S,
    },
    subject: |_| "gathers and scatters of 8-byte elements, each timed over all its launches".into(),
    piped: Piped { legend: |subject, method| legend(subject, "pass", method), ..Piped::ONE_LAUNCH },
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::PatternFact>,
};
