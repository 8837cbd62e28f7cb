//! Rules for the second half of the chain: from a driver that loads to a device that works.

use std::io::ErrorKind;

use clcore::Identity;

use super::{finding, quoted};
use crate::{
    doctor::{
        drivers::SYSTEM_FOLDER,
        facts::{Facts, Gpu, POCL, Vendor},
    },
    report::Finding,
};

pub fn device_nodes(facts: &Facts) -> Vec<Finding> {
    let denied = facts
        .nodes
        .iter()
        .filter(|node| node.error == Some(ErrorKind::PermissionDenied) && facts.misses_something());
    let mut found: Vec<_> = denied
        .map(|node| {
            let fix = format!(
                "sudo usermod -aG \"$(stat -c %G {})\" \"$USER\"   # then log in again",
                node.path
            );
            finding(
                "permission_denied",
                format!("{} is not writable by this user.", node.path),
                fix,
            )
        })
        .collect();
    let uvm = facts.nodes.iter().find(|node| node.path.ends_with("nvidia-uvm"));
    let stale =
        uvm.is_none_or(|node| node.error.is_some_and(|error| error != ErrorKind::PermissionDenied));
    if facts.misses(Vendor::Nvidia)
        && facts.has_nvidia_driver()
        && facts.has_node("nvidiactl")
        && stale
    {
        let state = if uvm.is_some() { "does not open" } else { "is missing" };
        let message = format!("/dev/nvidia-uvm {state}, as happens after a suspend.");
        found.push(finding(
            "nvidia_uvm",
            message,
            "sudo modprobe -r nvidia_uvm; sudo modprobe nvidia_uvm",
        ));
    }
    if facts.misses(Vendor::Amd)
        && facts.in_container
        && !(facts.has_node("kfd") && facts.has_node("renderD"))
    {
        let message = "This container sees an AMD GPU, but lacks /dev/kfd or /dev/dri.".into();
        found.push(finding(
            "amd_nodes_missing",
            message,
            "docker run --device=/dev/kfd --device=/dev/dri ...",
        ));
    }
    found
}

pub fn masks(facts: &Facts) -> Vec<Finding> {
    let lacks =
        |vendor| facts.misses(vendor) || (facts.devices.is_empty() && !facts.drivers.is_empty());
    let masks = [
        ("CUDA_VISIBLE_DEVICES", lacks(Vendor::Nvidia)),
        ("GPU_DEVICE_ORDINAL", lacks(Vendor::Amd)),
        ("ROCR_VISIBLE_DEVICES", lacks(Vendor::Amd)),
        ("POCL_DEVICES", facts.has_empty(POCL) && !facts.pocl_needs_cache),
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

pub fn empty_platforms(facts: &Facts) -> Vec<Finding> {
    let unlisted = facts.platforms.iter().filter_map(|platform| {
        let message = format!(
            "{}: {}. Denied access to a device node can look like this.",
            platform.name,
            platform.error.as_ref()?
        );
        Some(finding("platform_error", message, "id; ls -l /dev/kfd /dev/dri /dev/nvidia*"))
    });
    let mut found: Vec<_> = unlisted.collect();
    let wanted = [(Vendor::Amd, "radeonsi"), (Vendor::Intel, "iris")]
        .into_iter()
        .find(|(vendor, _)| facts.misses(*vendor));
    let wanted =
        wanted.map(|(_, driver)| driver).or(facts.devices.is_empty().then_some("llvmpipe"));
    let off = |driver: &&str| {
        facts.has_empty("rusticl")
            && !facts.variables.get("RUSTICL_ENABLE").is_some_and(|on| on.contains(driver))
    };
    if let Some(driver) = wanted.filter(off) {
        let message =
            "Mesa's Rusticl is installed, and offers no device until it is switched on.".into();
        found.push(finding("rusticl_off", message, format!("export RUSTICL_ENABLE={driver}")));
    }
    if facts.pocl_needs_cache {
        let message =
            "PoCL offers no device, and does with a fresh cache folder: its own is not writable."
                .into();
        found.push(finding("pocl_cache", message, "export POCL_CACHE_DIR=\"$(mktemp -d)\""));
    }
    found
}

pub fn unserved_gpus(facts: &Facts) -> Vec<Finding> {
    let unserved = |gpu: &Gpu| {
        let message = format!(
            "No OpenCL driver serves the {} GPU at PCI {}.",
            gpu.vendor.words()[0],
            gpu.address
        );
        finding("gpu_unserved", message, gpu.vendor.install())
    };
    facts.unserved().map(unserved).collect()
}

pub fn devices(facts: &Facts) -> Vec<Finding> {
    let failing = facts.devices.iter().filter_map(|(device, fault)| {
        let message =
            format!("{device} is listed, but cannot run a trivial kernel: {}.", fault.as_ref()?);
        Some(finding(
            "device_fails",
            message,
            "sudo dmesg | tail   # then update or reinstall its driver",
        ))
    });
    failing
        .chain(duplicates(&facts.devices.iter().map(|(device, _)| device).collect::<Vec<_>>()))
        .collect()
}

/// Never by name: two cards of one model are twins, not a duplicate.
pub fn duplicates(devices: &[&Identity]) -> Vec<Finding> {
    let shared = |a: &Identity, b: &Identity| match ((&a.uuid, &b.uuid), (&a.pci, &b.pci)) {
        (_, (Some(a), Some(b))) if a != b => None,
        ((Some(a), Some(b)), _) if a == b => Some(format!("UUID {a}")),
        // The partitions of one card share its address, within one platform.
        ((Some(_), Some(_)), _) if a.platform == b.platform => None,
        (_, (Some(address), Some(_))) => Some(format!("PCI address {address}")),
        _ => None,
    };
    let duplicate = |(n, later): (usize, &&Identity)| {
        let (first, evidence) =
            devices[..n].iter().find_map(|first| Some((first, shared(first, later)?)))?;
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
