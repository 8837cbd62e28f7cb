//! Reading a large image, by rows and by columns.

mod findings;
mod worker;

use clcore::Limits;

use super::{
    definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST},
    run::Options,
};
use crate::model::{
    findings::digest,
    plan::{Buffers, Plan, Size},
    point::{GB_PER_S, Key},
    report::words,
};

const ORDER: Key = Key::plain("order");
const WIDTH: Key = Key::plain("width");
const HEIGHT: Key = Key::plain("height");

words!(Order: Rows, Columns);

/// The kernels number the pixels in 32 bits.
const MOST_BYTES: u64 = 32 << 30;

pub static SWEEP: Sweep = Sweep {
    name: "image",
    about: "a large image, by rows and by columns",
    question: WHAT_COST,
    examples: &["stridebench image --size 1GiB"],
    input: Input::NONE,
    plan,
    measure: worker::measure,
    axes: Axes {
        title: "Reading an image",
        varies: &[ORDER],
        curves: &[],
        x: ORDER,
        x_label: "order",
        x_column: "order",
        scale: Scale::Names,
        unit: GB_PER_S,
    },
    subject: |_| "reading every pixel of an image of four 32-bit channels".into(),
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::ImageFact>,
};

fn plan(_: &Options, limits: &Limits) -> Plan {
    // A launch must last a millisecond or so on the fastest cards.
    let long_enough =
        if limits.shares_host_memory { 0 } else { (limits.global_bytes / 32).min(4 << 30) };
    // The sides are powers of two, and rounding down could bring the image within a cache's reach.
    let wanted_bytes =
        long_enough.max(limits.beyond_cache_bytes()).min(MOST_BYTES).next_power_of_two();
    let image = Buffers { wanted_bytes, count: 1, most_bytes: MOST_BYTES, on_host: false };
    Plan::on("uint4", Size::Flexible(image))
}
