//! Reports as text and CSV.

use clcore::{
    Identity,
    text::{self, clean},
    timing,
    units::significant,
};

use crate::{
    explain, labs,
    report::{Detail, Fault, FileResult, Report, Variant},
};

const CSV_COLUMNS: [&str; 10] = [
    "path",
    "passed",
    "verdict",
    "message",
    "cause",
    "notes",
    "races_checked",
    "time_s",
    "speed",
    "device",
];

pub fn using(device: &Identity) -> String {
    format!("Using device: {device}\n")
}

pub fn labs() -> String {
    let rows =
        labs::ALL.map(|lab| text::wrap(&format!("{:<11}", lab.name), &" ".repeat(11), lab.teaches));
    rows.concat() + "\nBegin with `memmodel start LAB`.\n"
}

pub fn whole(report: &Report) -> String {
    using(&report.device)
        + &match &report.detail {
            Detail::Check { files } => files.iter().map(file).collect::<String>() + &tally(files),
            Detail::Run { elements, variants, .. } => comparison(&report.lab, *elements, variants),
            Detail::Explain { trace } => explain::diagram(trace),
            Detail::Demo { input, output, fault, .. } => {
                let verdict =
                    text::verdict(if report.passed { "Passed!" } else { "Failed" }, report.passed);
                let why = fault.as_ref().map(|fault| explanation(fault) + "\n").unwrap_or_default();
                format!("{}{}\n{why}{verdict}\n", table("Input", input), table("Output", output))
            }
        }
}

fn table(title: &str, cells: &[i32]) -> String {
    let width = cells.iter().map(|cell| cell.to_string().len()).max().unwrap_or(0);
    let row = |cells: &[i32]| {
        cells.iter().map(|cell| format!("{cell:>width$}")).collect::<Vec<_>>().join(" ") + "\n"
    };
    if cells.is_empty() {
        String::new()
    } else {
        format!("\n{title}:\n{}", cells.chunks(16).map(row).collect::<String>())
    }
}

fn explanation(fault: &Fault) -> String {
    let cause = fault.cause.as_ref().map(|cause| {
        text::wrap(
            "  ",
            "  ",
            &format!("Likely cause: {cause}{}", if cause.ends_with('?') { "" } else { "." }),
        )
    });
    text::wrap("  ", "  ", &fault.message)
        + &text::block("  ", &fault.evidence)
        + &cause.unwrap_or_default()
}

pub fn file(result: &FileResult) -> String {
    let verdict = if result.passed {
        "passed".into()
    } else {
        format!("failed ({})", result.finding.verdict)
    };
    let mut out = format!(
        "\n{}: {}\n{}",
        clean(&result.path),
        text::verdict(&verdict, result.passed),
        explanation(&result.finding)
    );
    let speed = result.time_s.zip(result.speed).map(|(time_s, speed)| {
        format!(
            "It takes {} ms, and the worked solution {} ms: speed {speed:.2}.",
            significant(1e3 * time_s),
            significant(1e3 * time_s * speed)
        )
    });
    out.extend(speed.iter().chain(&result.notes).map(|line| text::wrap("  ", "  ", line)));
    out
}

pub fn tally(files: &[FileResult]) -> String {
    let passed = files.iter().filter(|file| file.passed).count();
    if files.len() > 1 {
        format!("\n{passed} of {} files passed.\n", files.len())
    } else {
        String::new()
    }
}

pub fn csv_header() -> String {
    text::csv_record(&CSV_COLUMNS)
}

pub fn csv_row(device: &Identity, result: &FileResult) -> String {
    let Fault { verdict, message, cause, .. } = &result.finding;
    let [time_s, speed] =
        [result.time_s, result.speed].map(|number| number.map(significant).unwrap_or_default());
    let (passed, checked, cause) = (
        result.passed.to_string(),
        result.races_checked.to_string(),
        cause.clone().unwrap_or_default(),
    );
    text::csv_record(&[
        &result.path,
        &passed,
        &verdict.to_string(),
        message,
        &cause,
        &result.notes.join(" "),
        &checked,
        &time_s,
        &speed,
        &device.name,
    ])
}

fn comparison(lab: &str, elements: usize, variants: &[Variant]) -> String {
    let mut out = format!(
        "Lab {}, on {elements} elements. Every result is checked; times are medians.\n\n",
        clean(lab)
    );
    out += &format!("{:<20}{:>10}{:>8}{:>10}\n", "kernel", "ms", "spread", "speed-up");
    let times = || variants.iter().filter_map(|variant| variant.time_s);
    let (first, slowest) = (times().next().unwrap_or(0.0), times().fold(0.0, f64::max));
    for Variant { name, time_s, samples_s, .. } in variants {
        let Some(time_s) = time_s else {
            out += &format!("{:<20}{:>10}\n", clean(name), "wrong");
            continue;
        };
        let spread = 100.0 * timing::spread(samples_s);
        let room = text::terminal_width().and_then(|width| width.checked_sub(52));
        let bar = room
            .map(|room| format!("  {}", text::bar(time_s / slowest, room.min(28))))
            .unwrap_or_default();
        let noisy = if timing::is_noisy(samples_s) { "~" } else { " " };
        out += &format!(
            "{:<20}{:>10}{spread:>6.1}%{noisy}{:>9.2}x{bar}\n",
            clean(name),
            significant(1e3 * time_s),
            first / time_s
        );
    }
    if out.contains("%~") {
        out += "~ marks a noisy time.\n";
    }
    for variant in variants {
        out.extend(
            variant
                .fault
                .as_ref()
                .map(|fault| format!("\n{}:\n{}", clean(&variant.name), explanation(fault))),
        );
    }
    out
}
