use serde_json::json;

use super::*;
use crate::{
    commands::check::{
        advice::{self, Cause},
        limit::Criteria,
        report::{HEAT, POWER_LIMIT, Sample},
    },
    model::check::Array,
};

const LONG: Load = Load { has_duration: true, has_size: false };

/// A discrete card, which has given these samples a second apart, from beyond its caches.
fn card(name: &str, rates: impl IntoIterator<Item = f64>) -> Report {
    let identity =
        json!({ "id": "0:0", "name": name, "platform": "", "type": "gpu", "driver": "" });
    let device = json!({
        "index": 0, "identity": identity, "available": true, "integrated": false, "compute": 1,
        "vendor_id": 0x1002,
    });
    let mut report = Report::new(&serde_json::from_value(device).unwrap());
    let sample = |(n, gb_per_s)| Sample { at_s: n as f64, gb_per_s, ..Sample::default() };
    report.samples = rates.into_iter().enumerate().map(sample).collect();
    report.array = Some(Array { bytes: 1 << 30, cached: false, shrunk: false });
    report
}

fn judge(mut report: Report, rated_gb_per_s: Option<f64>, load: Load) -> Result<Verdict> {
    let limit = Criteria { rated_gb_per_s, at_least: None }.limit(&mut report, None)?;
    conclude(&mut report, limit, load, &Ok(()));
    Ok(report.verdict)
}

/// On a card that needs 750 GB/s.
fn verdict(rates: impl IntoIterator<Item = f64>) -> Verdict {
    judge(card("H100", rates), Some(1000.0), LONG).unwrap()
}

fn dip(from: f64, to: f64, during: std::ops::Range<usize>) -> Verdict {
    verdict((0..100).map(|n| if during.contains(&n) { to } else { from }))
}

#[test]
fn a_lasting_fall_is_a_fade_even_if_the_card_recovers() {
    assert_eq!(dip(950.0, 800.0, 85..100), Verdict::Fades);
    assert_eq!(dip(950.0, 800.0, 40..55), Verdict::Fades);
    assert_eq!(dip(770.0, 740.0, 80..100), Verdict::Fades);
}

#[test]
fn a_moment_a_slight_fall_and_a_slow_start_are_not() {
    assert_eq!(dip(950.0, 300.0, 50..53), Verdict::Healthy);
    assert_eq!(dip(950.0, 900.0, 50..100), Verdict::Healthy);
    assert_eq!(dip(950.0, 600.0, 0..5), Verdict::Healthy);
    assert_eq!(verdict((0..100).map(|n| [950.0, 820.0][n % 2])), Verdict::Healthy);
}

#[test]
fn a_brief_load_fades_only_if_the_card_does_not_recover() {
    let unrated = |rates| judge(card("new", rates), None, LONG).unwrap();
    assert_eq!(unrated([194.0, 195.0, 201.0, 124.0, 200.0, 108.0]), Verdict::Sound);
    assert_eq!(unrated([194.0, 195.0, 201.0, 124.0, 130.0, 108.0]), Verdict::Fades);
}

#[test]
fn an_h100_needs_three_quarters_of_its_rating() {
    assert_eq!(verdict([750.0; 6]), Verdict::Healthy);
    assert_eq!(verdict([749.0; 6]), Verdict::Slow);
}

#[test]
fn an_unknown_card_passes_at_any_healthy_share_and_fails_at_half_of_it() {
    for usual in [600.0, 750.0, 960.0] {
        let at = |rate| judge(card("new", [rate; 6]), Some(1000.0), LONG).unwrap();
        assert_eq!([at(usual), at(usual / 2.0)], [Verdict::Healthy, Verdict::Slow]);
    }
}

#[test]
fn noise_across_the_limit_decides_nothing() {
    let swinging = |low, high| verdict([low, high].repeat(10));
    assert_eq!(swinging(600.0, 950.0), Verdict::Unfinished);
    assert_eq!(swinging(500.0, 950.0), Verdict::Unfinished);
    assert_eq!(swinging(400.0, 700.0), Verdict::Slow);
    assert_eq!(swinging(749.0, 755.0), Verdict::Healthy);
}

#[test]
fn a_figure_from_a_cache_passes_only_at_the_users_own_size() {
    let from_cache = |rate, rated, has_size| {
        let mut report = card("H100", [rate; 6]);
        report.array = Some(Array { bytes: 16 << 20, cached: true, shrunk: false });
        judge(report, rated, Load { has_size, ..Load::default() }).unwrap()
    };
    assert_eq!(from_cache(3000.0, Some(1000.0), true), Verdict::Healthy);
    assert_eq!(from_cache(3000.0, Some(1000.0), false), Verdict::Unfinished);
    assert_eq!(from_cache(300.0, Some(1000.0), false), Verdict::Slow);
    assert_eq!(from_cache(3000.0, None, false), Verdict::Sound);
}

#[test]
fn a_card_with_no_rating_must_outrun_its_link() {
    let unrated = |rate, link_gb_per_s, is_discrete| {
        let mut report = Report { is_discrete, ..card("new", [rate; 6]) };
        report.to_device_gb_per_s = link_gb_per_s;
        report.from_device_gb_per_s = link_gb_per_s;
        judge(report, None, LONG).unwrap()
    };
    assert_eq!(unrated(20.0, Some(25.0), true), Verdict::Slow);
    assert_eq!(unrated(1.2, Some(0.8), true), Verdict::Slow);
    assert_eq!(unrated(1.2, None, true), Verdict::Slow);
    assert_eq!(unrated(30.0, Some(25.0), true), Verdict::Sound);
    assert_eq!(unrated(1.2, Some(25.0), false), Verdict::Sound);
}

#[test]
fn a_rating_that_cannot_be_right_is_not_used() {
    let rated = |own, given| {
        let mut report = card("new", [900.0; 6]);
        report.card.data_sheet_gb_per_s = own;
        judge(report, given, LONG).map_err(|error| error.to_string())
    };
    assert!(rated(None, Some(21.0)).unwrap_err().contains("not its speed in Gbps"));
    assert!(rated(Some(1000.0), Some(2000.0)).unwrap_err().contains("for one chip"));
    assert_eq!(rated(Some(500.0), None), Ok(Verdict::Sound));
    assert_eq!(rated(Some(850.0), None), Ok(Verdict::Healthy));
}

/// On a card that needs 750 GB/s, after `seconds` of load during which it gave these `reasons`.
fn concluded(gb_per_s: f64, seconds: usize, reasons: &[&str]) -> Report {
    let mut report = card("H100", vec![gb_per_s; seconds + 1]);
    report.global_bytes = 4 << 30;
    report.samples[0].throttled_by = reasons.iter().map(ToString::to_string).collect();
    let criteria = Criteria { rated_gb_per_s: Some(1000.0), at_least: None };
    let limit = criteria.limit(&mut report, None).unwrap();
    conclude(&mut report, limit, LONG, &Ok(()));
    report
}

#[test]
fn the_next_step_follows_the_cause_that_was_found() {
    let cause = |gb_per_s, reasons| Cause::of(&concluded(gb_per_s, 5, reasons), false).unwrap();
    assert_eq!(cause(500.0, &[POWER_LIMIT, HEAT]), Cause::Heat);
    assert_eq!(cause(500.0, &[POWER_LIMIT]), Cause::PowerLimit);
    assert_eq!(cause(500.0, &["a clock setting"]), Cause::LowClocks);
    assert_eq!(cause(500.0, &[]), Cause::SlowUnexplained);
    assert_eq!(cause(900.0, &[HEAT]), Cause::PassedCold);
}

#[test]
fn only_a_long_load_checks_the_speed_when_hot() {
    let unchecked = |seconds| advice::unchecked(&concluded(900.0, seconds, &[])).join(", ");
    assert!(unchecked(5).starts_with("75% of the memory, the speed when hot, error counters"));
    assert!(unchecked(600).starts_with("75% of the memory, error counters"));
}
