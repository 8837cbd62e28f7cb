//! A figure with the two ends of its noise. A conclusion stands if it holds at both.

use std::ops::Div;

use clcore::timing::median;

use crate::model::point::{GB_PER_S, Point, Unit};

/// A sentence gives the ends of a figure whose noise is wider than this.
const WORTH_SAYING: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    /// The factor by which the truth may lie above or below.
    margin: f64,
}

impl Estimate {
    /// The quartiles lie about half a `spread` from the median. A median of few samples is itself
    /// unsure, so the ends are a whole one away.
    pub fn new(value: f64, spread: f64) -> Self {
        Self { value, margin: 1.0 + spread }
    }

    pub fn of(point: &Point, unit: Unit) -> Self {
        Self::new(point.figure(unit), point.spread)
    }

    pub fn rate(point: &Point) -> Self {
        Self::of(point, GB_PER_S)
    }

    /// The typical rate and noise of points that should all be alike. NaN if there are none.
    pub fn typical_rate<'a>(points: impl IntoIterator<Item = &'a Point>) -> Self {
        let (rates, spreads): (Vec<_>, Vec<_>) =
            points.into_iter().map(|point| (point.gb_per_s, point.spread)).unzip();
        Self::new(median(&rates), median(&spreads))
    }

    pub fn low(self) -> f64 {
        self.value / self.margin
    }

    pub fn high(self) -> f64 {
        self.value * self.margin
    }

    /// Whether it reaches `bar`. `None` if its two ends disagree.
    pub fn reaches(self, bar: f64) -> Option<bool> {
        (self.low() >= bar).then_some(true).or((self.high() < bar).then_some(false))
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, ..self }
    }

    /// What follows the figure in a sentence, as in " (1.9 to 5.2)". Empty for narrow noise.
    pub fn ends(self) -> String {
        if self.margin <= 1.0 + WORTH_SAYING {
            return String::new();
        }
        format!(" ({} to {})", roughly(self.low()), roughly(self.high()))
    }
}

impl Div for Estimate {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self { value: self.value / other.value, margin: self.margin * other.margin }
    }
}

/// To two digits.
pub fn roughly(value: f64) -> String {
    let rounded: f64 = format!("{value:.1e}").parse().unwrap_or(value);
    let decimals = (1.0 - rounded.abs().log10().floor()).clamp(0.0, 9.0);
    format!("{rounded:.0$}", decimals as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_has_the_noise_of_both_its_figures() {
        let ratio = Estimate::new(20.0, 0.25) / Estimate::new(2.0, 0.6);
        assert_eq!(ratio.ends(), " (5.0 to 20)");
        assert_eq!(
            [4.9, 10.0, 20.1].map(|bar| ratio.reaches(bar)),
            [Some(true), None, Some(false)]
        );
        assert_eq!(Estimate::new(20.0, 0.06).ends(), "");
    }

    #[test]
    fn a_rough_figure_has_two_digits() {
        assert_eq!([0.06251, 0.996, 9.96, 3216.0].map(roughly), ["0.063", "1.0", "10", "3200"]);
    }
}
