//! Whether a test's parties ran at the same time. If they did not, "not seen" says nothing.

use clcore::DeviceKind;

use super::{
    catalogue,
    promise::Scope,
    report::{Histogram, Kind, Report},
};

/// Without a fence that it needs, a large share of a test's overlapping runs are weak. So this many
/// would have shown one.
const ENOUGH_OVERLAPS: u64 = 100;

/// The runs whose outcome proves that the parties overlapped in time.
pub fn overlaps(histogram: &Histogram) -> u64 {
    histogram.runs.saturating_sub(histogram.count(Kind::Sequential))
}

/// Where a party has one statement, few overlaps leave a trace in the outcome.
fn shows_overlaps(histogram: &Histogram) -> bool {
    let test = catalogue::find(&histogram.name);
    test.is_some_and(|test| test.code().iter().all(|party| party.len() > 1))
}

/// The cell that keeps `scope` from counting as tested. The parties must have met in each cell
/// that tests a promise and can show it. If there is no such cell, any one will do.
pub fn unmet(report: &Report, scope: Scope) -> Option<&Histogram> {
    let cells = || report.tests.iter().filter(|own| own.scope == scope);
    let promised = cells().filter(|own| !own.allowed && shows_overlaps(own));
    let deciding = promised.min_by_key(|own| overlaps(own));
    let deciding = deciding.or_else(|| cells().max_by_key(|own| overlaps(own)));
    deciding.filter(|own| overlaps(own) < ENOUGH_OVERLAPS)
}

/// A CPU's driver runs a group's items in turn, however long or quiet the run is.
pub fn takes_turns(report: &Report, cell: &Histogram) -> bool {
    cell.scope == Scope::Group && report.device.kind == DeviceKind::Cpu
}

/// The cell that keeps the whole run from passing. A CPU can pass on the tests between groups.
pub fn shortfall(report: &Report) -> Option<&Histogram> {
    let has_run_between_groups = report.tests.iter().any(|own| own.scope == Scope::Device);
    let within = unmet(report, Scope::Group)
        .filter(|cell| !(has_run_between_groups && takes_turns(report, cell)));
    unmet(report, Scope::Device).or(within)
}

#[cfg(test)]
mod tests {
    use clcore::Identity;

    use super::*;
    use crate::commands::litmus::promise::{Capabilities, Fence, Ordering};

    /// Each cell has 2.4 million runs, of which so many overlap. Gives the test that falls short.
    fn lacking(kind: DeviceKind, cells: &[(&str, Fence, Scope, u64)]) -> Option<String> {
        let histogram = |&(name, fence, scope, overlaps): &(&str, Fence, Scope, u64)| {
            let dialect = Capabilities::EVERYTHING.dialect(scope, true, Some(Ordering::Sequential));
            let mut histogram = Histogram::new(catalogue::find(name).unwrap(), fence, &dialect);
            for (kind, count) in
                [(Kind::Sequential, 2_400_000 - overlaps), (Kind::Interleaved, overlaps)]
            {
                histogram.outcomes.iter_mut().find(|own| own.kind == kind).unwrap().count = count;
                histogram.runs += count;
            }
            histogram
        };
        let mut device = Identity::simulator("", "", "");
        device.kind = kind;
        let report = Report {
            device,
            passed: false,
            scopes: Vec::new(),
            tests: cells.iter().map(histogram).collect(),
            notes: Vec::new(),
        };
        shortfall(&report).map(|cell| cell.name.clone())
    }

    #[test]
    fn each_promise_needs_its_own_meetings() {
        let between = |cells: &[(&str, Fence, u64)]| {
            let cells = cells.iter().map(|&(name, fence, met)| (name, fence, Scope::Device, met));
            lacking(DeviceKind::Cpu, &Vec::from_iter(cells))
        };
        let (met, sb) = (("MP", Fence::Device, 100), Some("SB".to_string()));
        assert_eq!(between(&[met, ("SB", Fence::None, 9000), ("SB", Fence::Device, 1)]), sb);
        assert_eq!(between(&[met, ("SB", Fence::None, 0), ("CoRR", Fence::None, 0)]), None);
        assert_eq!(between(&[("MP", Fence::None, 0), ("SB", Fence::None, 99)]), sb);
        assert_eq!(between(&[("MP", Fence::None, 0), ("SB", Fence::None, 100)]), None);
    }

    #[test]
    fn only_a_cpu_passes_without_meetings_in_a_group_and_only_on_other_tests() {
        let cells =
            [("SB", Fence::Device, Scope::Group, 0), ("MP", Fence::Device, Scope::Device, 100)];
        assert_eq!(lacking(DeviceKind::Cpu, &cells), None);
        assert_eq!(lacking(DeviceKind::Cpu, &cells[..1]).unwrap(), "SB");
        assert_eq!(lacking(DeviceKind::Gpu, &cells).unwrap(), "SB");
    }
}
