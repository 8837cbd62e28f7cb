//! The findings on a figure: rules and labels on a plot, and the summary in the empty cells.

use clcore::{
    text::{self, Page},
    units,
};
use plotters::{element::DashedPathElement, prelude::*, style::text_anchor::HPos};

use super::{
    panel::Panel,
    summary,
    svg::{Area, Drawn, LINE_HEIGHT, Plot, colour_of_device, style},
};
use crate::{
    model::{findings::Level, report::Report},
    sweeps::Sweep,
};

const SUMMARY_LEFT: i32 = 40;
const SUMMARY_INDENT: i32 = 80;
/// Generous for the summary's font, since the viewer chooses which one that is.
const CHARACTER_WIDTH: u32 = 7;
/// More would run into the next panel's caption.
const CAPTION_CHARACTERS: usize = 68;

/// One line with what `report` found in a sweep: as many of its findings as fit under a panel.
pub fn caption(report: &Report, sweep: &Sweep) -> String {
    if report.methods.get(sweep.name).is_some_and(|method| method.busy) {
        return "only rough: the device was busy".into();
    }
    let phrases =
        report.findings_of(sweep.name).filter_map(|finding| (sweep.digest)(finding).caption);
    let line = text::clean(&phrases.collect::<Vec<_>>().join(";  "));
    let Some((end, _)) = line.char_indices().nth(CAPTION_CHARACTERS) else { return line };
    let whole = line[..end].rsplit_once(";  ").or(line[..end].rsplit_once(' '));
    format!("{} ...", whole.map_or(&line[..end], |(whole, _)| whole))
}

/// A dashed line across the plot, as where a cache ends.
pub fn rule(plot: &Plot, panel: &Panel, x: u64, colour: RGBColor) -> Drawn {
    let ends = [panel.y.low, panel.y.high].map(|y| (x.max(1) as f64, y));
    Ok(plot.draw(&DashedPathElement::new(ends, 3, 4, colour.mix(0.6)))?)
}

/// A plateau's value above it, and its cache's size below it.
pub fn label(plot: &Plot, panel: &Panel, level: &Level, colour: RGBColor) -> Drawn {
    let write = |x: f64, offset, text: String, anchor| {
        let text = Text::new(text, offset, style(14, colour, anchor));
        plot.draw(&(EmptyElement::at((x.max(1.0), level.height)) + text))
    };
    let [from, to] = [level.from, level.to].map(|place| place as f64);
    let figure = format!("{} {}", units::significant(level.height), panel.sweep.axes.unit.symbol);
    if level.narrow {
        write(from, (-10, -4), figure, HPos::Right)?;
    } else {
        write((from * to).sqrt(), (0, -13), figure, HPos::Center)?;
    }
    match level.size_bytes {
        Some(bytes) if level.narrow => write(to, (6, 15), units::binary(bytes), HPos::Left)?,
        Some(bytes) => write(bytes as f64, (-4, 15), units::binary(bytes), HPos::Right)?,
        None => {}
    }
    Ok(())
}

pub struct SummaryLine {
    device: usize,
    label: String,
    text: String,
}

/// Each device's summary, in lines that fit in `width` pixels.
pub fn summary_lines(reports: &[&Report], names: &[String], width: u32) -> Vec<SummaryLine> {
    let room =
        (width.saturating_sub((SUMMARY_LEFT + SUMMARY_INDENT) as u32) / CHARACTER_WIDTH) as usize;
    let mut lines = Vec::new();
    for (device, (report, name)) in reports.iter().zip(names).enumerate() {
        let mut add = |label: &str, text: &str| {
            for (n, part) in Page::terminal(room).wrap("", "", text).lines().enumerate() {
                let label = if n == 0 { label } else { "" };
                lines.push(SummaryLine { device, label: label.into(), text: part.into() });
            }
        };
        add("Summary", name);
        for entry in summary::entries(report) {
            for (n, text) in summary::pack(&entry.phrases, room.min(100)).iter().enumerate() {
                add(if n == 0 { &entry.label } else { "" }, text);
            }
        }
    }
    lines
}

pub fn draw_summary(area: &Area, lines: &[SummaryLine]) -> Drawn {
    for (n, line) in (1..).zip(lines) {
        let y = n * LINE_HEIGHT;
        let label_style = style(16, colour_of_device(line.device), HPos::Left);
        area.draw(&Text::new(line.label.as_str(), (SUMMARY_LEFT, y), label_style))?;
        let text_style = style(16, BLACK, HPos::Left);
        area.draw(&Text::new(line.text.as_str(), (SUMMARY_LEFT + SUMMARY_INDENT, y), text_style))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sweeps::{self, testing::recorded};

    #[test]
    fn a_caption_fits_its_panel_and_says_when_the_device_was_busy() {
        let transfer = sweeps::find("transfer").unwrap();
        let mut report = recorded("pocl");
        report.sweeps["transfer"].iter_mut().for_each(|own| (own.spread, own.noisy) = (2.0, true));
        report.findings = sweeps::findings(&report, &["transfer"]);
        assert_eq!(caption(&report, transfer), "the gain from pinning, to the device: unclear ...");
        report.methods["transfer"].busy = true;
        assert_eq!(caption(&report, transfer), "only rough: the device was busy");
    }
}
