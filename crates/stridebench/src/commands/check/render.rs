//! The text of `check`: enough for a bug report, and then one line for each device.

use clcore::{
    text::{self, Page},
    timing::median,
    units::{self, significant},
};

use super::{
    advice,
    report::{Link, Report, rates},
};
use crate::model::{
    check::{Array, Verdict},
    report::Clock,
};

/// A load that lasted longer than this is shown over time.
const SHOWN_FROM_S: f64 = 0.9;
const MOST_ROWS: usize = 20;
const BAR_CELLS: usize = 30;

/// Which version ran, where and when.
pub struct Origin<'a> {
    pub version: &'a str,
    pub host: &'a str,
    pub started_at: Option<&'a str>,
}

impl Origin<'_> {
    fn host_of<'a>(&'a self, report: &'a Report) -> &'a str {
        report.host.as_deref().unwrap_or(self.host)
    }

    fn preface(&self, report: &Report) -> String {
        let host = self.host_of(report);
        // The document's time says nothing about an entry that was merged in from another host.
        let time = report.started_at.as_deref().or(self.started_at.filter(|_| host == self.host));
        let when = time.map(|time| format!(" at {time}")).unwrap_or_default();
        let run = text::clean(&format!("stridebench {} check, on {host}{when}", self.version));
        format!("{run}\nSystem: {}\n", text::clean(&report.system))
    }
}

pub fn text(page: Page, origin: &Origin, reports: &[Report]) -> String {
    if reports.is_empty() {
        return String::new();
    }
    let mut out = String::new();
    let mut last_preface = String::new();
    for report in reports {
        let preface = origin.preface(report);
        if preface != last_preface {
            out += if out.is_empty() { "" } else { "\n" };
            out += &page.fold(&preface);
            last_preface = preface;
        }
        out += &page.fold(&format!("\n{}\n", text::heading(&report.device.to_string())));
        for (label, value) in rows(report) {
            out += &page.wrap(&format!("  {label:<11}"), &" ".repeat(13), &value);
        }
        out += &over_time(page, report);
    }
    out + "\n" + &verdicts(page, origin, reports)
}

fn rows(report: &Report) -> Vec<(&'static str, String)> {
    let Report { card, .. } = report;
    let mut rows = vec![
        ("driver", report.device.driver.clone()),
        ("memory", units::decimal(report.global_bytes)),
    ];
    if let (Some(rate), Some(array)) = (report.gb_per_s, report.array) {
        let clock = if report.timer == Clock::Host { ", by the host's clock" } else { "" };
        let size = units::binary(array.bytes);
        rows.push(("reads", format!("{} GB/s over {size}, verified{clock}", significant(rate))));
    }
    if let Some(rated) = report.rated_gb_per_s {
        let source = match (card.bus_bits, card.top_memory_mhz) {
            (Some(bits), Some(mhz)) if card.bus_gb_per_s() == Some(rated) => {
                format!("{bits} bits at {mhz} MHz")
            }
            _ if card.data_sheet_gb_per_s == Some(rated) => "its data sheet".into(),
            _ => "--rated".into(),
        };
        rows.push(("rated", format!("{} GB/s, from {source}", significant(rated))));
    }
    for (label, rate) in
        [("baseline", report.baseline_gb_per_s), ("required", report.required_gb_per_s)]
    {
        rows.extend(rate.map(|rate| (label, format!("{} GB/s", significant(rate)))));
    }
    if let (Some(to), Some(from)) = (report.to_device_gb_per_s, report.from_device_gb_per_s) {
        let [to, from] = [to, from].map(significant);
        rows.push(("transfers", format!("{to} GB/s to the device and {from} back, pinned")));
    }
    rows.extend(card.link.map(|link| ("link", describe(link))));
    let hottest = report.samples.iter().filter_map(|sample| sample.celsius).max();
    rows.extend(hottest.map(|celsius| ("heat", format!("up to {celsius} °C"))));
    rows.extend(card.uncorrected_errors.map(|count| ("errors", format!("{count} uncorrected"))));
    rows.extend(report.notes.iter().map(|note| ("note", note.clone())));
    let unchecked = advice::unchecked(report);
    rows.extend((!unchecked.is_empty()).then(|| ("unchecked", unchecked.join(", "))));
    rows
}

fn describe(link: Link) -> String {
    let name = |generation: Option<u32>, lanes| match generation {
        Some(generation) => format!("PCIe {generation}.0 x{lanes}"),
        None => format!("PCIe x{lanes}"),
    };
    let now = name(link.generation, link.lanes);
    let best = name(link.most_generation.or(link.generation), link.most_lanes);
    if now == best {
        now
    } else if link.slot_unknown {
        format!("{now}, where the card allows {best}")
    } else {
        format!("{now}, where {best} is possible")
    }
}

fn over_time(page: Page, report: &Report) -> String {
    let samples = &report.samples;
    if samples.last().is_none_or(|last| last.at_s < SHOWN_FROM_S) {
        return String::new();
    }
    let fastest = rates(samples).into_iter().fold(0.0, f64::max);
    let mut out = format!("\n{:>10} {:>9}\n", "seconds", "GB/s");
    for stretch in samples.chunks(samples.len().div_ceil(MOST_ROWS)) {
        let rate = median(&rates(stretch));
        out += &format!("{:>10.1} {:>9}", stretch[stretch.len() - 1].at_s, significant(rate));
        if let Some(width) = page.terminal_width() {
            let cells = BAR_CELLS.min(width.saturating_sub(40));
            out += &format!("  {}", text::bar(rate / fastest, cells));
        }
        if let Some(celsius) = stretch.iter().filter_map(|sample| sample.celsius).max() {
            out += &format!("  {celsius} °C");
        }
        let was_throttled = stretch.iter().any(|sample| !sample.throttled_by.is_empty());
        out += if was_throttled { " throttled\n" } else { "\n" };
    }
    out
}

pub fn verdicts(page: Page, origin: &Origin, reports: &[Report]) -> String {
    let hosts_differ = reports.iter().any(|own| origin.host_of(own) != origin.host_of(&reports[0]));
    let line = |report: &Report| {
        let host =
            if hosts_differ { format!("{} ", origin.host_of(report)) } else { String::new() };
        let device =
            text::clean(&format!("{host}{} {}", report.device.id, report.device.full_name()));
        let verdict = text::verdict(&report.verdict.to_string(), report.healthy);
        format!("{device}: {verdict}: {}{}\n", text::clean(&reason(report)), caveat(report))
    };
    page.fold(&reports.iter().map(line).collect::<String>())
}

/// A speed that was held against a limit must not pass for that of the memory, if it may not be.
fn caveat(report: &Report) -> String {
    let was_judged = report.required_gb_per_s.is_some()
        && matches!(report.verdict, Verdict::Healthy | Verdict::Slow | Verdict::Fades);
    let bytes = report.array.and_then(Array::cached_bytes).filter(|_| was_judged);
    let say = |bytes| format!("; over only {}, a cache may have helped", units::binary(bytes));
    bytes.map(say).unwrap_or_default()
}

fn reason(report: &Report) -> String {
    if !report.problems.is_empty() {
        let messages = report.problems.iter().map(|problem| problem.message.as_str());
        return Vec::from_iter(messages).join("; ");
    }
    let Some(rate) = report.gb_per_s.filter(|_| report.verdict != Verdict::Unfinished) else {
        return "the check did not come to an end".into();
    };
    let figure = significant(rate);
    let share = |whole: f64, name| format!("{figure} GB/s, {:.1}% of {name}", 100.0 * rate / whole);
    match (report.baseline_gb_per_s, report.rated_gb_per_s, report.required_gb_per_s) {
        (Some(baseline), ..) => share(baseline, "the baseline"),
        (_, Some(rated), _) => share(rated, "its rating"),
        (.., Some(required)) => format!("{figure} GB/s, where {} will do", significant(required)),
        _ => format!(
            "the data is right; with no yardstick (--rated or --baseline), {figure} GB/s is not \
             judged"
        ),
    }
}
