//! What to do after the devices have been described or tested.

use clcore::{DeviceKind, Identity};

use super::quorum::{Demand, Quorum};
use crate::report::Machine;

/// After the summary of this machine. `was_narrowed` if the user chose among its devices.
pub fn after_summary(machine: &Machine, was_narrowed: bool) -> String {
    let devices = Vec::from_iter(machine.results.iter().map(|report| &report.device));
    let has_default = machine.results.iter().any(|report| report.default);
    let flag = match devices.first() {
        Some(first) if !has_default => format!(" -d {}", first.id),
        _ => String::new(),
    };
    let check = format!("`stridebench check{flag}`");
    if !machine.findings.is_empty() {
        "apply the first fix above, and then run `devinfo doctor`".into()
    } else if !was_narrowed && devices.iter().all(|device| is_on_host(device)) {
        format!(
            "{check} tests the device; `devinfo doctor` finds why a GPU is missing, if you have one"
        )
    } else {
        format!("{check} tests the device, and `maxalloc{flag}` finds its usable memory")
    }
}

/// After a `demand` that was not met.
pub fn after_shortfall(machine: &Machine, demand: &Demand, quorum: &Quorum) -> &'static str {
    let (failing, passing): (Vec<_>, Vec<_>) = (machine.results.iter())
        .map(|report| &report.device)
        .partition(|device| quorum.failing.contains(&device.id));
    let have_only_cards_passed = failing.iter().all(|device| is_on_host(device))
        && passing.iter().all(|device| device.kind == DeviceKind::Gpu);
    let has_enough = quorum.passed >= quorum.needed;
    if !machine.silent.is_empty() || machine.is_cut_short {
        "`devinfo doctor` finds why a device does not answer"
    } else if demand.every && has_enough && have_only_cards_passed {
        "add `-d all:gpu`, if only the cards need to pass"
    } else if failing.iter().all(|device| is_on_host(device)) && !has_enough {
        "`devinfo doctor` finds why a device is missing, if you expected more"
    } else {
        "`devinfo --all` shows what each device has; a newer driver may add a version or extension"
    }
}

fn is_on_host(device: &Identity) -> bool {
    matches!(device.kind, DeviceKind::Cpu | DeviceKind::Simulator)
}
