//! The number of local-memory banks. With B banks, a stride s is gcd(s, B) times slower.

use clcore::{timing::median, units::significant};
use serde_json::json;

use super::{Finding, too_noisy};
use crate::report::{Point, Sweep};

/// A model fits if no class of strides misses it by more than this factor.
const FITS: f64 = 1.35;

pub fn count(points: &[Point]) -> Finding {
    // Strides with the same number of factors of two behave alike, so each class is one median.
    let class = |twos: u32| {
        let members = points
            .iter()
            .filter(|p| p.setting.stride.is_some_and(|stride| stride.trailing_zeros() == twos));
        median(&members.map(|point| point.gb_per_s).collect::<Vec<_>>())
    };
    let free = class(0);
    let slowdowns = [1, 2, 3, 4, 5].map(|twos| (1u64 << twos, free / class(twos)));
    let fits = |&banks: &u64| {
        slowdowns.iter().all(|&(ways, by)| (by / ways.min(banks) as f64).ln().abs() < FITS.ln())
    };
    let (rate, worst) = (significant(free), slowdowns[4].1);
    let values = |banks: u64| json!({ "banks": banks, "gb_per_s": free, "slowdown_at_32": worst });
    match [1, 4, 8, 16, 32].into_iter().find(fits).filter(|_| !too_noisy(points)) {
        Some(1) => {
            let message =
                format!("Local memory shows no banks: about {rate} GB/s at every stride.");
            Finding::new(Sweep::Banks, "no_banks", message, values(0))
        }
        Some(banks) => {
            let message = format!(
                "Local memory has {banks} banks: odd strides give {rate} GB/s, each factor of two in the stride \
                 halves that, and stride 32 is {worst:.1} times slower."
            );
            Finding::new(Sweep::Banks, "banks", message, values(banks))
        }
        None => Finding::unclear(
            Sweep::Banks,
            "The number of banks",
            "the curve is noisy or fits no bank count",
        ),
    }
}
