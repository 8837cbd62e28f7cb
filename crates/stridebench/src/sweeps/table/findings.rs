//! Where a table belongs, for each order. Global memory asks nothing of a program, so another space
//! has to beat it clearly.

use std::collections::BTreeSet;

use clcore::{DeviceKind, units};
use serde::{Deserialize, Serialize};

use super::{ORDER, ORDERS, Order, SPACE, Space};
use crate::model::{
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, plateaus::FOOTPRINT, roughly},
    point::Point,
};

/// A space is clearly faster than another from this factor on.
const CLEARLY: f64 = 1.15;
/// On a CPU, another program can halve a point's speed for all of its few samples.
const CLEARLY_ON_A_CPU: f64 = 2.5;
/// A space that is this many times slower than global memory gets a warning.
const PITFALL: f64 = 2.0;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum TableFact {
    TableSpace { order: Order, choices: Vec<Choice>, pitfall: Option<Pitfall> },
}

/// The space to use for tables of neighbouring sizes.
#[derive(Serialize, Deserialize)]
pub struct Choice {
    space: Space,
    from_bytes: u64,
    to_bytes: u64,
    /// Its least speed over global memory's, among these sizes.
    gain: f64,
}

impl Choice {
    fn sizes(&self) -> String {
        let [from, to] = [self.from_bytes, self.to_bytes].map(units::binary);
        if from == to { format!("at {from}") } else { format!("from {from} to {to}") }
    }
}

/// The point that falls furthest behind global memory.
#[derive(Serialize, Deserialize)]
pub struct Pitfall {
    space: Space,
    footprint_bytes: u64,
    slowdown: f64,
}

impl Fact for TableFact {
    fn digest(&self) -> Digest {
        let Self::TableSpace { order, choices, .. } = self;
        let gains = choices.iter().filter(|choice| choice.space != Space::Global);
        let gains: Vec<_> =
            gains.map(|choice| format!("{} {}", choice.space, choice.sizes())).collect();
        let brief = format!(
            "{order}: {}",
            if gains.is_empty() { "global".into() } else { gains.join(", ") }
        );
        // A caption has room for one order.
        if *order == Order::Random { Digest::captioned(brief) } else { Digest::new(brief) }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    ORDERS.into_iter().filter_map(|order| of_order(evidence, order)).collect()
}

/// `None` if the run ended before this order.
fn of_order(evidence: &Evidence, order: Order) -> Option<Conclusion> {
    let points: Vec<_> = evidence.all.iter().filter(|p| p.get(ORDER) == Some(order)).collect();
    let sizes: BTreeSet<_> = points.iter().filter_map(|point| point.number(FOOTPRINT)).collect();
    let smallest = *sizes.first()?;
    let entries = match order {
        Order::Random => "random entries",
        Order::Neighbours => "neighbouring entries",
        Order::Same => "the same entry",
    };
    let about = format!("The space for {entries}");
    if points.iter().all(|point| point.get(SPACE) == Some(Space::Global)) {
        return Some(Conclusion::unclear(&about, "only global memory was measured"));
    }
    let rates = (points.iter().filter(|point| point.number(FOOTPRINT) == Some(smallest)))
        .filter_map(|point| Some(format!("{} {}", roughly(point.gb_per_s), point.label(SPACE)?)));
    let rates = Vec::from_iter(rates).join(", ");
    let rough = format!("{rates} (GB/s, {order}, {})", units::binary(smallest));
    let contests = sizes.iter().map(|&size| Contest::at(evidence, &points, size)).collect();
    Some(evidence.answer(&about, rough, of_contests(order, entries, contests)))
}

fn of_contests(
    order: Order,
    entries: &str,
    contests: Vec<Option<Contest>>,
) -> Result<Conclusion, &'static str> {
    let undecided = contests.iter().filter(|contest| contest.is_none()).count();
    if 2 * undecided >= contests.len() {
        return Err(NOISY);
    }
    let choices = merged(&contests);
    let pitfall = (contests.into_iter().flatten().filter_map(|contest| contest.pitfall))
        .max_by(|a, b| a.slowdown.total_cmp(&b.slowdown));

    let advice: Vec<_> = choices.iter().map(advice).collect();
    let mut message = format!("Where items read {entries}, use {}.", advice.join("; "));
    if let Some(Pitfall { space, footprint_bytes, slowdown }) = pitfall {
        let (name, size) = (name(space), units::binary(footprint_bytes));
        message += &format!(" At {size}, {name} is {slowdown:.1} times slower than global.");
    }
    if undecided > 0 {
        message += " The other sizes are too noisy to tell.";
    }
    Ok(Conclusion::found(TableFact::TableSpace { order, choices, pitfall }, message))
}

/// How the spaces compare at one size.
struct Contest {
    choice: Choice,
    pitfall: Option<Pitfall>,
}

impl Contest {
    /// `None` if noise leaves it open.
    fn at(evidence: &Evidence, points: &[&Point], size: u64) -> Option<Self> {
        let rivals = points.iter().copied().filter(|point| point.number(FOOTPRINT) == Some(size));
        let is_global = |point: &&Point| point.get(SPACE) == Some(Space::Global);
        let global = rivals.clone().find(is_global)?;
        let others = rivals.filter(|point| !is_global(point));
        let lead = |a: &Point, b: &Point| Estimate::rate(a) / Estimate::rate(b);
        let by_speed = |a: &&Point, b: &&Point| a.gb_per_s.total_cmp(&b.gb_per_s);
        let clearly = if evidence.device == DeviceKind::Cpu { CLEARLY_ON_A_CPU } else { CLEARLY };
        let ahead = others.clone().filter(|point| lead(point, global).low() >= clearly);
        let winner = ahead.max_by(by_speed).unwrap_or(global);
        let mut losers = others.clone().filter(|point| !std::ptr::eq(*point, winner));
        if losers.any(|point| lead(point, winner).high() >= clearly) {
            return None;
        }
        let behind = others.filter(|point| lead(global, point).low() >= PITFALL.max(clearly));
        let pitfall = behind.min_by(by_speed).and_then(|slowest| {
            let slowdown = lead(global, slowest).value;
            Some(Pitfall { space: slowest.get(SPACE)?, footprint_bytes: size, slowdown })
        });
        let gain = lead(winner, global).value;
        let choice = Choice { space: winner.get(SPACE)?, from_bytes: size, to_bytes: size, gain };
        Some(Self { choice, pitfall })
    }
}

/// Joins neighbouring sizes with one winner. A size that is left open parts them.
fn merged(contests: &[Option<Contest>]) -> Vec<Choice> {
    let winner = |contest: &Option<Contest>| contest.as_ref().map(|contest| contest.choice.space);
    let joined = |run: &[Option<Contest>]| {
        let (first, last) = (&run.first()?.as_ref()?.choice, &run.last()?.as_ref()?.choice);
        let gain = run.iter().flatten().map(|contest| contest.choice.gain).reduce(f64::min)?;
        Some(Choice { to_bytes: last.to_bytes, gain, ..*first })
    };
    contests.chunk_by(|a, b| winner(a) == winner(b)).filter_map(joined).collect()
}

fn name(space: Space) -> String {
    if space == Space::Image { "an image".into() } else { format!("{space} memory") }
}

fn advice(choice: &Choice) -> String {
    let Choice { space, from_bytes, to_bytes, gain } = *choice;
    let at_least = if from_bytes == to_bytes { "" } else { "at least " };
    let advice = format!("{} {}", name(space), choice.sizes());
    if space == Space::Global {
        return advice;
    }
    format!("{advice} ({at_least}{gain:.1} times as fast as global)")
}

#[cfg(test)]
mod tests {
    use super::{super::SWEEP, *};
    use crate::sweeps::testing::findings_of;

    /// Random lookups at 1 KiB, 4 KiB and so on.
    fn curves(rates: &[(Space, &[f64])]) -> Vec<Point> {
        let point = |space, n: usize, gb_per_s: f64| {
            let point = Point::new(1_000_000_000, vec![1.0 / gb_per_s]).at(SPACE, space);
            point.at(ORDER, Order::Random).at(FOOTPRINT, 1024 << (2 * n))
        };
        let curves = rates.iter().flat_map(|&(space, rates)| {
            rates.iter().enumerate().map(move |(n, &rate)| point(space, n, rate))
        });
        curves.collect()
    }

    fn sentences(all: &[Point]) -> String {
        findings_of(&SWEEP, all).iter().map(|found| found["message"].as_str().unwrap()).collect()
    }

    #[test]
    fn a_space_is_advised_only_where_it_clearly_beats_global_memory() {
        let points = curves(&[
            (Space::Global, &[40.0, 30.0, 20.0, 10.0]),
            (Space::Constant, &[8.0, 1.0]),
            (Space::Local, &[80.0, 90.0]),
            (Space::Image, &[20.0, 20.0, 22.0, 9.0]),
        ]);
        assert_eq!(
            sentences(&points),
            "Where items read random entries, use local memory from 1 KiB to 4 KiB (at least 2.0 \
             times as fast as global); global memory from 16 KiB to 64 KiB. At 4 KiB, constant \
             memory is 30.0 times slower than global."
        );
    }

    #[test]
    fn a_size_is_left_open_only_if_noise_could_change_its_winner() {
        let mut points =
            curves(&[(Space::Global, &[10.0; 3]), (Space::Local, &[10.0, 50.0, 10.0])]);
        points[4].spread = 0.5;
        assert!(sentences(&points).contains("local memory at 4 KiB (5.0 times as fast"));
        points[4].spread = 4.0;
        assert_eq!(
            sentences(&points),
            "Where items read random entries, use global memory at 1 KiB; global memory at 16 KiB. \
             The other sizes are too noisy to tell."
        );
        points[0].spread = 0.2;
        assert!(
            sentences(&points)
                .contains("noisy. Roughly 10 global, 10 local (GB/s, random, 1 KiB).")
        );
    }

    #[test]
    fn global_memory_alone_is_no_comparison() {
        let points = curves(&[(Space::Global, &[10.0; 3])]);
        assert!(sentences(&points).contains("unclear, since only global memory"));
    }
}
