//! How many bytes in flight fill the bus, and the latency under that load.

use clcore::{
    DeviceKind,
    units::{binary, significant},
};
use serde::{Deserialize, Serialize};

use super::IN_FLIGHT;
use crate::model::{
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
    point::NANOSECONDS,
};

/// The bus counts as full at this share of the curve's highest rate.
const FULL: f64 = 0.9;
/// At the worst ends of the noise, it must still reach this share.
const NEARLY_FULL: f64 = 0.75;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum FlightFact {
    Saturation { in_flight_bytes: u64, gb_per_s: f64, latency_ns: f64, unloaded_latency_ns: f64 },
}

impl Fact for FlightFact {
    fn digest(&self) -> Digest {
        let Self::Saturation { in_flight_bytes, latency_ns, .. } = *self;
        let (size, latency) = (binary(in_flight_bytes), significant(latency_ns));
        let brief = format!("full with {size} in flight, at {latency} ns a load");
        Digest { rule: Some(in_flight_bytes), ..Digest::captioned(brief) }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let highest = evidence.all.iter().map(|point| point.gb_per_s).fold(0.0, f64::max);
    let rough = format!("{} GB/s at most from dependent loads", roughly(highest));
    vec![evidence.answer("What fills the bus", rough, saturation(evidence, highest))]
}

fn saturation(evidence: &Evidence, highest: f64) -> Result<Conclusion, &'static str> {
    let curve = evidence.all;
    if curve.iter().any(|point| point.cached) {
        return Err("the table is small enough for a cache to help");
    }
    let knee = curve.iter().position(|point| point.gb_per_s >= FULL * highest).unwrap_or(0);
    let (lightest, full) = (&curve[0], &curve[knee]);
    if knee + 1 == curve.len() {
        return Err("the rate still rises at the heaviest load");
    }
    if knee == 0 {
        return Err("the lightest load already gives the highest rate");
    }
    let share_of = |point| Estimate::rate(full) / Estimate::rate(point);
    let is_full = curve.iter().all(|other| share_of(other).low() >= NEARLY_FULL);
    if !(is_full && evidence.is_steady(lightest) && evidence.is_steady(full)) {
        return Err(NOISY);
    }
    let in_flight_bytes = full.number(IN_FLIGHT).unwrap_or_default();
    let [latency_ns, unloaded_latency_ns] = [full, lightest].map(|point| point.figure(NANOSECONDS));
    // A CPU's cores run out of room for misses before its bus is full, and prefetchers get more.
    let what = if evidence.device == DeviceKind::Cpu {
        "Random loads level off"
    } else {
        "The bus is full"
    };
    let [rate, loaded, unloaded] =
        [full.gb_per_s, latency_ns, unloaded_latency_ns].map(significant);
    let message = format!(
        "{what} with {} in flight, at {rate} GB/s. A load then takes {loaded} ns, against \
         {unloaded} ns under the lightest load.",
        binary(in_flight_bytes)
    );
    let gb_per_s = full.gb_per_s;
    let fact =
        FlightFact::Saturation { in_flight_bytes, gb_per_s, latency_ns, unloaded_latency_ns };
    Ok(Conclusion::found(fact, message))
}

#[cfg(test)]
mod tests {
    use super::{super::SWEEP, *};
    use crate::sweeps::testing::{findings_of, point_of};

    const H100: [(u64, f64); 5] = [
        (67_584, 168.3),
        (540_672, 1288.0),
        (1_622_016, 2694.0),
        (2_162_688, 2908.0),
        (4_325_376, 3101.0),
    ];

    fn finding(curve: &[(u64, f64)], noisy_at: u64) -> serde_json::Value {
        let point = |&(bytes, rate): &(u64, f64)| {
            let mut point = point_of(rate).at(IN_FLIGHT, bytes);
            point.spread = if bytes == noisy_at { 0.4 } else { 0.06 };
            point.with_figure(NANOSECONDS, bytes as f64 / rate)
        };
        findings_of(&SWEEP, &curve.iter().map(point).collect::<Vec<_>>()).remove(0)
    }

    #[test]
    fn the_bus_is_full_at_the_first_point_near_the_highest() {
        assert_eq!(
            finding(&H100, 540_672)["message"],
            "The bus is full with 2.062 MiB in flight, at 2908 GB/s. A load then takes 743.7 ns, \
             against 401.6 ns under the lightest load."
        );
    }

    #[test]
    fn a_knee_that_noise_could_move_is_unclear() {
        for noisy_at in [67_584, 2_162_688, 4_325_376] {
            assert_eq!(finding(&H100, noisy_at)["code"], "unclear");
        }
        assert!(finding(&H100[..3], 0)["message"].as_str().unwrap().contains("still rises"));
        assert_eq!(finding(&H100[3..], 0)["code"], "unclear");
    }
}
