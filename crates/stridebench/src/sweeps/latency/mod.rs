//! Latency by footprint, which shows each cache level's size.

mod findings;
mod worker;

use clcore::{Limits, Result, cli::Args};

use super::{Axes, Help, Scale, Sweep};
use crate::{
    findings::{Conclusion, Evidence, plateaus::FOOTPRINT},
    plan::{Buffers, Plan, Size},
    point::NANOSECONDS,
    report::{Clock, Method, Procedure},
    worker::Bench,
};

pub struct Latency;

impl Sweep for Latency {
    const NAME: &str = "latency";
    const HELP: Help = Help {
        about: "latency by footprint, up to --size: cache sizes",
        flags: &[],
        solo_flags: &[],
        examples: &["stridebench latency --svg caches.svg"],
    };
    const AXES: Axes = Axes {
        title: "Latency by footprint",
        varies: &[FOOTPRINT],
        curves: &[],
        x: FOOTPRINT,
        x_label: "footprint",
        x_column: "bytes",
        scale: Scale::Sizes,
        unit: NANOSECONDS,
    };

    type Options = ();
    type Fact = findings::LatencyFact;

    fn options(_args: &Args) -> Result<()> {
        Ok(())
    }

    fn plan((): &(), limits: &Limits) -> Plan {
        Plan {
            procedure: Procedure::on("uint"),
            timer: Clock::Device,
            size: Size::Flexible(Buffers::rising_footprints(limits)),
        }
    }

    fn measure(bench: &Bench, (): &(), bytes: u64) -> Result<()> {
        worker::measure(bench, bytes)
    }

    fn subject(_method: &Method) -> String {
        "a random pointer chase".into()
    }

    fn findings(evidence: &Evidence) -> Vec<Conclusion<Self::Fact>> {
        findings::conclude(evidence)
    }
}
