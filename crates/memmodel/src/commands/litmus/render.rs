//! The text of `litmus`: a table of all tests, or one test's code and outcomes.

use clcore::text::{self, Page};

use super::{
    advice,
    catalogue::{self, Test},
    meeting,
    outcome::Statement,
    promise::{Dialect, Fence, Scope},
    report::{Counted, Histogram, Kind, Report, rounded},
};
use crate::render::using;

const NAME_COLUMNS: usize = 6;
const CELL_COLUMNS: usize = 25;
const CODE_COLUMNS: usize = 16;
const BAR_CELLS: usize = 30;

pub fn text(page: Page, report: &Report) -> String {
    let mut out = using(page, &report.device);
    let only_test = report.tests.first().and_then(|first| {
        let is_alone = report.tests.iter().all(|histogram| histogram.name == first.name);
        catalogue::find(&first.name).filter(|_| is_alone)
    });
    out += &only_test.map(|test| code(page, test, &report.tests[0])).unwrap_or_default();
    for dialect in &report.scopes {
        let histograms: Vec<_> =
            report.tests.iter().filter(|histogram| histogram.scope == dialect.scope).collect();
        if histograms.is_empty() {
            continue;
        }
        out += &page.fold(&format!("\n{}\n", text::heading(&heading(dialect))));
        out += &match only_test {
            Some(_) => histograms.iter().map(|histogram| bars(page, histogram)).collect(),
            None => page.fold(&table(&histograms)),
        };
    }
    let key = match only_test {
        Some(_) if page.terminal_width().is_some() => "The bars are on a logarithmic scale.",
        Some(_) => "",
        None => {
            "Each cell counts weak outcomes, which no interleaving of the parties could give. A * \
                 marks those that this device must never show. `memmodel litmus MP` explains a test."
        }
    };
    let paragraphs = [key.to_string()].into_iter().filter(|key| !key.is_empty());
    for paragraph in paragraphs.chain(report.notes.clone()).chain(advice::paragraphs(report)) {
        out += &format!("\n{}", page.wrap("", "", &paragraph));
    }
    out + "\n" + &page.fold(&verdict(report))
}

fn heading(dialect: &Dialect) -> String {
    let accesses = if dialect.atomic { "relaxed atomics" } else { "volatile accesses" };
    match dialect.scope {
        Scope::Group => format!("Within a work-group (scope group), with {accesses}"),
        Scope::Device => format!("Between work-groups (scope device), with {accesses}"),
    }
}

fn summary(histogram: &Histogram) -> String {
    let runs = rounded(histogram.runs);
    match histogram.weak {
        0 => format!("not seen in {runs} runs"),
        weak @ ..10_000_000 => format!("{weak} in {runs} runs"),
        weak => format!("{} in {runs} runs", rounded(weak)),
    }
}

fn table(histograms: &[&Histogram]) -> String {
    let is_run = |fence: &Fence| histograms.iter().any(|histogram| histogram.fence == *fence);
    let row = |name: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!("{cell:CELL_COLUMNS$}")).collect();
        format!("{:NAME_COLUMNS$}{}\n", text::clean(name), cells.trim_end())
    };
    let fences = Fence::ALL.into_iter().filter(is_run);
    let mut out = row("fence", fences.map(|fence| fence.name().into()).collect());
    for of_test in histograms.chunk_by(|a, b| a.name == b.name) {
        let cell =
            |histogram: &&Histogram| summary(histogram) + if histogram.allowed { "" } else { "*" };
        out += &row(&of_test[0].name, of_test.iter().map(cell).collect());
    }
    out
}

/// The parties side by side, and what the weak outcome means.
fn code(page: Page, test: &Test, any_histogram: &Histogram) -> String {
    let column = |(number, party): (usize, Vec<Statement>)| {
        let mut lines = vec![format!("party {}", number + 1)];
        for statement in party {
            lines.extend((lines.len() > 1).then(|| "FENCE;".to_string()));
            lines.push(match statement {
                Statement::Store { word, value } => format!("{word} = {value};"),
                Statement::Load { register, word } => format!("{register} = {word};"),
            });
        }
        lines
    };
    let columns: Vec<_> = test.code().into_iter().enumerate().map(column).collect();
    let title = text::heading(&format!("{}: {}", test.name, test.title));
    let mut out = format!("\n{title}\nx and y are in global memory, and start at 0.\n\n");
    for line in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        let cell = |lines: &Vec<String>| {
            format!("{:CODE_COLUMNS$}", lines.get(line).map_or("", String::as_str))
        };
        out += &format!("    {}\n", String::from_iter(columns.iter().map(cell)).trim_end());
    }
    let weak = any_histogram.outcomes.iter().filter(|outcome| outcome.kind == Kind::Weak);
    let weak = Vec::from_iter(weak.map(|outcome| outcome.values.as_str())).join(" or ");
    page.fold(&out)
        + "\n"
        + &page.wrap("", "", &format!("The weak outcome is {weak}. {}", test.meaning))
}

fn bars(page: Page, histogram: &Histogram) -> String {
    let status = if histogram.allowed { "allowed" } else { "forbidden" };
    let head = format!(
        "  fence {}: the weak outcome is {status}; {}\n",
        histogram.fence.name(),
        summary(histogram)
    );
    let row = |outcome: &Counted| {
        let kind = ["sequential", "interleaved", "weak"][outcome.kind as usize];
        let mut row =
            format!("    {}  {kind:<11} {:>12}", text::clean(&outcome.values), outcome.count);
        if let Some(width) = page.terminal_width() {
            let share = (outcome.count as f64).ln_1p() / (histogram.runs as f64).ln_1p();
            row += &format!(
                "  {}",
                text::bar(share, BAR_CELLS.min(width.saturating_sub(row.len() + 2)))
            );
        }
        row + "\n"
    };
    page.fold(&head) + &String::from_iter(histogram.outcomes.iter().map(row))
}

fn verdict(report: &Report) -> String {
    let broken = report.tests.iter().filter(|histogram| histogram.breaks_a_promise());
    let broken = Vec::from_iter(broken.map(Histogram::place)).join("; ");
    if !broken.is_empty() {
        let failed = text::verdict("Failed", false);
        format!(
            "{failed}: the device showed what its version and capabilities forbid, in {broken}.\n"
        )
    } else if meeting::shortfall(report).is_some() {
        let unclear = text::verdict("Inconclusive", false);
        format!("{unclear}: no forbidden outcome was seen, but the parties hardly met.\n")
    } else if report.passed {
        let passed = text::verdict("Passed", true);
        let extent = if report.notes.is_empty() { "" } else { " in the tests that could run" };
        let is_partial = meeting::unmet(report, Scope::Group).is_some();
        let scope = if is_partial { " between work-groups" } else { "" };
        format!("{passed}{scope}{extent}: no outcome was seen that this device must not show.\n")
    } else {
        "The run was cut short, and had seen no forbidden outcome until then.\n".into()
    }
}
