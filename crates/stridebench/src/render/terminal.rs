//! One sweep for a person: what was done, its table, its chart and what was found.

use clcore::{
    text::{self, Page},
    timing,
};

use super::{chart, panel::Panel, table};
use crate::{
    model::{point::Point, report::Report},
    sweeps::{Scale, Sweep},
};

pub fn sweep(report: &Report, sweep: &Sweep, width: usize) -> String {
    let Some(method) = report.methods.get(sweep.name) else { return String::new() };
    let page = Page::terminal(width);
    let points = report.points(sweep.name);
    let about = format!("{}; medians by the {}'s clock", (sweep.subject)(method), method.timer);
    let mut out = format!("\n{}\n", text::heading(sweep.axes.title));
    out += &page.wrap("", "", &about);
    out += "\n";
    out += &table::draw(points, sweep, width);
    if points.iter().any(|point| point.noisy) {
        let is_only_slow = |point: &Point| point.noisy && !timing::is_noisy(&point.samples_s);
        let or = if points.iter().any(is_only_slow) { ", or its trial was faster" } else { "" };
        out += &page.wrap("", "  ", &format!("~ noisy: the spread of its samples is over 5%{or}"));
    }
    if points.iter().any(|point| point.cached) {
        out += &page.wrap("", "  ", "* it touches too little memory to rule out a cache's help");
    }
    // Names have their bars in the table itself.
    if sweep.axes.scale != Scale::Names {
        out.extend(Panel::of(sweep, &[report]).map(|panel| chart::draw(&panel, width)));
    }
    let label = format!("{}: ", text::heading(sweep.name));
    let findings: String = report
        .findings_of(sweep.name)
        .map(|finding| page.wrap(&label, "  ", &finding.message))
        .collect();
    if findings.is_empty() { out } else { out + "\n" + &findings }
}
