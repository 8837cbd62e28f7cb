//! Latency by footprint, which shows each cache level's size, and the latency of local memory.

mod findings;
mod worker;

use clcore::units::significant;

use super::definition::{Aside, Axes, HOW_FAST, Input, Piped, Scale, Sweep};
use crate::model::{
    findings::{digest, plateaus::FOOTPRINT},
    plan::{Buffers, Plan, Size},
    point::{Key, NANOSECONDS, Point},
    report::words,
};

/// Only the point for local memory has this key, and it has no footprint.
const SPACE: Key = Key::plain("space");

words!(Space: Local);

fn is_local(point: &Point) -> bool {
    point.get(SPACE) == Some(Space::Local)
}

pub static SWEEP: Sweep = Sweep {
    name: "latency",
    about: "latency by footprint, up to --size: cache sizes",
    question: HOW_FAST,
    examples: &["stridebench latency --svg caches.svg"],
    input: Input::NONE,
    plan: |_, limits| Plan::on("uint", Size::Flexible(Buffers::rising_footprints(limits))),
    measure: worker::measure,
    axes: Axes {
        title: "Latency by footprint",
        varies: &[FOOTPRINT, SPACE],
        curves: &[],
        x: FOOTPRINT,
        x_label: "footprint",
        x_column: "bytes",
        scale: Scale::Sizes,
        unit: NANOSECONDS,
    },
    subject: |_| "a random pointer chase".into(),
    piped: Piped::ONE_LAUNCH,
    aside,
    conclude: findings::conclude,
    digest: digest::<findings::LatencyFact>,
};

fn aside(point: &Point) -> Option<Aside> {
    let remark =
        || format!("a load from local memory takes {} ns", significant(point.figure(NANOSECONDS)));
    is_local(point).then(|| Aside { unit: NANOSECONDS, remark: remark() })
}
