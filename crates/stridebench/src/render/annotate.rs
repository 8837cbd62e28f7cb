//! The findings on a figure: rules and labels on the plot, and a caption for each device below it.

use clcore::{text, units};
use plotters::{element::DashedPathElement, prelude::*, style::text_anchor::HPos};

use super::{
    panel::Panel,
    svg::{Drawn, Plot, style},
};
use crate::{
    findings::Finding,
    report::{Report, Sweep},
};

fn size(finding: &Finding) -> String {
    finding.number("size_bytes").map(|bytes| units::binary(bytes as u64)).unwrap_or_default()
}

/// One line with what `report` found in `sweep`.
pub fn caption(report: &Report, sweep: Sweep) -> String {
    let phrase = |finding: &Finding| {
        let figure = |key| finding.number(key).map(units::significant);
        Some(match finding.code.as_str() {
            "peak" => format!("peak {} GB/s", figure("gb_per_s")?),
            "fetch_granularity" => format!("fetches {} at a time", size(finding)),
            "misalignment" => format!("odd offsets: {:+.1}%", -100.0 * finding.number("loss")?),
            "level_bandwidth" => format!("{} GB/s", figure("gb_per_s")?),
            "cache_level" => size(finding),
            "memory_latency" => format!("memory {} ns", figure("latency_ns")?),
            "banks" => format!("{} banks", finding.number("banks")?),
            "no_banks" => "no banks".into(),
            "pinning" => {
                let direction = finding.values.get("direction")?.as_str()?.replace('_', " ");
                format!("pinning ×{:.1} {direction}", finding.number("gain")?)
            }
            "unclear" => format!("{}: unclear", finding.values.get("about")?.as_str()?),
            _ => return None,
        })
    };
    let found = report.findings.iter().filter(|finding| finding.sweep == sweep);
    text::clean(&found.filter_map(phrase).collect::<Vec<_>>().join(";  "))
}

/// A dashed line where a cache ends, or where a stride reaches the fetch size.
pub fn rule(plot: &Plot, panel: &Panel, finding: &Finding, colour: RGBColor) -> Drawn {
    let place = match finding.code.as_str() {
        "cache_level" => finding.number("size_bytes"),
        "fetch_granularity" => finding.number("stride"),
        _ => None,
    };
    if let Some(x) = place.filter(|x| *x > 0.0) {
        let ends = [(x, panel.y.low), (x, panel.y.high)];
        plot.draw(&DashedPathElement::new(ends, 3, 4, colour.mix(0.6)))?;
    }
    Ok(())
}

/// A plateau's value above it, and its cache's size below it.
pub fn label(plot: &Plot, finding: &Finding, colour: RGBColor) -> Drawn {
    let number = |key| finding.number(key).filter(|value| *value > 0.0);
    let write = |at, offset, text: String, anchor| {
        plot.draw(&(EmptyElement::at(at) + Text::new(text, offset, style(14, colour, anchor))))
    };
    let height = number("latency_ns").or(number("gb_per_s"));
    let (Some(from), Some(to), Some(y)) = (number("from_bytes"), number("to_bytes"), height) else {
        return Ok(());
    };
    let unit = if finding.sweep == Sweep::Latency { " ns" } else { "" };
    let value = format!("{}{unit}", units::significant(y));
    // A cache's far part is too short to have text above or below it.
    if finding.values.get("far").is_some_and(|far| far == true) {
        write((from, y), (-10, -4), value, HPos::Right)?;
        write((to, y), (6, 15), size(finding), HPos::Left)?;
    } else {
        write(((from * to).sqrt(), y), (0, -13), value, HPos::Center)?;
        if let Some(bytes) = number("size_bytes") {
            write((bytes, y), (-4, 15), size(finding), HPos::Right)?;
        }
    }
    Ok(())
}
