//! The files' results, as text and as CSV.

use clcore::{
    Identity,
    text::{self, Page},
    units::significant,
};

use crate::{render, report::FileResult};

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

pub fn files(page: Page, results: &[FileResult]) -> String {
    results.iter().map(|result| file(page, result)).collect::<String>()
        + &tally(results, results.len())
}

pub fn file(page: Page, result: &FileResult) -> String {
    let verdict = match result.passed {
        true => "passed".into(),
        false => format!("failed ({})", result.finding.verdict),
    };
    let verdict = text::verdict(&verdict, result.passed);
    let mut out = page.fold(&format!("\n{}: {verdict}\n", text::clean(&result.path)));
    out += &render::finding(page, &result.finding);
    if let (Some(time_s), Some(speed)) = (result.time_s, result.speed) {
        let times = format!(
            "It takes {} ms, and the worked solution {} ms: speed {speed:.2}.",
            significant(1e3 * time_s),
            significant(1e3 * time_s * speed)
        );
        out += &render::indented(page, &times);
    }
    for note in &result.notes {
        out += &render::indented(page, note);
    }
    out
}

/// `total` files were to be judged. Empty for a single one, whose verdict says it all.
pub fn tally(results: &[FileResult], total: usize) -> String {
    if total <= 1 {
        return String::new();
    }
    let passed = results.iter().filter(|result| result.passed).count();
    match total - results.len() {
        0 => format!("\n{passed} of {total} files passed.\n"),
        left => format!("\n{passed} of {total} files passed, with {left} still to check.\n"),
    }
}

pub fn csv_header() -> String {
    text::csv_record(&CSV_COLUMNS)
}

pub fn csv_row(device: &Identity, result: &FileResult) -> String {
    let fields: [String; CSV_COLUMNS.len()] = [
        result.path.clone(),
        result.passed.to_string(),
        result.finding.verdict.to_string(),
        result.finding.message.clone(),
        result.finding.cause.clone().unwrap_or_default(),
        result.notes.join(" "),
        result.races_checked.to_string(),
        result.time_s.map(significant).unwrap_or_default(),
        result.speed.map(significant).unwrap_or_default(),
        device.name.clone(),
    ];
    text::csv_record(&fields)
}
