//! What to do about a fleet's outliers.

use std::collections::HashSet;

use clcore::{Selector, text};

use super::report::{Code, Outlier};

/// One step for each kind of outlier, with the first of that kind as its example.
pub fn next_steps(outliers: &[Outlier]) -> Vec<String> {
    let mut kinds = HashSet::new();
    let first_of_kind = |outlier: &&Outlier| kinds.insert(kind(outlier));
    let step = |outlier: &Outlier| {
        Some(format!("on {}, {}", text::clean(&outlier.host), next_step(outlier)?))
    };
    outliers.iter().filter(first_of_kind).filter_map(step).collect()
}

/// A node that failed needs another step than a card that did.
fn kind(outlier: &Outlier) -> (String, bool) {
    (outlier.code.clone(), outlier.is(Code::Failed) && outlier.device.is_none())
}

fn next_step(outlier: &Outlier) -> Option<String> {
    // Only a real address goes from a file into a command that may be pasted.
    let device = match outlier.device.as_ref().and_then(|card| card.pci.as_ref()?.parse().ok()) {
        Some(Selector::Address(address)) => address,
        _ => "all".into(),
    };
    let is_of_card = outlier.device.is_some();
    Some(if outlier.is(Code::Slow) {
        format!("`stridebench check -d {device} --duration 10m` looks for the cause")
    } else if outlier.is(Code::Small) {
        format!("`devinfo -d {device}` shows whether error correction takes the memory")
    } else if outlier.is(Code::Driver) {
        "install the driver that the other nodes have".into()
    } else if outlier.is(Code::Missing) {
        "`devinfo doctor` looks for why a card is not listed".into()
    } else if outlier.is(Code::Failed) && is_of_card {
        format!("run `stridebench check -d {device}` while the card is idle")
    } else if outlier.is(Code::Failed) {
        "measure again by hand, and replace its file".into()
    } else {
        return None;
    })
}
