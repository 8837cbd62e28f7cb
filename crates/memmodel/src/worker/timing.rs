//! The large case: checking a kernel on it, and timing it there.

use clcore::{DeviceKind, Result, host, timing::Timer};

use super::{Candidate, Event, Judged, Stage, Trial};
use crate::{
    labs::{Case, WhichCase},
    launch::worker::{Built, Guards, Loaded},
};

/// The time to spend on samples, within the bounds on their number. A CPU needs many to settle.
const SAMPLING_S: f64 = 0.15;
const FEWEST_SAMPLES: usize = 5;
const MOST_SAMPLES: usize = 101;

/// Checks the kernel on the largest case that suits the device, and takes its time if `timed`.
pub fn run_large_case(mut candidate: Candidate, timed: bool) -> Judged {
    let Candidate { session, sink, .. } = candidate;
    sink.emit(Event::Began(WhichCase::Timed));
    // A line for each element would outlast the time-out, and hide a loop that is endless only here.
    let prints = candidate.words.prints();
    let still_prints = prints && !candidate.silence();
    let case = large_case(&candidate)?;
    let trial = Trial::new(&candidate, case, Guards::Around)?;
    let loaded = trial.launch()?;
    trial.judge(&loaded)?;
    if !timed {
        return Ok(());
    }
    if still_prints {
        sink.emit(Event::Note("Its speed was not measured, since it calls printf.".into()));
        return Ok(());
    }

    let mut timer = Timer::default();
    let sample = |timer: &mut Timer, loaded: &Loaded, count| {
        sink.emit(Event::Reached(Stage::Timing));
        timer.samples(session, count, || loaded.launch())
    };
    // One launch warms up, and its time decides how many samples follow.
    let warm_up_s = sample(&mut timer, &loaded, 1)?[0];
    let count = ((SAMPLING_S / warm_up_s) as usize).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
    let samples_s = sample(&mut timer, &loaded, count)?;
    // Launches may add to their outputs, so one more on fresh ones shows that they still work.
    // The timer cannot make it, because that repeats a launch whenever it doubts the clock.
    trial.reset(&loaded)?;
    loaded.launch()?;
    session.finish()?;
    trial.judge(&loaded)?;

    if let Some(why) = timer.fault() {
        sink.emit(Event::Note(format!("It was timed on the host, since {why}.")));
    }
    if prints {
        sink.emit(Event::Note("It was timed with its calls of printf left out.".into()));
    }
    let elements = trial.built.arrays().map(|array| array.count).max().unwrap_or(0);
    sink.emit(Event::Timed { elements, samples_s });
    Ok(())
}

/// The lab's case for this kind of device if there is room for it, and otherwise a smaller one.
fn large_case<'a>(candidate: &Candidate<'a>) -> Result<&'a Case> {
    let exercise = &candidate.entrant.exercise;
    let limits = candidate.session.limits();
    if limits.kind == DeviceKind::Simulator {
        return Ok(&exercise.cases[0]);
    }
    let on_gpu = exercise.timed_on_gpu.iter().filter(|_| !limits.shares_host_memory);
    // The host keeps several copies of an output. The divisors leave room to spare beyond that.
    let room = (limits.global_bytes / 2).min(host::spare_bytes() / 6);
    let fits = |built: &Built| {
        built.buffer_bytes() <= room
            && built.arrays().all(|array| array.bytes() <= limits.max_buffer_bytes / 2)
    };
    for case in on_gpu.chain(&exercise.timed_on_cpu) {
        if fits(&candidate.on(case)?) {
            return Ok(case);
        }
    }
    Ok(exercise.cases.iter().max_by_key(|case| case.geometry.items()).expect("a lab has a case"))
}
