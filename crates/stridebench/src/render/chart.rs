//! A compact chart for a terminal.

use clcore::text::Page;

use super::{
    axis::Tick,
    panel::{Curve, Panel},
};

const MOST_ROWS: f64 = 10.0;
/// Where different curves fall on one cell.
const OVERLAP: char = '+';
/// The room for the labels of the y axis.
const MARGIN: usize = 8;
const NARROWEST: usize = 30;
const WIDEST: usize = 100;

pub fn draw(panel: &Panel, terminal_width: usize) -> String {
    if terminal_width < NARROWEST {
        return String::new();
    }
    let width = terminal_width.min(WIDEST) - MARGIN - 2;
    let column = |x| (panel.x.share(x) * (width - 1) as f64).round() as usize;
    let height = panel.y.height_in_rows(MOST_ROWS);
    let top_row = height.round() as usize;
    let row = |y| top_row - (panel.y.share(y) * height).round() as usize;
    let mut cells = vec![vec![' '; width]; top_row + 1];
    for curve in &panel.curves {
        for mark in &curve.marks {
            let cell = &mut cells[row(mark.y)][column(mark.x)];
            *cell = if [' ', symbol(curve)].contains(cell) { symbol(curve) } else { OVERLAP };
        }
    }
    let mut out = format!("\n{}\n", panel.y.label);
    for (n, cells) in cells.iter().enumerate() {
        let edge = match panel.y.ticks.iter().find(|tick| row(tick.at) == n) {
            Some(tick) => format!("{:>MARGIN$}┤", tick.label),
            None => format!("{:MARGIN$}│", ""),
        };
        out += &format!("{edge}{}\n", String::from_iter(cells).trim_end());
    }
    let indent = " ".repeat(MARGIN + 1);
    out += &x_axis(&panel.x.ticks, width, column);
    out + &Page::terminal(terminal_width).wrap(&indent, &indent, &key(panel))
}

/// The rule along the bottom, and as many of its labels as have room.
fn x_axis(ticks: &[Tick], width: usize, column: impl Fn(f64) -> usize) -> String {
    let mut rule = vec!['─'; width];
    let mut labels = String::new();
    for Tick { at, label } in ticks {
        let centred = (MARGIN + 1 + column(*at)).saturating_sub(label.len() / 2);
        let start = centred.min((MARGIN + 1 + width).saturating_sub(label.len()));
        if start > labels.len() {
            rule[column(*at)] = '┬';
            labels = format!("{labels:<start$}{label}");
        }
    }
    format!("{:MARGIN$}└{}\n{labels}\n", "", String::from_iter(rule))
}

fn letter(kind: usize) -> char {
    char::from(b'a' + (kind % 26) as u8)
}

/// A letter for each kind of curve, in capitals for the first family.
fn symbol(curve: &Curve) -> char {
    match (curve.kind, curve.family) {
        (None, _) => '●',
        (Some(kind), Some(0)) => letter(kind).to_ascii_uppercase(),
        (Some(kind), _) => letter(kind),
    }
}

fn key(panel: &Panel) -> String {
    let kinds = panel.kinds.iter().enumerate().map(|(n, kind)| format!("{} {kind}", letter(n)));
    let mut parts = vec![panel.x.label.clone()];
    if !panel.kinds.is_empty() {
        parts.push(kinds.chain([format!("{OVERLAP} several")]).collect::<Vec<_>>().join(", "));
    }
    parts.extend(panel.families.first().map(|family| format!("capitals: {family}")));
    parts.join("; ")
}
