//! From facts to findings. A rule speaks only of something that is really missing: a setting that
//! looks odd on a machine where everything is served is no alarm.

mod hardware;
mod software;

use clcore::DeviceKind;

use super::facts::{DeviceFacts, Facts, Gpu, Vendor};
use crate::report::Finding;
pub use hardware::duplicates;
pub use software::broken_drivers;

const INSTALL_POCL: &str = "sudo apt install pocl-opencl-icd   # or your system's pocl package";

/// In the order of the chain, so that the first finding is the first break.
const RULES: &[fn(&Facts) -> Vec<Finding>] = &[
    software::loader,
    software::overrides,
    software::driver_files,
    software::libraries,
    hardware::denied_nodes,
    hardware::nvidia_uvm,
    hardware::amd_nodes,
    hardware::masks,
    hardware::platform_errors,
    hardware::rusticl,
    hardware::pocl_cache,
    hardware::unserved_gpus,
    hardware::devices,
];

pub fn all(facts: &Facts) -> Vec<Finding> {
    let mut findings: Vec<_> = RULES.iter().flat_map(|rule| rule(facts)).collect();
    if findings.is_empty() && facts.devices.is_empty() {
        let message = "The drivers load, and none of them offers a device for this machine.".into();
        findings.push(finding("no_device", message, INSTALL_POCL));
    }
    findings
}

fn finding(code: &str, message: String, fix: impl Into<String>) -> Finding {
    Finding { code: code.into(), message, fix: fix.into() }
}

impl Vendor {
    /// What its devices and platforms have in their names. The first is the maker's own name.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Nvidia => &["NVIDIA"],
            Self::Amd => &["AMD", "RADEON"],
            Self::Intel => &["INTEL"],
        }
    }

    fn install_command(self) -> &'static str {
        match self {
            Self::Nvidia => {
                "sudo apt install nvidia-opencl-icd   # on Ubuntu: sudo ubuntu-drivers install"
            }
            Self::Amd => {
                "sudo apt install mesa-opencl-icd && export RUSTICL_ENABLE=radeonsi   # or ROCm's runtime"
            }
            Self::Intel => "sudo apt install intel-opencl-icd",
        }
    }
}

impl Facts {
    /// GPUs whose maker has no device listed. A container may be given one card of several, and
    /// not every driver tells its PCI address, so one served card answers for its siblings.
    fn unserved(&self) -> impl Iterator<Item = &Gpu> {
        self.gpus.iter().filter(|gpu| !self.serves(gpu.vendor))
    }

    fn serves(&self, vendor: Vendor) -> bool {
        self.devices.iter().any(|DeviceFacts { identity: device, .. }| {
            let names = format!("{} {}", device.name, device.platform).to_uppercase();
            let on_bus = self
                .gpus
                .iter()
                .any(|gpu| gpu.vendor == vendor && device.pci.as_ref() == Some(&gpu.address));
            on_bus
                || (device.kind == DeviceKind::Gpu
                    && vendor.words().iter().any(|word| names.contains(word)))
        })
    }

    fn misses(&self, vendor: Vendor) -> bool {
        self.unserved().any(|gpu| gpu.vendor == vendor)
    }

    fn misses_something(&self) -> bool {
        self.devices.is_empty() || self.unserved().next().is_some()
    }

    fn has_empty_platform(&self, platform: &str) -> bool {
        self.platforms.iter().any(|own| own.name == platform && own.devices == 0)
    }

    fn has_node(&self, part: &str) -> bool {
        self.nodes.iter().any(|node| node.path.contains(part))
    }

    fn has_nvidia_driver(&self) -> bool {
        self.drivers.iter().any(|driver| driver.library.contains("nvidia"))
    }
}
