//! What every sweep's findings have in common. Each sweep has its own enum of the facts that it
//! can establish, and finds them by a pure function of its points.

mod estimate;
pub mod plateaus;

use clcore::{DeviceKind, timing::median};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

pub use estimate::{Estimate, roughly};

use crate::model::{
    point::{Key, Point, Unit},
    report::{Finding, Method},
};

/// Why a finding is unclear, where its points are to blame.
pub const NOISY: &str = "its points are too noisy";
const BUSY: &str = "the device was busy with other work";
/// A point with a wider spread gives no figure by itself, though it may still take part in a
/// comparison that holds at both ends.
const STEADY: f64 = 0.25;

/// What a sweep draws its conclusions from.
pub struct Evidence<'a> {
    /// The steady points.
    pub points: Vec<&'a Point>,
    /// Those and the others.
    pub all: &'a [Point],
    pub method: &'a Method,
    pub device: DeviceKind,
    /// The names of all the sweeps in this run.
    pub sweeps: &'a [&'a str],
}

/// A sweep's enum of facts, which is saved with `#[serde(tag = "code")]`.
pub trait Fact: Serialize + DeserializeOwned {
    fn digest(&self) -> Digest;
}

/// How a fact is shown where there is no room for its sentence.
pub struct Digest {
    /// A few words, for the summary.
    pub brief: String,
    /// Fewer still, for the caption under a panel, which need not have every fact.
    pub caption: Option<String>,
    /// The place on the x axis to mark with a line.
    pub rule: Option<u64>,
    pub level: Option<Level>,
}

/// A flat stretch of a curve, to be labelled in the figure.
pub struct Level {
    pub from: u64,
    pub to: u64,
    pub height: f64,
    /// The size of the cache that it stands for.
    pub size_bytes: Option<u64>,
    /// Whether it is too short to have text above or below it.
    pub narrow: bool,
}

impl Digest {
    pub fn new(brief: String) -> Self {
        Self { brief, caption: None, rule: None, level: None }
    }

    /// One whose brief is short enough for the caption too.
    pub fn captioned(brief: String) -> Self {
        Self { caption: Some(brief.clone()), ..Self::new(brief) }
    }
}

/// A fact, or the admission that there is none, with the sentence that says so.
pub struct Conclusion {
    fact: Map<String, Value>,
    message: String,
}

/// The code of a conclusion without a fact.
const UNCLEAR: &str = "unclear";

impl Conclusion {
    pub fn found(fact: impl Fact, message: String) -> Self {
        Self::new(json!(fact), message)
    }

    /// `about` begins a sentence, and `why` follows "since".
    pub fn unclear(about: &str, why: &str) -> Self {
        let fact = json!({ "code": UNCLEAR, "about": about.to_lowercase() });
        Self::new(fact, format!("{about}: unclear, since {why}."))
    }

    /// Adds the figures that an unclear one rests on. They follow the word "roughly".
    #[must_use]
    pub fn with_rough(mut self, figures: String) -> Self {
        self.message += &format!(" Roughly {figures}.");
        self.fact.insert("rough".into(), figures.into());
        self
    }

    fn new(fact: Value, message: String) -> Self {
        Self { fact: serde_json::from_value(fact).expect("a tagged fact is an object"), message }
    }

    pub fn saved(self, sweep: &str) -> Finding {
        Finding { sweep: sweep.into(), message: self.message, fact: self.fact }
    }
}

/// Whether noise, or other work on the device, is why `finding` is unclear.
pub fn is_disturbed(finding: &Finding) -> bool {
    finding.message.contains(NOISY) || finding.message.contains(BUSY)
}

/// Reads a saved finding back as an `F`. One from a later version is shown by its sentence.
pub fn digest<F: Fact>(finding: &Finding) -> Digest {
    let word = |key| finding.fact.get(key).and_then(Value::as_str);
    if let (Some(UNCLEAR), Some(about)) = (word("code"), word("about")) {
        let unclear = Digest::captioned(format!("{about}: unclear"));
        let Some(rough) = word("rough") else { return unclear };
        return Digest { brief: format!("unclear: roughly {rough}"), ..unclear };
    }
    match F::deserialize(&finding.fact) {
        Ok(fact) => fact.digest(),
        Err(_) => Digest::new(finding.message.trim_end_matches('.').into()),
    }
}

impl<'a> Evidence<'a> {
    pub fn new(
        all: &'a [Point],
        method: &'a Method,
        device: DeviceKind,
        sweeps: &'a [&str],
    ) -> Self {
        let points = all.iter().filter(|point| point.spread <= STEADY).collect();
        Self { points, all, method, device, sweeps }
    }

    /// What was `found`, unless the device was busy. Beside other work, a point can be steady and
    /// still far too low.
    pub fn unless_busy<T, W: Into<String>>(&self, found: Result<T, W>) -> Result<T, String> {
        if self.method.busy { Err(BUSY.into()) } else { found.map_err(Into::into) }
    }

    /// What was `found`, or else that `about` is unclear and why, beside the `rough` figures.
    pub fn answer(
        &self,
        about: &str,
        rough: String,
        found: Result<Conclusion, impl Into<String>>,
    ) -> Conclusion {
        let unclear = |why: String| Conclusion::unclear(about, &why).with_rough(rough);
        self.unless_busy(found).unwrap_or_else(unclear)
    }

    /// The point at which `key` is `number`, steady or not.
    pub fn at(&self, key: Key, number: u64) -> Option<&'a Point> {
        self.all.iter().find(|point| point.number(key) == Some(number))
    }

    pub fn typical_spread(&self) -> f64 {
        median(&self.points.iter().map(|point| point.spread).collect::<Vec<_>>())
    }

    pub fn is_steady(&self, point: &Point) -> bool {
        self.points.iter().any(|steady| std::ptr::eq(*steady, point))
    }

    /// The figure of `point`, if it is steady.
    pub fn figure(&self, point: &Point, unit: Unit) -> Result<Estimate, &'static str> {
        self.is_steady(point).then(|| Estimate::of(point, unit)).ok_or(NOISY)
    }

    pub fn is_mostly_steady(&self) -> bool {
        2 * self.points.len() > self.all.len()
    }

    /// The end of a sentence about memory, if a cache may have helped.
    pub fn caveat(&self) -> &'static str {
        let cached = self.all.iter().any(|point| point.cached);
        if cached { ", but a cache may have helped" } else { "" }
    }
}
