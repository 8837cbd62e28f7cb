//! The figure for a report: a panel for each sweep, with devices overlaid and findings marked.

use std::ops::Range;

use clcore::{Error, Result, text};
use plotters::{
    coord::{
        Shift,
        ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter},
    },
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{annotate, axis::Axis, curves, panel::Panel};
use crate::{
    model::report::{MethodName, Procedure, Report},
    sweeps::{self, Scale},
};

const PANEL_WIDTH: u32 = 500;
const PANEL_HEIGHT: u32 = 330;
pub const LINE_HEIGHT: i32 = 20;
const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(0, 0, 0),
];

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Plot<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<Axis, Axis>>;
pub type Drawn = std::result::Result<(), Box<dyn std::error::Error>>;

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.at).collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.at == *value)
            .map(|tick| tick.label.clone())
            .unwrap_or_default()
    }
}

/// `None` if the reports have no points.
pub fn figure(reports: &[Report]) -> Result<Option<String>> {
    let reports: Vec<_> = reports.iter().collect();
    let panels: Vec<_> =
        sweeps::ALL.iter().filter_map(|sweep| Panel::of(sweep, &reports)).collect();
    if panels.is_empty() {
        return Ok(None);
    }
    let mut svg = String::new();
    draw(&mut svg, &panels, &reports)
        .map_err(|error| Error::Io(format!("cannot draw the figure: {error}")))?;
    Ok(Some(svg))
}

pub fn colour_of_device(device: usize) -> RGBColor {
    // Past the palette, steps of the golden angle keep any number of hues apart.
    let (red, green, blue) = HSLColor((device as f64 * 0.382).fract(), 0.7, 0.35).rgb();
    COLOURS.get(device).copied().unwrap_or(RGBColor(red, green, blue))
}

pub fn style(size: u32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    (FONT, size).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center))
}

/// Equal cards differ in their place in the machine, and two runs of one card in their file.
fn name_in_legend(report: &Report) -> String {
    let device = &report.device;
    let pci = device.pci.as_ref().map(|pci| format!("PCI {pci}, ")).unwrap_or_default();
    let file = report.file.as_ref().map(|file| format!(", from {file}")).unwrap_or_default();
    let name = device.full_name();
    text::clean(&format!("{} {name} ({pci}driver {}){file}", device.id, device.driver))
}

fn height_of(lines: usize) -> u32 {
    LINE_HEIGHT as u32 * lines as u32
}

/// The width at which the names of a panel's bars stay apart.
fn width_for_names(panel: &Panel) -> u32 {
    const AXIS_AND_MARGINS: usize = 98;
    let names = panel.x.ticks.iter().filter(|_| panel.sweep.axes.scale == Scale::Names);
    // A bar's figure has about six characters.
    let longest = names.clone().map(|tick| tick.label.chars().count()).fold(6, usize::max);
    (AXIS_AND_MARGINS + names.count() * longest * 25 / 3) as u32
}

fn draw(svg: &mut String, panels: &[Panel], reports: &[&Report]) -> Drawn {
    let panel_width = panels.iter().map(width_for_names).fold(PANEL_WIDTH, u32::max);
    let columns = if panels.len() > 4 { 3 } else { panels.len().min(2) };
    let rows = panels.len().div_ceil(columns);
    let names: Vec<_> = reports.iter().map(|report| name_in_legend(report)).collect();
    let legend_height = height_of(reports.len() + 2);
    let row_height = PANEL_HEIGHT + height_of(reports.len()) + 10;
    let corner_of = |cell: usize| {
        (
            panel_width * (cell % columns) as u32,
            legend_height + row_height * (cell / columns) as u32,
        )
    };

    // The summary takes the cells that the last row has left, and makes that row taller if need be.
    let spare_width = panel_width * (rows * columns - panels.len()) as u32;
    let summary = if spare_width > 0 {
        annotate::summary_lines(reports, &names, spare_width)
    } else {
        Vec::new()
    };
    let last_row_height = row_height.max(height_of(summary.len() + 1));
    let height = legend_height + row_height * (rows as u32 - 1) + last_row_height;

    let root =
        SVGBackend::with_string(svg, (panel_width * columns as u32, height)).into_drawing_area();
    root.fill(&WHITE)?;
    draw_legend(&root, &names)?;
    for (cell, panel) in panels.iter().enumerate() {
        let area = root.clone().shrink(corner_of(cell), (panel_width, row_height));
        let (chart, captions) = area.split_vertically(PANEL_HEIGHT);
        draw_panel(&chart, panel, reports)?;
        for (device, report) in reports.iter().enumerate() {
            let place = (74, LINE_HEIGHT * device as i32 + 4);
            let style = style(15, colour_of_device(device), HPos::Left);
            captions.draw(&Text::new(annotate::caption(report, panel.sweep), place, style))?;
        }
    }
    if !summary.is_empty() {
        let area = root.clone().shrink(corner_of(panels.len()), (spare_width, last_row_height));
        annotate::draw_summary(&area, &summary)?;
    }
    Ok(root.present()?)
}

fn draw_legend(area: &Area, names: &[String]) -> Drawn {
    for (device, name) in names.iter().enumerate() {
        let y = LINE_HEIGHT * (device as i32 + 1);
        area.draw(&Rectangle::new([(20, y - 6), (32, y + 6)], colour_of_device(device).filled()))?;
        area.draw(&Text::new(name.as_str(), (40, y), style(15, BLACK, HPos::Left)))?;
    }
    let method = "Medians; whiskers span the middle half of the samples.";
    let place = (20, LINE_HEIGHT * (names.len() as i32 + 1));
    Ok(area.draw(&Text::new(method, place, style(14, RGBColor(90, 90, 90), HPos::Left)))?)
}

/// The sweep's title, and the kernels that the user chose for it.
fn title(panel: &Panel, reports: &[&Report]) -> String {
    let choice = |Procedure { name, element, kernel }: &Procedure| {
        let method = if *name == MethodName::Default { String::new() } else { format!(", {name}") };
        Some(format!("{element} {}{method}", kernel.as_ref()?))
    };
    let methods = reports.iter().filter_map(|report| report.methods.get(panel.sweep.name));
    let mut choices: Vec<_> = methods.filter_map(|method| choice(&method.procedure)).collect();
    choices.dedup();
    let title = panel.sweep.axes.title;
    if choices.is_empty() {
        title.into()
    } else {
        format!("{title} ({})", text::clean(&choices.join("; ")))
    }
}

fn draw_panel(area: &Area, panel: &Panel, reports: &[&Report]) -> Drawn {
    let mut chart = ChartBuilder::on(area)
        .caption(title(panel, reports), (FONT, 20))
        .margin(10)
        .margin_right(24)
        .x_label_area_size(42)
        .y_label_area_size(64)
        .build_cartesian_2d(panel.x.clone(), panel.y.clone())?;
    chart
        .configure_mesh()
        .x_desc(&panel.x.label)
        .y_desc(&panel.y.label)
        .label_style((FONT, 14))
        .axis_desc_style((FONT, 15))
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(228, 228, 228))
        .draw()?;
    let plot = chart.plotting_area();
    curves::draw(plot, panel, reports.len())?;
    for (device, report) in reports.iter().enumerate() {
        let colour = colour_of_device(device);
        for digest in report.findings_of(panel.sweep.name).map(panel.sweep.digest) {
            if let Some(x) = digest.rule {
                annotate::rule(plot, panel, x, colour)?;
            }
            // Several devices' labels would cover each other, and the captions say the same.
            if let Some(level) = digest.level.filter(|_| reports.len() == 1) {
                annotate::label(plot, panel, &level, colour)?;
            }
        }
    }
    Ok(())
}
