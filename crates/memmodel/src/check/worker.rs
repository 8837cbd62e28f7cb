//! `check` on the device.

use clcore::{Result, Session, worker::Sink};

use super::visitors;
use crate::{
    labs::WhichCase,
    launch::worker::{Guards, Loaded},
    worker::{Candidate, Entrant, Event, Judged, Trial, timing, trial::integers},
};

/// Runs an answer on each of the lab's cases, and then on a large one.
pub fn check(session: &Session, sink: &Sink<Event>, entrant: &Entrant, timed: bool) -> Judged {
    let candidate = Candidate::build(session, sink, entrant)?;
    run_cases(&candidate, entrant.exercise.cases.len(), Guards::Around)?;
    timing::run_large_case(candidate, timed)
}

/// Runs an answer on the lab's first few `cases`, under Oclgrind.
pub fn simulate(session: &Session, sink: &Sink<Event>, entrant: &Entrant, cases: usize) -> Judged {
    run_cases(&Candidate::build(session, sink, entrant)?, cases, Guards::None)
}

fn run_cases(candidate: &Candidate, count: usize, guards: Guards) -> Judged {
    for (index, case) in candidate.entrant.exercise.cases.iter().take(count).enumerate() {
        candidate.sink.emit(Event::Began(WhichCase::Listed));
        let trial = Trial::new(candidate, case, guards)?;
        let loaded = trial.launch()?;
        trial.judge(&loaded)?;
        if index == 0 {
            report_walk(candidate, &loaded, case.geometry.items())?;
        }
    }
    Ok(())
}

fn report_walk(candidate: &Candidate, loaded: &Loaded, items: u64) -> Result<()> {
    let Some(wanted) = &candidate.entrant.exercise.visitors else { return Ok(()) };
    for buffer in loaded.buffers().iter().filter(|buffer| buffer.array.name == wanted.name) {
        if let Some(why) = visitors::complaint(&wanted.name, &integers(buffer)?, items as usize) {
            candidate.sink.emit(Event::Strided(why));
        }
    }
    Ok(())
}
