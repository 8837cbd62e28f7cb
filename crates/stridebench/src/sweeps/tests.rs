//! The analysis on curves recorded from real devices, and on synthetic ones with noise.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{
    definition::Axes,
    testing::{misread, recorded},
    *,
};
use crate::model::{
    plan,
    point::{Key, NANOSECONDS, Point},
};

const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;

fn sentences(report: &Report) -> String {
    of(report).iter().map(|finding| finding["message"].as_str().unwrap()).collect()
}

/// The findings as a script sees them.
fn of(report: &Report) -> Vec<Value> {
    let sweeps: Vec<_> = report.sweeps.keys().map(String::as_str).collect();
    findings(report, &sweeps).iter().map(|finding| json!(finding)).collect()
}

fn values(report: &Report, code: &str, key: &str) -> Vec<f64> {
    let with_code = of(report).into_iter().filter(|finding| finding["code"] == code);
    with_code.filter_map(|finding| finding[key].as_f64()).collect()
}

#[track_caller]
fn assert_within(found: Vec<f64>, ranges: &[(f64, f64)]) {
    let fits = found.len() == ranges.len()
        && found.iter().zip(ranges).all(|(value, (low, high))| (low..=high).contains(&value));
    assert!(fits, "{found:?} is not within {ranges:?}");
}

/// A report with one sweep, whose value at each of `places` is `curve` of it.
fn synthetic(
    sweep: &Sweep,
    places: impl IntoIterator<Item = u64>,
    curve: impl Fn(u64) -> f64,
) -> Report {
    let Axes { x, unit, .. } = sweep.axes;
    let point = |place| {
        let point = Point::new(1_000_000_000, vec![1.0 / curve(place)]).at(x, place);
        if unit.is_rate { point } else { point.with_figure(unit, curve(place)) }
    };
    let points = places.into_iter().map(point).collect();
    Report { sweeps: [(sweep.name.into(), points)].into(), ..recorded("h100") }
}

/// A factor within `amount` of 1.
fn noise(seed: u32, place: u64, amount: f64) -> f64 {
    1.0 + amount * (f64::from(clcore::random::word(place, seed)) / f64::from(u32::MAX) * 2.0 - 1.0)
}

#[test]
fn the_saved_gpu_curves_keep_their_findings_to_the_letter() {
    for name in ["h100", "h200"] {
        let report = recorded(name);
        assert_eq!(json!(of(&report)), json!(report.findings));
    }
}

#[test]
fn an_h100_has_a_first_level_a_split_second_and_32_banks() {
    let report = recorded("h100");
    assert_within(
        values(&report, "cache_level", "size_bytes"),
        &[(190.0 * KIB, 260.0 * KIB), (20.0 * MIB, 28.0 * MIB), (40.0 * MIB, 56.0 * MIB)],
    );
    assert_eq!(values(&report, "cache_level", "level"), [1.0, 2.0, 2.0]);
    assert_within(values(&report, "memory_latency", "latency_ns"), &[(330.0, 370.0)]);
    assert_eq!(values(&report, "banks", "banks"), [32.0]);
    assert_eq!(values(&report, "fetch_granularity", "size_bytes"), [32.0]);
    assert_within(values(&report, "stride_cost", "slowdown_at_2"), &[(2.5, 2.8)]);
    assert_within(values(&report, "pinning", "gain"), &[(2.0, 20.0), (2.0, 20.0)]);
}

/// `lscpu` gives 32 KiB and 1 MiB for a core of that machine.
#[test]
fn a_noisy_cpu_gets_true_levels_or_none() {
    for report in [recorded("pocl"), misread("latency-level-4"), misread("latency-noisy")] {
        for finding in of(&report).iter().filter(|finding| finding["code"] == "cache_level") {
            let real = [32.0 * KIB, MIB][finding["level"].as_u64().unwrap() as usize - 1];
            assert_within(
                vec![finding["size_bytes"].as_f64().unwrap()],
                &[(real / 1.5, real * 1.5)],
            );
        }
        assert!(sentences(&report).contains("unclear"));
        assert!(values(&report, "memory_latency", "latency_ns").iter().all(|ns| *ns < 200.0));
    }
}

/// Neighbours kept emptying the shared cache of a core with 32 KiB and 1 MiB of its own.
#[test]
fn a_ragged_end_leaves_a_cores_own_caches_clear() {
    let report = misread("latency-ragged-end");
    let sizes = values(&report, "cache_level", "size_bytes");
    assert_within(sizes, &[(32.0 * KIB, 32.0 * KIB), (MIB / 1.5, MIB * 1.5)]);
    assert!(sentences(&report).contains("further levels: unclear"));
}

#[test]
fn a_noisy_cpu_has_no_banks() {
    assert_eq!(values(&recorded("pocl"), "no_banks", "banks"), [0.0]);
}

/// An idle guest with two cores.
#[test]
fn a_textbook_stride_curve_has_its_findings_through_some_noise() {
    let rates = [27.5, 13.8, 7.35, 3.65, 1.85, 1.31];
    let mut report =
        synthetic(&stride::SWEEP, [1, 2, 4, 8, 16, 32], |stride| rates[stride.ilog2() as usize]);
    report.sweeps["stride"].iter_mut().for_each(|point| (point.spread, point.noisy) = (0.06, true));
    assert_within(values(&report, "peak", "gb_per_s"), &[(27.4, 27.6)]);
    assert_within(values(&report, "stride_cost", "slowdown_at_32"), &[(20.9, 21.1)]);
    assert_eq!(values(&report, "fetch_granularity", "size_bytes"), [64.0]);
    assert!(sentences(&report).contains("50.2% (45 to 56) at stride 2"));
    report.sweeps["stride"][5].spread = 0.2;
    assert!(sentences(&report).contains("the bend in the curve is within its noise"));
}

#[test]
fn wild_points_and_a_busy_device_give_rough_figures_and_no_finding() {
    let mut wild = recorded("h100-twelve-sweeps");
    for point in wild.sweeps.values_mut().flatten() {
        *point = point.clone().at(Key::plain("in_order_spread"), 0.0);
        point.spread = 99.0;
    }
    let mut busy = recorded("h100-twelve-sweeps");
    busy.methods.values_mut().for_each(|method| method.busy = true);
    for (report, why) in [(wild, "nois"), (busy, "the device was busy")] {
        let found = of(&report);
        for sweep in within(&report) {
            let is_rough = |own: &Value| own["sweep"] == sweep.name && own["rough"].is_string();
            assert!(found.iter().any(is_rough), "{} has no rough figure", sweep.name);
        }
        assert!(sentences(&report).contains("Roughly 3300 GB/s at best."));
        for finding in found {
            assert!(finding["code"] == "unclear" && finding.to_string().contains(why), "{finding}");
        }
    }
}

/// An H200 beside `maxalloc test`. Two of its points are steady, at half their true speed.
#[test]
fn a_quiet_point_below_a_noisy_one_is_not_the_peak() {
    assert_eq!(values(&misread("busy-h200"), "peak", "gb_per_s"), [0.0; 0]);
}

#[test]
fn a_cached_doubling_is_not_said_to_halve() {
    let report = misread("still-halves");
    assert!(sentences(&report).contains("halves up to stride 32, and a cache may have helped"));
}

#[test]
fn drift_between_two_copies_on_a_cpu_is_no_gain_from_pinning() {
    assert_eq!(sentences(&misread("pinning")).matches("no clear difference").count(), 2);
}

#[test]
fn a_share_of_a_cpus_last_cache_is_not_given_as_its_size() {
    let steps = [(32.0 * KIB, 1.8), (512.0 * KIB, 4.7), (4.0 * MIB, 19.0), (256.0 * MIB, 110.0)];
    let mut report = cpu_with(&steps);
    report.methods["latency"].reported_cache_bytes = Some(48 << 20);
    assert_eq!(values(&report, "cache_level", "size_bytes"), [32.0 * KIB, 512.0 * KIB]);
    assert!(sentences(&report).contains("got 4 MiB of a cache that is reported as 48 MiB"));
    report.methods["latency"].reported_cache_bytes = Some(4 << 20);
    assert_eq!(values(&report, "cache_level", "size_bytes")[2], 4.0 * MIB);
}

#[test]
fn a_level_among_noisy_points_does_not_lend_its_number_to_the_next() {
    let mut report = recorded("h100");
    report.sweeps["latency"][..24].iter_mut().for_each(|point| point.noisy = true);
    assert_eq!(values(&report, "cache_level", "level"), [0.0; 0]);
    assert_within(values(&report, "memory_latency", "latency_ns"), &[(330.0, 370.0)]);
}

/// A CPU's latency curve, from (up to bytes, nanoseconds).
fn cpu_with(stretches: &[(f64, f64)]) -> Report {
    let curve = |bytes: u64| stretches.iter().find(|up_to| bytes as f64 <= up_to.0).unwrap().1;
    let Report { sweeps, .. } = synthetic(&latency::SWEEP, plan::footprints(256 << 20, 4), curve);
    Report { sweeps, ..recorded("pocl") }
}

/// The level sizes and the memory latency found in such a curve.
fn on_a_cpu(stretches: &[(f64, f64)]) -> (Vec<f64>, Vec<f64>) {
    let report = cpu_with(stretches);
    (values(&report, "cache_level", "size_bytes"), values(&report, "memory_latency", "latency_ns"))
}

#[test]
fn a_first_level_that_a_slow_driver_hides_is_not_guessed() {
    assert_eq!(on_a_cpu(&[(MIB, 11.0), (256.0 * MIB, 200.0)]), (vec![], vec![200.0]));
}

#[test]
fn address_translation_is_not_a_cache_level() {
    let curve = [(32.0 * KIB, 1.8), (512.0 * KIB, 4.7), (64.0 * MIB, 190.0), (256.0 * MIB, 380.0)];
    assert_eq!(on_a_cpu(&curve), (vec![32.0 * KIB, 512.0 * KIB], vec![190.0]));
    let steeper = [curve[0], curve[1], (16.0 * MIB, 110.0), (256.0 * MIB, 390.0)];
    assert_eq!(on_a_cpu(&steeper), (vec![32.0 * KIB, 512.0 * KIB], vec![110.0]));
}

#[test]
fn a_level_too_short_to_show_is_not_added_to_its_neighbours() {
    let first = (32.0 * KIB, 1.8);
    let memory = (256.0 * MIB, 190.0);
    let short_third = [first, (512.0 * KIB, 4.7), (768.0 * KIB, 19.0), memory];
    assert_eq!(on_a_cpu(&short_third).0, [32.0 * KIB, 512.0 * KIB]);
    let short_second = [first, (48.0 * KIB, 4.7), (4.0 * MIB, 19.0), memory];
    assert_eq!(on_a_cpu(&short_second).0, [32.0 * KIB]);
}

/// Karl Rupp's published results (CC BY 4.0) for a FirePro W9100 and a Xeon E5-2670 v3.
#[test]
fn published_stride_curves_give_their_fetch_sizes() {
    let curves =
        [([220.2, 118.5, 61.4, 31.2, 16.7, 15.3], 64.0), ([28.3, 10.0, 5.1, 2.4, 1.2, 0.72], 64.0)];
    for (rates, bytes) in curves {
        let report = synthetic(&stride::SWEEP, [1, 2, 4, 8, 16, 32], |stride| {
            rates[stride.ilog2() as usize]
        });
        assert_eq!(values(&report, "fetch_granularity", "size_bytes"), [bytes]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..testkit::seeded() })]

    #[test]
    fn steps_are_found_through_noise_and_a_spike(seed: u32, first in 14..18u32, second in 21..25u32, spike in 0..69usize) {
        let footprints = plan::footprints(512 << 20, 4);
        let sizes = [1u64 << first, 1 << second];
        let report = synthetic(&latency::SWEEP, footprints.clone(), |bytes| {
            let level = [2.0, 12.0, 90.0][sizes.iter().filter(|&&size| bytes > size).count()];
            level * noise(seed, bytes, 0.04) * if bytes == footprints[spike] { 2.0 } else { 1.0 }
        });
        assert_within(values(&report, "cache_level", "size_bytes"), &sizes.map(|size| (0.7 * size as f64, 1.3 * size as f64)));
    }

    #[test]
    fn flat_or_wild_curves_are_unclear(seed: u32, amount in prop::sample::select(vec![0.0, 0.05, 0.9])) {
        let latency = synthetic(&latency::SWEEP, plan::footprints(512 << 20, 4), |bytes| 50.0 * noise(seed, bytes, amount));
        prop_assert!(of(&latency).iter().all(|finding| finding["code"] == "unclear"));
        let strides = synthetic(&stride::SWEEP, 1..=32, |stride| 50.0 * noise(seed, stride, amount.min(0.3)));
        prop_assert!(values(&strides, "fetch_granularity", "size_bytes").is_empty());
    }

    #[test]
    fn banks_are_counted_through_noise(seed: u32, twos in prop::sample::select(vec![0, 3, 4, 5])) {
        let ways = |stride: u64| f64::from(1 << stride.max(1).trailing_zeros().min(twos));
        let report = synthetic(&banks::SWEEP, 0..=33, |stride| 1000.0 / ways(stride) * noise(seed, stride, 0.1));
        prop_assert_eq!(values(&report, "banks", "banks"), Vec::from_iter((twos > 0).then_some(f64::from(1 << twos))));
    }
}

/// Measured on a CPU with lines of 64 bytes, whose speed drifted between the points.
#[test]
fn a_bend_among_a_few_drifting_strides_is_no_fetch_size() {
    let rates = [32.59, 8.569, 4.761, 2.181, 1.480, 0.8815];
    let report =
        synthetic(&stride::SWEEP, [1, 2, 4, 8, 16, 32], |stride| rates[stride.ilog2() as usize]);
    assert_eq!(values(&report, "fetch_granularity", "size_bytes"), [0.0; 0]);
}

#[test]
fn local_memory_is_no_cache_level() {
    let mut report = recorded("h100");
    let levels = values(&report, "cache_level", "size_bytes");
    let local = Point::new(4, vec![1.0]).at(Key::plain("space"), "local");
    report.sweeps["latency"].push(local.with_figure(NANOSECONDS, 14.7));
    assert_eq!(values(&report, "cache_level", "size_bytes"), levels);
    assert_eq!(values(&report, "local_latency", "latency_ns"), [14.7]);
}

#[test]
fn copies_both_ways_are_held_against_the_same_copies_in_turn() {
    let report = |both_s: Vec<f64>| {
        let copy = |(direction, bytes, samples_s)| {
            (Point::new(bytes, samples_s).at(Key::plain("direction"), direction))
                .at(Key::plain("memory"), "pinned")
                .at(Key::size("size_bytes"), 4096)
        };
        let copies =
            [("to_device", 4096, vec![1.0]), ("to_host", 4096, vec![3.0]), ("both", 8192, both_s)];
        let mut report = recorded("h100");
        report.sweeps["transfer"] = copies.map(copy).into();
        report
    };
    assert_within(values(&report(vec![3.0]), "both_directions", "gain"), &[(1.33, 1.34)]);
    assert!(sentences(&report(vec![3.0])).contains("overlapping makes them 1.33 times as fast"));
    assert!(sentences(&report(vec![3.9])).contains("overlapping makes no clear difference"));
    assert!(sentences(&report(vec![2.7, 3.0, 3.3])).contains("both ways at once: unclear"));
    assert!(sentences(&report(vec![1.0, 3.0, 9.0])).contains("both ways at once: unclear"));
}
