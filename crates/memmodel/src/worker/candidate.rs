//! Building a kernel for a lab, and running it on one case.

use clcore::{Error, Kernel, Result, Session, Source, random, worker::Sink};

use super::{
    Event, Judged, Stage, Stop,
    harness::{Guards, Harness, Outcome},
    signature,
};
use crate::{
    labs::{Case, Draw, Lab},
    report::{Finding, Verdict},
    words::Words,
};

/// A built kernel, and what is needed to judge it.
pub struct Candidate<'a> {
    pub session: &'a Session,
    pub sink: &'a Sink<Event>,
    pub lab: &'a Lab,
    pub kernel: Kernel,
    pub words: Words,
    group_size: usize,
}

/// Whether to hold the kernel's parameters against the lab's.
#[derive(Clone, Copy, PartialEq)]
pub enum Signature {
    Check,
    /// For one of our own kernels, or one that has been checked already.
    Trust,
}

impl<'a> Candidate<'a> {
    /// Builds `source` for the largest work-group that the lab, the device and the kernel allow.
    pub fn build(
        session: &'a Session,
        sink: &'a Sink<Event>,
        lab: &'a Lab,
        source: &Source,
        signature: Signature,
    ) -> Judged<Self> {
        sink.emit(Event::Reached(Stage::Building));
        let mut limit = session.limits().max_group_size;
        // A kernel's own limit is known only once it is built, and GROUP_SIZE is part of the
        // build. So a kernel whose limit turns out lower is built again.
        loop {
            let group_size = group_size_within(lab, limit)?;
            let kernel = build_kernel(session, lab, &lab.with_group_size(group_size, source))?;
            if signature == Signature::Check {
                signature::check(lab, &kernel.parameters()?)?;
            }
            limit = kernel.resources().max_group_size;
            if limit >= group_size {
                return Ok(Self {
                    session,
                    sink,
                    lab,
                    kernel,
                    words: Words::of(source),
                    group_size,
                });
            }
        }
    }

    /// A case of the lab, on fresh random input.
    pub fn draw_case(&self, size: usize) -> Case {
        (self.lab.case)(Draw { size, group: self.group_size, seed: random::fresh_seed() })
    }

    pub fn run_once(&self, case: &Case, guards: Guards) -> Result<Outcome> {
        let mut harness = Harness::new(self.session, case, guards)?;
        self.sink.emit(Event::Reached(Stage::Running));
        // SAFETY: this is a worker, which exists to be lost; `--in-process` gives that up knowingly.
        unsafe { harness.launch(&self.kernel)? };
        harness.inspect(self.lab, &self.words)
    }
}

/// The largest power of two that is within both `limit` and the lab's own size.
fn group_size_within(lab: &Lab, limit: usize) -> Result<usize> {
    let group_size = 1 << lab.group_size.min(limit).ilog2();
    if group_size < lab.smallest_group {
        return Err(Error::Unsupported(format!(
            "this needs work-groups of {}, and the device allows this kernel only {limit}",
            lab.smallest_group
        )));
    }
    Ok(group_size)
}

fn build_kernel(session: &Session, lab: &Lab, source: &Source) -> Judged<Kernel> {
    let program = session.build(source).map_err(|error| match error {
        Error::Build { log, .. } => Stop::Fault(Finding {
            evidence: log,
            ..Finding::new(Verdict::BuildError, "It does not build.")
        }),
        error => Stop::Error(error),
    })?;
    signature::check_name(lab, &program.kernel_names()?)?;
    Ok(program.kernel(lab.kernel)?)
}
