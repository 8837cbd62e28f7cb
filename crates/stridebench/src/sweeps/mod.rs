//! The sweeps. Each is one module that declares a [`Sweep`], and one entry of [`ALL`]. In a sweep's
//! folder, `worker.rs` runs in the worker and `findings.rs` in its parent.

mod atomics;
mod banks;
mod cache;
mod definition;
mod flight;
mod gather;
mod image;
mod latency;
mod offset;
mod pattern;
mod run;
pub mod saved;
pub mod stream;
mod stride;
mod table;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod transfer;
mod walking;

use clcore::DeviceKind;

pub use definition::{HOW_FAST, Scale, Sweep};
pub use run::{Event, Options, Run};

use crate::model::{
    findings::{Conclusion, Evidence},
    report::{Finding, Report},
};

/// In the order of `all`, and so of gnuplot's indices: a new sweep goes last. The first is the
/// default command.
pub static ALL: &[&Sweep] = &[
    &stride::SWEEP,
    &stream::SWEEP,
    &offset::SWEEP,
    &cache::SWEEP,
    &latency::SWEEP,
    &banks::SWEEP,
    &transfer::SWEEP,
    &gather::SWEEP,
    &table::SWEEP,
    &image::SWEEP,
    &atomics::SWEEP,
    &flight::SWEEP,
    &pattern::SWEEP,
];

/// Those that `all` runs.
pub fn of_the_map() -> impl Iterator<Item = &'static Sweep> {
    ALL.iter().copied().filter(|sweep| sweep.input.operands.is_none())
}

pub fn find(name: &str) -> Option<&'static Sweep> {
    ALL.iter().copied().find(|sweep| sweep.name == name)
}

/// The sweeps that `report` has.
pub fn within(report: &Report) -> impl Iterator<Item = &'static Sweep> {
    ALL.iter().copied().filter(|sweep| report.sweeps.contains_key(sweep.name))
}

/// What `report`'s points mean, in a run of the sweeps with these `names`.
pub fn findings(report: &Report, names: &[&str]) -> Vec<Finding> {
    if report.device.kind == DeviceKind::Simulator {
        let why = "a simulator's times say nothing about any memory";
        let refusal = |sweep: &Sweep| Conclusion::unclear("Every finding", why).saved(sweep.name);
        return within(report).take(1).map(refusal).collect();
    }
    let of_sweep = |sweep: &'static Sweep| {
        let all = Some(report.points(sweep.name)).filter(|points| !points.is_empty())?;
        let method = report.methods.get(sweep.name)?;
        let evidence = Evidence::new(all, method, report.device.kind, names);
        Some((sweep.conclude)(&evidence).into_iter().map(|found| found.saved(sweep.name)))
    };
    within(report).filter_map(of_sweep).flatten().collect()
}
