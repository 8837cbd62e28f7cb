//! What the results mean for a program on this device.

use super::{
    meeting,
    promise::{Dialect, Fence, Ordering, Scope},
    report::{Histogram, Report, rounded},
};

/// A paragraph for each scope that was run.
pub fn paragraphs(report: &Report) -> Vec<String> {
    let paragraph = |dialect: &Dialect| {
        let histograms: Vec<_> =
            report.tests.iter().filter(|histogram| histogram.scope == dialect.scope).collect();
        let sentences = match dialect.scope {
            Scope::Group => within_a_group(dialect, &histograms),
            Scope::Device => between_groups(dialect, &histograms),
        };
        let overlap = meeting::unmet(report, dialect.scope).map(|cell| {
            let runs = rounded(cell.runs);
            let (place, overlaps) = (cell.place(), meeting::overlaps(cell));
            match meeting::takes_turns(report, cell) {
                true => "A CPU runs a group's items in turn, so these runs say little.".into(),
                false => format!(
                    "The parties overlapped in {overlaps} of the {runs} runs of {place}, which is \
                     too few to tell."
                ),
            }
        });
        (!histograms.is_empty())
            .then(|| Vec::from_iter(sentences.into_iter().chain(overlap)).join(" "))
    };
    report.scopes.iter().filter_map(paragraph).collect()
}

/// Whether the device promises that `fence` hands data over, and has kept its promises.
fn is_dependable(dialect: &Dialect, fence: Fence, histograms: &[&Histogram]) -> bool {
    dialect.promise(fence) >= Some(Ordering::AcquireRelease)
        && !histograms
            .iter()
            .any(|histogram| histogram.fence == fence && histogram.breaks_a_promise())
}

fn within_a_group(dialect: &Dialect, histograms: &[&Histogram]) -> Vec<String> {
    let mut sentences = vec!["Within a work-group, use barrier().".to_string()];
    if is_dependable(dialect, Fence::Mem, histograms) {
        sentences.push("This device also promises that mem_fence hands data over there, behind an atomic flag.".into());
    }
    sentences
}

fn between_groups(dialect: &Dialect, histograms: &[&Histogram]) -> Vec<String> {
    let mut sentences = Vec::new();
    match dialect
        .promise(Fence::Device)
        .filter(|_| is_dependable(dialect, Fence::Device, histograms))
    {
        Some(order) => sentences.push(format!(
            "Between work-groups, use atomics with atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, \
             memory_order_{}, memory_scope_device), which this device promises to honour.",
            order.name()
        )),
        None => {
            sentences.push(
                "Between work-groups, end the kernel and read the data in the next one.".into(),
            );
            sentences.extend(undependable_device_fence(dialect, histograms));
        }
    }
    sentences.extend(under(Fence::Mem, histograms).map(|seen| match seen.weak_in.is_empty() {
        true => format!("mem_fence promises nothing there, though {}.", seen.in_words()),
        false => format!("mem_fence is not enough there: {}.", seen.in_words()),
    }));
    sentences
}

fn undependable_device_fence(dialect: &Dialect, histograms: &[&Histogram]) -> Option<String> {
    if dialect.device_fence.is_none() {
        return Some("The compiler has no device fence.".into());
    }
    let seen = under(Fence::Device, histograms)?.in_words();
    Some(if dialect.promise(Fence::Device) >= Some(Ordering::AcquireRelease) {
        format!("The device fence does not keep its promise: {seen}.")
    } else {
        format!(
            "The compiler accepts a device fence, and {seen}; but the device does not advertise it, so nothing is promised."
        )
    })
}

/// What all tests showed under one fence.
struct Seen {
    weak_in: Vec<String>,
    weak: u64,
    runs: u64,
}

fn under(fence: Fence, histograms: &[&Histogram]) -> Option<Seen> {
    let own = || histograms.iter().filter(|histogram| histogram.fence == fence);
    let seen = Seen {
        weak_in: own()
            .filter(|histogram| histogram.weak > 0)
            .map(|histogram| histogram.name.clone())
            .collect(),
        weak: own().map(|histogram| histogram.weak).sum(),
        runs: own().map(|histogram| histogram.runs).sum(),
    };
    (seen.runs > 0).then_some(seen)
}

impl Seen {
    fn in_words(&self) -> String {
        let runs = rounded(self.runs);
        match self.weak {
            0 => format!("with it a weak outcome was not seen in {runs} runs"),
            weak => {
                format!("with it {weak} of {runs} runs were weak ({})", self.weak_in.join(", "))
            }
        }
    }
}
