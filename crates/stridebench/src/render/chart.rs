//! A compact chart for a terminal.

use clcore::{text, units::significant};

use super::panel::{Curve, Panel};
use crate::report::{Direction, HostMemory, Sweep};

const ROWS: usize = 10;
const MARGIN: usize = 8;
const NARROWEST: usize = 30;
const WIDEST: usize = 78;

pub fn draw(panel: &Panel, terminal_width: usize) -> String {
    if terminal_width < NARROWEST {
        return String::new();
    }
    let width = terminal_width.min(WIDEST) - MARGIN - 2;
    let picture =
        if panel.sweep == Sweep::Stream { bars(panel, width) } else { curves(panel, width) };
    format!("\n{}\n{picture}", text::heading(panel.y.label))
}

fn bars(panel: &Panel, width: usize) -> String {
    let marks = &panel.curves[0].marks;
    let top = marks.iter().map(|mark| mark.y).fold(0.0, f64::max);
    let name = |x: f64| panel.x.ticks.iter().find(|tick| tick.0 == x).map_or("", |tick| &tick.1);
    marks
        .iter()
        .map(|m| {
            format!(
                "{:>MARGIN$} {} {}\n",
                name(m.x),
                text::bar(m.y / top, width - 9),
                significant(m.y)
            )
        })
        .collect()
}

fn symbol(curve: &Curve) -> char {
    let Some((direction, memory)) = curve.transfer else { return '●' };
    let letter = match memory {
        HostMemory::Pageable => 'g',
        HostMemory::Pinned => 'p',
        HostMemory::Mapped => 'm',
    };
    if direction == Direction::ToDevice { letter.to_ascii_uppercase() } else { letter }
}

fn curves(panel: &Panel, width: usize) -> String {
    let column = |x| (panel.x.share(x) * (width - 1) as f64).round() as usize;
    let row = |y| ROWS - 1 - (panel.y.share(y) * (ROWS - 1) as f64).round() as usize;
    let mut cells = vec![vec![' '; width]; ROWS];
    for curve in &panel.curves {
        curve.marks.iter().for_each(|mark| cells[row(mark.y)][column(mark.x)] = symbol(curve));
    }
    let mut out = String::new();
    for (n, cells) in cells.iter().enumerate() {
        let tick = panel.y.ticks.iter().find(|tick| row(tick.0) == n);
        let (label, edge) = tick.map_or(("", '│'), |tick| (&tick.1, '┤'));
        out += &format!("{label:>MARGIN$}{edge}{}\n", String::from_iter(cells).trim_end());
    }
    let (mut rule, mut labels) = (vec!['─'; width], String::new());
    for (at, label) in &panel.x.ticks {
        let start = (MARGIN + 1 + column(*at))
            .saturating_sub(label.len() / 2)
            .min((MARGIN + 1 + width).saturating_sub(label.len()));
        if start > labels.len() {
            rule[column(*at)] = '┬';
            labels = format!("{labels:<start$}{label}");
        }
    }
    out += &format!("{:MARGIN$}└{}\n{labels}\n", "", String::from_iter(rule));
    let key = if panel.sweep == Sweep::Transfer {
        "; g pageable, p pinned, m mapped; capitals go to the device"
    } else {
        ""
    };
    let indent = " ".repeat(MARGIN + 1);
    out + &text::wrap(&indent, &indent, &format!("{}{key}", panel.x.label))
}
