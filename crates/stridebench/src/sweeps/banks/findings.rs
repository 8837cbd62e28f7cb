//! The number of local-memory banks. With B banks, a stride s is gcd(s, B) times slower.

use clcore::units::significant;
use serde::{Deserialize, Serialize};

use super::STRIDE;
use crate::model::findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly};

/// A model fits if no class of strides misses it by more than this factor.
const FITS: f64 = 1.35;
/// From here on, twice or half as many banks would fit.
const OTHER_FITS: f64 = 2.0 / FITS;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum BanksFact {
    Banks(Count),
    NoBanks(Count),
}

#[derive(Serialize, Deserialize)]
pub struct Count {
    banks: u64,
    /// Without conflicts.
    gb_per_s: f64,
    slowdown_at_32: f64,
}

impl Fact for BanksFact {
    fn digest(&self) -> Digest {
        let (name, count) = match self {
            Self::Banks(count) => (format!("{} banks", count.banks), count),
            Self::NoBanks(count) => ("no banks".into(), count),
        };
        let brief =
            format!("local memory has {name}, and reads at {} GB/s", significant(count.gb_per_s));
        Digest { caption: Some(name), ..Digest::new(brief) }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let about = "The number of banks";
    // Strides with the same number of factors of two behave alike, so each class is one median.
    let classes = [0, 1, 2, 3, 4, 5].map(|twos| {
        Estimate::typical_rate(evidence.all.iter().filter(|point| {
            point.number(STRIDE).is_some_and(|stride| stride.trailing_zeros() == twos)
        }))
    });
    if evidence.at(STRIDE, 32).is_none() {
        return vec![Conclusion::unclear(about, "the curve is too short")];
    }
    let [odd, worst] = [classes[0].value, classes[5].value].map(roughly);
    let rough = format!("{odd} GB/s at odd strides, {worst} at stride 32");
    vec![evidence.answer(about, rough, count(classes))]
}

fn count(classes: [Estimate; 6]) -> Result<Conclusion, &'static str> {
    let misses = |banks: u64| {
        (1..=5)
            .map(move |twos| (classes[0] / classes[twos]).times(1.0 / banks.min(1 << twos) as f64))
    };
    let is_within = |miss: f64, factor: f64| miss.ln().abs() < factor.ln();
    let fits = |&banks: &u64| misses(banks).all(|miss| is_within(miss.value, FITS));
    let banks = [1, 4, 8, 16, 32].into_iter().find(fits).ok_or("the curve fits no bank count")?;
    if !misses(banks)
        .flat_map(|miss| [miss.low(), miss.high()])
        .all(|end| is_within(end, OTHER_FITS))
    {
        return Err(NOISY);
    }
    let (gb_per_s, slowdown_at_32) = (classes[0].value, (classes[0] / classes[5]).value);
    let rate = significant(gb_per_s);
    Ok(match banks {
        1 => Conclusion::found(
            BanksFact::NoBanks(Count { banks: 0, gb_per_s, slowdown_at_32 }),
            format!("Local memory shows no banks: about {rate} GB/s at every stride."),
        ),
        _ => Conclusion::found(
            BanksFact::Banks(Count { banks, gb_per_s, slowdown_at_32 }),
            format!(
                "Local memory has {banks} banks: odd strides give {rate} GB/s, each factor of two in \
                 the stride halves that, and stride 32 is {slowdown_at_32:.1} times slower."
            ),
        ),
    })
}
