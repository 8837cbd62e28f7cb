//! `run` on the device.

use clcore::{Session, Source, worker::Sink};

use crate::{
    labs::Lab,
    worker::{Candidate, Event, Judged, Signature, timing},
};

/// Far beyond a discrete GPU's caches, so that the times are those of its memory.
const ELEMENTS_ON_A_GPU: u64 = 1 << 26;

pub fn time(session: &Session, sink: &Sink<Event>, lab: &Lab, source: &Source) -> Judged {
    let candidate = Candidate::build(session, sink, lab, source, Signature::Trust)?;
    timing::time_large_case(&candidate, ELEMENTS_ON_A_GPU)
}
