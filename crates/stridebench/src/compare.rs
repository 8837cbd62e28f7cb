//! Two saved results, point by point.

use clcore::{Error, Identity, Result, app::App, files::Saved, text, units::significant};
use serde::Serialize;

use crate::report::{Method, Point, Report, Setting, Sweep};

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
    sweep: Sweep,
    #[serde(flatten)]
    setting: Setting,
    unit: &'static str,
    old: f64,
    new: f64,
    /// Of speeds, so that above 1 is better for a latency too.
    ratio: f64,
    noise: f64,
    slower: bool,
}

pub fn run(app: &mut App, old: &Saved<Report>, new: &Saved<Report>, tolerance: f64) -> Result<()> {
    // The points that a failed run lacks may be the very ones that went wrong.
    if new.error().is_some() {
        app.fail();
    }
    let (old, new) = (&old.results, &new.results);
    if old.len() != new.len() || old.is_empty() {
        return Err(Error::Usage(format!(
            "cannot pair {} old results with {} new ones",
            old.len(),
            new.len()
        )));
    }
    let comparisons = old.iter().zip(new).map(|(old, new)| compare(old, new, tolerance));
    let comparisons = comparisons.collect::<Result<Vec<_>>>()?;
    if comparisons.iter().flat_map(|comparison| &comparison.points).any(|point| point.slower) {
        app.fail();
    }
    comparisons.iter().try_for_each(|comparison| {
        app.record(comparison);
        app.print(&render(comparison))
    })
}

fn compare<'a>(old: &'a Report, new: &'a Report, tolerance: f64) -> Result<Comparison<'a>> {
    let mut points = Vec::new();
    for sweep in Sweep::ALL {
        let Some(methods) = old.methods.get(&sweep).zip(new.methods.get(&sweep)) else { continue };
        let cached = old.points(sweep).iter().chain(new.points(sweep)).any(|point| point.cached);
        if let Some(difference) = unlike(methods, cached) {
            return Err(Error::Usage(text::clean(&format!(
                "{sweep} was measured by unlike methods: {difference}"
            ))));
        }
        for before in old.points(sweep) {
            let after = new.points(sweep).iter().find(|after| after.setting == before.setting);
            points.extend(after.map(|after| ratio(sweep, before, after, tolerance)).transpose()?);
        }
    }
    if points.is_empty() {
        return Err(Error::Usage("the two results have no point in common".into()));
    }
    let total: usize = old.sweeps.values().chain(new.sweeps.values()).map(Vec::len).sum();
    let unmatched = total.saturating_sub(2 * points.len());
    Ok(Comparison { device: &new.device, old_device: &old.device, tolerance, points, unmatched })
}

/// Sizes may differ, as they do between cards, as long as both lie beyond the caches.
fn unlike((old, new): (&Method, &Method), cached: bool) -> Option<String> {
    let describe = |method: &Method| {
        let kernel = method.kernel.map(|kernel| format!(" {kernel}")).unwrap_or_default();
        let size = if cached { format!(" on {} bytes", method.size_bytes) } else { String::new() };
        format!(
            "{}{kernel} of {}{size} by the {}'s clock",
            method.name, method.element, method.timer
        )
    };
    let (old, new) = (describe(old), describe(new));
    (old != new).then(|| format!("{old}, and {new}"))
}

fn ratio(sweep: Sweep, before: &Point, after: &Point, tolerance: f64) -> Result<Ratio> {
    let (old, new, setting) = (before.value(), after.value(), before.setting);
    if old <= 0.0 || new <= 0.0 {
        return Err(Error::Usage(format!(
            "a result is damaged: {sweep} {setting} is not above zero"
        )));
    }
    let (unit, ratio) =
        if before.latency_ns.is_some() { ("ns", old / new) } else { ("GB/s", new / old) };
    let noise = before.spread + after.spread;
    Ok(Ratio {
        sweep,
        setting,
        unit,
        old,
        new,
        ratio,
        noise,
        slower: ratio < (1.0 - tolerance) / (1.0 + noise),
    })
}

fn render(comparison: &Comparison) -> String {
    let Comparison { device, old_device, points, unmatched, .. } = comparison;
    let mut out = format!("Old: {old_device}\nNew: {device}\n\n");
    out += &format!(
        "{:<9}{:<27}{:>9}{:>9}{:>13}{:>7}\n",
        "sweep", "point", "old", "new", "speed", "noise"
    );
    for point in points {
        let [old, new] = [point.old, point.new].map(significant);
        let mark = if point.slower {
            format!(" {}", text::verdict("slower", false))
        } else {
            String::new()
        };
        let Ratio { sweep, setting, unit, ratio, .. } = point;
        out += &format!(
            "{sweep:<9}{setting:<27}{old:>9}{new:>9} {unit:<5}{ratio:>6.3}x{:>6.1}%{mark}\n",
            100.0 * point.noise
        );
    }
    let (slower, percent) =
        (points.iter().filter(|point| point.slower).count(), 100.0 * comparison.tolerance);
    out += &format!(
        "\n{slower} of {} points are slower by more than {percent:.1}% and their noise.\n",
        points.len()
    );
    if *unmatched > 0 {
        out += &format!("{unmatched} points are in only one of the files.\n");
    }
    out
}
