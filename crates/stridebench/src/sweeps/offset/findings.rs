//! What a misaligned start costs.

use clcore::{timing::quantile, units::significant};
use serde::{Deserialize, Serialize};

use super::{LAST_OFFSET, OFFSET};
use crate::model::{
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
    point::Point,
};

/// Even identical points are taken to differ by this much.
const LEAST_SCATTER: f64 = 0.005;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum OffsetFact {
    Misalignment { loss: f64, aligned_gb_per_s: f64, misaligned_gb_per_s: f64 },
}

impl Fact for OffsetFact {
    fn digest(&self) -> Digest {
        let Self::Misalignment { loss, aligned_gb_per_s, misaligned_gb_per_s } = *self;
        let [odd, aligned] = [misaligned_gb_per_s, aligned_gb_per_s].map(significant);
        Digest {
            caption: Some(format!("odd offsets: {:+.1}%", -100.0 * loss)),
            ..Digest::new(format!("{odd} GB/s at odd offsets, {aligned} aligned"))
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let about = "The cost of misalignment";
    let those = |keep: fn(u64) -> bool| -> Vec<&Point> {
        evidence.all.iter().filter(|point| point.number(OFFSET).is_some_and(keep)).collect()
    };
    let aligned = those(|offset| offset % LAST_OFFSET == 0);
    let odd = those(|offset| offset % 2 == 1);
    if odd.is_empty() || aligned.len() < 2 {
        return vec![Conclusion::unclear(about, "the curve is too short")];
    }
    let [at_odd, at_aligned] = [&odd, &aligned].map(|points| roughly(typical(points).value));
    let rough = format!("{at_odd} GB/s at odd offsets, {at_aligned} aligned");
    vec![evidence.answer(about, rough, cost(evidence, &aligned, &odd))]
}

fn typical(points: &[&Point]) -> Estimate {
    Estimate::typical_rate(points.iter().copied())
}

fn cost(
    evidence: &Evidence,
    aligned_points: &[&Point],
    odd_points: &[&Point],
) -> Result<Conclusion, &'static str> {
    let (aligned, odd) = (typical(aligned_points).value, typical(odd_points));
    let loss = 1.0 - odd.value / aligned;
    // Odd offsets are all alike to the hardware, so their scatter is the noise between points.
    let misses = odd_points.iter().map(|point| (point.gb_per_s / odd.value - 1.0).abs());
    let scatter = quantile(&Vec::from_iter(misses), 0.9).max(LEAST_SCATTER);
    // There are only two aligned points, so one lucky one must not decide.
    let is_ahead = |point: &&Point| 1.0 - (odd / Estimate::rate(point)).high() > scatter;
    let effect = if aligned_points.iter().all(is_ahead) {
        format!("costs {:.1}%", 100.0 * loss)
    } else if evidence.is_mostly_steady() && aligned_points.iter().all(|p| evidence.is_steady(p)) {
        "costs nothing clear".into()
    } else {
        return Err(NOISY);
    };
    let message = format!(
        "A misaligned start {effect}: {} GB/s at odd offsets, {} aligned{}.",
        significant(odd.value),
        significant(aligned),
        evidence.caveat()
    );
    let misaligned_gb_per_s = odd.value;
    let fact = OffsetFact::Misalignment { loss, aligned_gb_per_s: aligned, misaligned_gb_per_s };
    Ok(Conclusion::found(fact, message))
}
