//! The text that all commands share. Each command's own is in its folder.

use clcore::{
    Identity,
    text::{self, Page},
};

use crate::{
    check, demo,
    report::{Detail, Entry, Finding, Report},
    run, time,
};

pub fn entry(page: Page, entry: &Entry) -> String {
    match entry {
        Entry::Lab(of_lab) => report(page, of_lab),
        Entry::Trace(report) => crate::trace::render::text(page, report),
        Entry::Litmus(report) => crate::litmus::render::report(page, report),
        Entry::Time(times) => time::render::report(page, times),
    }
}

pub fn report(page: Page, report: &Report) -> String {
    let body = match &report.detail {
        Detail::Check { files } => check::render::files(page, files),
        Detail::Run { elements, variants, .. } => {
            run::render::comparison(page, report.device.kind, &report.lab, *elements, variants)
        }
        Detail::Verify { starter, reference, solution } => {
            check::verify::text(page, report.passed, starter, reference, solution.as_deref())
        }
        Detail::Explain { trace } => demo::diagram::draw(page, trace),
        Detail::Demo { input, output, fault, .. } => {
            demo::render::table(page, "Input", input)
                + &demo::render::table(page, "Output", output)
                + &demo::render::verdict(page, report.passed, fault.as_ref())
        }
    };
    using(page, &report.device) + &body
}

pub fn using(page: Page, device: &Identity) -> String {
    page.fold(&format!("Using device: {device}\n"))
}

/// OpenCL C that still builds when it is copied from a terminal: a long comment goes on as a comment.
pub fn source(page: Page, text: &str) -> String {
    let fit = |line: &str| {
        let too_long = page.terminal_width().is_some_and(|width| line.trim_end().len() > width);
        let Some((code, comment)) = line.split_once("// ").filter(|_| too_long) else {
            return page.fold(line);
        };
        let indent = &line[..line.len() - line.trim_start().len()];
        page.wrap(&format!("{code}// "), &format!("{indent}// "), comment.trim_end())
    };
    text.split_inclusive('\n').map(fit).collect()
}

/// A paragraph under a heading.
pub fn indented(page: Page, text: &str) -> String {
    page.wrap("  ", "  ", text)
}

/// The message, then the evidence, then the likely cause.
pub fn finding(page: Page, finding: &Finding) -> String {
    let mut out = indented(page, &finding.message);
    out += &page.fold(&text::block("  ", &finding.evidence));
    if let Some(cause) = &finding.cause {
        let full_stop = if cause.ends_with('?') { "" } else { "." };
        out += &indented(page, &format!("Likely cause: {cause}{full_stop}"));
    }
    out
}
