//! The cache levels.

use clcore::{
    DeviceKind,
    units::{binary, significant},
};
use serde::{Deserialize, Serialize};

use crate::{
    findings::{
        Conclusion, Digest, Evidence, Fact, Level,
        plateaus::{self, FINE, FOOTPRINT, Plateau, Rule},
    },
    point::NANOSECONDS,
};

/// A CPU's latencies are noisier, and the slow climbs between its levels have short ledges.
const COARSE: Rule = Rule { shortest: 4, flat: 1.2, step: 1.8 };
/// On a CPU, address translation alone can make memory this much slower as the footprint grows.
const TRANSLATION: f64 = 2.2;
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
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion<LatencyFact>> {
    let on_gpu = evidence.device == DeviceKind::Gpu;
    let rule = if on_gpu { &FINE } else { &COARSE };
    let found = match plateaus::find(evidence, rule, |point| point.figure(NANOSECONDS)) {
        Ok(found) => found,
        Err(why) => return vec![Conclusion::unclear("The cache levels", why)],
    };
    let memory = found.iter().position(|plateau| is_memory(evidence, plateau));
    let outermost = memory.unwrap_or(found.len() - 1);
    if evidence.device == DeviceKind::Cpu && found[0].capacity_bytes > FIRST_LEVEL_MISSED_BYTES {
        let why = "the first step comes too late to be the first level's";
        let unclear = (outermost > 0).then(|| Conclusion::unclear("The cache levels", why));
        return unclear.into_iter().chain(memory.map(|n| memory_latency(&found[n]))).collect();
    }
    let mut conclusions = Vec::new();
    let mut level = 0;
    for (n, plateau) in found[..outermost].iter().enumerate() {
        if !on_gpu && n > 0 && plateau.cost > LEVEL_MISSED * found[n - 1].cost {
            let why = "a level without a flat stretch may lie between";
            conclusions.push(Conclusion::unclear("The further levels", why));
            return conclusions;
        }
        // A further level would be several times larger; half of a split cache is not.
        let far = on_gpu && n > 1 && plateau.capacity_bytes <= 5 * found[n - 1].capacity_bytes / 2;
        level += u32::from(!far);
        conclusions.push(cache_level(plateau, level, far));
    }
    let last = &found[outermost];
    conclusions.push(if memory.is_some() { memory_latency(last) } else { last_level(last) });
    conclusions
}

fn is_memory(evidence: &Evidence, plateau: &Plateau) -> bool {
    let beyond_caches = evidence.method.beyond_cache_bytes;
    let first_beyond =
        evidence.points.iter().find(|point| point.number(FOOTPRINT) >= Some(beyond_caches));
    let only_translation_follows =
        first_beyond.is_some_and(|point| point.figure(NANOSECONDS) < TRANSLATION * plateau.cost);
    plateau.capacity_bytes >= beyond_caches
        || (evidence.device != DeviceKind::Gpu && only_translation_follows)
}

fn cache_level(plateau: &Plateau, level: u32, far: bool) -> Conclusion<LatencyFact> {
    let flat = Flat::of(plateau);
    let size_bytes = plateau.capacity_bytes;
    let name = if far { "With its far part, level" } else { "Cache level" };
    let message = format!(
        "{name} {level} holds about {}, at {} a load (flat {}).",
        binary(size_bytes),
        flat.time(),
        plateau.stretch()
    );
    Conclusion::found(LatencyFact::CacheLevel { flat, level, far, size_bytes }, message)
}

fn memory_latency(plateau: &Plateau) -> Conclusion<LatencyFact> {
    let flat = Flat::of(plateau);
    let message = format!("Memory answers in {} (flat {}).", flat.time(), plateau.stretch());
    Conclusion::found(LatencyFact::MemoryLatency(flat), message)
}

fn last_level(plateau: &Plateau) -> Conclusion<LatencyFact> {
    let flat = Flat::of(plateau);
    let message = format!(
        "The next level answers in {} ({}); whether it is memory is unclear.",
        flat.time(),
        plateau.stretch()
    );
    Conclusion::found(LatencyFact::LastLevel(flat), message)
}
