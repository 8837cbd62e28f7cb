//! What strides cost, and the fetch size that follows.

use clcore::{timing::median, units::binary};
use serde::{Deserialize, Serialize};

use super::STRIDE;
use crate::{
    model::{
        element::Element,
        findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
        point::Point,
    },
    sweeps::{stream, walking::Peak},
};

/// Doubling the stride halves the bandwidth, give or take, while elements still share a fetch.
const HALVES: f64 = 1.75;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum StrideFact {
    Peak(Peak),
    StrideCost(Slowdowns),
    FetchGranularity { size_bytes: u64, stride: u64 },
}

/// How many times slower than stride 1 these strides are, where they were measured.
#[derive(Serialize, Deserialize)]
pub struct Slowdowns {
    #[serde(skip_serializing_if = "Option::is_none")]
    slowdown_at_2: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slowdown_at_8: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slowdown_at_32: Option<f64>,
}

impl Slowdowns {
    /// What is left of stride 1's bandwidth, as in "37.8% at stride 2".
    fn shares(&self) -> Vec<String> {
        let by_stride =
            [(2, self.slowdown_at_2), (8, self.slowdown_at_8), (32, self.slowdown_at_32)];
        let share = |(stride, slowdown): (u64, Option<f64>)| {
            Some(format!("{:.1}% at stride {stride}", 100.0 / slowdown?))
        };
        by_stride.into_iter().filter_map(share).collect()
    }
}

impl Fact for StrideFact {
    fn digest(&self) -> Digest {
        match self {
            Self::Peak(peak) => peak.digest(),
            Self::StrideCost(slowdowns) => {
                Digest::new(format!("leaves {}", slowdowns.shares().join(", ")))
            }
            Self::FetchGranularity { size_bytes, stride } => Digest {
                rule: Some(*stride),
                ..Digest::captioned(format!("fetches {} at a time", binary(*size_bytes)))
            },
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    // The stream sweep finds a truer peak.
    let wants_peak =
        evidence.at(STRIDE, 1).is_some() && !evidence.sweeps.contains(&stream::SWEEP.name);
    let is_dense = |point: &Point| point.number(STRIDE) == Some(1);
    let peak = wants_peak.then(|| Peak::conclude(evidence, is_dense, |_| None, StrideFact::Peak));
    let fetch = (evidence.unless_busy(granularity(evidence)))
        .unwrap_or_else(|why| Conclusion::unclear("The fetch granularity", &why));
    peak.into_iter().chain(costs(evidence)).chain([fetch]).collect()
}

fn costs(evidence: &Evidence) -> Option<Conclusion> {
    let dense = evidence.at(STRIDE, 1)?;
    let points = [2, 8, 32].map(|stride| evidence.at(STRIDE, stride));
    points.iter().flatten().next()?;
    let slowdown = |point: &Point| Estimate::rate(dense) / Estimate::rate(point);
    let left = |point: &Point| (Estimate::rate(point) / Estimate::rate(dense)).times(100.0);
    let list = |points: &[Option<&Point>], share: fn(Estimate) -> String| {
        let phrase = |point: &&Point| {
            format!("{} at stride {}", share(left(point)), point.label(STRIDE).unwrap_or_default())
        };
        Vec::from_iter(points.iter().flatten().map(phrase)).join(", ")
    };
    let holds = |point: &&Point| {
        slowdown(point).low() > 1.0 || (evidence.is_steady(dense) && evidence.is_steady(point))
    };
    let sure = points.map(|point| point.filter(holds));
    let found = sure.iter().flatten().next().ok_or(NOISY).map(|_| {
        let [slowdown_at_2, slowdown_at_8, slowdown_at_32] =
            sure.map(|point| Some(slowdown(point?).value));
        let message = format!(
            "Of stride 1's useful bandwidth, what is left is {}{}.",
            list(&sure, |left| format!("{:.1}%{}", left.value, left.ends())),
            evidence.caveat()
        );
        let slowdowns = Slowdowns { slowdown_at_2, slowdown_at_8, slowdown_at_32 };
        Conclusion::found(StrideFact::StrideCost(slowdowns), message)
    });
    let shares = list(&points, |left| format!("{}%", roughly(left.value)));
    let rough = format!("{} GB/s at stride 1, and of that {shares}", roughly(dense.gb_per_s));
    Some(evidence.answer("The cost of a stride", rough, found))
}

/// The error is why the fetch size is unclear.
fn granularity(evidence: &Evidence) -> Result<Conclusion, String> {
    const UNSTEADY: &str = "bandwidth does not halve steadily as the stride doubles";
    let from_memory = |shift| evidence.at(STRIDE, 1u64 << shift).filter(|point| !point.cached);
    let doublings: Vec<_> = (0..u64::BITS).map_while(from_memory).map(Estimate::rate).collect();
    // `falls[n]` is the cost of going from stride 2^n to twice that.
    let falls: Vec<_> = doublings.windows(2).map(|pair| pair[0] / pair[1]).collect();
    if falls.len() < 3 {
        return Err("it needs strides 1, 2, 4, 8 and on, over arrays beyond the caches".into());
    }
    // The first doubling is no guide: it also starts the reading of partly written sectors.
    let last_halving = falls.iter().rposition(|fall| fall.value >= HALVES).filter(|&last| last > 0);
    let knee = last_halving.ok_or(UNSTEADY)? + 1;
    let Some(next) = falls.get(knee) else {
        let first_unusable = 1 << doublings.len();
        let beyond = match evidence.at(STRIDE, first_unusable) {
            Some(_) => "a cache may have helped the next doubling",
            None => "no larger doubling was measured",
        };
        return Err(format!("bandwidth halves up to stride {}, and {beyond}", first_unusable / 2));
    };
    let at_most = next.high().max(next.value * (1.0 + drift(evidence, &falls[1..knee])));
    if at_most >= HALVES || falls[knee - 1].low() <= next.high() {
        return Err("the bend in the curve is within its noise".into());
    }
    if falls[..knee].iter().any(|fall| fall.value <= 1.2) {
        return Err(UNSTEADY.into());
    }
    let next = next.value;
    let element: Element =
        evidence.method.procedure.element.parse().map_err(|_| "the element's size is not known")?;
    let stride = 1u64 << knee;
    let size_bytes = stride * element.bytes();
    let message = format!(
        "This kernel's data moves {size_bytes} bytes at a time: bandwidth halves with each doubling \
         up to stride {stride}, and the next doubling costs only {next:.2} times."
    );
    Ok(Conclusion::found(StrideFact::FetchGranularity { size_bytes, stride }, message))
}

/// How far off the ratio of two points may be, judged by their samples and by how far each point
/// lies from the line between its neighbours. A machine's speed drifts between points too. Where
/// strides have no neighbours, that drift shows in `halvings`, which should each be 2.
fn drift(evidence: &Evidence, halvings: &[Estimate]) -> f64 {
    let in_a_row = (evidence.points.windows(3))
        .filter(|three| three[0].number(STRIDE).map(|first| first + 2) == three[2].number(STRIDE))
        .skip(2);
    let kinks: Vec<_> = in_a_row
        .map(|three| {
            (three[1].gb_per_s / (three[0].gb_per_s * three[2].gb_per_s).sqrt() - 1.0).abs()
        })
        .collect();
    let misses: Vec<_> = halvings.iter().map(|fall| (fall.value / 2.0 - 1.0).abs()).collect();
    // Too few points give NaN, which `max` drops.
    evidence.typical_spread() + (4.0 * median(&kinks)).max(2.0 * median(&misses)).max(0.0)
}
