//! The result, which is also the JSON.

use std::{collections::BTreeMap, fmt};

use clcore::{Identity, timing, units};
use serde::{Deserialize, Serialize};

use crate::findings::Finding;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub device: Identity,
    /// The host's if any kernel was timed by it, or nothing but transfers was timed.
    pub timer: Clock,
    pub methods: BTreeMap<Sweep, Method>,
    pub sweeps: BTreeMap<Sweep, Vec<Point>>,
    pub skipped: BTreeMap<Sweep, String>,
    pub notes: Vec<String>,
    pub findings: Vec<Finding>,
}

/// An enum that is spelt in lower case, in JSON and in text alike.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident: $($variant:ident),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($variant),* }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(serde_json::json!(self).as_str().unwrap_or_default())
            }
        }
    };
}

words!(Sweep: Stride, Stream, Offset, Cache, Latency, Banks, Transfer);
words!(Clock: Device, Host);
words!(Direction: ToDevice, ToHost);
words!(HostMemory: Pageable, Pinned, Mapped);
words! {
    /// In the order of the `enum` in `audit.cl`.
    Operation: Read, Write, Copy, Mul, Add, Triad, Dot, Empty
}

impl Sweep {
    pub const ALL: [Self; 7] = [
        Self::Stride,
        Self::Stream,
        Self::Offset,
        Self::Cache,
        Self::Latency,
        Self::Banks,
        Self::Transfer,
    ];
}

impl Operation {
    pub const STREAMS: [Self; 7] =
        [Self::Read, Self::Write, Self::Copy, Self::Mul, Self::Add, Self::Triad, Self::Dot];

    /// The one table of traffic: the elements read and written for each index.
    pub fn traffic(self) -> (u64, u64) {
        match self {
            Self::Read => (1, 0),
            Self::Write => (0, 1),
            Self::Copy | Self::Mul => (1, 1),
            Self::Add | Self::Triad => (2, 1),
            Self::Dot => (2, 0),
            Self::Empty => (0, 0),
        }
    }

    pub fn arrays(self) -> u64 {
        self.traffic().0 + self.traffic().1
    }
}

/// What must be equal for two runs of a sweep to be comparable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// `classic` or `default`. A change that moves the figures gets a new name.
    pub name: String,
    #[serde(rename = "type")]
    pub element: String,
    pub kernel: Option<Operation>,
    pub timer: Clock,
    /// Of each array, or the largest footprint or transfer.
    pub size_bytes: u64,
    /// A footprint from this size on is taken to lie beyond every cache.
    pub beyond_cache_bytes: u64,
}

impl Method {
    pub fn is_classic(&self) -> bool {
        self.name == "classic"
    }
}

/// How a kernel's work is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub vector_width: u32,
    pub per_item: u32,
    pub group_size: usize,
}

/// What a sweep varied to get one point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<Operation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footprint_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<HostMemory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size_bytes: Option<u64>,
}

impl Setting {
    /// Its place on a sweep's axis.
    pub fn number(&self) -> Option<u64> {
        self.stride.or(self.offset).or(self.footprint_bytes).or(self.size_bytes)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.stride.or(self.offset).map(|n| n.to_string()),
            self.kernel.map(|kernel| kernel.to_string()),
            self.direction
                .zip(self.memory)
                .map(|(direction, memory)| format!("{direction} {memory}")),
            self.footprint_bytes.or(self.size_bytes).map(units::binary),
        ];
        f.pad(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    #[serde(flatten)]
    pub setting: Setting,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_ns: Option<f64>,
    pub gb_per_s: f64,
    /// The median of the samples.
    pub time_s: f64,
    pub useful_bytes: u64,
    pub samples_s: Vec<f64>,
    /// The samples' interquartile range over their median.
    pub spread: f64,
    pub noisy: bool,
    /// Whether this is meant as a memory figure, and a cache may have helped it.
    pub cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
}

impl Point {
    pub fn new(setting: Setting, useful_bytes: u64, samples_s: Vec<f64>) -> Self {
        let (time_s, spread) = (timing::median(&samples_s), timing::spread(&samples_s));
        let (gb_per_s, noisy) = (useful_bytes as f64 / time_s / 1e9, timing::is_noisy(&samples_s));
        Self {
            setting,
            latency_ns: None,
            gb_per_s,
            time_s,
            useful_bytes,
            samples_s,
            spread,
            noisy,
            cached: false,
            shape: None,
        }
    }

    /// The figure that the point is about: nanoseconds if it has them, else GB/s.
    pub fn value(&self) -> f64 {
        self.latency_ns.unwrap_or(self.gb_per_s)
    }
}

impl Report {
    pub fn new(device: Identity) -> Self {
        let (methods, sweeps, skipped) = Default::default();
        Self {
            device,
            timer: Clock::Device,
            methods,
            sweeps,
            skipped,
            notes: Vec::new(),
            findings: Vec::new(),
        }
    }

    pub fn points(&self, sweep: Sweep) -> &[Point] {
        self.sweeps.get(&sweep).map_or(&[], Vec::as_slice)
    }

    pub fn withdraw(&mut self, sweep: Sweep) {
        self.sweeps.remove(&sweep);
        self.methods.remove(&sweep);
    }
}
