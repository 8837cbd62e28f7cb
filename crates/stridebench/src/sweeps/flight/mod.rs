//! Bandwidth and latency by the bytes in flight, which shows how many it takes to fill the bus.

mod findings;
mod worker;

use super::definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST};
use crate::{
    bench::shuffled,
    model::{
        findings::digest,
        plan::{Plan, Size},
        point::{GB_PER_S, Key},
    },
};

const IN_FLIGHT: Key = Key::size("in_flight_bytes");

pub static SWEEP: Sweep = Sweep {
    name: "flight",
    about: "bandwidth and latency by the bytes in flight",
    question: WHAT_COST,
    examples: &["stridebench flight --csv"],
    input: Input::NONE,
    plan: |_, limits| Plan::on("uint", Size::Flexible(shuffled::buffers(limits))),
    measure: worker::measure,
    axes: Axes {
        title: "Bytes in flight",
        varies: &[IN_FLIGHT],
        curves: &[],
        x: IN_FLIGHT,
        x_label: "in flight",
        x_column: "bytes",
        scale: Scale::Sizes,
        unit: GB_PER_S,
    },
    subject: |_| "chains of loads that each wait for the last".into(),
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::FlightFact>,
};
