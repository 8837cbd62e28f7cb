//! The memory's peak.

use serde::{Deserialize, Serialize};

use super::KERNEL;
use crate::{
    findings::{Conclusion, Digest, Evidence, Fact},
    sweeps::walking::Peak,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum StreamFact {
    Peak(Peak),
}

impl Fact for StreamFact {
    fn digest(&self) -> Digest {
        let Self::Peak(peak) = self;
        peak.digest()
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion<StreamFact>> {
    let best = evidence.points.iter().max_by(|a, b| a.gb_per_s.total_cmp(&b.gb_per_s));
    Vec::from_iter(best.map(|best| Peak::conclude(best, best.get(KERNEL), StreamFact::Peak)))
}
