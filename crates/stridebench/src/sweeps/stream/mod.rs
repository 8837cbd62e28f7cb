//! Bandwidth of the simplest kernels, which shows the peak.

mod findings;
mod worker;

use clcore::Limits;

use super::{
    definition::{Axes, HOW_FAST, Input, Piped, Scale, Sweep},
    walking,
};
use crate::model::{
    findings::digest,
    plan::{Buffers, Plan, Size},
    point::{GB_PER_S, Key},
};

const KERNEL: Key = Key::plain("kernel");
/// An outcome of the trial, like the shape, so points are compared whatever it says.
const NON_TEMPORAL: Key = Key::plain("non_temporal");

/// How large an array must be to show the memory's peak.
pub fn array_bytes(limits: &Limits) -> u64 {
    let beyond_caches = limits.beyond_cache_bytes();
    if limits.shares_host_memory {
        return beyond_caches.saturating_mul(2);
    }
    // Even a kernel of one array must last a millisecond or so on the fastest cards.
    (limits.global_bytes / 8).min(4 << 30).max(beyond_caches)
}

pub static SWEEP: Sweep = Sweep {
    name: "stream",
    about: "read, write, copy, add, update and more: the peak",
    question: HOW_FAST,
    examples: &["stridebench stream --size 1GiB"],
    input: Input::NONE,
    plan: |_, limits| Plan::on("float", Size::Flexible(Buffers::three_arrays(array_bytes(limits)))),
    measure: worker::measure,
    axes: Axes {
        title: "Streams",
        varies: &[KERNEL],
        curves: &[],
        x: KERNEL,
        x_label: "kernel",
        x_column: "kernel",
        scale: Scale::Names,
        unit: GB_PER_S,
    },
    subject: walking::subject,
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::StreamFact>,
};
