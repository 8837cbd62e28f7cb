//! Random rows of a large table, read and written, by the size of a row.

mod findings;
mod worker;

use super::definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST};
use crate::{
    bench::shuffled,
    model::{
        findings::digest,
        plan::{Plan, Size},
        point::{GB_PER_S, Key},
        report::words,
    },
};

const KERNEL: Key = Key::plain("kernel");
const ROW: Key = Key::size("row_bytes");
/// What the same kernel gives on the same table without the shuffle, and whether that was noisy.
const IN_ORDER: Key = Key::plain("in_order_gb_per_s");
const IN_ORDER_NOISY: Key = Key::plain("in_order_noisy");
const IN_ORDER_SPREAD: Key = Key::plain("in_order_spread");

words!(Access: Read, Write);

pub static SWEEP: Sweep = Sweep {
    name: "gather",
    about: "random rows of 4 to 1024 bytes, read and written",
    question: WHAT_COST,
    examples: &["stridebench gather --size 1GiB"],
    input: Input::NONE,
    plan: |_, limits| Plan::on("uint", Size::Flexible(shuffled::buffers(limits))),
    measure: worker::measure,
    axes: Axes {
        title: "Random rows",
        varies: &[KERNEL, ROW],
        curves: &[KERNEL],
        x: ROW,
        x_label: "size of a row",
        x_column: "bytes",
        scale: Scale::Sizes,
        unit: GB_PER_S,
    },
    subject: |_| "reading and writing a table's rows in a random order".into(),
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::GatherFact>,
};
