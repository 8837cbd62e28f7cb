//! The result of `check` for one device, which is also the JSON.

use clcore::{DeviceEntry, DeviceKind, Identity, host, timing::median};
use serde::{Deserialize, Serialize};

use crate::model::{
    check::{Array, Code, Problem, Verdict},
    report::Clock,
};

const NVIDIA: u32 = 0x10DE;
/// With AMD and Intel. Other makers' GPUs share the host's memory, whether or not they say so.
const CARD_MAKERS: [u32; 3] = [NVIDIA, 0x1002, 0x8086];

/// Among the reasons in [`Sample::throttled_by`].
pub const HEAT: &str = "heat";
pub const POWER_LIMIT: &str = "its power limit";
pub const POWER_SUPPLY: &str = "its power supply";

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub device: Identity,
    /// An entry of a merged file may say where and when it was measured.
    #[serde(skip_serializing)]
    pub host: Option<String>,
    #[serde(skip_serializing)]
    pub started_at: Option<String>,
    pub healthy: bool,
    pub verdict: Verdict,
    /// The median of the samples.
    pub gb_per_s: Option<f64>,
    pub rated_gb_per_s: Option<f64>,
    pub baseline_gb_per_s: Option<f64>,
    /// The least that passes.
    pub required_gb_per_s: Option<f64>,
    pub global_bytes: u64,
    pub to_device_gb_per_s: Option<f64>,
    pub from_device_gb_per_s: Option<f64>,
    pub problems: Vec<Problem>,
    /// What is worth knowing, and decides nothing.
    pub notes: Vec<String>,
    pub system: String,
    pub timer: Clock,
    pub array: Option<Array>,
    pub card: Card,
    pub samples: Vec<Sample>,
    /// Whether short launches got through faster than long ones, as when programs take turns.
    #[serde(skip)]
    pub seemed_busy: bool,
    /// Whether it is a card with memory of its own.
    #[serde(skip)]
    pub is_discrete: bool,
    #[serde(skip)]
    pub is_nvidia: bool,
}

/// One stretch of the load.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    /// When it ended, from the start of the load.
    pub at_s: f64,
    pub gb_per_s: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub celsius: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_mhz: Option<u32>,
    /// Why the card was holding its clocks down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub throttled_by: Vec<String>,
}

/// What the system tells about the card, beyond OpenCL.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Card {
    pub bus_bits: Option<u32>,
    pub top_memory_mhz: Option<u32>,
    /// The rating of a model that this tool knows.
    pub data_sheet_gb_per_s: Option<f64>,
    /// Whether the device is a slice of a card, to which the card's rating does not apply.
    pub partitioned: bool,
    /// Since the driver was loaded.
    pub uncorrected_errors: Option<u64>,
    pub lifetime_uncorrected_errors: Option<u64>,
    /// Whether the card could not replace a bad row of its memory. This outlasts a reboot.
    pub remapping_failed: Option<bool>,
    /// Whether a bad row or page stays in use until the card is reset.
    pub remapping_pending: Option<bool>,
    /// Other programs that have it open. Under Windows, those of the desktop are among them.
    pub other_programs: Option<u32>,
    /// How much of the time it was working, just before the check.
    pub busy_percent: Option<u32>,
    pub link: Option<Link>,
}

/// A PCIe link just after transfers, and the best that both its ends allow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub lanes: u32,
    pub most_lanes: u32,
    pub generation: Option<u32>,
    pub most_generation: Option<u32>,
    /// If so, `most_lanes` is only what the card allows.
    #[serde(default)]
    pub slot_unknown: bool,
}

impl Card {
    pub fn rated_gb_per_s(&self) -> Option<f64> {
        self.bus_gb_per_s().or(self.data_sheet_gb_per_s).filter(|_| !self.partitioned)
    }

    /// Memory moves data on both edges of the clock that NVIDIA reports.
    pub fn bus_gb_per_s(&self) -> Option<f64> {
        let bytes_per_tick = 2.0 * f64::from(self.bus_bits?) / 8.0;
        let rated = bytes_per_tick * f64::from(self.top_memory_mhz?) / 1e3;
        (rated > 0.0).then_some(rated)
    }
}

impl Report {
    pub fn new(device: &DeviceEntry) -> Self {
        Self {
            device: device.identity.clone(),
            host: None,
            started_at: None,
            healthy: false,
            verdict: Verdict::Unfinished,
            gb_per_s: None,
            rated_gb_per_s: None,
            baseline_gb_per_s: None,
            required_gb_per_s: None,
            global_bytes: device.global_bytes,
            to_device_gb_per_s: None,
            from_device_gb_per_s: None,
            problems: Vec::new(),
            notes: Vec::new(),
            system: host::system(),
            timer: Clock::Device,
            array: None,
            card: Card::default(),
            samples: Vec::new(),
            seemed_busy: false,
            is_discrete: device.identity.kind == DeviceKind::Gpu
                && !device.integrated
                && CARD_MAKERS.contains(&device.vendor_id),
            is_nvidia: device.vendor_id == NVIDIA,
        }
    }

    pub fn has(&self, code: Code) -> bool {
        self.problems.iter().any(|problem| problem.is(code))
    }

    pub fn median_gb_per_s(&self) -> Option<f64> {
        (!self.samples.is_empty()).then(|| median(&rates(&self.samples)))
    }
}

pub fn rates(samples: &[Sample]) -> Vec<f64> {
    samples.iter().map(|sample| sample.gb_per_s).collect()
}
