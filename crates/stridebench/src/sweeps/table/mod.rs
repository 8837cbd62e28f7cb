//! Lookups in a table, by its space, its size and the order of the entries read.

mod findings;
mod walk;
mod worker;

use clcore::Limits;

use super::{
    definition::{Axes, Input, Piped, Scale, Sweep, WHAT_COST},
    run::Options,
};
use crate::model::{
    findings::{digest, plateaus::FOOTPRINT},
    plan::{Buffers, Plan, Size},
    point::{GB_PER_S, Key},
    report::words,
};

const SPACE: Key = Key::plain("space");
const ORDER: Key = Key::plain("order");

words!(Space: Global, Constant, Local, Image);
words!(Order: Random, Neighbours, Same);

/// A chart sets its first family of curves apart, and the spaces differ most for random entries.
const ORDERS: [Order; 3] = [Order::Random, Order::Neighbours, Order::Same];

pub static SWEEP: Sweep = Sweep {
    name: "table",
    about: "lookups: global, constant, local or an image",
    question: WHAT_COST,
    examples: &["stridebench table --size 64MiB"],
    input: Input::NONE,
    plan,
    measure: worker::measure,
    axes: Axes {
        title: "Lookup tables",
        varies: &[SPACE, ORDER, FOOTPRINT],
        curves: &[ORDER, SPACE],
        x: FOOTPRINT,
        x_label: "size of the table",
        x_column: "bytes",
        scale: Scale::Sizes,
        unit: GB_PER_S,
    },
    subject: |_| "looking up 4-byte entries of a table".into(),
    piped: Piped::ONE_LAUNCH,
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::TableFact>,
};

fn plan(_: &Options, _: &Limits) -> Plan {
    // Each table is held as a buffer, an image and the host's running sums, and the smaller
    // ones add a third.
    let tables = Buffers { wanted_bytes: 4 << 20, count: 4, most_bytes: 256 << 20, on_host: true };
    Plan::on("uint", Size::Flexible(tables))
}
