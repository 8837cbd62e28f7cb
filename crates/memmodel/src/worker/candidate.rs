//! Building a kernel for a lab, and running it on one case.

use clcore::{Error, Kernel, Limits, Result, Session, Source, Status, random, worker::Sink};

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

const INVALID_KERNEL_NAME: Status = Status(-46);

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
        let limits = session.limits();
        let most_in_rows = |width: usize| width.saturating_mul(limits.max_item_sizes[1]);
        let mut limit = limits.max_group_size.min(lab.group_width.map_or(usize::MAX, most_in_rows));
        // A kernel's own limit is known only once it is built, and GROUP_SIZE is part of the
        // build. So a kernel whose limit turns out lower is built again.
        loop {
            let group_size = group_size_within(lab, limit)?;
            let kernel = build_kernel(session, lab, &lab.with_group_size(group_size, source))?;
            if signature == Signature::Check {
                check_signature(sink, lab, &kernel)?;
            }
            // An answer that takes more than the lab's own kernels do is itself at fault.
            if signature == Signature::Trust || *source == (lab.solution)() {
                require_local_memory(&kernel, limits)?;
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

    /// Puts `case` on the device, with as much of `guards` as the driver can give.
    pub fn harness<'b>(&'b self, case: &'b Case, guards: Guards) -> Result<Harness<'b>> {
        let harness = match Harness::new(self.session, case, guards) {
            Err(error) if guards == Guards::Around && error.is_refusal() => {
                let note = "The driver has no sub-buffers, so there was no guard band before a \
                            buffer's start.";
                Harness::new(self.session, case, Guards::Behind)
                    .inspect(|_| self.sink.emit(Event::Note(note.into())))
            }
            harness => harness,
        };
        // A buffer that cannot be made is not the kernel's doing.
        harness.inspect_err(|_| self.sink.emit(Event::Reached(Stage::Opening)))
    }

    pub fn run_once(&self, case: &Case, guards: Guards) -> Result<Outcome> {
        let mut harness = self.harness(case, guards)?;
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
    if let Ok(names) = program.kernel_names() {
        signature::check_name(lab, &names)?;
    }
    program.kernel(lab.kernel).map_err(|error| match error {
        Error::Call { status: INVALID_KERNEL_NAME, .. } => {
            signature::wrong_name(lab, "no kernel of that name")
        }
        error => Stop::Error(error),
    })
}

fn check_signature(sink: &Sink<Event>, lab: &Lab, kernel: &Kernel) -> Judged {
    match kernel.parameters() {
        Err(error) if error.is_refusal() => {
            let note = "The driver does not describe parameters, so only their number was checked.";
            sink.emit(Event::Note(note.into()));
            signature::check_count(lab, kernel.parameter_count()?)
        }
        parameters => signature::check(lab, &parameters?),
    }
}

/// The embedded profile promises only 1 KiB.
fn require_local_memory(kernel: &Kernel, limits: &Limits) -> Result<()> {
    match kernel.local_bytes() {
        Some(needed) if needed > limits.local_bytes => Err(Error::Unsupported(format!(
            "this needs {needed} bytes of local memory, and the device has only {}",
            limits.local_bytes
        ))),
        _ => Ok(()),
    }
}
