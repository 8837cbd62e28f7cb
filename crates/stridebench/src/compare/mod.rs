//! Two saved results, point by point.

mod render;

use std::{collections::HashMap, path::Path};

use clcore::{Error, Identity, Result, text};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    App,
    point::Point,
    report::{Method, Procedure, Report},
    saved,
    sweeps::{self, Row},
};

#[derive(Serialize)]
struct Comparison<'a> {
    device: &'a Identity,
    old_device: &'a Identity,
    tolerance: f64,
    points: Vec<Ratio>,
    /// Points that only one of the two has.
    unmatched: usize,
}

#[derive(Serialize)]
struct Ratio {
    sweep: &'static str,
    #[serde(flatten)]
    setting: Map<String, Value>,
    /// The setting as text.
    #[serde(skip)]
    label: String,
    unit: &'static str,
    old: f64,
    new: f64,
    /// Of speeds, so that above 1 is better for a latency too.
    ratio: f64,
    noise: f64,
    slower: bool,
    #[serde(skip)]
    faster: bool,
}

pub fn run(app: &mut App, old_path: &Path, new_path: &Path, tolerance: f64) -> Result<()> {
    let old = saved::reports(app.read_saved(old_path)?.results, old_path)?;
    let new = app.read_saved(new_path)?;
    // The points that a failed run lacks may be the very ones that went wrong.
    let unfinished = new.error().is_some();
    let new = saved::reports(new.results, new_path)?;
    if old.len() != new.len() || old.is_empty() {
        let why = format!("cannot pair {} old results with {} new ones", old.len(), new.len());
        return Err(Error::Usage(why));
    }
    let comparisons = old.iter().zip(&new).map(|(old, new)| compare(old, new, tolerance));
    let comparisons = comparisons.collect::<Result<Vec<_>>>()?;
    let mut points = comparisons.iter().flat_map(|comparison| &comparison.points);
    if unfinished || points.any(|point| point.slower) {
        app.fail();
    }
    comparisons.iter().for_each(|comparison| app.record(comparison));
    app.print(&render::text(&comparisons, unfinished, app.page()))
}

fn compare<'a>(old: &'a Report, new: &'a Report, tolerance: f64) -> Result<Comparison<'a>> {
    let mut points = Vec::new();
    for row in sweeps::ALL {
        points.extend(compare_sweep(row, old, new, tolerance)?);
    }
    if points.is_empty() {
        return Err(Error::Usage("the two results have no point in common".into()));
    }
    let total: usize = old.sweeps.values().chain(new.sweeps.values()).map(Vec::len).sum();
    let unmatched = total.saturating_sub(2 * points.len());
    Ok(Comparison { device: &new.device, old_device: &old.device, tolerance, points, unmatched })
}

fn compare_sweep(
    row: &'static Row,
    old: &Report,
    new: &Report,
    tolerance: f64,
) -> Result<Vec<Ratio>> {
    let (Some(old_method), Some(new_method)) =
        (old.methods.get(row.name), new.methods.get(row.name))
    else {
        return Ok(Vec::new());
    };
    let [old_points, new_points] = [old, new].map(|report| report.points(row.name));
    // Sizes may differ, as they do between cards, as long as both lie beyond the caches.
    let size_matters = old_points.iter().chain(new_points).any(|point| point.cached);
    let alike = old_method.procedure == new_method.procedure
        && old_method.timer == new_method.timer
        && (!size_matters || old_method.size_bytes == new_method.size_bytes);
    if !alike {
        let [old, new] = [old_method, new_method].map(|method| describe(method, size_matters));
        let why = format!("{} was measured by unlike methods: {old}, and {new}", row.name);
        return Err(Error::Usage(text::clean(&why)));
    }
    let setting = |point: &Point| point.setting(row.axes.varies);
    let by_setting: HashMap<_, _> =
        new_points.iter().map(|point| (setting(point), point)).collect();
    let pairs =
        old_points.iter().filter_map(|before| Some((before, *by_setting.get(&setting(before))?)));
    pairs.map(|(before, after)| ratio(row, before, after, tolerance)).collect()
}

fn describe(method: &Method, with_size: bool) -> String {
    let Procedure { name, element, kernel } = &method.procedure;
    let kernel = kernel.as_ref().map(|kernel| format!(" {kernel}")).unwrap_or_default();
    let size = if with_size { format!(" on {} bytes", method.size_bytes) } else { String::new() };
    format!("{name}{kernel} of {element}{size} by the {}'s clock", method.timer)
}

fn ratio(row: &'static Row, before: &Point, after: &Point, tolerance: f64) -> Result<Ratio> {
    let unit = row.unit_of(before);
    let label = before.labels(row.axes.varies).join(" ");
    let [old, new] = [before, after].map(|point| point.figure(unit));
    if !(old > 0.0 && new > 0.0) {
        let why = format!("a result is damaged: {} {label} is not above zero", row.name);
        return Err(Error::Usage(why));
    }
    let ratio = if unit.is_rate { new / old } else { old / new };
    let noise = before.spread + after.spread;
    let least = (1.0 - tolerance) / (1.0 + noise);
    Ok(Ratio {
        sweep: row.name,
        setting: before.setting(row.axes.varies),
        label,
        unit: unit.symbol,
        old,
        new,
        ratio,
        noise,
        slower: ratio < least,
        faster: 1.0 / ratio < least,
    })
}
