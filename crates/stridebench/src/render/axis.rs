//! An axis: its range, its spacing and its ticks.

#[derive(Clone)]
pub struct Axis {
    pub label: String,
    pub low: f64,
    pub high: f64,
    logarithmic: bool,
    pub ticks: Vec<Tick>,
}

#[derive(Clone)]
pub struct Tick {
    pub at: f64,
    pub label: String,
}

impl Tick {
    fn number(at: f64) -> Self {
        Self { at, label: format!("{at:.9}").trim_end_matches('0').trim_end_matches('.').into() }
    }
}

impl Axis {
    /// How far along `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let scale = |value: f64| if self.logarithmic { value.ln() } else { value };
        ((scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))).clamp(0.0, 1.0)
    }

    /// How high to draw it in rows of text, up to `most`. Even ticks then fall exactly on rows.
    pub fn height_in_rows(&self, most: f64) -> f64 {
        match &self.ticks[..] {
            [first, second, ..] if !self.logarithmic => {
                let steps = (self.high - self.low) / (second.at - first.at);
                steps * (most / steps).floor().max(1.0)
            }
            _ => most,
        }
    }

    /// For figures from `bottom` to `top`, with headroom for labels.
    pub fn for_figures(label: String, bottom: f64, top: f64) -> Self {
        if top / bottom > 5.0 {
            Self::decades(label, bottom / 1.5, top * (top / bottom).powf(0.17).max(1.8))
        } else {
            Self::from_zero(label, top * 1.2)
        }
    }

    fn from_zero(label: String, high: f64) -> Self {
        let power = 10f64.powf((high / 8.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0, 10.0].into_iter().map(|digit| digit * power);
        let step = steps.find(|step| high / step <= 8.0).unwrap_or(high);
        let places = (0..=8).map(|n| f64::from(n) * step).filter(|&at| at <= high);
        Self {
            label,
            low: 0.0,
            high,
            logarithmic: false,
            ticks: places.map(Tick::number).collect(),
        }
    }

    fn decades(label: String, low: f64, high: f64) -> Self {
        let digits: &[f64] = if high / low > 500.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let places =
            (-9..12).flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
        let ticks = places.filter(|at| (low..=high).contains(at)).map(Tick::number).collect();
        Self { label, low, high, logarithmic: true, ticks }
    }

    pub fn doublings(label: String, low: f64, high: f64, name: fn(u64) -> String) -> Self {
        let [low, high] = [low, high].map(|end| end.max(1.0));
        let powers: Vec<_> = (0..62)
            .map(|shift| 1u64 << shift)
            .filter(|&at| (low..=high).contains(&(at as f64)))
            .collect();
        let kept = powers.iter().step_by(powers.len().div_ceil(7).max(1));
        let ticks = kept.map(|&at| Tick { at: at as f64, label: name(at) }).collect();
        Self { label, low: low / 1.15, high: high * 1.15, logarithmic: true, ticks }
    }

    /// For small whole numbers, with a tick at every fourth.
    pub fn counts(label: String, high: f64) -> Self {
        let ticks = (0..=8).map(|n| Tick::number(f64::from(4 * n))).collect();
        Self { label, low: -1.0, high: high.max(32.0) + 1.0, logarithmic: false, ticks }
    }

    /// With `names` at 0, 1, 2 and so on.
    pub fn names(label: String, names: impl Iterator<Item = String>) -> Self {
        let ticks: Vec<_> =
            (0..).zip(names).map(|(n, label)| Tick { at: f64::from(n), label }).collect();
        Self { label, low: -0.6, high: ticks.len() as f64 - 0.4, logarithmic: false, ticks }
    }
}
