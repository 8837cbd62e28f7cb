//! From facts to findings. A rule speaks only of something that is really missing: a setting that
//! looks odd on a machine where everything is served is no alarm.

use std::io::ErrorKind;

use clcore::{DeviceKind, Identity};

use super::{
    drivers::{Alone, Isolation, SYSTEM_FOLDER},
    facts::{Facts, Gpu, NVIDIA_LIBRARY, POCL, Vendor},
};
use crate::report::Finding;

const INSTALL_POCL: &str = "sudo apt install pocl-opencl-icd   # or your system's pocl package";

/// In the order of the chain, so that the first finding is the first break.
const RULES: &[fn(&Facts) -> Vec<Finding>] = &[
    loader,
    overrides,
    driver_files,
    libraries,
    device_nodes,
    masks,
    empty_platforms,
    unserved_gpus,
    devices,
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

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

impl Vendor {
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Nvidia => &["NVIDIA"],
            Self::Amd => &["AMD", "RADEON"],
            Self::Intel => &["INTEL"],
        }
    }

    fn install(self) -> &'static str {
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
        self.devices.iter().any(|(device, _)| {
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

    fn has_empty(&self, platform: &str) -> bool {
        self.platforms.iter().any(|own| own.name == platform && own.devices == 0)
    }

    fn has_node(&self, part: &str) -> bool {
        self.nodes.iter().any(|node| node.path.contains(part))
    }

    fn has_nvidia_driver(&self) -> bool {
        self.drivers.iter().any(|driver| driver.library.contains("nvidia"))
    }
}

fn loader(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::from_iter(facts.loader_error.as_ref().map(|reason| {
        let fix =
            "sudo apt install ocl-icd-libopencl1   # the package is ocl-icd on Fedora and Arch";
        finding("no_loader", format!("The OpenCL loader does not open: {reason}."), fix)
    }));
    let foreign = facts
        .loader
        .as_ref()
        .filter(|path| !["/lib", "/usr/lib"].iter().any(|prefix| path.starts_with(prefix)));
    let offered: usize = facts.drivers.iter().map(|driver| driver.count().0).sum();
    let overlooks =
        facts.platforms.len() < offered && facts.isolation.is_none() && facts.misses_something();
    if let Some(path) = foreign.filter(|_| overlooks) {
        let message = format!(
            "The loader {path} is not the system's, and looks for drivers under its own prefix: it finds {} \
             platforms where {SYSTEM_FOLDER} offers {offered}.",
            facts.platforms.len()
        );
        found.push(finding(
            "foreign_loader",
            message,
            format!("export OCL_ICD_VENDORS={SYSTEM_FOLDER}"),
        ));
    }
    found
}

fn overrides(facts: &Facts) -> Vec<Finding> {
    let set = |name: &'static str| {
        Some((name, facts.variables.get(name).filter(|value| !value.is_empty())?))
    };
    let mut found = Vec::new();
    let (seen, installed) = (facts.drivers.len(), facts.system_driver_files);
    let hides =
        facts.loader_error.is_none() && facts.misses_something() && (seen < installed || seen == 0);
    if let Some((name, value)) =
        set("OCL_ICD_VENDORS").or(set("OPENCL_VENDOR_PATH")).filter(|_| hides)
    {
        let message = format!(
            "{name}={value} leaves the loader {seen} drivers, and {SYSTEM_FOLDER} has {installed}."
        );
        found.push(finding("stale_override", message, format!("unset {name}")));
    }
    let ignored =
        facts.loader.is_some() && !facts.loader_reads_filenames && facts.misses_something();
    if let Some((name, value)) = set("OCL_ICD_FILENAMES").filter(|_| ignored) {
        let libraries: Vec<_> = value.split(':').filter(|library| !library.is_empty()).collect();
        let message =
            format!("{name}={value} is set, but this loader ignores it and reads only .icd files.");
        found.push(finding("ignored_override", message, use_only(&libraries)));
    }
    found
}

fn driver_files(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::new();
    let wsl = facts.kernel_release.to_lowercase().contains("microsoft");
    if wsl && !facts.devices.iter().any(|(device, _)| device.kind == DeviceKind::Gpu) {
        let message = format!(
            "This is WSL (kernel {}), where NVIDIA's driver has no OpenCL. Use PoCL here, or the GPU from Windows itself.",
            facts.kernel_release
        );
        found.push(finding("wsl", message, INSTALL_POCL));
    } else if facts.nvidia_library_loads
        && !facts.has_nvidia_driver()
        && !facts.serves(Vendor::Nvidia)
        && facts.misses_something()
    {
        let message = format!(
            "{NVIDIA_LIBRARY} is installed, but no .icd file names it, as is usual in a container."
        );
        let fix = format!(
            "sudo mkdir -p {SYSTEM_FOLDER} && echo {NVIDIA_LIBRARY} | sudo tee {SYSTEM_FOLDER}/nvidia.icd"
        );
        found.push(finding("nvidia_icd_missing", message, fix));
    }
    if facts.system_driver_files == 0 && facts.drivers.is_empty() && facts.platforms.is_empty() {
        let fix = facts.gpus.first().map_or(INSTALL_POCL, |gpu| gpu.vendor.install());
        found.push(finding(
            "no_driver",
            format!("No driver is installed: {SYSTEM_FOLDER} has no .icd file."),
            fix,
        ));
    }
    found
}

fn libraries(facts: &Facts) -> Vec<Finding> {
    let unloadable = facts.drivers.iter().filter_map(|driver| {
        let Alone::DoesNotLoad(reason) = &driver.alone else { return None };
        let fix = match &driver.file {
            Some(file) => {
                let file = quoted(&file.to_string_lossy());
                format!("sudo apt install --reinstall \"$(dpkg -S {file} | cut -d: -f1)\"   # or delete the file")
            }
            None => "unset OCL_ICD_VENDORS OCL_ICD_FILENAMES".into(),
        };
        Some(finding("driver_does_not_load", format!("The driver {} does not load: {reason}.", driver.name()), fix))
    });
    unloadable.chain(facts.isolation.iter().flat_map(broken_drivers)).collect()
}

/// A line of shell after which any program sees only these drivers, under either loader.
fn use_only(libraries: &[&str]) -> String {
    let files = libraries
        .iter()
        .enumerate()
        .map(|(n, library)| format!(" && echo {} > \"$OCL_ICD_VENDORS/{n}.icd\"", quoted(library)));
    format!(
        "unset OCL_ICD_FILENAMES; export OCL_ICD_VENDORS=\"$(mktemp -d)/\"{}",
        files.collect::<String>()
    )
}

pub fn broken_drivers(isolation: &Isolation) -> Vec<Finding> {
    let kept: Vec<_> = isolation.kept().collect();
    let fix = if kept.is_empty() {
        format!("{INSTALL_POCL}; then reinstall or remove that driver")
    } else {
        use_only(&kept)
    };
    let mut found = Vec::new();
    for (n, driver) in isolation.drivers.iter().enumerate() {
        let name = driver.name();
        if let Alone::Breaks(how) = &driver.alone {
            let message = format!(
                "The driver {name} takes down every OpenCL program, and is left out here: {how}."
            );
            found.push(finding("driver_broken", message, &fix));
        } else if isolation.conflicting.contains(&n) {
            let message = format!(
                "The driver {name} and {} each work alone, and fail only together: {}. It is left out here, with its {} devices.",
                kept.join(", "),
                isolation.failure,
                driver.count().1
            );
            found.push(finding("drivers_conflict", message, &fix));
        }
    }
    if found.is_empty() {
        let message =
            format!("Listing failed ({}), and no single driver repeats it.", isolation.failure);
        found.push(finding(
            "listing_failed",
            message,
            "unset OPENCL_LAYERS LD_PRELOAD; devinfo doctor",
        ));
    }
    found
}

fn device_nodes(facts: &Facts) -> Vec<Finding> {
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

fn masks(facts: &Facts) -> Vec<Finding> {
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

fn empty_platforms(facts: &Facts) -> Vec<Finding> {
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

fn unserved_gpus(facts: &Facts) -> Vec<Finding> {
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

fn devices(facts: &Facts) -> Vec<Finding> {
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
