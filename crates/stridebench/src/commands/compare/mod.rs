//! Two saved results, point by point.

mod flags;
mod lacking;
mod render;
mod report;

use std::{collections::HashMap, path::Path};

use clcore::{
    Error, Result,
    app::{self, App},
    cli::Args,
    files::{self, Pair, Saved},
    text::{self, Page},
};
use serde_json::Value;

pub use flags::command;

use report::{Comparison, Outcome, Ratio, Verdict};

use crate::{
    flags::tolerance,
    model::{
        point::Point,
        report::{Method, Report},
        saved,
    },
    sweeps::{
        self, Sweep,
        transfer::{is_pinned, is_transfer},
    },
};

/// Added to a transfer's own spreads, since two healthy runs differ by far more than the samples of
/// either: pinned copies by 15% each way.
const PINNED_NOISE: f64 = 0.3;
/// Other copies go at the pace of the host's own memory, which its other work shares.
const UNPINNED_NOISE: f64 = 0.5;
/// Spreads that add up to more than this cannot excuse a slowdown, and only leave it open.
const QUIET_NOISE: f64 = 0.05;

pub fn run(app: &mut App, args: &Args) -> Result<()> {
    let old_path = Path::new(&args.operands()[0]);
    let new_path = Path::new(&args.operands()[1]);
    let tolerance = tolerance(args)?;
    let chosen = flags::chosen_sweeps(args)?;
    let old = app.read_saved(old_path)?;
    let old_unfinished = is_unfinished(&old);
    let mut old = sweeps::saved::reports(old.results, old_path)?;
    let new = app.read_saved(new_path)?;
    let new_unfinished = is_unfinished(&new);
    let mut new = sweeps::saved::reports(new.results, new_path)?;
    if old.is_empty() {
        return Err(Error::Usage(format!(
            "{} holds no result to compare with",
            text::path(old_path)
        )));
    }
    if let Some(chosen) = chosen {
        let is_absent = |sweep: &str| old.iter().all(|report| report.points(sweep).is_empty());
        if let Some(sweep) = chosen.iter().find(|sweep| is_absent(sweep)) {
            let path = text::path(old_path);
            return Err(Error::Usage(format!(
                "--sweeps names {sweep}, which {path} does not have"
            )));
        }
        old.iter_mut().chain(&mut new).for_each(|report| keep_only(report, &chosen));
    }
    for (reports, path) in [(&old, old_path), (&new, new_path)] {
        if reports.iter().flat_map(|report| report.methods.values()).any(|method| method.busy) {
            app::notice("warning", &format!("{} was measured on a busy device", text::path(path)));
        }
    }
    let [old_devices, new_devices] =
        [&old, &new].map(|reports| reports.iter().map(|report| &report.device).collect::<Vec<_>>());
    let mut outcome = Outcome {
        only_in_old: Vec::new(),
        only_in_new: Vec::new(),
        old_unfinished,
        new_unfinished: Some(new_unfinished),
        tolerance,
        comparisons: Vec::new(),
    };
    for pair in files::pair(&old_devices, &new_devices) {
        match pair {
            Pair::Both(before, after) => {
                outcome.comparisons.push(compare(&old[before], &new[after], tolerance)?)
            }
            Pair::OnlyFirst(before) => outcome.only_in_old.push(old_devices[before].clone()),
            Pair::OnlySecond(after) => outcome.only_in_new.push(new_devices[after].clone()),
        }
    }
    saved::record(app, &outcome);
    let printed = app.print(&render::text(&outcome, app.page()));
    match outcome.verdict() {
        Verdict::Passed => {}
        Verdict::Failed => {
            app.fail();
            app.suggest(render::next_step(&outcome));
        }
        Verdict::Unclear => {
            return Err(Error::Cannot {
                what: format!("cannot tell whether it is slower: {}", outcome.doubts().join("; ")),
                hint: "measure again on an idle device, or choose the steady sweeps with --sweeps"
                    .into(),
            });
        }
    }
    printed
}

fn is_unfinished(saved: &Saved<Value>) -> bool {
    saved.error().is_some()
        || !saved.unfinished.is_empty()
        || saved.results.iter().any(|entry| !entry["error"].is_null())
}

/// A comparison that `--json` saved, as the run printed it.
pub fn saved_text(saved: Saved<Value>, page: Page) -> serde_json::Result<String> {
    Ok(render::text(&saved::report(saved)?, page))
}

fn keep_only(report: &mut Report, chosen: &[&str]) {
    let is_chosen = |sweep: &String| chosen.contains(&sweep.as_str());
    report.sweeps.retain(|sweep, _| is_chosen(sweep));
    report.methods.retain(|sweep, _| is_chosen(sweep));
    report.skipped.retain(|sweep, _| is_chosen(sweep));
    report.left_out.clear();
}

fn compare(old: &Report, new: &Report, tolerance: f64) -> Result<Comparison> {
    let mut points = Vec::new();
    let mut missing = Vec::new();
    for sweep in sweeps::within(old) {
        points.extend(compare_sweep(sweep, old, new, tolerance)?);
        missing.extend(lacking::parts(sweep, old, new));
    }
    missing
        .extend(old.left_out.iter().map(|sweep| format!("{sweep}: this version does not know it")));
    // Two whole runs of different sweeps are the wrong files, and not a result that got worse.
    if points.is_empty() && new.skipped.is_empty() && !new.sweeps.is_empty() {
        return Err(Error::Usage("the two results have no point in common".into()));
    }
    let total: usize = old.sweeps.values().chain(new.sweeps.values()).map(Vec::len).sum();
    let unmatched = total.saturating_sub(2 * points.len());
    Ok(Comparison {
        device: new.device.clone(),
        old_device: old.device.clone(),
        tolerance,
        points,
        unmatched,
        missing,
    })
}

fn compare_sweep(sweep: &Sweep, old: &Report, new: &Report, tolerance: f64) -> Result<Vec<Ratio>> {
    let (Some(old_method), Some(new_method)) =
        (old.methods.get(sweep.name), new.methods.get(sweep.name))
    else {
        return Ok(Vec::new());
    };
    let [old_points, new_points] = [old, new].map(|report| report.points(sweep.name));
    // Sizes may differ, as they do between cards, as long as both lie beyond the caches.
    let size_matters = old_points.iter().chain(new_points).any(|point| point.cached);
    let alike = old_method.procedure == new_method.procedure
        && old_method.timer == new_method.timer
        && (!size_matters || old_method.size_bytes == new_method.size_bytes);
    if !alike {
        let [old, new] = [old_method, new_method].map(|method| method.describe(size_matters));
        let why = format!("{} was measured by unlike methods: {old}, and {new}", sweep.name);
        return Err(Error::Usage(text::clean(&why)));
    }
    let setting = |point: &Point| point.setting(sweep.axes.varies);
    let by_setting: HashMap<_, _> =
        new_points.iter().map(|point| (setting(point), point)).collect();
    let pairs =
        old_points.iter().filter_map(|before| Some((before, *by_setting.get(&setting(before))?)));
    pairs
        .map(|(before, after)| ratio(sweep, (before, old_method), (after, new_method), tolerance))
        .collect()
}

fn ratio(
    sweep: &Sweep,
    (before, old_method): (&Point, &Method),
    (after, new_method): (&Point, &Method),
    tolerance: f64,
) -> Result<Ratio> {
    let unit = sweep.unit_of(before);
    let [old, new] = [before, after].map(|point| point.figure(unit));
    if !(old > 0.0 && new > 0.0) {
        let label = before.labels(sweep.axes.varies).join(" ");
        let why = format!("a result is damaged: {} {label} is not above zero", sweep.name);
        return Err(Error::Usage(why));
    }
    let ratio = if unit.is_rate { new / old } else { old / new };
    let between_runs = match is_transfer(sweep) {
        true if is_pinned(before) => PINNED_NOISE,
        true => UNPINNED_NOISE,
        false => 0.0,
    };
    let spreads = before.spread + after.spread;
    let noise = spreads + between_runs;
    let is_beyond_noise = ratio < report::least_ratio(tolerance, noise);
    // Other work lowers a figure: it may be why the new one is low, or why the old one is easily met.
    let slower = is_beyond_noise && !new_method.busy;
    let is_excused_by_noise =
        spreads > QUIET_NOISE && ratio < report::least_ratio(tolerance, between_runs);
    let may_be_halved = ratio / (1.0 + spreads) <= 0.5_f64.min(1.0 - tolerance);
    let is_in_doubt = is_beyond_noise || is_excused_by_noise || may_be_halved || old_method.busy;
    // A measurement is no slower than itself, however rough it is.
    let is_one_measurement = old == new
        && before.samples_s == after.samples_s
        && before.spread == after.spread
        && old_method == new_method;
    Ok(Ratio {
        sweep: sweep.name.into(),
        setting: before.setting(sweep.axes.varies),
        unit: unit.symbol.into(),
        old,
        new,
        ratio,
        noise,
        slower,
        unclear: is_in_doubt && !slower && !is_one_measurement,
    })
}
