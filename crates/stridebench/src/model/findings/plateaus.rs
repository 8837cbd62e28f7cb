//! The flat stretches of a cost that rises in steps with the footprint.

use std::ops::Range;

use clcore::{timing::median, units::binary};

use super::{Evidence, NOISY, roughly};
use crate::model::point::{Key, Point, Unit};

pub const FOOTPRINT: Key = Key::size("footprint_bytes");

/// The far half of a GPU's cache spans less than a doubling, and is little faster than memory.
pub const FINE: Rule = Rule { shortest: 3, flat: 1.12, step: 1.2, ragged_end: false };

/// A step is steep: somewhere it climbs by this factor within three points. Address translation
/// also raises the cost, but gently.
const STEEP: f64 = 1.2;
/// A level that costs this many times its plateau is overfull, however slow the next one is.
const OVERFULL: f64 = 2.5;
/// A cost that drops by this factor as the footprint grows was disturbed.
const RELAPSE: f64 = 1.4;

/// A cost this far along from one plateau to the next, by ratios, has clearly left the first.
const NEARLY_THERE: f64 = 0.8;

/// What counts as a plateau.
pub struct Rule {
    /// It has at least this many points,
    pub shortest: usize,
    /// which lie within this factor of each other,
    pub flat: f64,
    /// and it costs at least this many times the one before.
    pub step: f64,
    /// Whether the curve's far end may be in disorder without spoiling its start. Other machines'
    /// guests disturb a CPU's shared cache and its memory, but not a core's own caches.
    pub ragged_end: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Plateau {
    /// The median cost on its longest flat stretch, and that stretch's ends.
    pub cost: f64,
    pub first_bytes: u64,
    pub last_bytes: u64,
    /// The largest footprint whose cost is nearer to this plateau than to the next.
    pub capacity_bytes: u64,
    /// The first steady footprint that has clearly outgrown it, if noisy ones lie between. Its true
    /// end may then be anywhere up to there.
    pub blurred_until_bytes: Option<u64>,
    /// Whether a run of noisy points before it is long enough to hide another plateau.
    pub follows_a_gap: bool,
    /// False for a ragged end, which only shows that the plateau before it has been outgrown.
    pub is_flat: bool,
}

impl Plateau {
    /// Where it was seen, for a sentence.
    pub fn stretch(&self) -> String {
        format!("from {} to {}", binary(self.first_bytes), binary(self.last_bytes))
    }
}

/// Flat stretches with no step between them, by their places in the curve.
struct Level {
    places: Range<usize>,
    /// The longest of the stretches, and its median cost.
    flattest: Range<usize>,
    cost: f64,
}

/// At least two plateaus of `cost`, or why there are not.
pub fn find(
    evidence: &Evidence,
    rule: &Rule,
    cost: fn(&Point) -> f64,
) -> Result<Vec<Plateau>, &'static str> {
    let (footprints, raw): (Vec<u64>, Vec<f64>) = (evidence.points.iter())
        .filter_map(|point| Some((point.number(FOOTPRINT)?, cost(point))))
        .unzip();
    let mut costs = smooth(&raw);
    if rule.ragged_end {
        costs.truncate(first_relapse(&costs).unwrap_or(costs.len()));
    }
    let mut levels = levels(&costs, rule);
    let on_plateaus: usize = levels.iter().map(|level| level.places.len()).sum();
    // No cache makes the cost fall, or leaves most points off any plateau.
    if first_relapse(&costs).is_some() || 2 * on_plateaus < costs.len() {
        return Err("the curve does not rise in steps");
    }
    if levels.len() < 2 {
        let no_step = "the curve shows no step between two flat stretches";
        return Err(if evidence.is_mostly_steady() { no_step } else { NOISY });
    }
    let flat_levels = levels.len();
    if rule.ragged_end {
        levels.extend(climb_after(&costs, &levels[flat_levels - 1]));
    }
    let plateau = |(n, level): (usize, &Level)| {
        let next = levels.get(n + 1);
        let capacity_bytes = footprints[last_held(&costs, level, next)];
        let outgrown = next.map(|next| footprints[first_outgrown(&costs, level, next)]);
        let previous_end = levels[..n].last().map_or(0, |before| footprints[before.places.end - 1]);
        Plateau {
            cost: level.cost,
            first_bytes: footprints[level.flattest.start],
            last_bytes: footprints[level.flattest.end - 1],
            capacity_bytes,
            blurred_until_bytes: outgrown
                .filter(|&bytes| longest_noisy_run(evidence, capacity_bytes..bytes) > 0),
            follows_a_gap: longest_noisy_run(
                evidence,
                previous_end..footprints[level.places.start],
            ) >= rule.shortest,
            is_flat: n < flat_levels,
        }
    };
    Ok(levels.iter().enumerate().map(plateau).collect())
}

/// The figures at the two ends of a `curve`, for when its plateaus are unclear.
pub fn rough_ends(curve: &[Point], unit: Unit) -> String {
    let ends = curve.first().into_iter().chain(curve.last().filter(|_| curve.len() > 1));
    let at = |point: &Point| {
        let size = point.label(FOOTPRINT).unwrap_or_default();
        format!("{} {} at {size}", roughly(point.figure(unit)), unit.symbol)
    };
    Vec::from_iter(ends.map(at)).join(", ")
}

fn longest_noisy_run(evidence: &Evidence, footprints: Range<u64>) -> usize {
    let within =
        |point: &&Point| point.number(FOOTPRINT).is_some_and(|at| footprints.contains(&at));
    let points: Vec<_> = evidence.all.iter().filter(within).collect();
    points.split(|point| evidence.is_steady(point)).map(<[_]>::len).max().unwrap_or(0)
}

/// A median of three removes a lone spike and leaves a step where it is.
fn smooth(raw: &[f64]) -> Vec<f64> {
    let is_end = |n: usize| n == 0 || n + 1 == raw.len();
    (0..raw.len()).map(|n| if is_end(n) { raw[n] } else { median(&raw[n - 1..=n + 1]) }).collect()
}

/// The first place whose cost is far above a later one's.
fn first_relapse(costs: &[f64]) -> Option<usize> {
    (1..costs.len()).find(|&at| costs[at + 1..].iter().any(|later| costs[at] > RELAPSE * later))
}

/// The curve's end, if at least two points there have clearly outgrown the `last` level.
fn climb_after(costs: &[f64], last: &Level) -> Option<Level> {
    let start = costs.iter().rposition(|&cost| cost < OVERFULL * last.cost)? + 1;
    let places = start..costs.len();
    (places.len() >= 2).then(|| Level { flattest: places.clone(), places, cost: costs[start] })
}

fn levels(costs: &[f64], rule: &Rule) -> Vec<Level> {
    let mut levels: Vec<Level> = Vec::new();
    let mut start = 0;
    while start < costs.len() {
        let ends = (start + rule.shortest..=costs.len())
            .take_while(|&end| ratio(&costs[start..end]) <= rule.flat);
        let Some(end) = ends.last() else {
            start += 1;
            continue;
        };
        let cost = median(&costs[start..end]);
        let continues = |last: &&mut Level| {
            cost < last.cost * rule.step || !has_step(&costs[last.places.end - 1..=start + 1])
        };
        match levels.last_mut().filter(continues) {
            Some(last) => {
                last.places.end = end;
                if end - start > last.flattest.len() {
                    last.flattest = start..end;
                    last.cost = cost;
                }
            }
            None => levels.push(Level { places: start..end, flattest: start..end, cost }),
        }
        start = end;
    }
    levels
}

/// The last place whose cost is nearer to `level` than to the `next` one.
fn last_held(costs: &[f64], level: &Level, next: Option<&Level>) -> usize {
    let last = level.places.end - 1;
    let Some(next) = next else { return last };
    let most = (costs[last] * next.cost).sqrt().min(OVERFULL * level.cost);
    (level.places.end..next.places.start).take_while(|&at| costs[at] < most).last().unwrap_or(last)
}

/// The first place after `level` whose cost is clearly beyond it.
fn first_outgrown(costs: &[f64], level: &Level, next: &Level) -> usize {
    let least = level.cost * (next.cost / level.cost).powf(NEARLY_THERE).min(OVERFULL);
    let between = last_held(costs, level, Some(next)) + 1..next.places.start;
    between.into_iter().find(|&at| costs[at] >= least).unwrap_or(next.places.start)
}

fn ratio(costs: &[f64]) -> f64 {
    costs.iter().copied().fold(0.0, f64::max) / costs.iter().copied().fold(f64::MAX, f64::min)
}

fn has_step(costs: &[f64]) -> bool {
    costs.windows(3).any(|three| three[2] / three[0] >= STEEP)
}
