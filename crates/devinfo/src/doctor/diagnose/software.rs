//! Rules for the first half of the chain: the loader, the driver files and their libraries.

use clcore::DeviceKind;

use super::{INSTALL_POCL, finding};
use crate::{
    doctor::{
        drivers::{Alone, Isolation, SYSTEM_FOLDER},
        facts::{Facts, NVIDIA_LIBRARY, Vendor},
        shell::quoted,
    },
    report::Finding,
};

pub fn loader(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::from_iter(facts.loader_error.as_ref().map(|reason| {
        let fix =
            "sudo apt install ocl-icd-libopencl1   # the package is ocl-icd on Fedora and Arch";
        finding("no_loader", format!("The OpenCL loader does not open: {reason}."), fix)
    }));
    let foreign = facts
        .loader
        .as_ref()
        .filter(|path| !["/lib", "/usr/lib"].iter().any(|prefix| path.starts_with(prefix)));
    let offered: usize = facts.drivers.iter().map(|driver| driver.platform_count()).sum();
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

pub fn overrides(facts: &Facts) -> Vec<Finding> {
    let set = |name: &'static str| {
        Some((name, facts.variables.get(name).filter(|value| !value.is_empty())?))
    };
    let mut found = Vec::new();
    let seen = facts.drivers.len();
    let installed = facts.system_driver_files;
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

pub fn driver_files(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::new();
    let wsl = facts.kernel_release.to_lowercase().contains("microsoft");
    if wsl && !facts.devices.iter().any(|device| device.identity.kind == DeviceKind::Gpu) {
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
        let fix = facts.gpus.first().map_or(INSTALL_POCL, |gpu| gpu.vendor.install_command());
        found.push(finding(
            "no_driver",
            format!("No driver is installed: {SYSTEM_FOLDER} has no .icd file."),
            fix,
        ));
    }
    found
}

pub fn libraries(facts: &Facts) -> Vec<Finding> {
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
                driver.device_count()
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
