//! One sweep as curves on two axes, for the terminal and the SVG alike.

use clcore::{timing::quantile, units};

use crate::report::{Direction, HostMemory, Operation, Point, Report, Sweep};

pub struct Panel {
    pub sweep: Sweep,
    pub title: &'static str,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
}

#[derive(Clone)]
pub struct Axis {
    pub label: &'static str,
    pub low: f64,
    pub high: f64,
    logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
}

pub struct Curve {
    /// The index of its report.
    pub device: usize,
    /// Which kind of transfer it is.
    pub transfer: Option<(Direction, HostMemory)>,
    pub marks: Vec<Mark>,
}

/// A point, with the values at its samples' quartiles.
pub struct Mark {
    pub x: f64,
    pub y: f64,
    pub quartiles: [f64; 2],
}

impl Axis {
    /// How far along `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let scale = |value: f64| if self.logarithmic { value.ln() } else { value };
        ((scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))).clamp(0.0, 1.0)
    }

    fn linear(label: &'static str, high: f64) -> Self {
        let power = 10f64.powf((high / 8.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|step| high / step <= 8.0)
            .unwrap_or(high);
        let ticks = (0..=8)
            .map(|n| f64::from(n) * step)
            .filter(|&at| at <= high)
            .map(|at| (at, plain(at)))
            .collect();
        Self { label, low: 0.0, high, logarithmic: false, ticks }
    }

    fn decades(label: &'static str, low: f64, high: f64) -> Self {
        let digits: &[f64] = if high / low > 500.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let ticks =
            (-9..12).flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
        let ticks =
            ticks.filter(|at| (low..=high).contains(at)).map(|at| (at, plain(at))).collect();
        Self { label, low, high, logarithmic: true, ticks }
    }

    fn doublings(label: &'static str, low: f64, high: f64, name: fn(u64) -> String) -> Self {
        let all: Vec<_> = (0..62)
            .map(|shift| 1u64 << shift)
            .filter(|&at| (low..=high).contains(&(at as f64)))
            .collect();
        let ticks = all
            .iter()
            .step_by(all.len().div_ceil(7).max(1))
            .map(|&at| (at as f64, name(at)))
            .collect();
        Self { label, low: low / 1.15, high: high * 1.15, logarithmic: true, ticks }
    }
}

fn plain(value: f64) -> String {
    format!("{value:.9}").trim_end_matches('0').trim_end_matches('.').into()
}

/// `None` for a point with no place in the picture, which a damaged file may also hold.
fn mark(point: &Point) -> Option<Mark> {
    let stream = || {
        Operation::STREAMS
            .iter()
            .position(|&kernel| Some(kernel) == point.setting.kernel)
            .map(|n| n as u64)
    };
    let (x, y) = (point.setting.number().or_else(stream)? as f64, point.value());
    let scaled = |q| {
        let longer = quantile(&point.samples_s, q) / point.time_s;
        Some(if point.latency_ns.is_some() { y * longer } else { y / longer })
            .filter(|value| value.is_normal())
            .unwrap_or(y)
    };
    (1e-9..1e12).contains(&y).then(|| Mark { x, y, quartiles: [0.25, 0.75].map(scaled) })
}

impl Panel {
    pub fn of(sweep: Sweep, reports: &[&Report]) -> Option<Self> {
        let mut curves = Vec::new();
        for (device, report) in reports.iter().enumerate() {
            let kind = |point: &Point| point.setting.direction.zip(point.setting.memory);
            for points in report.points(sweep).chunk_by(|a, b| kind(a) == kind(b)) {
                curves.push(Curve {
                    device,
                    transfer: kind(&points[0]),
                    marks: points.iter().filter_map(mark).collect(),
                });
            }
        }
        curves.retain(|curve| !curve.marks.is_empty());
        let range = |of: fn(&Mark) -> f64| {
            let values = curves.iter().flat_map(|curve| &curve.marks).map(of);
            Some((values.clone().reduce(f64::min)?, values.reduce(f64::max)?))
        };
        let ((left, right), (bottom, top)) = (range(|mark| mark.x)?, range(|mark| mark.y)?);
        let sizes = |label| Axis::doublings(label, left.max(1.0), right.max(1.0), units::binary);
        let counts = |label| {
            let ticks = (0..=8).map(|n| (f64::from(4 * n), (4 * n).to_string())).collect();
            Axis { label, low: -1.0, high: right.max(32.0) + 1.0, logarithmic: false, ticks }
        };
        let (title, x) = match sweep {
            Sweep::Stride => (
                "Strided access",
                Axis::doublings("stride (elements)", left.max(1.0), right.max(1.0), |n| {
                    n.to_string()
                }),
            ),
            Sweep::Stream => {
                let ticks = (0..)
                    .zip(Operation::STREAMS)
                    .map(|(n, kernel)| (f64::from(n), kernel.to_string()))
                    .collect();
                (
                    "Streams",
                    Axis { label: "kernel", low: -0.6, high: 6.6, logarithmic: false, ticks },
                )
            }
            Sweep::Offset => ("Misaligned start", counts("offset (elements)")),
            Sweep::Cache => ("Read bandwidth by footprint", sizes("footprint")),
            Sweep::Latency => ("Latency by footprint", sizes("footprint")),
            Sweep::Banks => ("Local memory", counts("stride (words; 0 is a broadcast)")),
            Sweep::Transfer => ("Host transfers", sizes("size of a copy")),
        };
        let label = if sweep == Sweep::Latency { "latency (ns)" } else { "bandwidth (GB/s)" };
        let y = if top / bottom > 5.0 {
            // The headroom is for labels, so it grows with the range.
            Axis::decades(label, bottom / 1.5, top * (top / bottom).powf(0.17).max(1.8))
        } else {
            Axis::linear(label, top * 1.2)
        };
        Some(Self { sweep, title, x, y, curves })
    }
}
