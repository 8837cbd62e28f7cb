//! One measured point: what was varied, and what came of it.

use clcore::{timing, units};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

/// Something that a sweep varies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// In the JSON and the CSV.
    pub name: &'static str,
    is_size: bool,
}

impl Key {
    /// One whose values are counts or words.
    pub const fn plain(name: &'static str) -> Self {
        Self { name, is_size: false }
    }

    /// One whose values are bytes.
    pub const fn size(name: &'static str) -> Self {
        Self { name, is_size: true }
    }

    /// Its value in `setting` as text, with a size scaled.
    pub fn label(self, setting: &Map<String, Value>) -> Option<String> {
        let value = setting.get(self.name)?;
        Some(match (value, value.as_u64()) {
            (_, Some(bytes)) if self.is_size => units::binary(bytes),
            (Value::String(word), _) => clcore::text::clean(word),
            _ => clcore::text::clean(&value.to_string()),
        })
    }
}

/// What a sweep's figures are in.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    /// The figure's key in a point.
    pub key: &'static str,
    pub quantity: &'static str,
    pub symbol: &'static str,
    /// The heading of its column in piped text.
    pub column: &'static str,
    /// A rate falls as a launch takes longer, and a time rises.
    pub is_rate: bool,
}

pub const GB_PER_S: Unit = Unit {
    key: "gb_per_s",
    quantity: "bandwidth",
    symbol: "GB/s",
    column: "GB/sec",
    is_rate: true,
};
pub const NANOSECONDS: Unit =
    Unit { key: "latency_ns", quantity: "latency", symbol: "ns", column: "ns", is_rate: false };

/// How a kernel's work is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub vector_width: u32,
    pub per_item: u32,
    pub group_size: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The sweep's own keys: what it varied, and its figure if that is not in GB/s.
    #[serde(flatten)]
    own: Map<String, Value>,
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
    /// From launches that each moved `useful_bytes`.
    pub fn new(useful_bytes: u64, samples_s: Vec<f64>) -> Self {
        let time_s = timing::median(&samples_s);
        Self {
            own: Map::new(),
            gb_per_s: useful_bytes as f64 / time_s / 1e9,
            time_s,
            useful_bytes,
            spread: timing::spread(&samples_s),
            noisy: timing::is_noisy(&samples_s),
            samples_s,
            cached: false,
            shape: None,
        }
    }

    /// Records that `key` was set to `value`.
    #[must_use]
    pub fn at(mut self, key: Key, value: impl Serialize) -> Self {
        self.own.insert(key.name.into(), json!(value));
        self
    }

    #[must_use]
    pub fn with_figure(mut self, unit: Unit, figure: f64) -> Self {
        self.own.insert(unit.key.into(), json!(figure));
        self
    }

    #[must_use]
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    #[must_use]
    pub fn with_cached(self, cached: bool) -> Self {
        Self { cached, ..self }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        T::deserialize(self.own.get(key.name)?).ok()
    }

    pub fn number(&self, key: Key) -> Option<u64> {
        self.get(key)
    }

    /// NaN if the point has no figure in that unit.
    pub fn figure(&self, unit: Unit) -> f64 {
        if unit.key == GB_PER_S.key {
            return self.gb_per_s;
        }
        self.own.get(unit.key).and_then(Value::as_f64).unwrap_or(f64::NAN)
    }

    /// Those of `keys` that it has, with their values.
    pub fn setting(&self, keys: &[Key]) -> Map<String, Value> {
        let pair = |key: &Key| Some((key.name.to_string(), self.own.get(key.name)?.clone()));
        keys.iter().filter_map(pair).collect()
    }

    pub fn label(&self, key: Key) -> Option<String> {
        key.label(&self.own)
    }

    /// The labels of those of `keys` that it has.
    pub fn labels(&self, keys: &[Key]) -> Vec<String> {
        keys.iter().filter_map(|&key| self.label(key)).collect()
    }
}
