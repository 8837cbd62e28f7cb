//! A comparison as text: every point for a script, and what changed for a person.

use clcore::{
    text::{self, Page},
    units::significant,
};

use super::report::{Comparison, Outcome, Ratio, Verdict};

/// On a terminal, each sweep lists at most this many of its changes.
const LISTED_CHANGES: usize = 8;

pub fn text(outcome: &Outcome, page: Page) -> String {
    let comparisons = outcome.comparisons.iter();
    let only_old =
        outcome.only_in_old.iter().map(|device| format!("Missing from the new file: {device}\n"));
    let only_new =
        outcome.only_in_new.iter().map(|device| format!("Only in the new file: {device}\n"));
    let unpaired: String = only_old.chain(only_new).collect();
    // Piped text has no closing verdict, which suits a file that lacks a part of its grounds.
    if page == Page::PIPED || outcome.new_unfinished.is_none() {
        return comparisons.map(every_point).collect::<String>() + &unpaired;
    }
    let devices: String = comparisons.map(|comparison| changes(comparison) + "\n").collect();
    page.fold(&(devices + &unpaired + &verdict(outcome)))
}

fn devices(comparison: &Comparison) -> String {
    format!("Old: {}\nNew: {}\n", comparison.old_device, comparison.device)
}

fn heading() -> String {
    format!("{:<9}{:<27}{:>9}{:>9}{:>13}{:>7}\n", "sweep", "point", "old", "new", "speed", "noise")
}

fn unmatched(comparison: &Comparison) -> String {
    let mut out = match comparison.unmatched {
        0 => String::new(),
        count => format!("{count} points are in only one of the files.\n"),
    };
    out.extend(
        comparison.missing.iter().map(|what| format!("Not compared: {}.\n", text::clean(what))),
    );
    out
}

fn every_point(comparison: &Comparison) -> String {
    let mut out = format!("{}\n{}", devices(comparison), heading());
    for point in &comparison.points {
        let (label, ratio) = (point.label(), point.ratio);
        let [sweep, unit] = [&point.sweep, &point.unit].map(|word| text::clean(word));
        let [old, new] = [point.old, point.new].map(significant);
        let mark = if point.slower {
            format!(" {}", text::verdict("slower", false))
        } else if point.unclear {
            format!(" {}", text::verdict("unclear", false))
        } else {
            String::new()
        };
        let noise = 100.0 * point.noise;
        out += &format!(
            "{sweep:<9}{label:<27}{old:>9}{new:>9} {unit:<5}{ratio:>6.3}x{noise:>6.1}%{mark}\n"
        );
    }
    let slower = comparison.points.iter().filter(|point| point.slower).count();
    out += &format!(
        "\n{slower} of {} points are slower by more than {:.1}% and their noise.\n",
        comparison.points.len(),
        100.0 * comparison.tolerance
    );
    if let unclear @ 1.. = comparison.points.iter().filter(|point| point.unclear).count() {
        out += &format!("{unclear} of {} points are unclear.\n", comparison.points.len());
    }
    out + &unmatched(comparison)
}

/// For each sweep, its points that moved beyond the tolerance and their noise, or may have.
fn changes(comparison: &Comparison) -> String {
    let mut out = devices(comparison);
    for points in comparison.points.chunk_by(|a, b| a.sweep == b.sweep) {
        let mut changed: Vec<_> = points
            .iter()
            .filter(|point| point.slower || point.unclear || point.is_faster(comparison.tolerance))
            .collect();
        let sweep = text::heading(&format!("{:<9}", text::clean(&points[0].sweep)));
        if changed.is_empty() {
            out += &format!("{sweep}no change in {} points\n", points.len());
            continue;
        }
        let slower = changed.iter().filter(|point| point.slower).count();
        let unclear = changed.iter().filter(|point| point.unclear).count();
        let faster = changed.len() - slower - unclear;
        let unclear = if unclear > 0 { format!(", {unclear} unclear") } else { String::new() };
        out += &format!(
            "{sweep}{slower} slower{unclear} and {faster} faster, of {} points\n",
            points.len()
        );
        changed.sort_by(|a, b| b.slower.cmp(&a.slower).then(a.ratio.total_cmp(&b.ratio)));
        out.extend(changed.iter().take(LISTED_CHANGES).map(|point| change(point)));
        if let Some(more @ 1..) = changed.len().checked_sub(LISTED_CHANGES) {
            out += &format!("  and {more} more; piped or with --json, every point is listed\n");
        }
    }
    out + &unmatched(comparison)
}

fn change(point: &Ratio) -> String {
    let (label, unit, ratio) = (point.label(), text::clean(&point.unit), point.ratio);
    let [old, new] = [point.old, point.new].map(significant);
    let word = if point.slower {
        text::verdict("slower", false)
    } else if point.unclear {
        text::verdict("unclear", false)
    } else {
        text::verdict("faster", true)
    };
    format!("  {label:<27}{old:>9} → {new:<8} {unit:<5}{ratio:>7.3}x {word}\n")
}

fn verdict(outcome: &Outcome) -> String {
    let word = match outcome.verdict() {
        Verdict::Passed => text::verdict("Passed:", true),
        Verdict::Failed => text::verdict("Failed:", false),
        Verdict::Unclear => text::verdict("Cannot tell:", false),
    };
    let devices = match outcome.comparisons.len() {
        1 => String::new(),
        count => format!(" on {count} devices"),
    };
    let mut out = format!(
        "{word} {} of {} points{devices} are slower by more than {:.1}% and their noise.",
        outcome.points().filter(|point| point.slower).count(),
        outcome.points().count(),
        100.0 * outcome.tolerance
    );
    if outcome.lacks_something() {
        out += " Not all of the old result could be compared.";
    }
    if outcome.new_unfinished == Some(true) {
        out += " The new run did not finish.";
    }
    let doubts = outcome.doubts();
    if !doubts.is_empty() {
        out += &format!(" In doubt: {}.", doubts.join("; "));
    }
    out + "\n"
}

/// For a comparison that failed.
pub fn next_step(outcome: &Outcome) -> String {
    let lowest = outcome.points().filter(|point| point.slower);
    let lowest = lowest.min_by(|a, b| a.ratio.total_cmp(&b.ratio));
    let slowed = || outcome.comparisons.iter().filter(|own| own.points.iter().any(|at| at.slower));
    match lowest {
        _ if outcome.new_unfinished == Some(true) => {
            "mend what ended the new run early, and measure again".into()
        }
        Some(_) if slowed().all(|own| own.device.name != own.old_device.name) => {
            "these are different models; to find a slowdown, compare two results of one".into()
        }
        Some(point) => {
            let then = if slowed().any(|own| own.device.driver != own.old_device.driver) {
                "suspect the driver, whose version has changed"
            } else {
                "`stridebench check` looks for heat, low clocks and lost lanes"
            };
            format!("measure {} again while idle; if it stays slower, {then}", point.sweep)
        }
        None if !outcome.only_in_old.is_empty() => {
            "`devinfo doctor` finds why a device is gone; if it was only left out, choose the \
             others with --device"
                .into()
        }
        None => "measure what was not compared, or choose the other sweeps with --sweeps".into(),
    }
}
