//! What the curves mean. Everything here is a pure function of a report's points.

mod banks;
mod caches;
mod plateaus;
mod strides;
#[cfg(test)]
mod tests;

use clcore::{
    DeviceKind,
    units::{self, significant},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::report::{Direction, HostMemory, Point, Report, Sweep};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub code: String,
    pub sweep: Sweep,
    pub message: String,
    #[serde(flatten)]
    pub values: Map<String, Value>,
}

impl Finding {
    /// `values` is a JSON object.
    fn new(sweep: Sweep, code: &str, message: String, values: Value) -> Self {
        Self {
            code: code.into(),
            sweep,
            message,
            values: values.as_object().cloned().unwrap_or_default(),
        }
    }

    fn unclear(sweep: Sweep, about: &str, why: &str) -> Self {
        Self::new(
            sweep,
            "unclear",
            format!("{about}: unclear, since {why}."),
            json!({ "about": about.to_lowercase() }),
        )
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.values.get(key)?.as_f64()
    }
}

pub fn of(report: &Report) -> Vec<Finding> {
    if report.device.kind == DeviceKind::Simulator {
        let why = "a simulator's times say nothing about any memory";
        return Vec::from_iter(
            report.sweeps.keys().next().map(|&sweep| Finding::unclear(sweep, "Every finding", why)),
        );
    }
    let mut findings = Vec::new();
    for (&sweep, points) in report.sweeps.iter().filter(|(_, points)| !points.is_empty()) {
        let method = &report.methods[&sweep];
        match sweep {
            Sweep::Stride => {
                if report.points(Sweep::Stream).is_empty() {
                    findings.extend(
                        points
                            .iter()
                            .find(|point| point.setting.stride == Some(1))
                            .map(|point| peak(sweep, point)),
                    );
                }
                findings.extend(strides::costs(points));
                findings.push(strides::granularity(points, method));
            }
            Sweep::Stream => {
                findings.extend(
                    points
                        .iter()
                        .max_by(|a, b| a.gb_per_s.total_cmp(&b.gb_per_s))
                        .map(|best| peak(sweep, best)),
                );
            }
            Sweep::Offset => findings.push(strides::misalignment(points)),
            Sweep::Cache => findings.extend(caches::bandwidths(points)),
            Sweep::Latency => findings.extend(caches::levels(points, method, report.device.kind)),
            Sweep::Banks => findings.push(banks::count(points)),
            Sweep::Transfer => findings.extend(transfers(points)),
        }
    }
    findings
}

fn peak(sweep: Sweep, point: &Point) -> Finding {
    if point.cached {
        return Finding::unclear(
            sweep,
            "The memory's peak",
            "the arrays are small enough for a cache to help",
        );
    }
    let rate = significant(point.gb_per_s);
    let message = match point.setting.kernel {
        Some(kernel) => format!("Memory peaks at {rate} GB/s, in the {kernel} kernel."),
        None => format!("At stride 1, this kernel gets {rate} GB/s from memory."),
    };
    Finding::new(
        sweep,
        "peak",
        message,
        json!({ "gb_per_s": point.gb_per_s, "kernel": point.setting.kernel }),
    )
}

fn transfers(points: &[Point]) -> Vec<Finding> {
    let pinning = |(direction, place): (Direction, &str)| {
        let largest = |memory| {
            points.iter().rfind(|p| {
                (p.setting.direction, p.setting.memory) == (Some(direction), Some(memory))
            })
        };
        let (pinned, pageable) = (largest(HostMemory::Pinned)?, largest(HostMemory::Pageable)?);
        let size_bytes =
            pinned.setting.size_bytes.filter(|size| pageable.setting.size_bytes == Some(*size))?;
        let gain = pinned.gb_per_s / pageable.gb_per_s;
        let effect = match (gain - 1.0).abs() > 0.1 + pinned.spread + pageable.spread {
            true => format!("pinning makes it {gain:.2} times as fast"),
            false => "pinning makes no clear difference".into(),
        };
        let ([fast, slow], size) =
            ([pinned.gb_per_s, pageable.gb_per_s].map(significant), units::binary(size_bytes));
        let message = format!(
            "{size} to the {place} moves at {fast} GB/s pinned and {slow} pageable: {effect}."
        );
        let values = json!({
            "direction": direction, "size_bytes": size_bytes, "gain": gain,
            "pinned_gb_per_s": pinned.gb_per_s, "pageable_gb_per_s": pageable.gb_per_s,
        });
        Some(Finding::new(Sweep::Transfer, "pinning", message, values))
    };
    let launch = points.iter().find_map(|point| point.latency_ns).map(|ns| {
        let message = format!(
            "Launching an empty kernel and waiting for it takes {} µs.",
            significant(ns / 1e3)
        );
        Finding::new(Sweep::Transfer, "launch", message, json!({ "latency_ns": ns }))
    });
    [(Direction::ToDevice, "device"), (Direction::ToHost, "host")]
        .into_iter()
        .filter_map(pinning)
        .chain(launch)
        .collect()
}

fn at(points: &[Point], number: u64) -> Option<&Point> {
    points.iter().find(|point| point.setting.number() == Some(number))
}

/// Whether the typical point is too uncertain for a curve's shape to be trusted.
fn too_noisy(points: &[Point]) -> bool {
    clcore::timing::median(&points.iter().map(|point| point.spread).collect::<Vec<_>>()) > 0.15
}
