//! The text report. Piped, it loads in gnuplot as it is: everything but the rows is a comment, and
//! two blank lines part the sweeps, so that `index N` picks one.

use clcore::{
    Inventory, text,
    units::{binary, significant},
};

use super::{chart, panel::Panel};
use crate::{
    plan::CLASSIC_LAUNCHES,
    report::{Method, Point, Report, Sweep},
};

pub fn devices(inventory: &Inventory) -> String {
    let mut out = String::new();
    for (index, platform) in inventory.platforms.iter().enumerate() {
        out += &format!("# Platform {index}: {}\n", text::clean(&platform.name));
        out.extend(
            platform.devices.iter().map(|device| format!("#   Device {}\n", device.identity)),
        );
    }
    out
}

pub fn head(report: &Report) -> String {
    format!("# Using device: {}\n", report.device)
}

pub fn whole(report: &Report) -> String {
    let sweeps: String = report.sweeps.keys().map(|&name| sweep(report, name)).collect();
    head(report) + &sweeps + &conclusions(report)
}

pub fn sweep(report: &Report, sweep: Sweep) -> String {
    let (points, Some(method)) = (report.points(sweep), report.methods.get(&sweep)) else {
        return String::new();
    };
    let gap = if report.sweeps.keys().next() == Some(&sweep) { "#\n" } else { "\n\n" };
    let columns = match sweep {
        Sweep::Stride | Sweep::Banks => "stride time GB/sec",
        Sweep::Stream => "kernel time GB/sec",
        Sweep::Offset => "offset time GB/sec",
        Sweep::Cache => "bytes time GB/sec",
        Sweep::Latency => "bytes time ns",
        Sweep::Transfer => "bytes time GB/sec",
    };
    let mut out = format!("{gap}{}# {columns}\n", text::wrap("# ", "# ", &describe(sweep, method)));
    let launches = if method.is_classic() { CLASSIC_LAUNCHES } else { 1 };
    let mut series = None;
    for point in points {
        // One blank line lifts gnuplot's pen between two curves.
        let own = (point.setting.direction, point.setting.memory);
        if series.replace(own).is_some_and(|before| before != own) {
            out += "\n";
        }
        out += &row(point, launches);
    }
    out.extend(
        text::terminal_width()
            .zip(Panel::of(sweep, &[report]))
            .map(|(width, panel)| chart::draw(&panel, width)),
    );
    out
}

fn describe(sweep: Sweep, method: &Method) -> String {
    let (size, element) = (binary(method.size_bytes), &method.element);
    let kernel = method.kernel.map_or("kernels".into(), |kernel| kernel.to_string());
    let what = match sweep {
        _ if method.is_classic() => {
            return format!(
                "{sweep}: the classic method. Time is the seconds of {CLASSIC_LAUNCHES} launches, by the host's clock."
            );
        }
        Sweep::Transfer => {
            return format!(
                "{sweep}: time is the median seconds of one copy, by the host's clock; then the spread."
            );
        }
        Sweep::Stride | Sweep::Offset | Sweep::Stream => {
            format!("{kernel} on {element} arrays of {size}")
        }
        Sweep::Cache => "reading one footprint over and over".into(),
        Sweep::Latency => "a random pointer chase".into(),
        Sweep::Banks => "reading local memory, where stride 0 is a broadcast".into(),
    };
    format!(
        "{sweep}: {what}. Time is the median seconds of one launch, by the {}'s clock; the fourth column is the spread.",
        method.timer
    )
}

fn row(point: &Point, launches: usize) -> String {
    let setting = &point.setting;
    let first = setting.number().map_or_else(|| setting.to_string(), |number| number.to_string());
    let [time, value] = [point.time_s * launches as f64, point.value()].map(significant);
    if setting.number().is_none() && point.latency_ns.is_some() {
        return format!("# an {first} launch takes {time} s\n");
    }
    let mut line = format!("{first:<10} {time:>12} {value:>9}");
    if point.samples_s.len() > 1 {
        line += &format!(" {:>7.4}", point.spread);
    }
    line.extend(
        setting
            .direction
            .zip(setting.memory)
            .map(|(direction, memory)| format!(" {direction} {memory}")),
    );
    let marks: Vec<_> = [(point.noisy, "noisy"), (point.cached, "cached")]
        .iter()
        .filter(|mark| mark.0)
        .map(|mark| mark.1)
        .collect();
    if marks.is_empty() { line + "\n" } else { format!("{line} # {}\n", marks.join(", ")) }
}

pub fn conclusions(report: &Report) -> String {
    let cached = report.sweeps.values().flatten().any(|point| point.cached);
    let cached = cached.then(|| {
        "Rows marked \"cached\" touch too little memory to rule out a cache's help.".to_string()
    });
    let skipped =
        report.skipped.iter().map(|(sweep, reason)| format!("Skipped {sweep}: {reason}."));
    let notes = report.notes.iter().map(|note| format!("Note: {note}."));
    let findings = report.findings.iter().map(|finding| finding.message.clone());
    let lines: String = findings
        .chain(cached)
        .chain(skipped)
        .chain(notes)
        .map(|line| text::wrap("# - ", "#   ", &line))
        .collect();
    if lines.is_empty() { lines } else { format!("#\n# Findings\n{lines}") }
}
