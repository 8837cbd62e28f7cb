//! The figure for a report: a panel for each sweep, with devices overlaid and findings marked.

use std::ops::Range;

use clcore::{Error, Result, text, units};
use plotters::{
    coord::{
        Shift,
        ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter},
    },
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{
    annotate,
    panel::{Axis, Curve, Panel},
};
use crate::report::{Direction, HostMemory, Report, Sweep};

const PANEL_SIZE: (u32, u32) = (500, 330);
const LINE_HEIGHT: i32 = 20;
const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(0, 0, 0),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Plot<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<Axis, Axis>>;
pub type Drawn = std::result::Result<(), Box<dyn std::error::Error>>;

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == *value)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}

/// `None` if the reports have no points.
pub fn figure(reports: &[Report]) -> Result<Option<String>> {
    if reports.len() > COLOURS.len() {
        return Err(Error::Usage(format!(
            "a figure holds {} devices, and there are {}",
            COLOURS.len(),
            reports.len()
        )));
    }
    let reports: Vec<_> = reports.iter().collect();
    let panels: Vec<_> =
        Sweep::ALL.into_iter().filter_map(|sweep| Panel::of(sweep, &reports)).collect();
    if panels.is_empty() {
        return Ok(None);
    }
    let mut svg = String::new();
    draw(&mut svg, &panels, &reports)
        .map_err(|error| Error::Io(format!("cannot draw the figure: {error}")))?;
    Ok(Some(svg))
}

fn draw(svg: &mut String, panels: &[Panel], reports: &[&Report]) -> Drawn {
    let columns = if panels.len() > 4 { 3 } else { panels.len().min(2) };
    let (rows, key_height) =
        (panels.len().div_ceil(columns), (LINE_HEIGHT * (reports.len() as i32 + 2)) as u32);
    let row_height = PANEL_SIZE.1 + LINE_HEIGHT as u32 * reports.len() as u32 + 10;
    let size = (PANEL_SIZE.0 * columns as u32, row_height * rows as u32 + key_height);
    let root = SVGBackend::with_string(svg, size).into_drawing_area();
    root.fill(&WHITE)?;
    let (key, body) = root.split_vertically(key_height);
    for (n, report) in reports.iter().enumerate() {
        let y = LINE_HEIGHT * (n as i32 + 1);
        key.draw(&Rectangle::new([(20, y - 6), (32, y + 6)], COLOURS[n].filled()))?;
        let name =
            text::clean(&format!("{} (driver {})", report.device.name, report.device.driver));
        key.draw(&Text::new(name, (40, y), style(17, BLACK, HPos::Left)))?;
    }
    let method = "Medians; whiskers span the middle half of the samples.";
    key.draw(&Text::new(
        method,
        (20, LINE_HEIGHT * (reports.len() as i32 + 1)),
        style(14, RGBColor(90, 90, 90), HPos::Left),
    ))?;
    for (area, panel) in body.split_evenly((rows, columns)).iter().zip(panels) {
        let (chart, captions) = area.split_vertically(PANEL_SIZE.1);
        draw_panel(&chart, panel, reports)?;
        for (n, report) in reports.iter().enumerate() {
            let (line, y) = (annotate::caption(report, panel.sweep), LINE_HEIGHT * n as i32 + 4);
            captions.draw(&Text::new(line, (74, y), style(15, COLOURS[n], HPos::Left)))?;
        }
    }
    Ok(root.present()?)
}

pub fn style(size: u32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    (FONT, size).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center))
}

fn draw_panel(area: &Area, panel: &Panel, reports: &[&Report]) -> Drawn {
    let methods = reports.iter().filter_map(|report| report.methods.get(&panel.sweep));
    let mut kernels: Vec<_> = methods
        .filter_map(|m| {
            Some(format!(
                "{} {}{}",
                m.element,
                m.kernel?,
                if m.is_classic() { ", classic" } else { "" }
            ))
        })
        .collect();
    kernels.dedup();
    let title = if kernels.is_empty() {
        panel.title.into()
    } else {
        format!("{} ({})", panel.title, text::clean(&kernels.join("; ")))
    };
    let mut chart = (ChartBuilder::on(area).caption(title, (FONT, 20)).margin(10).margin_right(24))
        .x_label_area_size(42)
        .y_label_area_size(64)
        .build_cartesian_2d(panel.x.clone(), panel.y.clone())?;
    (chart.configure_mesh().x_desc(panel.x.label).y_desc(panel.y.label))
        .label_style((FONT, 14))
        .axis_desc_style((FONT, 15))
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(228, 228, 228))
        .draw()?;
    let plot = chart.plotting_area();
    panel.curves.iter().try_for_each(|curve| draw_curve(plot, panel, curve, reports.len()))?;
    if panel.sweep == Sweep::Transfer {
        draw_transfer_key(plot, panel, reports.len())?;
    }
    for (device, report) in reports.iter().enumerate() {
        for finding in report.findings.iter().filter(|finding| finding.sweep == panel.sweep) {
            annotate::rule(plot, panel, finding, COLOURS[device])?;
            // Several devices' labels would cover each other, and the captions say the same.
            if reports.len() == 1 {
                annotate::label(plot, finding, COLOURS[device])?;
            }
        }
    }
    Ok(())
}

fn draw_curve(plot: &Plot, panel: &Panel, curve: &Curve, devices: usize) -> Drawn {
    let colour = colour_of(curve.device, curve.transfer, devices);
    let bar_width = 0.8 / devices as f64;
    let shift = if panel.sweep == Sweep::Stream {
        bar_width * (curve.device as f64 + 0.5) - 0.4
    } else {
        0.0
    };
    let points: Vec<_> = curve.marks.iter().map(|mark| (mark.x + shift, mark.y)).collect();
    if panel.sweep != Sweep::Stream {
        draw_line(plot, points.clone(), curve.transfer.map(|kind| kind.0), colour)?;
    }
    for (mark, &(x, y)) in curve.marks.iter().zip(&points) {
        if panel.sweep == Sweep::Stream {
            plot.draw(&Rectangle::new(
                [(x - 0.46 * bar_width, panel.y.low), (x + 0.46 * bar_width, y)],
                colour.filled(),
            ))?;
            let label = match devices {
                1 => Text::new(units::significant(y), (0, -9), style(14, BLACK, HPos::Center)),
                _ => {
                    let upright = style(12, BLACK, HPos::Left).transform(FontTransform::Rotate270);
                    Text::new(units::significant(y), (0, -4), upright)
                }
            };
            plot.draw(&(EmptyElement::at((x, y)) + label))?;
        } else {
            draw_marker(plot, (x, y), curve.transfer.map(|kind| kind.1), colour)?;
        }
        let [first, third] = mark.quartiles;
        plot.draw(&PathElement::new([(x, first), (x, third)], BLACK))?;
    }
    Ok(())
}

/// Colour tells devices apart; with only one, it is free to tell the kinds of transfer apart.
fn colour_of(device: usize, transfer: Option<(Direction, HostMemory)>, devices: usize) -> RGBColor {
    COLOURS[transfer.filter(|_| devices == 1).map_or(device, |kind| kind.1 as usize)]
}

fn draw_line(
    plot: &Plot,
    points: Vec<(f64, f64)>,
    direction: Option<Direction>,
    colour: RGBColor,
) -> Drawn {
    match direction {
        Some(Direction::ToHost) => plot.draw(&plotters::element::DashedPathElement::new(
            points,
            5,
            4,
            colour.stroke_width(1),
        ))?,
        _ => plot.draw(&PathElement::new(points, colour.stroke_width(2)))?,
    }
    Ok(())
}

fn draw_marker(plot: &Plot, at: (f64, f64), memory: Option<HostMemory>, colour: RGBColor) -> Drawn {
    match memory {
        Some(HostMemory::Pageable) => plot.draw(&TriangleMarker::new(at, 4, colour.filled()))?,
        Some(HostMemory::Mapped) => plot.draw(&Cross::new(at, 3, colour))?,
        _ => plot.draw(&Circle::new(at, 2 + u32::from(memory.is_some()), colour.filled()))?,
    }
    Ok(())
}

fn draw_transfer_key(plot: &Plot, panel: &Panel, devices: usize) -> Drawn {
    let corner = (panel.x.high, panel.y.low);
    let kinds = [(HostMemory::Mapped, '×'), (HostMemory::Pinned, '●'), (HostMemory::Pageable, '▲')];
    let kinds = kinds.map(|(memory, symbol)| {
        (format!("{memory} {symbol}"), if devices == 1 { COLOURS[memory as usize] } else { BLACK })
    });
    let lines =
        [("solid: to the device; dashed: to the host".to_string(), BLACK)].into_iter().chain(kinds);
    for (n, (line, colour)) in (0..).zip(lines) {
        plot.draw(
            &(EmptyElement::at(corner)
                + Text::new(line, (-6, -12 - 15 * n), style(14, colour, HPos::Right))),
        )?;
    }
    Ok(())
}
