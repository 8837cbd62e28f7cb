//! Copies to and from the host, and an empty launch. These are always timed on the host: a
//! driver's events leave out its staging copies, which a program has to wait for all the same.

mod findings;
mod pinned;
mod worker;

use clcore::{Limits, units::significant};

pub use pinned::{Pinned, measure_pinned};

use super::{
    definition::{Aside, Axes, HOW_FAST, Input, Piped, Scale, Sweep},
    run::Options,
};
use crate::model::{
    findings::digest,
    plan::{Buffers, Plan, Size},
    point::{GB_PER_S, Key, NANOSECONDS, Point},
    report::{Clock, words},
};

const DIRECTION: Key = Key::plain("direction");
const MEMORY: Key = Key::plain("memory");
const SIZE: Key = Key::size("size_bytes");
const KERNEL: Key = Key::plain("kernel");

words!(Direction: ToDevice, ToHost, Both);
words!(HostMemory: Pageable, Pinned, Mapped);
words!(Kernel: Empty);

pub fn is_transfer(sweep: &Sweep) -> bool {
    sweep.name == SWEEP.name
}

pub fn is_pinned(point: &Point) -> bool {
    point.get(MEMORY) == Some(HostMemory::Pinned)
}

fn is_launch(point: &Point) -> bool {
    point.get(KERNEL) == Some(Kernel::Empty)
}

pub static SWEEP: Sweep = Sweep {
    name: "transfer",
    about: "to and from the host, and an empty launch",
    question: HOW_FAST,
    examples: &["stridebench transfer --size 256MiB"],
    input: Input::NONE,
    plan,
    measure: worker::measure,
    axes: Axes {
        title: "Host transfers",
        varies: &[KERNEL, DIRECTION, MEMORY, SIZE],
        curves: &[DIRECTION, MEMORY],
        x: SIZE,
        x_label: "size of a copy",
        x_column: "bytes",
        scale: Scale::Sizes,
        unit: GB_PER_S,
    },
    subject: |_| "copies between the host and the device".into(),
    piped: Piped {
        legend: |_, _| {
            "time is the median seconds of one copy, by the host's clock; then the spread.".into()
        },
        ..Piped::ONE_LAUNCH
    },
    aside,
    conclude: findings::conclude,
    digest: digest::<findings::TransferFact>,
};

fn plan(_: &Options, _: &Limits) -> Plan {
    // Copies in both directions need the most: two buffers on the device and two pinned ones.
    let buffers = Buffers { count: 4, on_host: true, ..Buffers::three_arrays(64 << 20) };
    Plan { timer: Clock::Host, ..Plan::on("uint", Size::Flexible(buffers)) }
}

fn aside(point: &Point) -> Option<Aside> {
    let remark = || format!("an empty launch takes {} s", significant(point.time_s));
    is_launch(point).then(|| Aside { unit: NANOSECONDS, remark: remark() })
}
