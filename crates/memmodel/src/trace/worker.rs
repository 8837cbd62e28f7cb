//! Running a user's kernel once, in a worker that the recorder watches.

use clcore::{Session, worker::Sink};

use crate::{
    launch::{
        Launch,
        worker::{Built, Guards},
    },
    worker::{Candidate, Entrant, Event, Judged},
};

/// With buffers of more than `most_bytes`, it only says so.
pub fn run(
    session: &Session,
    sink: &Sink<Event>,
    launch: &Launch,
    most_bytes: Option<u64>,
) -> Judged {
    let built = Built::new(session, sink, launch)?;
    if most_bytes.is_some_and(|most| built.buffer_bytes() > most) {
        sink.emit(Event::TooLarge);
        return Ok(());
    }
    // Buffers have their exact size, so that Oclgrind sees every stray access.
    built.load(Guards::None)?.run_once()
}

/// The reference is not run, so that the record is the kernel's alone.
pub fn run_first_case(session: &Session, sink: &Sink<Event>, entrant: &Entrant) -> Judged {
    let candidate = Candidate::build_with(session, sink, entrant, "")?;
    candidate.on(&entrant.exercise.cases[0])?.load(Guards::None)?.run_once()
}
