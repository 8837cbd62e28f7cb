//! A launch's predicted time, as it stands in a result's JSON.

use serde::{Deserialize, Serialize};

/// The median error on other projects' kernels, which are most like a user's: see `docs/performance.md`.
pub const USUAL_ERROR: f64 = 0.18;
/// A launch that takes less than so many empty ones is too brief for a cure to show in its time.
const BRIEF: f64 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predicted {
    pub gpu: String,
    /// As a share of the time. `None` for a card on which no prediction has been verified.
    pub usual_error: Option<f64>,
    pub time_s: f64,
    /// The part of it that any launch takes.
    pub overhead_s: f64,
    pub bound: Limit,
    /// The share of the time for which the busiest part of the card is busy.
    pub busy_share: f64,
    /// What goes past the caches.
    pub memory_bytes: u64,
    pub units: u64,
    pub units_used: u64,
    pub warps_on_unit: u64,
    pub registers: u32,
    pub lines: Vec<LineShare>,
}

/// What holds a launch back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Memory,
    Cache,
    Local,
    Atomics,
    Arithmetic,
    Latency,
    Launch,
    /// In a result that a later version saved.
    #[serde(other)]
    Unknown,
}

/// One line's share of the time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LineShare {
    pub file: String,
    pub line: u32,
    pub share: f64,
}

impl Predicted {
    pub fn is_brief(&self) -> bool {
        self.time_s < BRIEF * self.overhead_s
    }

    pub fn share_of(&self, file: &str, line: u32) -> f64 {
        let here = self.lines.iter().filter(|own| own.line == line && own.file == file);
        here.fold(0.0, |sum, own| sum + own.share)
    }
}
