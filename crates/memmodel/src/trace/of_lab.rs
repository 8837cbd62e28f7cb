//! Counts for `check` and `run`, which go on without them where the tracer cannot run.

use clcore::{Error, Result, worker::Launcher};

use super::{
    record::{Tracer, Watch},
    report::KernelTrace,
};
use crate::{
    check::oclgrind::log,
    report::Verdict,
    worker::{Entrant, Job},
};

pub struct Counted {
    pub kernel: KernelTrace,
    pub has_a_race: bool,
}

/// The only error is Ctrl-C.
pub fn tracer_or_why_not(launcher: &Launcher<Job>) -> Result<std::result::Result<Tracer, String>> {
    match Tracer::prepare(launcher) {
        Err(Error::Interrupted) => Err(Error::Interrupted),
        Err(Error::Cannot { what, hint }) => Ok(Err(format!("{what} ({hint})"))),
        tracer => Ok(tracer.map_err(|error| format!("the tracer does not work: {error}"))),
    }
}

pub fn count_first_case(tracer: &Tracer, entrant: &Entrant, races: bool) -> Result<Counted> {
    let entrant = entrant.for_oclgrind();
    let traced = tracer.run(&Job::Count(entrant.clone()), Watch { races, ..Watch::default() })?;
    if let Some(error) = traced.attempt.error {
        return Err(error);
    }
    let source = entrant.source();
    let log = traced.recording.log(&source);
    let trouble = traced.attempt.fault.map(|fault| fault.message).or(log::why_it_gave_up(&log));
    match (traced.recording.kernels(&source).pop(), trouble) {
        (Some(kernel), None) => {
            let has_a_race = log::faults(&log).iter().any(|fault| fault.verdict == Verdict::Race);
            Ok(Counted { kernel, has_a_race })
        }
        (_, why) => Err(Error::Unsupported(why.unwrap_or("it makes too many accesses".into()))),
    }
}
