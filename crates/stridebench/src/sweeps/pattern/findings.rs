//! The range of the patterns' rates, and which of them say anything about memory.

use clcore::{timing::median, units::significant};
use serde::{Deserialize, Serialize};

use super::{NAME, REUSE, worker::MUCH_REUSE};
use crate::model::{
    findings::{Conclusion, Digest, Evidence, Fact, NOISY, roughly},
    point::Point,
};

/// A launch's start and end take some microseconds on a GPU.
const BRIEF_S: f64 = 50e-6;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code")]
pub enum PatternFact {
    #[serde(rename = "pattern_rates")]
    Rates { slowest: String, slowest_gb_per_s: f64, fastest: String, fastest_gb_per_s: f64 },
    /// `count` patterns come back to their elements, typically `reuse` times.
    #[serde(rename = "pattern_reuse")]
    Reuse { count: usize, reuse: f64 },
    /// `count` patterns end so soon that their time is mostly that of a launch.
    #[serde(rename = "pattern_brief")]
    Brief { count: usize },
}

impl Fact for PatternFact {
    fn digest(&self) -> Digest {
        match self {
            Self::Rates { slowest_gb_per_s, fastest_gb_per_s, .. } => {
                let mut rates = [*slowest_gb_per_s, *fastest_gb_per_s].map(significant).to_vec();
                rates.dedup();
                Digest::captioned(format!("{} GB/s", rates.join(" to ")))
            }
            Self::Reuse { count, .. } => Digest::new(format!("{count} with reuse")),
            Self::Brief { count } => Digest::new(format!("{count} too brief to show a bandwidth")),
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let all = evidence.all.iter().map(|point| point.gb_per_s);
    let mut ends =
        [all.clone().fold(f64::MAX, f64::min), all.fold(0.0, f64::max)].map(roughly).to_vec();
    ends.dedup();
    let rough = format!("{} GB/s", ends.join(" to "));
    let mut conclusions = vec![evidence.answer("The patterns' rates", rough, rates(evidence))];
    // These two follow from the pattern itself, or hold whatever the noise.
    let subject = |count: usize| match evidence.all.len() {
        1 => "The pattern".into(),
        _ if count == 1 => "One pattern".into(),
        all => format!("Each of {count} of the {all} patterns"),
    };
    let reuses = evidence.all.iter().filter_map(|point| point.get::<f64>(REUSE));
    let reuses: Vec<_> = reuses.filter(|&reuse| reuse >= MUCH_REUSE).collect();
    if !reuses.is_empty() {
        let (count, reuse) = (reuses.len(), median(&reuses));
        let message = format!(
            "{} touches an element several times ({reuse:.1} is typical), so a cache serves it and its rate is no memory figure.",
            subject(count)
        );
        conclusions.push(Conclusion::found(PatternFact::Reuse { count, reuse }, message));
    }
    let count = evidence.all.iter().filter(|point| point.time_s < BRIEF_S).count();
    if count > 0 {
        let message = format!(
            "{} ends within 50 µs, which is mostly the cost of a launch; raise its count.",
            subject(count)
        );
        conclusions.push(Conclusion::found(PatternFact::Brief { count }, message));
    }
    conclusions
}

fn rates(evidence: &Evidence) -> Result<Conclusion, &'static str> {
    let by_rate = |a: &&&Point, b: &&&Point| a.gb_per_s.total_cmp(&b.gb_per_s);
    let steady = evidence.points.iter();
    let (low, high) = steady.clone().min_by(by_rate).zip(steady.max_by(by_rate)).ok_or(NOISY)?;
    let [slowest, fastest] = [low, high].map(|point| point.label(NAME).unwrap_or_default());
    let [slow, fast] = [low, high].map(|point| significant(point.gb_per_s));
    let among = if evidence.points.len() < evidence.all.len() {
        "Of the steady points, the"
    } else {
        "The"
    };
    let message = match evidence.points.len() {
        1 => format!("{fastest} moves {fast} GB/s{}.", evidence.caveat()),
        _ => format!(
            "{among} slowest is {slowest} at {slow} GB/s, and the fastest is {fastest} at {fast} GB/s."
        ),
    };
    let fact = PatternFact::Rates {
        slowest,
        slowest_gb_per_s: low.gb_per_s,
        fastest,
        fastest_gb_per_s: high.gb_per_s,
    };
    Ok(Conclusion::found(fact, message))
}
