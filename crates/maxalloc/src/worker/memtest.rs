//! The memory test: every pattern, over everything held.

use std::time::Duration;

use clcore::{Error, Result, random, units, worker::Stopwatch};

use super::{
    HEARTBEAT, Test,
    pattern::{Kind, Step},
    pool::Pool,
    recipes::{self, Action},
    slice::{self, Slice},
    sweeper::Sweeper,
    tally::Faults,
};
use crate::report::{PatternFigures, TestFigures, WrongWord};

/// After the first two passes, figures with no new error are sent no more often than this. A parent that
/// runs several devices keeps them all until the end, which may be hours away.
const PUBLISH_EVERY: Duration = Duration::from_secs(1);

/// The figures of a test that has not begun, so that one which never does still gets a verdict.
pub fn first_figures(test: Test) -> TestFigures {
    let patterns = recipes::of_pass(0, 0, test.fade).into_iter().map(|pattern| PatternFigures {
        name: pattern.name.into(),
        runs: 0,
        error_count: 0,
    });
    TestFigures {
        patterns: patterns.collect(),
        fade_s: test.fade.map(|rest| rest.as_secs_f64()),
        rested_s: test.fade.map(|_| 0.0),
        ..TestFigures::default()
    }
}

pub fn run(pool: &mut Pool, test: Test) -> Result<()> {
    if pool.figures.spill_from_bytes.is_none() {
        pool.sweeper.trust_the_memory();
    }
    let mut run = Testing::start(pool, test);
    while test.duration.is_some() || run.figures.passes < test.passes {
        let pass = recipes::of_pass(pool.figures.seed, run.figures.passes, test.fade);
        for (index, pattern) in pass.iter().enumerate() {
            if run.is_out_of_time() {
                return Ok(());
            }
            for action in &pattern.actions {
                match action {
                    Action::Rest(duration) => run.rest(pool, pattern.name, *duration)?,
                    _ => run.apply(pool, index, pattern.name, action)?,
                }
                run.publish(pool);
            }
            run.figures.patterns[index].runs += 1;
            if index + 1 == pass.len() {
                run.figures.passes += 1;
            }
            run.publish(pool);
        }
    }
    Ok(())
}

/// A test under way.
struct Testing {
    test: Test,
    figures: TestFigures,
    /// What one pass writes and reads.
    pass_bytes: u64,
    /// How long one pass rests.
    pass_rest: Duration,
    start: Stopwatch,
    rested: Duration,
    since_published: Stopwatch,
    published_error_count: u64,
}

impl Testing {
    fn start(pool: &Pool, test: Test) -> Self {
        let pass = recipes::of_pass(pool.figures.seed, 0, test.fade);
        let actions = || pass.iter().flat_map(|pattern| &pattern.actions);
        Self {
            test,
            figures: first_figures(test),
            pass_bytes: actions().map(|action| action.traffic(pool.held_bytes())).sum(),
            pass_rest: actions().map(Action::rest).sum(),
            start: Stopwatch::start(),
            rested: Duration::ZERO,
            since_published: Stopwatch::start(),
            published_error_count: 0,
        }
    }

    /// However short the duration, the first pattern runs.
    fn is_out_of_time(&self) -> bool {
        self.figures.moved_bytes > 0
            && self.test.duration.is_some_and(|duration| self.start.elapsed() >= duration)
    }

    fn publish(&mut self, pool: &mut Pool) {
        pool.figures.test = Some(self.figures.clone());
        if self.figures.passes <= 1
            || pool.figures.error_count > self.published_error_count
            || self.since_published.elapsed() >= PUBLISH_EVERY
        {
            pool.publish();
            self.since_published = Stopwatch::start();
            self.published_error_count = pool.figures.error_count;
        }
    }

    /// Applies one action of the pattern with this `index` and `name` to all that is held.
    fn apply(&mut self, pool: &mut Pool, index: usize, name: &str, action: &Action) -> Result<()> {
        let descending = matches!(action, Action::Sweep(step) if step.descending);
        for batch in pool.sweeper.batches(&pool.chunks, descending) {
            let faults = perform(&pool.sweeper, action, &batch)?;
            let figures = &mut self.figures;
            figures.patterns[index].error_count += faults.count;
            figures.moved_bytes += action.traffic(slice::bytes_in(&batch));
            figures.time_s = (self.start.elapsed() - self.rested).as_secs_f64();
            figures.gb_per_s = figures.moved_bytes as f64 / figures.time_s / 1e9;
            faults.add_to(&mut pool.figures, name);
            let rate = format!("{} GB/s", units::significant(self.figures.gb_per_s));
            self.show_progress(pool, &rate, name);
        }
        if self.test.inject && self.figures.injected.is_none() {
            self.figures.injected = Some(flip_one_bit(pool, name)?);
        }
        Ok(())
    }

    /// Makes no call to the driver, since even a read refreshes the cells that it reaches. The
    /// reports of progress keep the parent from taking the rest for a hang.
    fn rest(&mut self, pool: &Pool, pattern: &str, duration: Duration) -> Result<()> {
        pool.publish();
        let rest = Stopwatch::start();
        while let Some(left) = duration.checked_sub(rest.elapsed()) {
            if pool.sink.is_asked_to_stop() {
                return Err(Error::Interrupted);
            }
            self.show_progress(pool, "resting", pattern);
            std::thread::sleep(HEARTBEAT.min(left));
        }
        self.rested += rest.elapsed();
        self.figures.rested_s = Some(self.rested.as_secs_f64());
        Ok(())
    }

    fn show_progress(&self, pool: &Pool, state: &str, pattern: &str) {
        let busy_s = self.pass_bytes as f64 / (self.figures.gb_per_s * 1e9);
        let total_s = match self.test.duration {
            Some(duration) => duration.as_secs_f64(),
            None => self.test.passes as f64 * (busy_s + self.pass_rest.as_secs_f64()),
        };
        let elapsed_s = self.start.elapsed().as_secs_f64();
        let left_s = (total_s - elapsed_s).max(0.0);
        let errors = pool.figures.error_count;
        let pass = self.figures.passes + 1;
        let doing = format!("{state}, {left_s:.0} s left, {errors} errors; pass {pass}, {pattern}");
        pool.sink.progress(elapsed_s / total_s, &doing);
    }
}

/// Does the device's part of `action` on one batch of slices.
fn perform(sweeper: &Sweeper, action: &Action, batch: &[Slice]) -> Result<Faults> {
    match action {
        Action::Sweep(step) => sweeper.run(batch, step),
        Action::WriteCrossed(fill) => {
            let pieces: Vec<_> = batch.iter().flat_map(|slice| slice.crossed()).collect();
            sweeper.run(&pieces, &Step::write(Kind::Random, *fill))
        }
        Action::Exchange => sweeper.exchange_halves(batch).map(|()| Faults::NONE),
        Action::Rest(_) => Ok(Faults::NONE),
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
