//! Each level's bandwidth.

use clcore::{
    DeviceKind,
    units::{binary, significant},
};
use serde::{Deserialize, Serialize};

use crate::model::{
    findings::{
        Conclusion, Digest, Evidence, Fact, Level,
        plateaus::{self, FINE, Plateau},
    },
    point::GB_PER_S,
};

/// No CPU's first level is smaller. A step before it is a change in the speed of a shared core.
const SMALLEST_CPU_CACHE_BYTES: u64 = 16 << 10;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum CacheFact {
    LevelBandwidth { gb_per_s: f64, from_bytes: u64, to_bytes: u64 },
}

impl Fact for CacheFact {
    fn digest(&self) -> Digest {
        let Self::LevelBandwidth { gb_per_s, from_bytes, to_bytes } = *self;
        let rate = format!("{} GB/s", significant(gb_per_s));
        Digest {
            brief: format!("{rate} from {} to {}", binary(from_bytes), binary(to_bytes)),
            caption: Some(rate),
            rule: None,
            level: Some(Level {
                from: from_bytes,
                to: to_bytes,
                height: gb_per_s,
                size_bytes: None,
                narrow: false,
            }),
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let is_level = |plateau: &&Plateau| {
        evidence.device != DeviceKind::Cpu || plateau.capacity_bytes >= SMALLEST_CPU_CACHE_BYTES
    };
    match evidence.unless_busy(plateaus::find(evidence, &FINE, |point| 1.0 / point.gb_per_s)) {
        Ok(found) => found.iter().filter(is_level).map(bandwidth).collect(),
        Err(why) => {
            let rough = plateaus::rough_ends(evidence.all, GB_PER_S);
            vec![Conclusion::unclear("Each level's bandwidth", &why).with_rough(rough)]
        }
    }
}

fn bandwidth(plateau: &Plateau) -> Conclusion {
    let gb_per_s = 1.0 / plateau.cost;
    let message =
        format!("Footprints {} read at {} GB/s.", plateau.stretch(), significant(gb_per_s));
    let fact = CacheFact::LevelBandwidth {
        gb_per_s,
        from_bytes: plateau.first_bytes,
        to_bytes: plateau.last_bytes,
    };
    Conclusion::found(fact, message)
}
