//! A random pointer chase through each footprint.

use clcore::{Buffer, DeviceKind, Error, Grid, Kernel, Result, random};

use crate::{
    findings::plateaus::FOOTPRINT,
    plan,
    point::{NANOSECONDS, Point},
    worker::{
        Bench,
        tally::{self, require_total},
    },
};

/// A GPU's first-level cache starts each launch empty. A chain that may fit in it is followed for
/// this many laps, so that the first one counts for little.
const LAPS_OF_A_SMALL_CHAIN: u32 = 100;
const SMALL_CHAIN_NODES: u32 = 2048;
/// Bounds a launch even at a microsecond a load.
const MOST_STEPS: f64 = 1e6;
const UNROLLED: u32 = 16;
const LAUNCH_S: f64 = 0.003;
const FIRST_GUESS_S: f64 = 10e-9;
/// On a CPU, the pages that a chain lands on can clash in a cache and mimic a smaller one. So a
/// chain is measured in several places, unless it is so long that its pages average out.
const PLACEMENTS: u64 = 5;
const LARGEST_MOVED_BYTES: u64 = 16 << 20;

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

struct Chaser<'a> {
    bench: &'a Bench<'a>,
    link: Kernel,
    warm: Kernel,
    chase: Kernel,
}

pub fn measure(bench: &Bench, bytes: u64) -> Result<()> {
    let program = bench.session.build(&tally::prelude().then(clcore::embed!("latency.cl")))?;
    let chaser = Chaser {
        bench,
        link: program.kernel("link_nodes")?,
        warm: program.kernel("warm")?,
        chase: program.kernel("chase")?,
    };
    let buffer = bench.session.buffer(bytes)?;
    let on_cpu = bench.is(DeviceKind::Cpu);
    let line_words = if on_cpu { 16 } else { 32 };

    let footprints = plan::footprints(bytes, 4);
    let mut load_s = FIRST_GUESS_S;
    for &footprint in &footprints {
        let count = (footprint / 4) as u32 / line_words;
        let wanted = if bench.is(DeviceKind::Simulator) {
            2 * count
        } else if count <= SMALL_CHAIN_NODES {
            (LAPS_OF_A_SMALL_CHAIN * count).max(steps_for(load_s))
        } else {
            steps_for(load_s)
        };
        // Odd, so that the chase never ends where it began.
        let steps = wanted / UNROLLED * UNROLLED + 1;
        let placements = if on_cpu && footprint <= LARGEST_MOVED_BYTES { PLACEMENTS } else { 1 };
        let mut samples_s = Vec::new();
        for placement in 0..placements {
            let page = bench.session.limits().alignment_bytes.max(4096);
            let start = (bytes - footprint) / placements * placement / page * page;
            let moved = (start > 0).then(|| buffer.window(start, footprint)).transpose()?;
            let chain = Chain { count, line_words, seed: random::fresh_seed() };
            samples_s.extend(chaser.measure(moved.as_ref().unwrap_or(&buffer), &chain, steps)?);
        }
        let point = Point::new(4 * u64::from(steps), samples_s).at(FOOTPRINT, footprint);
        load_s = point.time_s / f64::from(steps);
        bench.emit(point.with_figure(NANOSECONDS, load_s * 1e9), footprints.len());
    }
    Ok(())
}

fn steps_for(load_s: f64) -> u32 {
    (LAUNCH_S / load_s).min(MOST_STEPS) as u32
}

impl Chaser<'_> {
    /// Lays `chain` out in `nodes`, checks every link, and times launches of `steps` steps.
    fn measure(&self, nodes: &Buffer, chain: &Chain, steps: u32) -> Result<Vec<f64>> {
        let Bench { session, tally, .. } = self.bench;
        let Chain { count, line_words, seed } = chain;
        // A GPU's caches depend on which compute unit asks, so there one group does all the warming.
        let on_cpu = self.bench.is(DeviceKind::Cpu);
        let per_group = if on_cpu { 1024 } else { *count };
        let group = if on_cpu { 1 } else { self.warm.group_size(256) };
        let linkers = Grid::line((*count).into(), self.link.group_size(256));
        let warmers = Grid::line(u64::from(count.div_ceil(per_group)) * group as u64, group);
        tally.reset(session)?;
        // SAFETY: both kernels index only by `node`, which stays below `count` lines.
        unsafe {
            session.launch(&self.link, &[nodes, count, line_words, seed], linkers)?;
            session.launch(
                &self.warm,
                &[nodes, count, line_words, seed, &per_group, &tally.buffer],
                warmers,
            )?;
        }
        let right = tally.read(session)?.total;
        if right != *count {
            return Err(Error::WrongData(format!(
                "wrong data: {right} of a chain's {count} links are right"
            )));
        }

        // Each launch goes on from the last, through lines that were touched the longest ago.
        let mut position = 0;
        let mut expected = 0u32;
        let samples = self.bench.sample(LAUNCH_S, || {
            let start = chain.node(position);
            position += u64::from(steps);
            expected = expected.wrapping_add(chain.node(position));
            // SAFETY: `warm` has found every link right, and so inside the buffer.
            unsafe {
                session.launch(
                    &self.chase,
                    &[nodes, &start, &(steps / UNROLLED), &tally.buffer],
                    Grid::line(1, 1),
                )
            }
        })?;
        require_total(samples.total, expected).map(|()| samples.times_s)
    }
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
