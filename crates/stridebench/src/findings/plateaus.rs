//! The flat stretches of a cost that rises in steps with the footprint.

use clcore::timing::median;

/// A step is steep: somewhere it climbs by this factor within three points. Address translation
/// also raises the cost, but gently.
const STEEP: f64 = 1.2;
/// A level that costs this many times its plateau is overfull, however slow the next one is.
const OVERFULL: f64 = 2.5;
/// A cost that drops by this factor as the footprint grows was disturbed.
const RELAPSE: f64 = 1.4;

/// What counts as a plateau.
pub struct Rule {
    /// It has at least this many points,
    pub shortest: usize,
    /// which lie within this factor of each other,
    pub flat: f64,
    /// and it costs at least this many times the one before.
    pub step: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Plateau {
    /// The median cost on its longest flat stretch, and that stretch's ends.
    pub cost: f64,
    pub first_bytes: u64,
    pub last_bytes: u64,
    /// The largest footprint whose cost is nearer to this plateau than to the next.
    pub capacity_bytes: u64,
}

/// Flat stretches with no step between them, by their places in the curve.
#[derive(Clone, Copy)]
struct Level {
    start: usize,
    end: usize,
    cost: f64,
    /// The first and last place of the longest one.
    flattest: (usize, usize),
}

/// The plateaus of `curve`, which is (footprint, cost) in rising order of footprint. `None` if
/// the cost falls, or most points lie on no plateau: no cache behaves so.
pub fn find(curve: &[(u64, f64)], rule: &Rule) -> Option<Vec<Plateau>> {
    // A median of three removes a lone spike and leaves a step where it is.
    let raw: Vec<_> = curve.iter().map(|point| point.1).collect();
    let smooth =
        |n: usize| if n == 0 || n + 1 == raw.len() { raw[n] } else { median(&raw[n - 1..=n + 1]) };
    let costs: Vec<_> = (0..raw.len()).map(smooth).collect();

    if (2..costs.len()).any(|at| costs[1..at].iter().any(|before| *before > RELAPSE * costs[at])) {
        return None;
    }

    let mut levels: Vec<Level> = Vec::new();
    let mut start = 0;
    while start < costs.len() {
        let ends = (start + rule.shortest..=costs.len())
            .take_while(|&end| ratio(&costs[start..end]) <= rule.flat);
        let Some(end) = ends.last() else {
            start += 1;
            continue;
        };
        let found =
            Level { start, end, cost: median(&costs[start..end]), flattest: (start, end - 1) };
        match levels.last_mut() {
            Some(last)
                if found.cost < last.cost * rule.step
                    || !has_step(&costs[last.end - 1..=start + 1]) =>
            {
                *last = Level {
                    start: last.start,
                    end,
                    ..if end - 1 - start > last.flattest.1 - last.flattest.0 {
                        found
                    } else {
                        *last
                    }
                };
            }
            _ => levels.push(found),
        }
        start = end;
    }
    if 2 * levels.iter().map(|level| level.end - level.start).sum::<usize>() < costs.len() {
        return None;
    }
    let plateau = |(n, level): (usize, &Level)| {
        let last = level.end - 1;
        let held = |next: &Level| {
            let most = (costs[last] * next.cost).sqrt().min(OVERFULL * level.cost);
            (level.end..next.start).take_while(|&at| costs[at] < most).last()
        };
        let [first_bytes, last_bytes, capacity_bytes] =
            [level.flattest.0, level.flattest.1, levels.get(n + 1).and_then(held).unwrap_or(last)]
                .map(|at| curve[at].0);
        Plateau { cost: level.cost, first_bytes, last_bytes, capacity_bytes }
    };
    Some(levels.iter().enumerate().map(plateau).collect())
}

fn ratio(costs: &[f64]) -> f64 {
    costs.iter().copied().fold(0.0, f64::max) / costs.iter().copied().fold(f64::MAX, f64::min)
}

fn has_step(costs: &[f64]) -> bool {
    costs.windows(3).any(|three| three[2] / three[0] >= STEEP)
}
