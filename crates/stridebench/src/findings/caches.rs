//! The cache levels, from the latency and the cache sweep.

use clcore::{
    DeviceKind,
    units::{binary, significant},
};
use serde_json::json;

use super::{
    Finding,
    plateaus::{self, Plateau, Rule},
    too_noisy,
};
use crate::report::{Method, Point, Sweep};

/// The far half of a GPU's cache spans less than a doubling, and is little faster than memory.
const FINE: Rule = Rule { shortest: 3, flat: 1.12, step: 1.2 };
/// A CPU's latencies are noisier, and the slow climbs between its levels have short ledges.
const COARSE: Rule = Rule { shortest: 4, flat: 1.2, step: 1.8 };
/// On a CPU, address translation alone can make memory this much slower as the footprint grows.
const TRANSLATION: f64 = 2.2;
/// A CPU's cache that is this much slower than the last one found is not the next one.
const LEVEL_MISSED: f64 = 8.0;
/// No CPU's first level is this large. Under a slow driver, its step drowns in the loop's own cost.
const FIRST_LEVEL_MISSED_BYTES: u64 = 256 << 10;

/// At least two plateaus of `cost`, or why not.
fn steps(
    points: &[Point],
    rule: &Rule,
    cost: fn(&Point) -> f64,
) -> Result<Vec<Plateau>, &'static str> {
    let curve: Vec<_> = points
        .iter()
        .filter_map(|point| Some((point.setting.footprint_bytes?, cost(point))))
        .collect();
    match plateaus::find(&curve, rule) {
        Some(found) if !too_noisy(points) && found.len() > 1 => Ok(found),
        Some(_) if !too_noisy(points) => Err("the curve shows no step between two flat stretches"),
        _ => Err("the curve is noisy or too short"),
    }
}

fn stretch(plateau: &Plateau) -> String {
    format!("from {} to {}", binary(plateau.first_bytes), binary(plateau.last_bytes))
}

pub fn levels(points: &[Point], method: &Method, kind: DeviceKind) -> Vec<Finding> {
    let on_gpu = kind == DeviceKind::Gpu;
    let found = match steps(points, if on_gpu { &FINE } else { &COARSE }, Point::value) {
        Ok(found) => found,
        Err(why) => return vec![Finding::unclear(Sweep::Latency, "The cache levels", why)],
    };
    let beyond = Some(method.beyond_cache_bytes);
    let outermost = points.iter().find(|point| point.setting.footprint_bytes >= beyond);
    let mut level = 0;
    let mut findings = Vec::new();
    for (n, plateau) in found.iter().enumerate() {
        let Plateau { cost, first_bytes, last_bytes, capacity_bytes } = *plateau;
        let (latency, size, evidence) =
            (significant(cost), binary(capacity_bytes), stretch(plateau));
        let mut values =
            json!({ "latency_ns": cost, "from_bytes": first_bytes, "to_bytes": last_bytes });
        let is_memory = capacity_bytes >= method.beyond_cache_bytes
            || (!on_gpu && outermost.is_some_and(|point| point.value() < TRANSLATION * cost));
        let (code, message) = if is_memory {
            ("memory_latency", format!("Memory answers in {latency} ns (flat {evidence})."))
        } else if kind == DeviceKind::Cpu && found[0].capacity_bytes > FIRST_LEVEL_MISSED_BYTES {
            if n == 0 {
                let why = "the first step comes too late to be the first level's";
                findings.push(Finding::unclear(Sweep::Latency, "The cache levels", why));
            }
            continue;
        } else if n + 1 < found.len() {
            if !on_gpu && n > 0 && cost > LEVEL_MISSED * found[n - 1].cost {
                let why = "a level without a flat stretch may lie between";
                findings.push(Finding::unclear(Sweep::Latency, "The further levels", why));
                break;
            }
            // A further level would be several times larger; half of a split cache is not.
            let far = on_gpu && n > 1 && capacity_bytes <= 5 * found[n - 1].capacity_bytes / 2;
            level += usize::from(!far);
            (values["level"], values["far"], values["size_bytes"]) =
                (json!(level), json!(far), json!(capacity_bytes));
            let name = if far {
                format!("With its far part, level {level}")
            } else {
                format!("Cache level {level}")
            };
            (
                "cache_level",
                format!("{name} holds about {size}, at {latency} ns a load (flat {evidence})."),
            )
        } else {
            (
                "last_level",
                format!(
                    "The next level answers in {latency} ns ({evidence}); whether it is memory is unclear."
                ),
            )
        };
        findings.push(Finding::new(Sweep::Latency, code, message, values));
        if is_memory {
            break;
        }
    }
    findings
}

pub fn bandwidths(points: &[Point]) -> Vec<Finding> {
    let finding = |plateau: &Plateau| {
        let message = format!(
            "Footprints {} read at {} GB/s.",
            stretch(plateau),
            significant(1.0 / plateau.cost)
        );
        let values = json!({ "gb_per_s": 1.0 / plateau.cost, "from_bytes": plateau.first_bytes, "to_bytes": plateau.last_bytes });
        Finding::new(Sweep::Cache, "level_bandwidth", message, values)
    };
    match steps(points, &FINE, |point| 1.0 / point.gb_per_s) {
        Ok(found) => found.iter().map(finding).collect(),
        Err(why) => vec![Finding::unclear(Sweep::Cache, "Each level's bandwidth", why)],
    }
}
