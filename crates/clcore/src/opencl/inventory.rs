//! What is installed, as plain data: enough to choose a device and to name it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    device::{ask, yes},
    loader,
};
use crate::{
    Device, Error, PciAddress, Platform, Result, system,
    text::{self, clean},
};

const CL_DEVICE_UUID_KHR: u32 = 0x106A;
const CL_DEVICE_BOARD_NAME_AMD: u32 = 0x4038;

/// The kind of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor, discrete or integrated.
    Gpu,
    /// An accelerator or a custom device.
    Accelerator,
    /// The host's processor.
    Cpu,
    /// A device that claims to be a CPU and a GPU at once, as Oclgrind does.
    Simulator,
    /// The driver would not say.
    Unknown,
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How a device is named in results. It displays on one line, safe for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// `P:D`: the platform's and the device's index, in the loader's order.
    pub id: String,
    /// The device's name.
    pub name: String,
    /// The name that it was sold under, where `name` is only its chip's, as AMD's `gfx1031` is.
    /// Drivers differ in it and older results lack it, so devices are never paired by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<String>,
    /// The platform's name.
    pub platform: String,
    /// The kind of device.
    #[serde(rename = "type")]
    pub kind: DeviceKind,
    /// The driver's version.
    pub driver: String,
    /// The PCI address, as `0000:01:00.0`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pci: Option<String>,
    /// The device's UUID.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uuid: Option<String>,
}

impl Identity {
    /// For a simulator that is no OpenCL device, so that its name stands in place of `P:D`.
    pub fn simulator(name: &str, platform: &str, driver: &str) -> Self {
        Self {
            id: name.into(),
            name: name.into(),
            board: None,
            platform: platform.into(),
            kind: DeviceKind::Simulator,
            driver: driver.into(),
            pci: None,
            uuid: None,
        }
    }

    /// Its name for a person, as in `gfx1031 [AMD Radeon RX 6700 XT]`. It is not cleaned.
    pub fn full_name(&self) -> String {
        match &self.board {
            Some(board) => format!("{} [{board}]", self.name),
            None => self.name.clone(),
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pci = self.pci.as_ref().map(|pci| format!(", PCI {pci}")).unwrap_or_default();
        let Self { id, kind, platform, .. } = self;
        let name = self.full_name();
        f.write_str(&clean(&format!("{id} {name} ({kind}, {platform}{pci})")))
    }
}

/// One device in an [`Inventory`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DeviceEntry {
    /// Its place among all devices, from 0.
    pub index: usize,
    /// Its names.
    pub identity: Identity,
    /// Whether the driver offers it for use.
    pub available: bool,
    /// Whether it shares the host's memory.
    pub integrated: bool,
    /// Compute units times clock in MHz.
    pub compute: u64,
    /// Whether it can build kernels from source.
    #[serde(default = "yes")]
    pub has_compiler: bool,
    /// The size of its global memory, or 0 if the driver does not say.
    #[serde(default)]
    pub global_bytes: u64,
    /// Its maker's number, usually the PCI one, or 0 if the driver does not say.
    #[serde(default)]
    pub vendor_id: u32,
}

/// One platform in an [`Inventory`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlatformEntry {
    /// Its name.
    pub name: String,
    /// The driver's library.
    pub library: Option<String>,
    /// Its devices; there may be none.
    pub devices: Vec<DeviceEntry>,
    /// Why its devices could not be listed.
    pub error: Option<Error>,
}

/// The loader, and every platform and device that it finds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inventory {
    /// The loader's library.
    pub loader: Option<String>,
    /// The platforms, in the loader's order.
    pub platforms: Vec<PlatformEntry>,
    /// Queries that failed and so left a name or a ranking incomplete.
    pub problems: Vec<String>,
}

impl Inventory {
    /// Asks the drivers, in this process. The handles are in the order of [`DeviceEntry::index`].
    pub fn scan() -> Result<(Self, Vec<Device>)> {
        let loader = system::library_of(loader::open()?);
        let mut inventory = Self { loader, ..Self::default() };
        let mut handles = Vec::new();
        for (p, platform) in Platform::list()?.into_iter().enumerate() {
            let name = inventory.tolerate(ask!(platform, CL_PLATFORM_NAME), "unnamed".into());
            let listed = platform.devices();
            let error = listed.as_ref().err().cloned();
            let mut devices = Vec::new();
            for (d, device) in listed.into_iter().flatten().enumerate() {
                devices.push(inventory.describe(&device, handles.len(), format!("{p}:{d}"), &name));
                handles.push(device);
            }
            forget_shared_addresses(&mut devices, &handles);
            inventory.platforms.push(PlatformEntry {
                name,
                library: platform.library(),
                devices,
                error,
            });
        }
        Ok((inventory, handles))
    }

    /// Every device, in order.
    pub fn devices(&self) -> impl Iterator<Item = &DeviceEntry> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    /// Notes a failed query in `problems` and goes on with `fallback`, so that the device is still
    /// listed.
    fn tolerate<T>(&mut self, answer: Result<T>, fallback: T) -> T {
        answer.unwrap_or_else(|error| {
            self.problems.push(error.to_string());
            fallback
        })
    }

    fn describe(
        &mut self,
        device: &Device,
        index: usize,
        id: String,
        platform: &str,
    ) -> DeviceEntry {
        let extensions = self.tolerate(ask!(device, CL_DEVICE_EXTENSIONS), String::new());
        let has = |name: &str| extensions.split_whitespace().any(|extension| extension == name);
        let name = self.tolerate(ask!(device, CL_DEVICE_NAME), "unnamed".into());
        let board = has("cl_amd_device_attribute_query").then(|| board(device)).flatten();
        let identity = Identity {
            id,
            board: board.filter(|board| *board != name),
            name,
            platform: platform.into(),
            kind: self.tolerate(device.kind(), DeviceKind::Unknown),
            driver: self.tolerate(ask!(device, CL_DRIVER_VERSION), "unknown".into()),
            pci: PciAddress::of(device, has).map(|address| address.to_string()),
            uuid: (has("cl_khr_device_uuid") || has_core_uuid(device))
                .then(|| uuid(device))
                .flatten(),
        };
        DeviceEntry {
            index,
            identity,
            available: self.tolerate(ask!(device, CL_DEVICE_AVAILABLE, 4), 1) != 0,
            integrated: self.tolerate(device.has_unified_memory(), false),
            compute: self.tolerate(ask!(device, CL_DEVICE_MAX_COMPUTE_UNITS, 4), 0)
                * self.tolerate(ask!(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, 4), 0),
            has_compiler: device.has_compiler(),
            global_bytes: ask!(device, CL_DEVICE_GLOBAL_MEM_SIZE, 8).unwrap_or(0),
            vendor_id: ask!(device, CL_DEVICE_VENDOR_ID, 4).unwrap_or(0) as u32,
        }
    }
}

/// Cards that differ only in their PCI domain get one answer from AMD's query. It is true of one
/// of them at most, so none of them keeps it. A handle that is listed twice is one card.
fn forget_shared_addresses(entries: &mut [DeviceEntry], handles: &[Device]) {
    let lacks_domain = |device: &Device| {
        let extensions = ask!(device, CL_DEVICE_EXTENSIONS).unwrap_or_default();
        PciAddress::lacks_domain(|name| extensions.split_whitespace().any(|own| own == name))
    };
    let is_in_doubt = |entry: &DeviceEntry| {
        let device = &handles[entry.index];
        let shares_it = |other: &DeviceEntry| {
            other.identity.pci == entry.identity.pci && handles[other.index].id != device.id
        };
        entry.identity.pci.is_some() && entries.iter().any(shares_it) && lacks_domain(device)
    };
    let doubts: Vec<bool> = entries.iter().map(is_in_doubt).collect();
    for (entry, in_doubt) in entries.iter_mut().zip(doubts) {
        entry.identity.pci.take_if(|_| in_doubt);
    }
}

/// OpenCL 3.1 has the query without the extension. A version reads `OpenCL 3.1 anything`.
fn has_core_uuid(device: &Device) -> bool {
    let version: String = ask!(device, CL_DEVICE_VERSION).unwrap_or_default();
    let numbers = version.split([' ', '.']).skip(1).take(2);
    let numbers: Vec<u32> = numbers.map_while(|number| number.parse().ok()).collect();
    numbers >= vec![3, 1]
}

/// AMD's driver answers with nothing for a processor, and for a board that is newer than its list.
fn board(device: &Device) -> Option<String> {
    let raw = device.query(CL_DEVICE_BOARD_NAME_AMD, "CL_DEVICE_BOARD_NAME_AMD").ok()?;
    Some(text::from_driver(&raw)).filter(|board| !board.is_empty())
}

/// Some drivers answer with zeros, which identify nothing.
fn uuid(device: &Device) -> Option<String> {
    let raw: [u8; 16] =
        device.query_sized(CL_DEVICE_UUID_KHR, "CL_DEVICE_UUID_KHR", 16).ok()?.try_into().ok()?;
    (raw != [0; 16]).then(|| text::uuid(&raw))
}
