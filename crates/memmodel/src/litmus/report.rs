//! The result of `litmus` for one device, which is also the JSON.

use clcore::Identity;
use serde::{Deserialize, Serialize};

use super::{
    catalogue::Test,
    outcome::Outcome,
    promise::{Dialect, Fence, Scope},
};

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub device: Identity,
    pub passed: bool,
    pub scopes: Vec<Dialect>,
    pub tests: Vec<Tally>,
    pub notes: Vec<String>,
}

/// One test under one fence, at one scope.
#[derive(Serialize, Deserialize)]
pub struct Tally {
    pub name: String,
    pub fence: Fence,
    pub scope: Scope,
    pub runs: u64,
    pub weak: u64,
    /// Whether the device may show the weak outcome.
    pub allowed: bool,
    /// By the host's clock, with the counting.
    pub time_s: f64,
    pub outcomes: Vec<Counted>,
}

#[derive(Serialize, Deserialize)]
pub struct Counted {
    /// As in `a=1 b=0`.
    pub values: String,
    pub kind: Kind,
    pub count: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// As if each party had finished before the next began.
    Sequential,
    /// As if they had taken turns.
    Interleaved,
    Weak,
}

impl Tally {
    /// With a count of 0 for each of `test.possible()`, in that order.
    pub fn new(test: &Test, fence: Fence, dialect: &Dialect) -> Self {
        let one_by_one = test.one_by_one();
        let interleaved = test.interleaved();
        let counted = |outcome: Outcome| {
            let value = |name| format!("{name}={}", outcome.get(name));
            let kind = match outcome {
                _ if one_by_one.contains(&outcome) => Kind::Sequential,
                _ if interleaved.contains(&outcome) => Kind::Interleaved,
                _ => Kind::Weak,
            };
            let values = Vec::from_iter(test.observed().into_iter().map(value)).join(" ");
            Counted { values, kind, count: 0 }
        };
        Self {
            name: test.name.into(),
            fence,
            scope: dialect.scope,
            runs: 0,
            weak: 0,
            allowed: dialect.allows(fence, test.forbidden_from),
            time_s: 0.0,
            outcomes: test.possible().into_iter().map(counted).collect(),
        }
    }

    pub fn add(&mut self, counts: &[u64], time_s: f64) {
        self.outcomes.iter_mut().zip(counts).for_each(|(outcome, count)| outcome.count += count);
        self.runs += counts.iter().sum::<u64>();
        self.weak = self.count(Kind::Weak);
        self.time_s += time_s;
    }

    pub fn count(&self, kind: Kind) -> u64 {
        self.outcomes
            .iter()
            .filter(|outcome| outcome.kind == kind)
            .map(|outcome| outcome.count)
            .sum()
    }

    pub fn breaks_a_promise(&self) -> bool {
        self.weak > 0 && !self.allowed
    }
}
