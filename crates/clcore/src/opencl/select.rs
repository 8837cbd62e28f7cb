//! The forms of `--device`, and which devices each one means.

use std::{cmp::Reverse, str::FromStr};

use crate::{DeviceEntry, DeviceKind, Error, Identity, Inventory, PciAddress, Result, text::clean};

const INTEL: u32 = 0x8086;
/// Intel's GPUs count each vector engine as a compute unit, where others count a whole core.
const INTEL_UNITS_PER_CORE: u64 = 16;

/// A way to name devices. Parse one from text with [`str::parse`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector {
    /// `best`: a discrete GPU, an integrated one, an accelerator, a CPU, a simulator, in that
    /// order, but any with a compiler before one without. Among cards, the most memory; then the
    /// most compute units times clock.
    Best,
    /// `first`: the first available device.
    First,
    /// `all`: every device.
    All,
    /// `ask`: a tool prompts; [`Selector::select`] cannot, and refuses.
    Ask,
    /// `gpu`, `cpu` or `accelerator`: the best of that kind.
    Kind(DeviceKind),
    /// `N`: the nth device overall, from 0.
    Nth(usize),
    /// `P:D`: a platform's and a device's index.
    Pair(usize, usize),
    /// A PCI address or a UUID, in lower case.
    Address(String),
    /// Part of a device's, its board's or its platform's name, in lower case.
    Name(String),
    /// `all:gpu`, `all:cpu` or `all:accelerator`: every device of that kind.
    AllOf(DeviceKind),
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let text = text.trim().to_lowercase();
        let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let index = |part: &str| part.parse().map_err(|_| "that index is too large".to_string());
        Ok(match text.as_str() {
            "" | "name:" => {
                return Err("expected an index, P:D, gpu, cpu, best, all or a name".into());
            }
            "best" => Self::Best,
            "first" => Self::First,
            "all" => Self::All,
            "ask" => Self::Ask,
            "gpu" => Self::Kind(DeviceKind::Gpu),
            "cpu" => Self::Kind(DeviceKind::Cpu),
            "accelerator" => Self::Kind(DeviceKind::Accelerator),
            "all:gpu" => Self::AllOf(DeviceKind::Gpu),
            "all:cpu" => Self::AllOf(DeviceKind::Cpu),
            "all:accelerator" => Self::AllOf(DeviceKind::Accelerator),
            number if digits(number) => Self::Nth(index(number)?),
            negative if negative.strip_prefix('-').is_some_and(digits) => {
                return Err("devices are numbered from 0".into());
            }
            other => match other.split_once(':') {
                Some(("name", name)) => Self::Name(name.into()),
                Some((p, d)) if digits(p) && digits(d) => Self::Pair(index(p)?, index(d)?),
                _ => address(other).map_or_else(|| Self::Name(other.into()), Self::Address),
            },
        })
    }
}

/// Accepts what `lspci` and `nvidia-smi` print, and returns the form in `Identity`.
fn address(text: &str) -> Option<String> {
    let bare = text.trim_start_matches("gpu-").replace('-', "");
    if bare.len() == 32 {
        let uuid = u128::from_str_radix(&bare, 16).ok()?;
        return Some(crate::text::uuid(&uuid.to_be_bytes()));
    }
    PciAddress::parse(text).map(|address| address.to_string())
}

impl Selector {
    /// The devices meant: one, or for [`Selector::All`] and [`Selector::AllOf`] at least one.
    pub fn select<'a>(&self, inventory: &'a Inventory) -> Result<Vec<&'a DeviceEntry>> {
        if inventory.platforms.is_empty() {
            return Err(Error::NoDriver);
        }
        let mut found: Vec<_> = inventory.devices().filter(|entry| self.admits(entry)).collect();
        let any_would_do = matches!(self, Self::Best | Self::First);
        if inventory.devices().next().is_none() || (any_would_do && found.is_empty()) {
            return Err(Error::NoDevice(
                inventory.platforms.iter().map(|p| p.name.clone()).collect(),
            ));
        }
        let refuse = |why: &str| {
            Err(Error::Usage(format!("{}. The devices are:\n{}", clean(why), menu(inventory))))
        };
        match (self, found.len()) {
            (Self::Ask, _) => return refuse("no device was chosen"),
            (_, 0) => return refuse(&format!("--device {} matches no device", self.as_typed())),
            (Self::Name(name), n @ 2..) => {
                return refuse(&format!("--device {name} matches {n} devices"));
            }
            (Self::All | Self::AllOf(_), _) => return Ok(found),
            (Self::First, _) => {}
            _ => {
                found.sort_by_key(|entry| (!entry.has_compiler, rank(entry), Reverse(size(entry))))
            }
        }
        found.truncate(1);
        Ok(found)
    }

    fn admits(&self, entry: &DeviceEntry) -> bool {
        let matches = self.matches(entry.index, &entry.identity);
        match self {
            Self::First => entry.available,
            Self::Best | Self::Kind(_) => entry.available && matches,
            _ => matches,
        }
    }

    /// Whether the device at `index` of a list fits. Unlike [`Selector::select`], this does not
    /// choose among those that do, so `gpu` fits every GPU, and `best` and `ask` fit any device.
    pub fn matches(&self, index: usize, device: &Identity) -> bool {
        match self {
            Self::All | Self::Ask | Self::Best => true,
            Self::First => index == 0,
            Self::Kind(kind) | Self::AllOf(kind) => device.kind == *kind,
            Self::Nth(wanted) => index == *wanted,
            Self::Pair(..) => device.id == self.as_typed(),
            Self::Address(at) => {
                [&device.pci, &device.uuid].iter().any(|own| own.as_ref() == Some(at))
            }
            Self::Name(part) => {
                [&device.full_name(), &device.platform].iter().any(|name| is_part_of(part, name))
            }
        }
    }

    fn as_typed(&self) -> String {
        match self {
            Self::Kind(kind) => kind.to_string(),
            Self::AllOf(kind) => format!("all:{kind}"),
            Self::Nth(index) => index.to_string(),
            Self::Pair(platform, device) => format!("{platform}:{device}"),
            Self::Address(text) | Self::Name(text) => text.clone(),
            word => format!("{word:?}").to_lowercase(),
        }
    }
}

/// Nobody types the trade mark in `Radeon™ RX` or `Arc(TM) A770`, so it may be left out.
fn is_part_of(part: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let unmarked = name.replace(['™', '®'], "").replace("(tm)", "").replace("(r)", "");
    name.contains(part) || unmarked.contains(part)
}

/// The order in which `best` prefers devices, lowest first.
fn rank(entry: &DeviceEntry) -> u8 {
    match entry.identity.kind {
        DeviceKind::Gpu if !entry.integrated => 0,
        DeviceKind::Gpu => 1,
        DeviceKind::Accelerator => 2,
        DeviceKind::Cpu => 3,
        DeviceKind::Simulator => 4,
        DeviceKind::Unknown => 5,
    }
}

/// How big a device is within its class. Vendors count compute units differently, so memory comes
/// first where it is the device's own: in whole GiB, since drivers keep back different amounts.
fn size(entry: &DeviceEntry) -> (u64, u64) {
    let kind = entry.identity.kind;
    let is_card = matches!(kind, DeviceKind::Gpu | DeviceKind::Accelerator) && !entry.integrated;
    let own_gib = if is_card { entry.global_bytes.div_ceil(1 << 30) } else { 0 };
    let counts_engines = kind == DeviceKind::Gpu && entry.vendor_id == INTEL;
    (own_gib, if counts_engines { entry.compute / INTEL_UNITS_PER_CORE } else { entry.compute })
}

pub(crate) fn menu(inventory: &Inventory) -> String {
    let lines: Vec<_> =
        inventory.devices().map(|d| format!("  {}  {}", d.index, d.identity)).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Identity, PlatformEntry};

    /// PoCL first, an empty platform, then three GPUs, of which the largest is integrated.
    fn machine() -> Inventory {
        let devices = [
            (0, "0:0", "EPYC", DeviceKind::Cpu, true, 900_000),
            (1, "2:0", "gfx1103", DeviceKind::Gpu, true, 800_000),
            (2, "2:1", "RTX 3060", DeviceKind::Gpu, false, 50_000),
            (3, "2:2", "RTX 4090", DeviceKind::Gpu, false, 300_000),
        ];
        let platform = |(p, name): (usize, &str)| PlatformEntry {
            name: name.into(),
            library: None,
            error: None,
            devices: (devices.iter().filter(|row| row.1.starts_with(&p.to_string())))
                .map(|&(index, id, device, kind, integrated, compute)| DeviceEntry {
                    index,
                    identity: Identity {
                        id: id.into(),
                        name: device.into(),
                        board: (device == "gfx1103").then(|| "AMD Radeon™ 780M".into()),
                        platform: name.into(),
                        kind,
                        driver: "1".into(),
                        pci: Some(format!("0000:0{index}:00.0")),
                        uuid: Some(crate::text::uuid(&[0xA0 + index as u8; 16])),
                    },
                    available: true,
                    integrated,
                    compute,
                    has_compiler: true,
                    global_bytes: 8 << 30,
                    vendor_id: 0,
                })
                .collect(),
        };
        let platforms = ["Portable", "Clover", "Vendor"].into_iter().enumerate().map(platform);
        Inventory { platforms: platforms.collect(), ..Inventory::default() }
    }

    fn pick(text: &str, inventory: &Inventory) -> Result<Vec<usize>> {
        let selector: Selector = text.parse().map_err(Error::Usage)?;
        Ok(selector.select(inventory)?.iter().map(|entry| entry.index).collect())
    }

    #[test]
    fn every_form_finds_its_device() {
        let uuid = "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1";
        let forms = [
            ("best", 3),
            ("GPU", 3),
            ("cpu", 0),
            ("first", 0),
            ("2", 2),
            ("2:0", 1),
            ("gfx1103", 1),
            ("radeon", 1),
            ("Radeon 780M", 1),
            ("radeon™ 780m", 1),
            ("name:4090", 3),
            ("portable", 0),
            ("02:00.0", 2),
            ("00000000:02:00.0", 2),
            (uuid, 1),
        ];
        for (text, index) in forms {
            assert_eq!(pick(text, &machine()), Ok(vec![index]), "{text}");
        }
        assert_eq!(pick("all", &machine()), Ok(vec![0, 1, 2, 3]));
    }

    #[test]
    fn an_unavailable_device_is_never_best() {
        let mut inventory = machine();
        inventory.platforms[2].devices[2].available = false;
        assert_eq!(pick("best", &inventory), Ok(vec![2]));
    }

    #[test]
    fn a_device_without_a_compiler_is_the_last_resort() {
        let mut inventory = machine();
        inventory.platforms[2].devices.iter_mut().for_each(|gpu| gpu.has_compiler = false);
        assert_eq!(pick("best", &inventory), Ok(vec![0]));
        assert_eq!(pick("gpu", &inventory), Ok(vec![3]));
    }

    #[test]
    fn a_big_card_beats_a_small_one_across_vendors() {
        struct Card {
            vendor_id: u32,
            mib: u64,
            compute: u64,
        }
        let arc_a770 = Card { vendor_id: INTEL, mib: 16_288, compute: 512 * 2400 };
        let rtx_4080 = Card { vendor_id: 0x10DE, mib: 16_076, compute: 76 * 2505 };
        let rx_7900_xtx = Card { vendor_id: 0x1002, mib: 24_560, compute: 48 * 2482 };
        let rtx_4090 = Card { vendor_id: 0x10DE, mib: 24_210, compute: 128 * 2520 };
        let mi300x = Card { vendor_id: 0x1002, mib: 196_592, compute: 304 * 2100 };
        for pair in [arc_a770, rtx_4080, rx_7900_xtx, rtx_4090, mi300x].windows(2) {
            for (cards, bigger) in [([&pair[0], &pair[1]], 3), ([&pair[1], &pair[0]], 2)] {
                let mut inventory = machine();
                for (entry, card) in inventory.platforms[2].devices[1..].iter_mut().zip(cards) {
                    entry.vendor_id = card.vendor_id;
                    entry.global_bytes = card.mib << 20;
                    entry.compute = card.compute;
                }
                assert_eq!(pick("best", &inventory), Ok(vec![bigger]), "{} MiB", pair[1].mib);
            }
        }
    }

    #[test]
    fn no_match_or_several_lists_the_devices() {
        for text in ["rtx", "4090", "1:0", "accelerator"] {
            let error = pick(text, &machine()).unwrap_err();
            assert_eq!(error.exit_code(), 2);
            assert!(error.to_string().contains("2:1 RTX 3060"), "{error}");
        }
    }

    proptest! {
        #![proptest_config(testkit::seeded())]

        #[test]
        fn any_text_gives_a_device_or_a_usage_error(text in "[0-9a-f:.-]{0,34}|\\PC{0,12}") {
            match pick(&text, &machine()) {
                Ok(found) => prop_assert!(!found.is_empty()),
                Err(error) => prop_assert_eq!(error.exit_code(), 2),
            }
        }

        #[test]
        fn indices_survive_parsing(p: usize, d: usize) {
            prop_assert_eq!(format!("{p}:{d}").parse(), Ok(Selector::Pair(p, d)));
        }
    }
}
