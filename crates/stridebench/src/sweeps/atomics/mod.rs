//! Atomic additions by the number of addresses that they share, which shows what contention costs.

mod findings;
mod worker;

use super::definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST};
use crate::model::{
    findings::digest,
    plan::{Buffers, Plan, Size},
    point::{Key, Unit},
    report::words,
};

const SPACE: Key = Key::plain("space");
const ADDRESSES: Key = Key::plain("addresses");
const G_OPS_PER_S: Unit = Unit {
    key: "g_ops_per_s",
    quantity: "additions",
    symbol: "Gop/s",
    column: "Gop/sec",
    is_rate: true,
};

words!(Space: Global, Local);

pub static SWEEP: Sweep = Sweep {
    name: "atomics",
    about: "atomic additions, from one address to many",
    question: WHAT_COST,
    examples: &["stridebench atomics"],
    input: Input::NONE,
    plan: |_, limits| Plan::on("uint", Size::Flexible(Buffers::rising_footprints(limits))),
    measure: worker::measure,
    axes: Axes {
        title: "Atomic additions",
        varies: &[SPACE, ADDRESSES],
        curves: &[SPACE],
        x: ADDRESSES,
        x_label: "addresses",
        x_column: "addresses",
        scale: Scale::Doublings,
        unit: G_OPS_PER_S,
    },
    subject: |_| "atomic additions to random 32-bit counters".into(),
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::AtomicsFact>,
};
