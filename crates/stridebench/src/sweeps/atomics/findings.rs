//! What contention costs: the rate on one address, against the best over many.

use clcore::units::significant;
use serde::{Deserialize, Serialize};

use super::{ADDRESSES, G_OPS_PER_S, SPACE, Space};
use crate::model::{
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
    point::Point,
};

/// Rates within this factor of each other count as the same.
const ALIKE: f64 = 1.15;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum AtomicsFact {
    Contention {
        space: Space,
        one_address_g_ops_per_s: f64,
        peak_g_ops_per_s: f64,
        peak_addresses: u64,
        slowdown: f64,
    },
}

impl Fact for AtomicsFact {
    fn digest(&self) -> Digest {
        let Self::Contention { space, slowdown, .. } = *self;
        let brief = if slowdown < ALIKE {
            format!("{space}: one address is no slower")
        } else {
            format!("{space}: one address is {slowdown:.1} times slower")
        };
        Digest {
            caption: Some(format!("{space} contention ×{slowdown:.1}")), ..Digest::new(brief)
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let of_space = |space| {
        let curve: Vec<_> =
            evidence.all.iter().filter(|point| point.get(SPACE) == Some(space)).collect();
        let about = format!("Contention in {space} memory");
        let (&one, others) = curve.split_first()?;
        let Some(&peak) = others.iter().max_by(|a, b| rate(a).value.total_cmp(&rate(b).value))
        else {
            return Some(Conclusion::unclear(&about, "there is only one point"));
        };
        let [alone, best] = [one, peak].map(|point| roughly(rate(point).value));
        let rough = format!("{alone} Gop/s on one {space} address, {best} on many");
        Some(evidence.answer(&about, rough, of_curve(space, &curve, peak)))
    };
    [Space::Global, Space::Local].into_iter().filter_map(of_space).collect()
}

fn rate(point: &Point) -> Estimate {
    Estimate::of(point, G_OPS_PER_S)
}

/// `peak` is the fastest point of `curve` with more than one address.
fn of_curve(space: Space, curve: &[&Point], peak: &Point) -> Result<Conclusion, &'static str> {
    let addresses = |point: &Point| point.number(ADDRESSES).unwrap_or_default();
    let (one, last) = (curve[0], curve[curve.len() - 1]);
    let slowdown = rate(peak) / rate(one);
    let [alone, best] = [one, peak].map(|point| significant(rate(point).value));
    let cost = if slowdown.reaches(ALIKE).ok_or(NOISY)? {
        format!("contention makes them {:.1}{} times slower", slowdown.value, slowdown.ends())
    } else {
        "contention costs next to nothing".into()
    };
    let mut message = format!(
        "Atomic additions in {space} memory run at {alone} Gop/s on one address and at {best} over \
         {}: {cost}.",
        addresses(peak)
    );
    if (rate(peak) / rate(last)).low() > ALIKE {
        let rate = significant(rate(last).value);
        message += &format!(" Over {} addresses they fall to {rate}.", addresses(last));
    }
    let fact = AtomicsFact::Contention {
        space,
        one_address_g_ops_per_s: rate(one).value,
        peak_g_ops_per_s: rate(peak).value,
        peak_addresses: addresses(peak),
        slowdown: slowdown.value,
    };
    Ok(Conclusion::found(fact, message))
}

#[cfg(test)]
mod tests {
    use super::{super::SWEEP, *};
    use crate::sweeps::testing::{findings_of, point_of};

    const H100: [(u64, f64); 5] =
        [(1, 1.364), (16, 5.416), (4096, 36.74), (1 << 20, 89.22), (1 << 28, 13.69)];

    fn finding(curve: &[(u64, f64)], noisy_at: u64) -> serde_json::Value {
        let point = |&(addresses, rate): &(u64, f64)| {
            let mut point = point_of(8.0 * rate).at(SPACE, Space::Global).at(ADDRESSES, addresses);
            point.spread = if addresses == noisy_at { 0.5 } else { 0.0 };
            point.with_figure(G_OPS_PER_S, rate)
        };
        findings_of(&SWEEP, &curve.iter().map(point).collect::<Vec<_>>()).remove(0)
    }

    #[test]
    fn one_address_is_held_against_the_peak() {
        assert_eq!(
            finding(&H100, 16)["message"],
            "Atomic additions in global memory run at 1.364 Gop/s on one address and at 89.22 over \
             1048576: contention makes them 65.4 times slower. Over 268435456 addresses they fall \
             to 13.69."
        );
        let flat = finding(&[(1, 0.38), (4, 0.41)], 0);
        assert!(flat["message"].as_str().unwrap().ends_with("next to nothing."));
    }

    #[test]
    fn noise_leaves_it_unclear_only_if_the_effect_is_within_it() {
        assert!(finding(&H100, 1)["message"].to_string().contains("65.4 (44 to 98) times slower"));
        let small_effect = finding(&[(1, 1.0), (4, 1.3)], 4);
        assert_eq!(small_effect["rough"], "1.0 Gop/s on one global address, 1.3 on many");
        for unclear in [small_effect, finding(&H100[..1], 0)] {
            assert_eq!(unclear["code"], "unclear");
        }
    }
}
