//! Local-memory bandwidth by stride, which shows bank conflicts.

mod findings;
mod worker;

use super::definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST};
use crate::model::{
    findings::digest,
    plan::{Plan, Size},
    point::{GB_PER_S, Key},
};

const STRIDE: Key = Key::plain("stride");

pub static SWEEP: Sweep = Sweep {
    name: "banks",
    about: "local memory by stride: bank conflicts",
    question: WHAT_COST,
    examples: &["stridebench banks"],
    input: Input::NONE,
    plan: |_, _| Plan::on("uint", Size::Fixed(worker::TILE_BYTES)),
    measure: worker::measure,
    axes: Axes {
        title: "Local memory",
        varies: &[STRIDE],
        curves: &[],
        x: STRIDE,
        x_label: "stride (words; 0 is a broadcast)",
        x_column: "stride",
        scale: Scale::Linear,
        unit: GB_PER_S,
    },
    subject: |_| "reading local memory, where stride 0 is a broadcast".into(),
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::BanksFact>,
};
