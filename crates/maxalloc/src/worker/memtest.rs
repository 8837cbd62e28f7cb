//! The memory test: every pattern, over everything held.

use clcore::{Result, random, units, worker::Stopwatch};

use super::{
    Test,
    pattern::{Fill, Kind, Step},
    pool::Pool,
    sweeper,
};
use crate::report::{PatternFigures, TestFigures, WrongWord};

struct Pattern {
    name: &'static str,
    /// They begin by writing and end by checking.
    steps: Vec<Step>,
}

/// The patterns of one pass.
fn patterns(seed: u32, pass: u64) -> [Pattern; 6] {
    let drawn = |n: u64| Fill::new(random::word(4 * pass + n, seed));
    let and_inverse = |kind, fill: Fill| Step::chain(kind, &[fill, fill.inverse()]);
    let there_and_back = |fill: Fill| Step::chain(Kind::Solid, &[fill, fill.inverse(), fill]);
    let inversions = [there_and_back(Fill::new(0)), there_and_back(drawn(0))].concat();
    [
        Pattern { name: "own address", steps: and_inverse(Kind::OwnAddress, Fill::new(0)) },
        Pattern { name: "moving inversions", steps: inversions },
        Pattern { name: "random blocks", steps: and_inverse(Kind::Random, drawn(1)) },
        Pattern { name: "modulo 20", steps: modulo(drawn(2)) },
        Pattern { name: "walking ones", steps: walking(0) },
        Pattern { name: "walking zeros", steps: walking(!0) },
    ]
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

pub fn run(pool: &mut Pool, test: Test) -> Result<()> {
    if pool.figures.spill_from_bytes.is_none() {
        pool.sweeper.trust_the_memory();
    }
    let mut run = Run::start(pool, test);
    pool.figures.test = Some(run.figures.clone());
    while test.duration.is_some() || run.figures.passes < test.passes {
        let pass = patterns(pool.figures.seed, run.figures.passes);
        for (index, pattern) in pass.iter().enumerate() {
            if run.is_out_of_time() {
                return Ok(());
            }
            for step in &pattern.steps {
                run.apply(pool, index, pattern.name, step)?;
            }
            run.figures.patterns[index].runs += 1;
            if index + 1 == pass.len() {
                run.figures.passes += 1;
            }
            pool.figures.test = Some(run.figures.clone());
        }
    }
    Ok(())
}

/// A test under way.
struct Run {
    test: Test,
    figures: TestFigures,
    /// What one pass writes and reads.
    pass_bytes: u64,
    start: Stopwatch,
}

impl Run {
    fn start(pool: &Pool, test: Test) -> Self {
        let pass = patterns(pool.figures.seed, 0);
        let steps = pass.iter().flat_map(|pattern| &pattern.steps);
        let pass_bytes = steps.map(|step| step.traffic(pool.held_bytes())).sum();
        let patterns = pass.map(|pattern| PatternFigures {
            name: pattern.name.into(),
            runs: 0,
            error_count: 0,
        });
        let figures = TestFigures { patterns: patterns.into(), ..TestFigures::default() };
        Self { test, figures, pass_bytes, start: Stopwatch::start() }
    }

    /// However short the duration, the first pattern runs.
    fn is_out_of_time(&self) -> bool {
        self.figures.moved_bytes > 0
            && self.test.duration.is_some_and(|duration| self.start.elapsed() >= duration)
    }

    /// Applies one step of the pattern with this `index` and `name` to all that is held.
    fn apply(&mut self, pool: &mut Pool, index: usize, name: &str, step: &Step) -> Result<()> {
        for batch in pool.sweeper.batches(&pool.chunks, step.descending) {
            let faults = pool.sweeper.run(&batch, step)?;
            let figures = &mut self.figures;
            figures.patterns[index].error_count += faults.count;
            figures.moved_bytes += step.traffic(sweeper::bytes_in(&batch));
            figures.time_s = self.start.elapsed().as_secs_f64();
            figures.gb_per_s = figures.moved_bytes as f64 / figures.time_s / 1e9;
            faults.add_to(&mut pool.figures, name);
            self.show_progress(pool, name);
        }
        if self.test.inject && self.figures.injected.is_none() {
            self.figures.injected = Some(flip_one_bit(pool, name)?);
        }
        pool.figures.test = Some(self.figures.clone());
        pool.publish();
        Ok(())
    }

    fn show_progress(&self, pool: &Pool, pattern: &str) {
        let TestFigures { passes, time_s, gb_per_s, .. } = self.figures;
        let total_s = match self.test.duration {
            Some(duration) => duration.as_secs_f64(),
            None => self.test.passes as f64 * self.pass_bytes as f64 / (gb_per_s * 1e9),
        };
        let rate = units::significant(gb_per_s);
        let left_s = (total_s - time_s).max(0.0);
        let errors = pool.figures.error_count;
        let pass = passes + 1;
        let doing =
            format!("{rate} GB/s, {left_s:.0} s left, {errors} errors; pass {pass}, {pattern}");
        pool.sink.progress(time_s / total_s, &doing);
    }
}

/// Plants the fault in memory, behind the checker's back, at a place that the seed decides.
fn flip_one_bit(pool: &Pool, during: &str) -> Result<WrongWord> {
    let drawn = |n: u64| random::word(u64::MAX - n, pool.figures.seed) as usize;
    let chunk = &pool.chunks[drawn(0) % pool.chunks.len()];
    let place = drawn(1) % (chunk.buffer.bytes() / 4) as usize;
    let mut word = [0u32];
    pool.sweeper.session.read(&chunk.buffer, place, &mut word)?;
    let actual = word[0] ^ 1 << (drawn(2) % 32);
    pool.sweeper.session.write(&chunk.buffer, place, &[actual])?;
    Ok(WrongWord {
        during: during.into(),
        buffer: chunk.index,
        offset_bytes: 4 * place as u64,
        expected: word[0],
        actual,
    })
}
