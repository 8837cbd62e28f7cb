//! Latency by footprint, from a random pointer chase.

use clcore::{DeviceKind, Error, Grid, Result, random};

use super::{
    bench::{Bench, require_total},
    tally,
};
use crate::{
    plan,
    report::{Point, Setting},
};

/// A GPU's first-level cache starts each launch empty. A chain that may fit in it is followed for
/// this many laps, so that the first one counts for little.
const LAPS_OF_A_SMALL_CHAIN: u32 = 100;
const SMALL_CHAIN_NODES: u32 = 2048;
/// Bounds a launch even at a microsecond a load.
const MOST_STEPS: f64 = 1e6;

struct Chain {
    count: u32,
    line_words: u32,
    seed: u32,
}

impl Chain {
    /// The host's twin of `node` in `latency.cl`.
    fn node(&self, position: u64) -> u32 {
        let bits = 32 - (self.count - 1).leading_zeros();
        let round = |v: u32, _| {
            let v = v.wrapping_mul(0x9E37_79B1).wrapping_add(self.seed) & ((1 << bits) - 1);
            v ^ (v >> bits.div_ceil(2))
        };
        let mut v = (position % u64::from(self.count)) as u32;
        loop {
            v = (0..3).fold(v, round);
            if v < self.count {
                return v * self.line_words;
            }
        }
    }
}

pub fn sweep(bench: &Bench, bytes: u64) -> Result<()> {
    let Bench { session, tally, .. } = bench;
    let program = session.build(&tally::prelude().then(clcore::embed!("latency.cl")))?;
    let (link, warm, chase) =
        (program.kernel("link_nodes")?, program.kernel("warm")?, program.kernel("chase")?);
    let nodes = session.buffer(bytes)?;
    // A CPU overlaps the loads of one work-item by itself.
    let (line_words, warmers) =
        if bench.is(DeviceKind::Cpu) { (16, 1) } else { (32, warm.group_size(256)) };
    let follow = |start: u32, steps: u32| {
        // SAFETY: `warm` has found every link right, and so inside the buffer.
        unsafe { session.launch(&chase, &[&nodes, &start, &steps, &tally.0], Grid::line(1, 1)) }
    };

    let (footprints, mut load_s) = (plan::footprints(bytes, 4), None);
    for &footprint in &footprints {
        let chain = Chain {
            count: (footprint / 4) as u32 / line_words,
            line_words,
            seed: random::fresh_seed(),
        };
        let Chain { count, seed, .. } = &chain;
        tally.reset(session)?;
        // SAFETY: both kernels index only by `node`, which stays below `count` lines.
        unsafe {
            session.launch(
                &link,
                &[&nodes, count, &line_words, seed],
                Grid::line((*count).into(), link.group_size(256)),
            )?;
            session.launch(
                &warm,
                &[&nodes, count, &line_words, seed, &tally.0],
                Grid::line(1, warmers),
            )?;
        }
        let right = tally.read(session)?.total;
        if right != *count {
            return Err(Error::WrongData(format!(
                "wrong data: {right} of a chain's {count} links are right"
            )));
        }

        let steps = if bench.is(DeviceKind::Simulator) {
            2 * count + 1
        } else {
            let each_s = load_s.map_or_else(
                || bench.rehearse(2, || follow(0, 1 << 16)).map(|s| s[1] / 65536.0),
                Ok,
            )?;
            let laps = if *count <= SMALL_CHAIN_NODES { LAPS_OF_A_SMALL_CHAIN * count } else { 0 };
            // Odd, so that the chase never ends where it began.
            ((bench.launch_target_s() / each_s).min(MOST_STEPS) as u32).max(laps) | 1
        };
        // Each launch goes on from the last, through lines that were touched the longest ago.
        let (mut position, mut expected) = (0, 0u32);
        let samples = bench.sample(bench.launch_target_s(), || {
            let start = chain.node(position);
            position += u64::from(steps);
            expected = expected.wrapping_add(chain.node(position));
            follow(start, steps)
        })?;
        require_total(samples.total, expected)?;

        let setting = Setting { footprint_bytes: Some(footprint), ..Setting::default() };
        let point = Point::new(setting, 4 * u64::from(steps), samples.times_s);
        load_s = Some(point.time_s / f64::from(steps));
        bench.emit(
            Point { latency_ns: load_s.map(|seconds| seconds * 1e9), ..point },
            footprints.len(),
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::Chain;

    #[test]
    fn the_chain_visits_every_node_once() {
        for count in [32, 40, 1000, 4097] {
            let chain = Chain { count, line_words: 1, seed: 7 * count };
            let mut nodes: Vec<_> =
                (0..count).map(|position| chain.node(position.into())).collect();
            assert!(!nodes.is_sorted());
            nodes.sort();
            assert_eq!(nodes, Vec::from_iter(0..count));
        }
    }
}
