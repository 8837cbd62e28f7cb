//! `--ignore`: the properties that a comparison leaves out.

use clcore::Identity;

use crate::properties::{self, DEVICE};

/// These change from one moment to the next, and are never compared. A LUID lasts until a restart,
/// and where it is not valid, drivers answer with leftover bytes.
const VOLATILE: [&str; 3] = [
    "CL_DEVICE_LUID_KHR",
    "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD",
    "CL_DEVICE_PROFILING_TIMER_OFFSET_AMD",
];

const UUID: &str = "CL_DEVICE_UUID_KHR";
const ADDRESS: &str = "CL_DEVICE_PCI_BUS_INFO_KHR";

/// What else differs between two healthy cards of one model. The driver's UUID is not here, since
/// it tells one build of a driver from another.
const IDENTITY: [&str; 7] = [
    UUID,
    "CL_DEVICE_NODE_MASK_KHR",
    ADDRESS,
    "CL_DEVICE_PCI_DOMAIN_ID_NV",
    "CL_DEVICE_PCI_BUS_ID_NV",
    "CL_DEVICE_PCI_SLOT_ID_NV",
    "CL_DEVICE_TOPOLOGY_AMD",
];

/// The properties that the user named, each once, in the table's order.
pub struct Ignored(Vec<&'static str>);

impl Ignored {
    pub fn new(names: &[&str]) -> Self {
        Self(device_properties().filter(|name| names.contains(name)).collect())
    }

    pub fn names(&self) -> &[&'static str] {
        &self.0
    }

    pub fn leaves_out(&self, name: &str) -> bool {
        VOLATILE.contains(&name) || self.0.contains(&name)
    }

    pub fn covers_identity(&self) -> bool {
        IDENTITY.iter().all(|name| self.leaves_out(name))
    }

    /// `device` without the ignored marks, which would keep it from pairing with any of `others`.
    pub fn for_pairing(&self, device: &Identity, others: &[&Identity]) -> Identity {
        let mut device = device.clone();
        if self.leaves_out(UUID) {
            device.uuid = None;
        }
        // A card keeps its address if the other side has the same model there, so that of four
        // cards against three, the one left over is the one that is missing.
        let has_counterpart =
            others.iter().any(|other| other.pci == device.pci && other.name == device.name);
        if self.leaves_out(ADDRESS) && !has_counterpart {
            device.pci = None;
        }
        device
    }
}

/// Whether `--ignore identity` leaves this property out.
pub fn is_identity(name: &str) -> bool {
    IDENTITY.contains(&name)
}

fn device_properties() -> impl Iterator<Item = &'static str> {
    properties::rows_of(DEVICE).map(|row| row.name)
}

/// The properties that one `--ignore` stands for. Part of a name is refused, unlike in `--prop`,
/// because it could hide a difference that the user never thought of.
pub fn parse(text: &str) -> Result<Vec<&'static str>, String> {
    if text.trim().eq_ignore_ascii_case("identity") {
        return Ok(IDENTITY.to_vec());
    }
    match properties::named_with_any_suffix(text) {
        Some(row) if row.name.starts_with("CL_PLATFORM_") => {
            Err("only a device's properties are compared".into())
        }
        Some(row) => Ok(vec![row.name]),
        None => Err(match nearest(text) {
            Some(name) => format!("no property has that name; did you mean {name}?"),
            None => "no property has that name; `devinfo --raw` lists them".into(),
        }),
    }
}

/// The name that `typed` is a slip for, or else the shortest that it is a part of.
fn nearest(typed: &str) -> Option<String> {
    let short = |name: &str| {
        name.to_lowercase().trim_start_matches("cl_device_").trim_start_matches("cl_").to_string()
    };
    let typed = short(typed.trim());
    let names: Vec<_> = device_properties().chain(["identity"]).map(short).collect();
    let slips = |name: &&String| strsim::osa_distance(&typed, name.trim_end_matches("_khr"));
    let mistyped = names.iter().min_by_key(slips).filter(|name| slips(name) <= typed.len() / 3);
    let longer = names.iter().filter(|name| typed.len() >= 3 && name.contains(&typed));
    mistyped.or(longer.min_by_key(|name| name.len())).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_is_a_property() {
        for name in VOLATILE.into_iter().chain(IDENTITY) {
            assert_eq!(parse(name), Ok(vec![name]));
        }
    }

    #[test]
    fn a_near_name_is_offered() {
        let guesses = [
            ("identiy", Some("identity")),
            ("CL_DRIVER_VERSOIN", Some("driver_version")),
            ("uuud", Some("uuid_khr")),
            ("clock_freq", Some("max_clock_frequency")),
            ("nonsense", None),
            ("", None),
        ];
        for (typed, guess) in guesses {
            assert_eq!(nearest(typed).as_deref(), guess, "{typed}");
        }
    }
}
