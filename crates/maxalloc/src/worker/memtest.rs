//! The memory test: every pattern, over everything held.

use std::time::{Duration, Instant};

use clcore::{Result, random, units};

use crate::{
    pattern::{Fill, Kind, Step},
    pool::Pool,
    report::{PatternFigures, TestFigures, WrongWord},
};

/// The patterns of one pass. Each begins by writing and ends by checking.
fn patterns(seed: u32, pass: u64) -> [(&'static str, Vec<Step>); 6] {
    let drawn = |n: u64| Fill::new(random::word(4 * pass + n, seed));
    let and_inverse = |kind, fill: Fill| Step::chain(kind, &[fill, fill.inverse()]);
    let there_and_back = |fill: Fill| Step::chain(Kind::Solid, &[fill, fill.inverse(), fill]);
    let walk = |flip| {
        Step::chain(
            Kind::Walking,
            &(0..32).map(|parameter| Fill { parameter, flip }).collect::<Vec<_>>(),
        )
    };
    // The marked lines are written once and must outlast two rewrites of all around them.
    let (modulo, others) = (drawn(2), Step::write(Kind::ModuloOthers, drawn(2)));
    [
        ("own address", and_inverse(Kind::OwnAddress, Fill::new(0))),
        ("moving inversions", [there_and_back(Fill::new(0)), there_and_back(drawn(0))].concat()),
        ("random blocks", and_inverse(Kind::Random, drawn(1))),
        (
            "modulo 20",
            vec![
                Step::write(Kind::Modulo, modulo),
                others,
                others,
                Step::check(Kind::Modulo, modulo),
            ],
        ),
        ("walking ones", walk(0)),
        ("walking zeros", walk(!0)),
    ]
}

/// Runs `passes` passes, or with a `duration`, until the first pattern that ends after it.
pub fn run(
    pool: &mut Pool,
    passes: u64,
    duration: Option<Duration>,
    mut inject: bool,
) -> Result<()> {
    let (seed, held) = (pool.figures.seed, pool.held_bytes());
    let pass_bytes: u64 =
        patterns(seed, 0).iter().flat_map(|(_, steps)| steps).map(|step| step.traffic(held)).sum();
    let names = patterns(seed, 0).map(|(name, _)| PatternFigures {
        name: name.into(),
        runs: 0,
        error_count: 0,
    });
    let mut test = TestFigures { patterns: names.into(), ..TestFigures::default() };
    let start = Instant::now();
    while duration.is_some() || test.passes < passes {
        for (index, (name, steps)) in patterns(seed, test.passes).into_iter().enumerate() {
            if test.moved_bytes > 0 && duration.is_some_and(|duration| start.elapsed() >= duration)
            {
                return Ok(());
            }
            for step in steps {
                for batch in pool.sweeper.batches(&pool.chunks, step.descending) {
                    let faults = pool.sweeper.run(&batch, &step)?;
                    test.patterns[index].error_count += faults.count;
                    pool.figures.add(name, faults);
                    test.moved_bytes += step.traffic(batch.iter().map(|slice| slice.bytes()).sum());
                    test.time_s = start.elapsed().as_secs_f64();
                    test.gb_per_s = test.moved_bytes as f64 / test.time_s / 1e9;
                    let planned_s = passes as f64 * pass_bytes as f64 / (test.gb_per_s * 1e9);
                    show_progress(
                        pool,
                        &test,
                        name,
                        duration.map_or(planned_s, |time| time.as_secs_f64()),
                    );
                }
                if std::mem::take(&mut inject) {
                    test.injected = Some(flip_one_bit(pool, name)?);
                }
                pool.figures.test = Some(test.clone());
                pool.publish();
            }
            test.patterns[index].runs += 1;
            test.passes += u64::from(index + 1 == test.patterns.len());
            pool.figures.test = Some(test.clone());
        }
    }
    Ok(())
}

fn show_progress(pool: &Pool, test: &TestFigures, pattern: &str, total_s: f64) {
    let (rate, left_s) = (units::significant(test.gb_per_s), (total_s - test.time_s).max(0.0));
    let (pass, errors) = (test.passes + 1, pool.figures.error_count);
    let doing = format!("{rate} GB/s, {left_s:.0} s left, {errors} errors; pass {pass}, {pattern}");
    pool.sink.progress(test.time_s / total_s, &doing);
}

/// Plants the fault in memory, behind the checker's back, at a place that the seed decides.
fn flip_one_bit(pool: &Pool, during: &str) -> Result<WrongWord> {
    let drawn = |n: u64| random::word(u64::MAX - n, pool.figures.seed) as usize;
    let chunk = &pool.chunks[drawn(0) % pool.chunks.len()];
    let (place, mut word) = (drawn(1) % (chunk.buffer.bytes() / 4) as usize, [0]);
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
