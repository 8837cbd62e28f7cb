//! `check` on the device.

use clcore::{Session, Source, worker::Sink};

use crate::{
    labs::Lab,
    report::Verdict,
    worker::{Candidate, Event, Guards, Judged, Signature, Stop, timing},
};

/// Fewer than `run` takes, since `check` must get through a whole class.
const ELEMENTS_ON_A_GPU: u64 = 1 << 24;

/// Runs an answer at each of the lab's sizes, and then times it on a large case.
pub fn check(session: &Session, sink: &Sink<Event>, lab: &Lab, source: &Source) -> Judged {
    let candidate = Candidate::build(session, sink, lab, source, Signature::Check)?;
    // A shortfall does not end the check, because a wrong result at a later size matters more.
    let mut shortfall = candidate.words.shortfall(lab);
    for &size in lab.sizes {
        match candidate.run_once(&candidate.draw_case(size), Guards::Around)?.fault {
            Some(fault) if fault.verdict == Verdict::Incomplete => {
                shortfall.get_or_insert(fault);
            }
            Some(fault) => return Err(Stop::Fault(fault)),
            None => {}
        }
    }
    // It is sent now, in case the timing never ends.
    if let Some(shortfall) = shortfall {
        sink.emit(Event::Failed(shortfall));
    }
    timing::time_large_case(&candidate, ELEMENTS_ON_A_GPU)
}

/// Runs an answer at the lab's first size, which is small enough for Oclgrind.
pub fn simulate(session: &Session, sink: &Sink<Event>, lab: &Lab, source: &Source) -> Judged {
    let candidate = Candidate::build(session, sink, lab, source, Signature::Trust)?;
    candidate.run_once(&candidate.draw_case(lab.sizes[0]), Guards::None)?.judge()
}
