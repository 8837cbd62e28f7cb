//! Everything that the diagnosis rests on, gathered without changing anything.

use std::{
    collections::BTreeMap,
    env, fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use clcore::{Error, Identity, Inventory, Result, worker::Launcher};

use super::drivers::{self, Driver, Isolation};
use crate::{survey::Survey, worker::Job};

const VARIABLES: [&str; 9] = [
    "OCL_ICD_VENDORS",
    "OPENCL_VENDOR_PATH",
    "OCL_ICD_FILENAMES",
    "RUSTICL_ENABLE",
    "POCL_DEVICES",
    "POCL_CACHE_DIR",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "ROCR_VISIBLE_DEVICES",
];
pub const POCL: &str = "Portable Computing Language";
pub const NVIDIA_LIBRARY: &str = "libnvidia-opencl.so.1";

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub loader: Option<String>,
    pub loader_error: Option<String>,
    pub loader_reads_filenames: bool,
    pub variables: BTreeMap<&'static str, String>,
    /// How many driver files the system's own folder has, whatever the variables say.
    pub system_driver_files: usize,
    pub drivers: Vec<Driver>,
    pub isolation: Option<Isolation>,
    pub inventory: Inventory,
    pub platforms: Vec<PlatformFacts>,
    pub devices: Vec<DeviceFacts>,
    pub gpus: Vec<Gpu>,
    pub nodes: Vec<Node>,
    pub nvidia_library_loads: bool,
    /// PoCL's platform is empty, and has a device once it is given a fresh cache folder.
    pub pocl_needs_cache: bool,
    pub in_container: bool,
    pub kernel_release: String,
}

#[derive(Clone, Debug)]
pub struct PlatformFacts {
    pub name: String,
    pub devices: usize,
    pub error: Option<String>,
}

#[derive(Clone, Debug)]
pub struct DeviceFacts {
    pub identity: Identity,
    /// Why the trial kernel failed on it.
    pub fault: Option<String>,
}

impl DeviceFacts {
    pub fn works(&self) -> bool {
        self.fault.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
}

/// A GPU on the PCI bus.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub address: String,
    pub vendor: Vendor,
}

/// A device file, and why it does not open for writing.
#[derive(Clone, Debug)]
pub struct Node {
    pub path: String,
    pub error: Option<ErrorKind>,
}

impl Facts {
    pub fn gather(launcher: &Launcher<Job>) -> Result<Self> {
        let mut facts = Self {
            variables: VARIABLES
                .iter()
                .filter_map(|&name| Some((name, env::var(name).ok()?)))
                .collect(),
            system_driver_files: drivers::files_in(Path::new(drivers::SYSTEM_FOLDER)).len(),
            gpus: gpus_in(Path::new("/sys/bus/pci/devices")),
            nodes: nodes(),
            in_container: ["/.dockerenv", "/run/.containerenv"]
                .iter()
                .any(|marker| Path::new(marker).exists()),
            kernel_release: fs::read_to_string("/proc/sys/kernel/osrelease")
                .unwrap_or_default()
                .trim()
                .into(),
            ..Self::default()
        };
        match drivers::probe(Survey::open(launcher))? {
            Ok(survey) => facts.ask_drivers(launcher, survey)?,
            Err(Error::NoLoader(reason)) => facts.loader_error = Some(reason),
            Err(failure) => {
                facts.isolation =
                    Some(Isolation { failure, drivers: Vec::new(), conflicting: Vec::new() })
            }
        }
        Ok(facts)
    }

    fn ask_drivers(&mut self, launcher: &Launcher<Job>, mut survey: Survey) -> Result<()> {
        let inventory = survey.runner.inventory().clone();
        self.loader.clone_from(&inventory.loader);
        self.loader_reads_filenames = drivers::reads_filenames(self.loader.as_deref());
        self.isolation = survey.isolation.take();
        self.drivers = match &self.isolation {
            Some(isolation) => isolation.drivers.clone(),
            None => drivers::try_each(launcher, self.loader.as_deref())?,
        };
        for platform in &inventory.platforms {
            let error = platform.error.as_ref().map(ToString::to_string);
            self.platforms.push(PlatformFacts {
                name: platform.name.clone(),
                devices: platform.devices.len(),
                error,
            });
        }
        for device in inventory.devices() {
            let outcome = drivers::probe(survey.runner.run(device, &Job::Trial, |_| Ok(())))?;
            let fault = outcome.err().map(|error| error.to_string());
            self.devices.push(DeviceFacts { identity: device.identity.clone(), fault });
        }
        self.nvidia_library_loads = drivers::load_error(launcher, NVIDIA_LIBRARY)?.is_none();
        self.pocl_needs_cache = pocl_needs_cache(launcher, &inventory)?;
        self.inventory = inventory;
        Ok(())
    }

    pub fn a_device_works(&self) -> bool {
        self.devices.iter().any(DeviceFacts::works)
    }
}

fn pocl_needs_cache(launcher: &Launcher<Job>, inventory: &Inventory) -> Result<bool> {
    let empty_pocl = inventory
        .platforms
        .iter()
        .find(|platform| platform.name == POCL && platform.devices.is_empty());
    let Some(library) = empty_pocl.and_then(|platform| platform.library.as_deref()) else {
        return Ok(false);
    };
    let Ok(cache) = tempfile::tempdir() else { return Ok(false) };
    let mut launcher = launcher.clone();
    launcher.settings.env.push(("POCL_CACHE_DIR".into(), Some(cache.path().into())));
    Ok(drivers::list_with(&launcher, [library])?.is_ok_and(|found| found.devices().count() > 0))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Display chips of other makers, such as a server's console or a virtual machine's, have no OpenCL.
pub fn gpus_in(bus: &Path) -> Vec<Gpu> {
    let gpu = |folder: PathBuf| {
        let read = |name| fs::read_to_string(folder.join(name)).ok();
        let vendor = match read("vendor")?.trim() {
            "0x10de" => Vendor::Nvidia,
            "0x1002" => Vendor::Amd,
            "0x8086" => Vendor::Intel,
            _ => return None,
        };
        let address = folder.file_name()?.to_string_lossy().into();
        // PCI class 3 is the display controllers, which include cards without an output.
        read("class")?.starts_with("0x03").then_some(Gpu { address, vendor })
    };
    entries(bus).into_iter().filter_map(gpu).collect()
}

fn nodes() -> Vec<Node> {
    let render = entries(Path::new("/dev/dri"))
        .into_iter()
        .filter(|path| path.to_string_lossy().contains("renderD"));
    let fixed = ["/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm"].map(PathBuf::from);
    let node = |path: PathBuf| {
        let error = fs::OpenOptions::new()
            .read(true)
            .write(true)
            .open(&path)
            .err()
            .map(|error| error.kind());
        Node { path: path.display().to_string(), error }
    };
    fixed.into_iter().chain(render).filter(|path| path.exists()).map(node).collect()
}
