//! The cache levels, and local memory.

use clcore::{
    DeviceKind,
    units::{binary, significant},
};
use serde::{Deserialize, Serialize};

use super::is_local;
use crate::model::{
    findings::{
        Conclusion, Digest, Evidence, Fact, Level,
        plateaus::{self, FINE, FOOTPRINT, Plateau, Rule},
        roughly,
    },
    point::{NANOSECONDS, Point},
};

/// A CPU's latencies are noisier, and the slow climbs between its levels have short ledges.
const COARSE: Rule = Rule { shortest: 4, flat: 1.2, step: 1.8, ragged_end: true };
/// No CPU's cache is this slow. The first plateau beyond it is memory, and any further step is the
/// cost of translating addresses, which grows with the footprint.
const SLOWEST_CPU_CACHE_NS: f64 = 55.0;
/// A size is given only if it is right to this factor.
const SIZE_FACTOR: f64 = 1.5;
/// A CPU's cache that is this much slower than the last one found is not the next one.
const LEVEL_MISSED: f64 = 8.0;
/// No CPU's first level is this large. Under a slow driver, its step drowns in the loop's own cost.
const FIRST_LEVEL_MISSED_BYTES: u64 = 256 << 10;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum LatencyFact {
    CacheLevel {
        #[serde(flatten)]
        flat: Flat,
        level: u32,
        /// Whether this is the distant half of a cache that is split in two.
        far: bool,
        size_bytes: u64,
    },
    MemoryLatency(Flat),
    /// The last plateau, which may or may not be memory.
    LastLevel(Flat),
    LocalLatency {
        latency_ns: f64,
    },
}

/// A latency, and the footprints at which it was seen.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Flat {
    latency_ns: f64,
    from_bytes: u64,
    to_bytes: u64,
}

impl Flat {
    fn of(plateau: &Plateau) -> Self {
        Self {
            latency_ns: plateau.cost,
            from_bytes: plateau.first_bytes,
            to_bytes: plateau.last_bytes,
        }
    }

    fn level(self) -> Level {
        Level {
            from: self.from_bytes,
            to: self.to_bytes,
            height: self.latency_ns,
            size_bytes: None,
            narrow: false,
        }
    }

    fn time(self) -> String {
        format!("{} ns", significant(self.latency_ns))
    }
}

impl Fact for LatencyFact {
    fn digest(&self) -> Digest {
        match *self {
            Self::CacheLevel { flat, level, far, size_bytes } => {
                let size = binary(size_bytes);
                let part = if far { " with its far part" } else { "" };
                Digest {
                    brief: format!("level {level}{part}: {size} at {}", flat.time()),
                    caption: Some(size),
                    rule: Some(size_bytes),
                    level: Some(Level {
                        size_bytes: Some(size_bytes),
                        narrow: far,
                        ..flat.level()
                    }),
                }
            }
            Self::MemoryLatency(flat) => Digest {
                level: Some(flat.level()),
                ..Digest::captioned(format!("memory {}", flat.time()))
            },
            Self::LastLevel(flat) => Digest {
                level: Some(flat.level()),
                ..Digest::new(format!("the next level, which may be memory: {}", flat.time()))
            },
            Self::LocalLatency { latency_ns } => {
                Digest::captioned(format!("local memory {} ns", significant(latency_ns)))
            }
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    // Local memory comes after the curve, and is no level of it.
    let (curve, local) = evidence.all.split_at(evidence.all.partition_point(|p| !is_local(p)));
    // A cache's size hangs on single points, so those must be quiet. Beyond a CPU's caches there is
    // only one latency left to find, and steady points will do.
    let largest_cache = evidence.method.beyond_cache_bytes / 4;
    let counts = |point: &&Point| {
        let is_beyond = point.number(FOOTPRINT) > Some(largest_cache);
        !point.noisy || (evidence.device == DeviceKind::Cpu && is_beyond)
    };
    let points = evidence.points.iter().copied().filter(|p| !is_local(p)).filter(counts).collect();
    let mut conclusions = levels(&Evidence { points, all: curve, ..*evidence });
    conclusions.extend(local.first().map(|point| local_latency(evidence, point)));
    conclusions
}

fn local_latency(evidence: &Evidence, point: &Point) -> Conclusion {
    let on_cpu = evidence.device == DeviceKind::Cpu;
    let remark = if on_cpu { "; on a CPU it is ordinary cached memory" } else { "" };
    let found = evidence.figure(point, NANOSECONDS).map(|latency| {
        let (time, ends) = (significant(latency.value), latency.ends());
        let message = format!("Local memory answers in {time} ns{ends}{remark}.");
        Conclusion::found(LatencyFact::LocalLatency { latency_ns: latency.value }, message)
    });
    let rough = format!("{} ns in local memory", roughly(point.figure(NANOSECONDS)));
    evidence.answer("Local memory's latency", rough, found)
}

fn levels(evidence: &Evidence) -> Vec<Conclusion> {
    let on_gpu = evidence.device == DeviceKind::Gpu;
    let rule = if on_gpu { &FINE } else { &COARSE };
    let found = plateaus::find(evidence, rule, |point| point.figure(NANOSECONDS));
    let found = match evidence.unless_busy(found) {
        Ok(found) => found,
        Err(why) => {
            let rough = plateaus::rough_ends(evidence.all, NANOSECONDS);
            return vec![Conclusion::unclear("The cache levels", &why).with_rough(rough)];
        }
    };
    let memory = found.iter().position(|plateau| plateau.is_flat && is_memory(evidence, plateau));
    let outermost = memory.unwrap_or(found.len() - 1);
    let mut conclusions = Vec::new();
    let mut level = 0;
    for n in 0..outermost {
        if let Some(why) = doubt_about_level(evidence, &found, n) {
            let about = if n == 0 { "The cache levels" } else { "The further levels" };
            conclusions.push(Conclusion::unclear(about, why));
            conclusions.extend(memory.map(|n| memory_latency(&found[n])));
            return conclusions;
        }
        // A further level would be several times larger; half of a split cache is not.
        let far = on_gpu && n > 1 && found[n].capacity_bytes <= 5 * found[n - 1].capacity_bytes / 2;
        level += u32::from(!far);
        conclusions.push(match size(evidence, &found[n], level) {
            Ok(size_bytes) => cache_level(&found[n], level, far, size_bytes),
            Err(why) => {
                let (held, time) = (binary(found[n].capacity_bytes), roughly(found[n].cost));
                Conclusion::unclear(&format!("The size of level {level}"), &why)
                    .with_rough(format!("{time} ns in level {level}, up to {held}"))
            }
        });
    }
    let last = &found[outermost];
    if outermost == 0 {
        conclusions.push(Conclusion::unclear(
            "The cache levels",
            "no cache has a flat stretch of quiet points",
        ));
    }
    conclusions.push(match memory {
        Some(_) => memory_latency(last),
        None if last.is_flat => last_level(last),
        None => {
            Conclusion::unclear("The further levels", "none has a flat stretch of quiet points")
        }
    });
    conclusions
}

fn is_memory(evidence: &Evidence, plateau: &Plateau) -> bool {
    // No cache is taken to hold more than a quarter of that size.
    plateau.capacity_bytes >= evidence.method.beyond_cache_bytes / 2
        || (evidence.device == DeviceKind::Cpu && plateau.cost > SLOWEST_CPU_CACHE_NS)
}

/// Why plateau `n` may not be the level that its place in the curve suggests.
fn doubt_about_level(evidence: &Evidence, found: &[Plateau], n: usize) -> Option<&'static str> {
    let plateau = &found[n];
    let on_cpu = evidence.device == DeviceKind::Cpu;
    if plateau.follows_a_gap {
        Some("a level may hide among the noisy points")
    } else if on_cpu && n == 0 && plateau.capacity_bytes > FIRST_LEVEL_MISSED_BYTES {
        Some("the first step comes too late to be the first level's")
    } else if evidence.device != DeviceKind::Gpu
        && n > 0
        && plateau.cost > LEVEL_MISSED * found[n - 1].cost
    {
        Some("a level without a flat stretch may lie between")
    } else {
        None
    }
}

/// The size of the cache behind `plateau`, or why it is unclear.
fn size(evidence: &Evidence, plateau: &Plateau, level: u32) -> Result<u64, String> {
    let held = plateau.capacity_bytes;
    let is_near = |small: u64, large: u64| large as f64 <= SIZE_FACTOR * small as f64;
    // Other cores and other machines' guests take most of a CPU's last level.
    let reported = evidence.method.reported_cache_bytes;
    let is_shared = evidence.device == DeviceKind::Cpu && level >= 3;
    if let Some(reported) = reported.filter(|&reported| is_shared && !is_near(held, reported)) {
        let [held, reported] = [held, reported].map(binary);
        return Err(format!("this program got {held} of a cache that is reported as {reported}"));
    }
    let Some(outgrown) = plateau.blurred_until_bytes else { return Ok(held) };
    let mut footprints = evidence.all.iter().filter_map(|point| point.number(FOOTPRINT));
    let near_both_ends =
        |&size: &u64| size >= held && is_near(held, size) && is_near(size, outgrown);
    footprints.find(near_both_ends).ok_or_else(|| {
        format!("it ends among noisy points, between {} and {}", binary(held), binary(outgrown))
    })
}

fn cache_level(plateau: &Plateau, level: u32, far: bool, size_bytes: u64) -> Conclusion {
    let flat = Flat::of(plateau);
    let name = if far { "With its far part, level" } else { "Cache level" };
    let message = format!(
        "{name} {level} holds about {}, at {} a load (flat {}).",
        binary(size_bytes),
        flat.time(),
        plateau.stretch()
    );
    Conclusion::found(LatencyFact::CacheLevel { flat, level, far, size_bytes }, message)
}

fn memory_latency(plateau: &Plateau) -> Conclusion {
    let flat = Flat::of(plateau);
    let message = format!("Memory answers in {} (flat {}).", flat.time(), plateau.stretch());
    Conclusion::found(LatencyFact::MemoryLatency(flat), message)
}

fn last_level(plateau: &Plateau) -> Conclusion {
    let flat = Flat::of(plateau);
    let message = format!(
        "The next level answers in {} ({}); whether it is memory is unclear.",
        flat.time(),
        plateau.stretch()
    );
    Conclusion::found(LatencyFact::LastLevel(flat), message)
}
