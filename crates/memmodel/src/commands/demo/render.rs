//! The demo's tables and its verdict.

use clcore::text::{self, Page};

use super::{
    Cells, Report,
    kernel::{FACTORS, GROUP},
};
use crate::render;

/// Each divides the group's size, so that a group always begins a row.
const ROW_LENGTHS: [usize; 5] = [16, 8, 4, 2, 1];

pub fn text(page: Page, report: &Report) -> String {
    let Cells { input, output, fault, .. } = &report.detail;
    let tables = table(page, "Input", input) + &table(page, "Output", output);
    let why = fault.as_ref().map(|fault| render::finding(page, fault) + "\n").unwrap_or_default();
    let verdict = text::verdict(if report.passed { "Passed!" } else { "Failed" }, report.passed);
    // It stands below the tables, which push the first lines off a screen.
    let what = match page.terminal_width() {
        Some(_) if report.passed => page.wrap("", "", &computed(input, output)) + "\n",
        _ => String::new(),
    };
    format!("{}{tables}\n{what}{why}{verdict}\n", render::using(page, &report.device))
}

/// What a right kernel did, with the first cell as an example.
fn computed(input: &[i32], output: &[i32]) -> String {
    let terms = Vec::from_iter(input.iter().take(4).map(i32::to_string)).join(" + ");
    let first = output.first().copied().unwrap_or_default();
    format!(
        "The demo shows OpenCL's four address spaces. Each of its {} work-items copies one input \
         from global to local memory, adds it to the next three of its group of {GROUP} in private \
         memory, and multiplies the sum by its group's factor from constant memory. So the first \
         output is ({terms}) * {} = {first}. The host has computed every output too, and they agree.",
        input.len(),
        FACTORS[0]
    )
}

/// Sixteen cells to a row, or as many as fit the terminal. Without cells there is no table.
fn table(page: Page, title: &str, cells: &[i32]) -> String {
    let Some(cell_width) = cells.iter().map(|cell| cell.to_string().len()).max() else {
        return String::new();
    };
    let fits = |length: &usize| {
        let row_width = length * (cell_width + 1) - 1;
        page.terminal_width().is_none_or(|width| row_width <= width)
    };
    let row_length = ROW_LENGTHS.into_iter().find(fits).unwrap_or(1);
    let mut out = format!("\n{title}:\n");
    for row in cells.chunks(row_length) {
        let padded: Vec<_> = row.iter().map(|cell| format!("{cell:>cell_width$}")).collect();
        out += &(padded.join(" ") + "\n");
    }
    out
}
