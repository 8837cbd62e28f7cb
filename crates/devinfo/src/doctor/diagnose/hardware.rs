//! Rules for the second half of the chain: from a driver that loads to a device that works.

use std::io::ErrorKind;

use clcore::Identity;

use super::finding;
use crate::{
    doctor::{
        drivers::SYSTEM_FOLDER,
        facts::{DeviceFacts, Facts, Gpu, POCL, Vendor},
        shell::quoted,
    },
    report::Finding,
};

pub fn denied_nodes(facts: &Facts) -> Vec<Finding> {
    if !facts.misses_something() {
        return Vec::new();
    }
    let denied = facts.nodes.iter().filter(|node| node.error == Some(ErrorKind::PermissionDenied));
    let report = |path: &str| {
        let fix =
            format!("sudo usermod -aG \"$(stat -c %G {path})\" \"$USER\"   # then log in again");
        finding("permission_denied", format!("{path} is not writable by this user."), fix)
    };
    denied.map(|node| report(&node.path)).collect()
}

pub fn nvidia_uvm(facts: &Facts) -> Vec<Finding> {
    let should_work = facts.has_nvidia_driver() && facts.has_node("nvidiactl");
    if !should_work || !facts.misses(Vendor::Nvidia) {
        return Vec::new();
    }
    let state = match facts.nodes.iter().find(|node| node.path.ends_with("nvidia-uvm")) {
        None => "is missing",
        Some(node) if matches!(node.error, None | Some(ErrorKind::PermissionDenied)) => {
            return Vec::new();
        }
        Some(_) => "does not open",
    };
    let message = format!("/dev/nvidia-uvm {state}, as happens after a suspend.");
    vec![finding("nvidia_uvm", message, "sudo modprobe -r nvidia_uvm; sudo modprobe nvidia_uvm")]
}

pub fn amd_nodes(facts: &Facts) -> Vec<Finding> {
    let has_both = facts.has_node("kfd") && facts.has_node("renderD");
    if has_both || !facts.in_container || !facts.misses(Vendor::Amd) {
        return Vec::new();
    }
    let message = "This container sees an AMD GPU, but lacks /dev/kfd or /dev/dri.".into();
    vec![finding(
        "amd_nodes_missing",
        message,
        "docker run --device=/dev/kfd --device=/dev/dri ...",
    )]
}

pub fn masks(facts: &Facts) -> Vec<Finding> {
    let lacks =
        |vendor| facts.misses(vendor) || (facts.devices.is_empty() && !facts.drivers.is_empty());
    let masks = [
        ("CUDA_VISIBLE_DEVICES", lacks(Vendor::Nvidia)),
        ("GPU_DEVICE_ORDINAL", lacks(Vendor::Amd)),
        ("ROCR_VISIBLE_DEVICES", lacks(Vendor::Amd)),
        ("POCL_DEVICES", facts.has_empty_platform(POCL) && !facts.pocl_needs_cache),
    ];
    let masked = |(name, hides): (&str, bool)| {
        let value = facts.variables.get(name).filter(|_| hides)?;
        Some(finding(
            "masked",
            format!("{name}={} may hide the missing devices.", quoted(value)),
            format!("unset {name}"),
        ))
    };
    masks.into_iter().filter_map(masked).collect()
}

pub fn platform_errors(facts: &Facts) -> Vec<Finding> {
    let unlisted = facts.platforms.iter().filter_map(|platform| {
        let message = format!(
            "{}: {}. Denied access to a device node can look like this.",
            platform.name,
            platform.error.as_ref()?
        );
        Some(finding("platform_error", message, "id; ls -l /dev/kfd /dev/dri /dev/nvidia*"))
    });
    unlisted.collect()
}

pub fn rusticl(facts: &Facts) -> Vec<Finding> {
    let driver = if facts.misses(Vendor::Amd) {
        "radeonsi"
    } else if facts.misses(Vendor::Intel) {
        "iris"
    } else if facts.devices.is_empty() {
        "llvmpipe"
    } else {
        return Vec::new();
    };
    let enabled = facts.variables.get("RUSTICL_ENABLE").is_some_and(|list| list.contains(driver));
    if enabled || !facts.has_empty_platform("rusticl") {
        return Vec::new();
    }
    let message =
        "Mesa's Rusticl is installed, and offers no device until it is switched on.".into();
    vec![finding("rusticl_off", message, format!("export RUSTICL_ENABLE={driver}"))]
}

pub fn pocl_cache(facts: &Facts) -> Vec<Finding> {
    if !facts.pocl_needs_cache {
        return Vec::new();
    }
    let message =
        "PoCL offers no device, and does with a fresh cache folder: its own is not writable.";
    vec![finding("pocl_cache", message.into(), "export POCL_CACHE_DIR=\"$(mktemp -d)\"")]
}

pub fn unserved_gpus(facts: &Facts) -> Vec<Finding> {
    let unserved = |gpu: &Gpu| {
        let message = format!(
            "No OpenCL driver serves the {} GPU at PCI {}.",
            gpu.vendor.words()[0],
            gpu.address
        );
        finding("gpu_unserved", message, gpu.vendor.install_command())
    };
    facts.unserved().map(unserved).collect()
}

pub fn devices(facts: &Facts) -> Vec<Finding> {
    let failing = facts.devices.iter().filter_map(|DeviceFacts { identity, fault }| {
        let message =
            format!("{identity} is listed, but cannot run a trivial kernel: {}.", fault.as_ref()?);
        Some(finding(
            "device_fails",
            message,
            "sudo dmesg | tail   # then update or reinstall its driver",
        ))
    });
    let identities: Vec<_> = facts.devices.iter().map(|device| &device.identity).collect();
    failing.chain(duplicates(&identities)).collect()
}

/// What shows that two entries are one device. A name does not: two cards of a model share it.
fn shared_mark(a: &Identity, b: &Identity) -> Option<String> {
    let addresses = a.pci.as_ref().zip(b.pci.as_ref());
    if addresses.is_some_and(|(of_a, of_b)| of_a != of_b) {
        return None;
    }
    if let Some((of_a, of_b)) = a.uuid.as_ref().zip(b.uuid.as_ref()) {
        if of_a == of_b {
            return Some(format!("UUID {of_a}"));
        }
        // Within one platform, the partitions of a card share its address and differ in UUID.
        if a.platform == b.platform {
            return None;
        }
    }
    addresses.map(|(address, _)| format!("PCI address {address}"))
}

pub fn duplicates(devices: &[&Identity]) -> Vec<Finding> {
    let duplicate = |(n, later): (usize, &&Identity)| {
        let (first, evidence) =
            devices[..n].iter().find_map(|first| Some((first, shared_mark(first, later)?)))?;
        let message = format!(
            "Devices {} and {} are the same one: both have the {evidence}.",
            first.id, later.id
        );
        Some(finding(
            "duplicate_device",
            message,
            format!("grep . {SYSTEM_FOLDER}/*.icd   # remove the file that you do not want"),
        ))
    };
    devices.iter().enumerate().filter_map(duplicate).collect()
}
