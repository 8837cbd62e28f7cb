//! What pinning gains, whether the two directions overlap, and what a launch costs.

use clcore::units::{binary, significant};
use serde::{Deserialize, Serialize};

use super::{DIRECTION, Direction, HostMemory, MEMORY, SIZE, is_launch};
use crate::model::{
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
    point::{NANOSECONDS, Point},
};

/// Two sets of copies that do the same thing, one after the other, can differ by this much.
const DRIFT: f64 = 0.3;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum TransferFact {
    Pinning {
        direction: Direction,
        size_bytes: u64,
        gain: f64,
        pinned_gb_per_s: f64,
        pageable_gb_per_s: f64,
    },
    BothDirections {
        size_bytes: u64,
        gain: f64,
        gb_per_s: f64,
        /// Of the same two copies, one after the other.
        in_turn_gb_per_s: f64,
    },
    Launch {
        latency_ns: f64,
    },
}

fn destination(direction: Direction) -> &'static str {
    match direction {
        Direction::ToDevice => "device",
        Direction::ToHost => "host",
        Direction::Both => "device and the host",
    }
}

impl Fact for TransferFact {
    fn digest(&self) -> Digest {
        match *self {
            Self::Pinning { direction, gain, pinned_gb_per_s, pageable_gb_per_s, .. } => {
                let place = destination(direction);
                let [pinned, pageable] = [pinned_gb_per_s, pageable_gb_per_s].map(significant);
                Digest {
                    caption: Some(format!("pinning ×{gain:.1} to {place}")),
                    ..Digest::new(format!(
                        "to the {place}: {pinned} GB/s pinned, {pageable} pageable"
                    ))
                }
            }
            Self::BothDirections { gb_per_s, .. } => {
                Digest::new(format!("both at once: {} GB/s", significant(gb_per_s)))
            }
            Self::Launch { latency_ns } => {
                Digest::new(format!("an empty launch takes {} µs", significant(latency_ns / 1e3)))
            }
        }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let directions = [Direction::ToDevice, Direction::ToHost].into_iter();
    let launch = evidence.all.iter().find(|p| is_launch(p)).map(|point| launch(evidence, point));
    let pinning = directions.filter_map(|direction| pinning(evidence, direction));
    pinning.chain(launch).chain(both_directions(evidence)).collect()
}

fn largest<'a>(
    evidence: &Evidence<'a>,
    direction: Direction,
    memory: HostMemory,
) -> Option<&'a Point> {
    let mut points = evidence.all.iter();
    points
        .rfind(|point| point.get(DIRECTION) == Some(direction) && point.get(MEMORY) == Some(memory))
}

/// What a `gain` among these `points` comes to. `subject` is what it makes faster.
fn effect(
    evidence: &Evidence,
    gain: Estimate,
    points: &[&Point],
    subject: &str,
) -> Result<String, &'static str> {
    let alike = 1.0 / (1.0 + DRIFT)..=1.0 + DRIFT;
    if gain.low() > *alike.end() || gain.high() < *alike.start() {
        Ok(format!("makes {subject} {:.2} times as fast", gain.value))
    } else if alike.contains(&gain.value) && points.iter().all(|point| evidence.is_steady(point)) {
        Ok("makes no clear difference".into())
    } else {
        Err(NOISY)
    }
}

fn pinning(evidence: &Evidence, direction: Direction) -> Option<Conclusion> {
    let pinned = largest(evidence, direction, HostMemory::Pinned)?;
    let pageable = largest(evidence, direction, HostMemory::Pageable)?;
    let size_bytes = pinned.number(SIZE).filter(|&size| pageable.number(SIZE) == Some(size))?;
    let place = destination(direction);
    let gain = Estimate::rate(pinned) / Estimate::rate(pageable);
    let found = effect(evidence, gain, &[pinned, pageable], "it").map(|effect| {
        let message = format!(
            "{} to the {place} moves at {} GB/s pinned and {} pageable: pinning {effect}.",
            binary(size_bytes),
            significant(pinned.gb_per_s),
            significant(pageable.gb_per_s)
        );
        let fact = TransferFact::Pinning {
            direction,
            size_bytes,
            gain: gain.value,
            pinned_gb_per_s: pinned.gb_per_s,
            pageable_gb_per_s: pageable.gb_per_s,
        };
        Conclusion::found(fact, message)
    });
    let [fixed, movable] = [pinned.gb_per_s, pageable.gb_per_s].map(roughly);
    let rough = format!("{fixed} GB/s to the {place} pinned, {movable} pageable");
    Some(evidence.answer(&format!("The gain from pinning, to the {place}"), rough, found))
}

fn both_directions(evidence: &Evidence) -> Option<Conclusion> {
    let pinned = |direction| largest(evidence, direction, HostMemory::Pinned);
    let both = pinned(Direction::Both)?;
    let [there, back] = [pinned(Direction::ToDevice)?, pinned(Direction::ToHost)?];
    let is_size_of_each = |&size: &u64| [there, back].iter().all(|p| p.number(SIZE) == Some(size));
    let size_bytes = both.number(SIZE).filter(is_size_of_each)?;
    let in_turn_gb_per_s = 2.0 / (1.0 / there.gb_per_s + 1.0 / back.gb_per_s);
    let gain =
        Estimate::rate(both) / Estimate::new(in_turn_gb_per_s, there.spread.max(back.spread));
    let found = effect(evidence, gain, &[both, there, back], "them").map(|effect| {
        let message = format!(
            "Pinned copies of {} each way move {} GB/s in all at once, and {} in turn: \
             overlapping {effect}.",
            binary(size_bytes),
            significant(both.gb_per_s),
            significant(in_turn_gb_per_s)
        );
        let (gain, gb_per_s) = (gain.value, both.gb_per_s);
        let fact = TransferFact::BothDirections { size_bytes, gain, gb_per_s, in_turn_gb_per_s };
        Conclusion::found(fact, message)
    });
    let rough = format!("{} GB/s both ways at once", roughly(both.gb_per_s));
    Some(evidence.answer("The gain from copying both ways at once", rough, found))
}

fn launch(evidence: &Evidence, point: &Point) -> Conclusion {
    let found = evidence.figure(point, NANOSECONDS).map(|latency| {
        let message = format!(
            "Launching an empty kernel and waiting for it takes {} µs.",
            significant(latency.value / 1e3)
        );
        Conclusion::found(TransferFact::Launch { latency_ns: latency.value }, message)
    });
    let rough = format!("{} µs for an empty launch", roughly(point.figure(NANOSECONDS) / 1e3));
    evidence.answer("The cost of a launch", rough, found)
}
