//! A device's place on the PCI bus, which each vendor tells in its own way.

use std::{fmt, fs, path::Path};

use crate::Device;

const CL_DEVICE_PCI_BUS_INFO_KHR: u32 = 0x410F;
const CL_DEVICE_PCI_BUS_ID_NV: u32 = 0x4008;
const CL_DEVICE_PCI_SLOT_ID_NV: u32 = 0x4009;
const CL_DEVICE_PCI_DOMAIN_ID_NV: u32 = 0x400A;
const CL_DEVICE_TOPOLOGY_AMD: u32 = 0x4037;
const CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD: u32 = 1;
const AMD: &str = "0x1002";
/// Where Linux lists the machine's PCI devices. Other systems have no such folder.
const PCI_DEVICES: &str = "/sys/bus/pci/devices";

/// A PCI address. It displays as `0000:01:00.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PciAddress {
    domain: u32,
    bus: u32,
    slot: u32,
    function: u32,
}

impl PciAddress {
    /// From the answer to `CL_DEVICE_PCI_BUS_INFO_KHR`.
    pub fn from_bus_info(answer: &[u8; 16]) -> Self {
        let [domain, bus, slot, function]: [u32; 4] = bytemuck::pod_read_unaligned(answer);
        Self { domain, bus, slot, function }
    }

    /// From the answer to `CL_DEVICE_TOPOLOGY_AMD`, which has no domain. `None` if the device is
    /// not on a PCI bus.
    pub fn from_amd_topology(answer: &[u8; 24]) -> Option<Self> {
        let kind: u32 = bytemuck::pod_read_unaligned(&answer[..4]);
        let [bus, slot, function] = [answer[21], answer[22], answer[23]].map(u32::from);
        (kind == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD).then_some(Self {
            domain: 0,
            bus,
            slot,
            function,
        })
    }

    /// From what `lspci` or `nvidia-smi` prints, with or without the domain.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let hex = |part: &str| u32::from_str_radix(part, 16).ok();
        let (place, function) = text.split_once('.')?;
        let function = hex(function)?;
        match place.split(':').map(hex).collect::<Option<Vec<_>>>()?[..] {
            [bus, slot] => Some(Self { domain: 0, bus, slot, function }),
            [domain, bus, slot] => Some(Self { domain, bus, slot, function }),
            _ => None,
        }
    }

    /// Asks `device`, by whichever extension it `has`.
    pub(crate) fn of(device: &Device, has: impl Fn(&str) -> bool) -> Option<Self> {
        let ask = |id, bytes| device.query_sized(id, "the PCI address", bytes).ok();
        let number = |id| Some(u32::from_ne_bytes(ask(id, 4)?.try_into().ok()?));
        if has("cl_khr_pci_bus_info") {
            Some(Self::from_bus_info(&ask(CL_DEVICE_PCI_BUS_INFO_KHR, 16)?.try_into().ok()?))
        } else if has("cl_nv_device_attribute_query") {
            let slot_and_function = number(CL_DEVICE_PCI_SLOT_ID_NV)?;
            Some(Self {
                domain: number(CL_DEVICE_PCI_DOMAIN_ID_NV).unwrap_or(0),
                bus: number(CL_DEVICE_PCI_BUS_ID_NV)?,
                slot: slot_and_function >> 3,
                function: slot_and_function & 7,
            })
        } else if has("cl_amd_device_attribute_query") {
            Self::from_amd_topology(&ask(CL_DEVICE_TOPOLOGY_AMD, 24)?.try_into().ok()?)?
                .with_domain_from(Path::new(PCI_DEVICES))
        } else {
            None
        }
    }

    /// Whether a device with these extensions gives its address without the domain.
    pub(crate) fn lacks_domain(has: impl Fn(&str) -> bool) -> bool {
        has("cl_amd_device_attribute_query") && !has("cl_khr_pci_bus_info")
    }

    /// Completes AMD's answer from the system's list. `None` if it fits cards in several domains.
    fn with_domain_from(self, folder: &Path) -> Option<Self> {
        let fitting = |entry: fs::DirEntry| {
            let listed = Self::parse(entry.file_name().to_str()?)
                .filter(|listed| Self { domain: self.domain, ..*listed } == self)?;
            let vendor = fs::read_to_string(entry.path().join("vendor")).ok()?;
            (vendor.trim() == AMD).then_some(listed)
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        match entries.filter_map(fitting).collect::<Vec<_>>()[..] {
            [] => Some(self),
            [only] => Some(only),
            _ => None,
        }
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { domain, bus, slot, function } = self;
        write!(f, "{domain:04x}:{bus:02x}:{slot:02x}.{function:x}")
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_system_supplies_the_domain_that_amd_leaves_out() {
        let folder = tempfile::tempdir().unwrap();
        let with_card = |address: &str, vendor: &str| {
            fs::create_dir(folder.path().join(address)).unwrap();
            fs::write(folder.path().join(address).join("vendor"), vendor).unwrap();
            let completed = PciAddress::parse("02:00.0").unwrap().with_domain_from(folder.path());
            completed.map(|address| address.to_string())
        };
        assert_eq!(with_card("0001:02:00.0", "0x8086\n").unwrap(), "0000:02:00.0");
        assert_eq!(with_card("0002:02:00.0", "0x1002\n").unwrap(), "0002:02:00.0");
        assert_eq!(with_card("0003:02:00.0", "0x1002\n"), None);
    }
}
