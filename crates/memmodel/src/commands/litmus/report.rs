//! The result of `litmus` for one device, which is also the JSON.

use clcore::{Identity, text};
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
    pub tests: Vec<Histogram>,
    pub notes: Vec<String>,
}

/// One test under one fence, at one scope.
#[derive(Serialize, Deserialize)]
pub struct Histogram {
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

impl Histogram {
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

    /// As in `SB with fence device at scope device`.
    pub fn place(&self) -> String {
        let name = text::clean(&self.name);
        format!("{name} with fence {} at scope {}", self.fence.name(), self.scope.name())
    }

    pub fn breaks_a_promise(&self) -> bool {
        self.weak > 0 && !self.allowed
    }
}

/// Three digits, rounded down so that no more runs are claimed than were made.
pub fn rounded(count: u64) -> String {
    let digits = count.to_string();
    let thousands = (digits.len() - 1) / 3;
    if thousands == 0 {
        return digits;
    }
    let (whole, fraction) = digits[..3].split_at(digits.len() - 3 * thousands);
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{whole}{point}{fraction}{}", ["k", "M", "G", "T", "P", "E"][thousands - 1])
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_are_never_rounded_up() {
        let rounded = [999, 1999, 32_899_999, 999_999_999, u64::MAX].map(super::rounded);
        assert_eq!(rounded, ["999", "1.99k", "32.8M", "999M", "18.4E"]);
    }
}
