//! Which launches get their data copied, and which of those is the costliest.
//!
//! A small program has all copied. In a large one, data must be copied before its launch shows
//! what it costs. So a kernel's first launch is, and any with a clearly larger grid. Others are
//! copied on a guess, within an allowance, and thrown away once they prove cheaper.

use std::{collections::HashSet, time::Duration};

/// A small program stays within all three. `docs/trace.md` states them.
const SMALL: Spent = Spent { launches: 1000, bytes: 256 << 20, items: 16 << 20 };
/// What guesses may copy at first, and for each second that the program has run.
const GUESSES_AT_FIRST: Spent = Spent { launches: 1000, bytes: 2 << 30, items: 0 };
const GUESSES_A_SECOND: Spent = Spent { launches: 10, bytes: 50 << 20, items: 0 };
/// Times that differ by less say nothing. A CPU also does other work, and an H100's launch of 5 us may
/// take 100 if it is the first, or follows a copy.
const CPU_NOISE_NS: u64 = 50_000_000;
const GPU_NOISE_NS: u64 = 200_000;

pub fn noise_ns(is_cpu: bool) -> u64 {
    if is_cpu { CPU_NOISE_NS } else { GPU_NOISE_NS }
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub items: u64,
    pub bytes: usize,
    /// Zero until it is known.
    pub nanoseconds: u64,
}

impl Cost {
    fn is_clearly_slower(self, than: Self, is_cpu: bool) -> bool {
        self.nanoseconds > than.nanoseconds + than.nanoseconds / 4 + noise_ns(is_cpu)
    }

    pub fn exceeds(self, other: Self, is_cpu: bool) -> bool {
        self.is_clearly_slower(other, is_cpu)
            || !other.is_clearly_slower(self, is_cpu)
                && (self.items, self.nanoseconds) > (other.items, other.nanoseconds)
    }
}

#[derive(Default)]
struct Spent {
    launches: u64,
    bytes: u64,
    items: u64,
}

impl Spent {
    fn add(&mut self, cost: Cost) {
        self.launches += 1;
        self.bytes += cost.bytes as u64;
        self.items = self.items.saturating_add(cost.items);
    }
}

/// What has been copied of one kernel and group shape.
#[derive(Default)]
pub struct History {
    most_items: u64,
    /// A hash of the grid and the arguments of each.
    settings: HashSet<u64>,
    /// Whether one that was not copied has proved slower than all that were.
    has_missed: bool,
}

impl History {
    pub fn note_uncopied(&mut self, cost: Cost, best: Cost, is_cpu: bool) {
        self.has_missed |= cost.is_clearly_slower(best, is_cpu);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Needed,
    Guess,
    Skip,
}

#[derive(Default)]
pub struct Chooser {
    pub is_past_budget: bool,
    all: Spent,
    guesses: Spent,
}

impl Chooser {
    /// For a launch with this hash of its `settings`, in a program of this `age`.
    pub fn choose(
        &mut self,
        history: &mut History,
        settings: u64,
        cost: Cost,
        age: Duration,
    ) -> Choice {
        self.all.add(cost);
        let Spent { launches, bytes, items } = self.all;
        self.is_past_budget |=
            launches > SMALL.launches || bytes > SMALL.bytes || items > SMALL.items;
        let allowed = |of: fn(&Spent) -> u64| {
            of(&self.guesses) < of(&GUESSES_AT_FIRST) + age.as_secs() * of(&GUESSES_A_SECOND)
        };
        let may_guess = allowed(|own| own.launches) && allowed(|own| own.bytes);
        let is_larger = cost.items > history.most_items.saturating_add(history.most_items / 8);
        let choice = if !self.is_past_budget || is_larger {
            Choice::Needed
        } else if may_guess && (history.has_missed || !history.settings.contains(&settings)) {
            self.guesses.add(cost);
            Choice::Guess
        } else {
            return Choice::Skip;
        };
        history.has_missed = false;
        history.most_items = history.most_items.max(cost.items);
        history.settings.insert(settings);
        choice
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copies(launch: fn(u64) -> (u64, u64)) -> Vec<u64> {
        let (mut chooser, mut history) = (Chooser::default(), History::default());
        let is_copied = |&at: &u64| {
            let (settings, items) = launch(at);
            let cost = Cost { items, bytes: 4096, nanoseconds: 0 };
            chooser.choose(&mut history, settings, cost, Duration::ZERO) != Choice::Skip
        };
        (0..100_000).filter(is_copied).collect()
    }

    #[test]
    fn copies_are_few_and_include_a_late_launch_that_is_new_or_larger() {
        assert_eq!(copies(|at| (u64::from(at == 70_000), 64))[999..], [999, 70_000]);
        assert_eq!(copies(|at| (at, 64 << u64::from(at == 70_000)))[1999..], [1999, 70_000]);
        assert!(copies(|at| (at, at + 1)).len() < 2100);
    }

    #[test]
    fn time_decides_only_where_it_is_clear() {
        let cost = |items, ms: u64| Cost { items, bytes: 0, nanoseconds: ms * 1_000_000 };
        assert!(
            cost(64, 9).exceeds(cost(128, 1), false) && !cost(64, 9).exceeds(cost(128, 1), true)
        );
        let first_on_a_gpu = Cost { items: 64, bytes: 0, nanoseconds: 94_000 };
        assert!(Cost { items: 65_536, bytes: 0, nanoseconds: 6000 }.exceeds(first_on_a_gpu, false));
        assert!(cost(64, 900).exceeds(cost(128, 100), true));
    }
}
