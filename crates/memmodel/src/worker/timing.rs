//! The large case: checking a kernel on it, and timing it there.

use clcore::{DeviceKind, Limits, Result, host, timing::Timer};

use super::{
    Candidate, Event, Judged, Stage, Stop,
    harness::{Guards, Harness},
};
use crate::report::Verdict;

/// The time to spend on samples, within the bounds on their number. A CPU needs many to settle.
const SAMPLING_S: f64 = 0.15;
const FEWEST_SAMPLES: usize = 5;
const MOST_SAMPLES: usize = 101;

/// Also the fewest on any device.
const ELEMENTS_ON_A_SIMULATOR: u64 = 1 << 10;
const ELEMENTS_IN_HOST_MEMORY: u64 = 1 << 22;

pub fn time_large_case(candidate: &Candidate, elements_on_a_gpu: u64) -> Judged {
    let Candidate { session, sink, .. } = candidate;
    sink.emit(Event::Reached(Stage::Timing));
    let elements = elements(session.limits(), elements_on_a_gpu);
    let case = candidate.draw_case(elements);
    let mut harness = candidate.harness(&case, Guards::Around)?;

    // A loop may be endless only at this size, so the first launch has to end. But printing a
    // line for each element may outlast the time-out, and is no fault.
    let prints = candidate.words.prints();
    sink.emit(Event::Reached(if prints { Stage::Timing } else { Stage::Running }));
    // SAFETY: as in `Candidate::run_once`.
    unsafe { harness.launch(&candidate.kernel)? };
    session.finish()?;
    if prints {
        sink.emit(Event::Note("Its speed was not measured, since it calls printf.".into()));
        return require_right(candidate, &harness);
    }

    let mut timer = Timer::default();
    let samples_s = take_samples(candidate, &mut harness, &mut timer)?;
    require_right(candidate, &harness)?;
    if let Some(why) = timer.fault() {
        sink.emit(Event::Note(format!("It was timed on the host, since {why}.")));
    }
    sink.emit(Event::Timed { elements, samples_s });
    Ok(())
}

/// A power of four that fits, and is quick on a CPU.
fn elements(limits: &Limits, on_a_gpu: u64) -> usize {
    let wanted = match limits.kind {
        DeviceKind::Simulator => ELEMENTS_ON_A_SIMULATOR,
        _ if limits.shares_host_memory => ELEMENTS_IN_HOST_MEMORY,
        _ => on_a_gpu,
    };
    // An element takes 4 bytes in each of up to three buffers, and the host keeps several copies
    // of each. The divisors leave room to spare beyond that.
    let room =
        (limits.global_bytes / 32).min(limits.max_buffer_bytes / 8).min(host::spare_bytes() / 96);
    let most = wanted.min(room).max(ELEMENTS_ON_A_SIMULATOR);
    4_usize.pow(most.ilog(4))
}

/// One launch warms up, and its time decides how many samples follow.
fn take_samples(
    candidate: &Candidate,
    harness: &mut Harness,
    timer: &mut Timer,
) -> Result<Vec<f64>> {
    let mut sample = |harness: &mut Harness, count| {
        candidate.sink.emit(Event::Reached(Stage::Timing));
        // SAFETY: as in `Candidate::run_once`.
        timer.samples(candidate.session, count, || unsafe { harness.launch(&candidate.kernel) })
    };
    let warm_up_s = sample(harness, 1)?[0];
    harness.poison_again()?;
    let count = ((SAMPLING_S / warm_up_s) as usize).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
    sample(harness, count)
}

/// An incomplete answer is right, and deserves its time. The small sizes report what it lacks.
fn require_right(candidate: &Candidate, harness: &Harness) -> Judged {
    match harness.inspect(candidate.lab, &candidate.words)?.fault {
        Some(fault) if fault.verdict != Verdict::Incomplete => Err(Stop::Fault(fault)),
        _ => Ok(()),
    }
}
