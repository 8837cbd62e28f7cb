//! Read bandwidth by footprint, which shows each cache level's speed.

mod findings;
mod worker;

use super::definition::{Axes, HOW_FAST, Input, Piped, Scale, Sweep};
use crate::model::{
    findings::{digest, plateaus::FOOTPRINT},
    plan::{Buffers, Plan, Size},
    point::GB_PER_S,
};

pub static SWEEP: Sweep = Sweep {
    name: "cache",
    about: "bandwidth by footprint, up to --size",
    question: HOW_FAST,
    examples: &["stridebench cache --csv"],
    input: Input::NONE,
    plan: |_, limits| Plan::on("uint", Size::Flexible(Buffers::rising_footprints(limits))),
    measure: worker::measure,
    axes: Axes {
        title: "Read bandwidth by footprint",
        varies: &[FOOTPRINT],
        curves: &[],
        x: FOOTPRINT,
        x_label: "footprint",
        x_column: "bytes",
        scale: Scale::Sizes,
        unit: GB_PER_S,
    },
    subject: |_| "reading one footprint over and over".into(),
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::CacheFact>,
};
