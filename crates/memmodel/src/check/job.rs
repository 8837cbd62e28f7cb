//! What the worker does with one kernel.

use std::time::Duration;

use clcore::{
    Device, DeviceKind, Error, Kernel, Limits, Result, Session, Source, host, random,
    timing::Timer,
    worker::{Job, SHORT_TIMEOUT, Sink},
};
use serde::{Deserialize, Serialize};

use super::{
    harness::{Harness, Outcome},
    signature,
    words::Words,
};
use crate::{
    explain,
    labs::{self, Case, Draw, Lab, spaces},
    report::{Fault, Trace, Verdict},
};

/// The time to spend on samples, within the bounds on their number. A CPU needs many to settle.
const SAMPLING_S: f64 = 0.15;
const SAMPLES: (usize, usize) = (5, 101);
/// On a discrete GPU, `run` goes far beyond the caches; `check` must get through a whole class.
const SHOWN_ELEMENTS: u64 = 1 << 26;
const CHECKED_ELEMENTS: u64 = 1 << 24;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub lab: String,
    pub source: Source,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// The classic demo on 1 to this number.
    Demo(usize),
    /// The classic demo, with this work-item watched.
    Explain(usize),
    /// Every size, and then the speed.
    Check,
    /// The first size, without guard bands.
    UnderOclgrind,
    /// Only the speed, of one of the lab's own kernels.
    Time,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// From here on, a crash or a hang is the kernel's doing.
    Building,
    /// From here on, so is a driver's error.
    Running,
    /// From here on, taking too long is only slowness.
    Timing,
    Output(Vec<i32>),
    Traced(Trace),
    Failed(Fault),
    /// The elements, and the samples.
    Timed(usize, Vec<f64>),
    Note(String),
}

/// A built kernel, and what is needed to judge it.
struct Candidate<'a> {
    session: &'a Session,
    lab: &'static Lab,
    kernel: Kernel,
    group: usize,
    words: Words,
    sink: &'a Sink<Event>,
}

impl Job for Order {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        let session = Session::open(device)?;
        sink.emit(Event::Building);
        let fault = match self.build(&session, sink)? {
            Ok(candidate) => candidate.perform(self.task)?,
            Err(fault) => Some(fault),
        };
        fault.into_iter().for_each(|fault| sink.emit(Event::Failed(fault)));
        Ok(())
    }

    fn timeout(&self) -> Duration {
        SHORT_TIMEOUT
    }
}

impl Order {
    fn build<'a>(
        &self,
        session: &'a Session,
        sink: &'a Sink<Event>,
    ) -> Result<std::result::Result<Candidate<'a>, Fault>> {
        let lab = labs::find(&self.lab)?;
        let name = if matches!(self.task, Task::Explain(_)) { "explain" } else { lab.kernel };
        let mut limit = session.limits().max_group_size;
        // A kernel's own limit is known only once it is built, and GROUP_SIZE is part of the build.
        loop {
            let group = 1 << lab.group_size.min(limit).ilog2();
            if group < lab.smallest_group {
                return Err(Error::Unsupported(format!(
                    "this needs work-groups of {}, and the device allows this kernel only {limit}",
                    lab.smallest_group
                )));
            }
            let program = match session.build(&with_group_size(lab, group, &self.source)) {
                Err(Error::Build { log, .. }) => {
                    return Ok(Err(Fault {
                        evidence: log,
                        ..Fault::new(Verdict::BuildError, "It does not build.")
                    }));
                }
                program => program?,
            };
            let names = program.kernel_names()?;
            if !names.iter().any(|own| own == name) {
                return Ok(Err(signature::wrong_name(lab, &names)));
            }
            let kernel = program.kernel(name)?;
            let parameters = if matches!(self.task, Task::Check | Task::Demo(_)) {
                Some(kernel.parameters()?)
            } else {
                None
            };
            if let Some(fault) = parameters.and_then(|found| signature::check(lab, &found)) {
                return Ok(Err(fault));
            }
            limit = kernel.resources().max_group_size;
            if limit >= group {
                return Ok(Ok(Candidate {
                    session,
                    lab,
                    kernel,
                    group,
                    words: Words::of(&self.source),
                    sink,
                }));
            }
        }
    }
}

pub fn with_group_size(lab: &Lab, group: usize, source: &Source) -> Source {
    match lab.smallest_group < lab.group_size {
        true => Source::default().define("GROUP_SIZE", group).then(source.clone()),
        false => source.clone(),
    }
}

/// A power of four that fits, and is quick on a CPU.
fn timing_size(limits: &Limits, on_a_gpu: u64) -> usize {
    let wanted: u64 = match limits.kind {
        DeviceKind::Simulator => 1 << 10,
        _ if limits.shares_host_memory => 1 << 22,
        _ => on_a_gpu,
    };
    let room = (limits.global_bytes / 32)
        .min(limits.max_buffer_bytes / 8)
        .min(host::available_bytes().unwrap_or(u64::MAX) / 96);
    1 << (wanted.min(room).max(1 << 10).ilog2() / 2 * 2)
}

impl Candidate<'_> {
    fn perform(&self, task: Task) -> Result<Option<Fault>> {
        match task {
            Task::Demo(width) => {
                let mut outcome = self.once(&spaces::case((1..=width as i32).collect()), true)?;
                self.sink.emit(Event::Output(outcome.outputs.remove(0)));
                Ok(outcome.fault)
            }
            Task::Explain(item) => {
                let outcome = self.once(&explain::case(item), true)?;
                self.sink.emit(Event::Traced(explain::trace(
                    item,
                    &outcome.outputs,
                    self.session.limits(),
                    self.kernel.resources(),
                )));
                Ok(outcome.fault)
            }
            Task::UnderOclgrind => Ok(self.once(&self.draw(self.lab.sizes[0]), false)?.fault),
            Task::Time => self.time(SHOWN_ELEMENTS),
            Task::Check => self.check(),
        }
    }

    fn check(&self) -> Result<Option<Fault>> {
        let mut shortfall = self.words.shortfall(self.lab);
        for &size in self.lab.sizes {
            match self.once(&self.draw(size), true)?.fault {
                Some(fault) if fault.verdict == Verdict::Incomplete => {
                    shortfall = shortfall.or(Some(fault))
                }
                Some(fault) => return Ok(Some(fault)),
                None => {}
            }
        }
        // Sent now, in case the timing never ends.
        shortfall.iter().for_each(|fault| self.sink.emit(Event::Failed(fault.clone())));
        self.time(CHECKED_ELEMENTS)
    }

    fn draw(&self, size: usize) -> Case {
        (self.lab.case)(Draw { size, group: self.group, seed: random::fresh_seed() })
    }

    fn once(&self, case: &Case, guards: bool) -> Result<Outcome> {
        let mut harness = Harness::new(self.session, case, guards)?;
        self.sink.emit(Event::Running);
        // SAFETY: this is a worker, which exists to be lost; `--in-process` gives that up knowingly.
        unsafe { harness.launch(&self.kernel)? };
        harness.inspect(self.lab, &self.words)
    }

    /// A fault other than being incomplete, which the small sizes have already shown.
    fn wrong(&self, harness: &Harness) -> Result<Option<Fault>> {
        let fault = harness.inspect(self.lab, &self.words)?.fault;
        Ok(fault.filter(|fault| fault.verdict != Verdict::Incomplete))
    }

    /// Checks a large case, and times it.
    fn time(&self, on_a_gpu: u64) -> Result<Option<Fault>> {
        self.sink.emit(Event::Timing);
        let size = timing_size(self.session.limits(), on_a_gpu);
        let (case, mut timer) = (self.draw(size), Timer::default());
        let mut harness = Harness::new(self.session, &case, true)?;
        // A loop may be endless only at this size, so the first launch has to end. But printing a
        // line for each element may outlast the time-out, and is no fault.
        let prints = self.words.prints();
        self.sink.emit(if prints { Event::Timing } else { Event::Running });
        // SAFETY: as in `once`.
        unsafe { harness.launch(&self.kernel)? };
        self.session.finish()?;
        if prints {
            self.sink
                .emit(Event::Note("Its speed was not measured, since it calls printf.".into()));
            return self.wrong(&harness);
        }
        let mut sample = |harness: &mut Harness, count| {
            self.sink.emit(Event::Timing);
            // SAFETY: as in `once`.
            timer.samples(self.session, count, || unsafe { harness.launch(&self.kernel) })
        };
        let warm_up_s = sample(&mut harness, 1)?[0];
        harness.poison_again()?;
        let samples_s =
            sample(&mut harness, ((SAMPLING_S / warm_up_s) as usize).clamp(SAMPLES.0, SAMPLES.1))?;
        if let Some(fault) = self.wrong(&harness)? {
            return Ok(Some(fault));
        }
        timer.fault().into_iter().for_each(|fault| {
            self.sink.emit(Event::Note(format!("It was timed on the host, since {fault}.")))
        });
        self.sink.emit(Event::Timed(size, samples_s));
        Ok(None)
    }
}
