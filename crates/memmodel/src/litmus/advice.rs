//! What the results mean for a program on this device.

use super::{
    promise::{Dialect, Fence, Ordering, Scope},
    render::rounded,
    report::{Kind, Report, Tally},
};

/// A paragraph for each scope that was run.
pub fn paragraphs(report: &Report) -> Vec<String> {
    let paragraph = |dialect: &Dialect| {
        let tallies: Vec<_> =
            report.tests.iter().filter(|tally| tally.scope == dialect.scope).collect();
        let sentences = match dialect.scope {
            Scope::Group => within_a_group(dialect, &tallies),
            Scope::Device => between_groups(dialect, &tallies),
        };
        let overlap = never_overlapped(&tallies).then(|| {
            "No run showed the parties overlapping in time, so these runs say little.".into()
        });
        (!tallies.is_empty())
            .then(|| Vec::from_iter(sentences.into_iter().chain(overlap)).join(" "))
    };
    report.scopes.iter().filter_map(paragraph).collect()
}

fn never_overlapped(tallies: &[&Tally]) -> bool {
    tallies.iter().all(|tally| tally.count(Kind::Sequential) == tally.runs)
}

/// Whether the device promises that `fence` hands data over, and has kept its promises.
fn is_dependable(dialect: &Dialect, fence: Fence, tallies: &[&Tally]) -> bool {
    dialect.promise(fence) >= Some(Ordering::AcquireRelease)
        && !tallies.iter().any(|tally| tally.fence == fence && tally.breaks_a_promise())
}

fn within_a_group(dialect: &Dialect, tallies: &[&Tally]) -> Vec<String> {
    let mut sentences = vec!["Within a work-group, use barrier().".to_string()];
    if is_dependable(dialect, Fence::Mem, tallies) {
        sentences.push("This device also promises that mem_fence hands data over there, behind an atomic flag.".into());
    }
    sentences
}

fn between_groups(dialect: &Dialect, tallies: &[&Tally]) -> Vec<String> {
    let mut sentences = Vec::new();
    match dialect.promise(Fence::Device).filter(|_| is_dependable(dialect, Fence::Device, tallies))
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
            sentences.extend(undependable_device_fence(dialect, tallies));
        }
    }
    sentences.extend(under(Fence::Mem, tallies).map(|seen| match seen.weak_in.is_empty() {
        true => format!("mem_fence promises nothing there, though {}.", seen.in_words()),
        false => format!("mem_fence is not enough there: {}.", seen.in_words()),
    }));
    sentences
}

fn undependable_device_fence(dialect: &Dialect, tallies: &[&Tally]) -> Option<String> {
    if dialect.device_fence.is_none() {
        return Some("The compiler has no device fence.".into());
    }
    let seen = under(Fence::Device, tallies)?.in_words();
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

fn under(fence: Fence, tallies: &[&Tally]) -> Option<Seen> {
    let own = || tallies.iter().filter(|tally| tally.fence == fence);
    let seen = Seen {
        weak_in: own().filter(|tally| tally.weak > 0).map(|tally| tally.name.clone()).collect(),
        weak: own().map(|tally| tally.weak).sum(),
        runs: own().map(|tally| tally.runs).sum(),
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
