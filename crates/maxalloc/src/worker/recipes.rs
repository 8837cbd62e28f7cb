//! The memory test's patterns, each as the actions that make it up.

use std::time::Duration;

use clcore::random;

use super::pattern::{Fill, Kind, Step};

/// It is odd, so that blocks which were written crossed end in their proper places.
const EXCHANGES: usize = 5;

pub struct Pattern {
    pub name: &'static str,
    /// They begin by writing and end by checking.
    pub actions: Vec<Action>,
}

/// What is done to all that is held, before the next action begins.
#[derive(Clone, Copy)]
pub enum Action {
    Sweep(Step),
    /// Writes random data, with each half of a slice getting what belongs in the other.
    WriteCrossed(Fill),
    /// Exchanges the halves of each slice, and checks nothing.
    Exchange,
    /// Leaves the device alone.
    Rest(Duration),
}

impl Action {
    /// The bytes that it reads and writes in `bytes` of memory.
    pub fn traffic(&self, bytes: u64) -> u64 {
        match self {
            Self::Sweep(step) => step.traffic(bytes),
            Self::WriteCrossed(_) => bytes,
            Self::Exchange => 2 * bytes,
            Self::Rest(_) => 0,
        }
    }

    pub fn rest(&self) -> Duration {
        if let Self::Rest(duration) = self { *duration } else { Duration::ZERO }
    }
}

/// The patterns of one pass. Bit fade is among them if it is given the length of its `rest`.
pub fn of_pass(seed: u32, pass: u64, rest: Option<Duration>) -> Vec<Pattern> {
    let drawn = |n: u64| Fill::new(random::word(8 * pass + n, seed));
    let and_inverse = |kind, fill: Fill| Step::chain(kind, &[fill, fill.inverse()]);
    let there_and_back = |fill: Fill| Step::chain(Kind::Solid, &[fill, fill.inverse(), fill]);
    let inversions = [there_and_back(Fill::new(0)), there_and_back(drawn(0))].concat();
    let mut patterns = vec![
        sweeps("own address", and_inverse(Kind::OwnAddress, Fill::new(0))),
        sweeps("moving inversions", inversions),
        sweeps("random blocks", and_inverse(Kind::Random, drawn(1))),
        sweeps("modulo 20", modulo(drawn(2))),
        sweeps("walking ones", walking(0)),
        sweeps("walking zeros", walking(!0)),
        block_moves(drawn(3)),
    ];
    patterns.extend(rest.map(|rest| bit_fade(drawn(4), rest)));
    patterns
}

fn sweeps(name: &'static str, steps: Vec<Step>) -> Pattern {
    Pattern { name, actions: steps.into_iter().map(Action::Sweep).collect() }
}

/// The marked lines are written once, and must outlast two rewrites of all around them.
fn modulo(fill: Fill) -> Vec<Step> {
    let rewrite = Step::write(Kind::ModuloOthers, fill);
    vec![Step::write(Kind::Modulo, fill), rewrite, rewrite, Step::check(Kind::Modulo, fill)]
}

fn walking(flip: u32) -> Vec<Step> {
    let fills: Vec<_> = (0..32).map(|parameter| Fill { parameter, flip }).collect();
    Step::chain(Kind::Walking, &fills)
}

/// The data starts in the wrong place, so the check passes only if the moves really moved it.
fn block_moves(fill: Fill) -> Pattern {
    let mut actions = vec![Action::WriteCrossed(fill)];
    actions.extend([Action::Exchange; EXCHANGES]);
    actions.push(Action::Sweep(Step::check(Kind::Random, fill)));
    Pattern { name: "block moves", actions }
}

/// A weak cell decays towards one value only, so every bit rests once as 0 and once as 1.
fn bit_fade(fill: Fill, rest: Duration) -> Pattern {
    let write_rest_check = |fill| {
        [
            Action::Sweep(Step::write(Kind::Random, fill)),
            Action::Rest(rest),
            Action::Sweep(Step::check(Kind::Random, fill)),
        ]
    };
    Pattern { name: "bit fade", actions: [fill, fill.inverse()].map(write_rest_check).concat() }
}
