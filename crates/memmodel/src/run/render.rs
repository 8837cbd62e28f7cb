//! The variants of a lab, side by side.

use clcore::{
    text::{self, Page, clean},
    timing,
    units::significant,
};

use crate::{render, report::Variant};

/// What a row takes without its bar, with a margin on either side of that.
const COLUMNS_BESIDE_BAR: usize = 52;
const LONGEST_BAR: usize = 28;

pub fn comparison(page: Page, lab: &str, elements: usize, variants: &[Variant]) -> String {
    let mut out = page.fold(&format!(
        "Lab {}, on {elements} elements. Every result is checked; times are medians.\n\n",
        clean(lab)
    ));
    out += &page.fold(&table(page, variants));
    for variant in variants {
        if let Some(fault) = &variant.fault {
            out += &format!("\n{}:\n{}", clean(&variant.name), render::finding(page, fault));
        }
    }
    out
}

fn table(page: Page, variants: &[Variant]) -> String {
    let times_s = || variants.iter().filter_map(|variant| variant.time_s);
    let baseline_s = times_s().next().unwrap_or(0.0);
    let fastest_s = times_s().fold(f64::INFINITY, f64::min);
    let mut any_noisy = false;
    let mut out = format!("{:<20}{:>10}{:>8}{:>10}\n", "kernel", "ms", "spread", "speed-up");
    for variant in variants {
        let name = clean(&variant.name);
        let Some(time_s) = variant.time_s else {
            out += &format!("{name:<20}{:>10}\n", "wrong");
            continue;
        };
        let milliseconds = significant(1e3 * time_s);
        let spread = 100.0 * timing::spread(&variant.samples_s);
        let noisy = timing::is_noisy(&variant.samples_s);
        let mark = if noisy { "~" } else { " " };
        let speed_up = baseline_s / time_s;
        let bar = speed_bar(page, fastest_s / time_s);
        out += &format!("{name:<20}{milliseconds:>10}{spread:>6.1}%{mark}{speed_up:>9.2}x{bar}\n");
        any_noisy |= noisy;
    }
    if any_noisy {
        out += "~ marks a noisy time.\n";
    }
    out
}

/// The bar stands beside the speed-up, so it shows speed too. Only a terminal with room gets one.
fn speed_bar(page: Page, share_of_fastest: f64) -> String {
    match page.terminal_width().and_then(|width| width.checked_sub(COLUMNS_BESIDE_BAR)) {
        Some(room) => format!("  {}", text::bar(share_of_fastest, room.min(LONGEST_BAR))),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_bar_is_the_fastest_kernels() {
        let variants = [4.0, 1.0, 2.0].map(|time_s| Variant {
            name: "kernel".into(),
            time_s: Some(time_s),
            samples_s: vec![time_s; 5],
            fault: None,
        });
        let table = table(Page::terminal(80), &variants);
        let bars: Vec<_> = table.lines().skip(1).map(|row| row.matches('█').count()).collect();
        assert_eq!(bars, [7, 28, 14]);
    }
}
