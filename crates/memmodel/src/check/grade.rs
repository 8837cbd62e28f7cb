//! One file's verdict, from what the device did, what Oclgrind saw, and the kernel's speed.

use clcore::{DeviceEntry, Error, Result, Source, worker::Launcher};

use super::{
    Request,
    oclgrind::{Oclgrind, Opinion},
};
use crate::{
    Runner,
    attempt::Attempt,
    labs::Lab,
    report::{FileResult, Finding, Verdict},
    words::Words,
    worker::{Job, Stage},
};

/// Judges answers on a device where the worked solution is known to pass.
pub struct Grader<'a> {
    oclgrind: Oclgrind,
    runner: &'a mut Runner,
    device: &'a DeviceEntry,
    request: &'a Request,
    solution_s: Option<f64>,
}

impl<'a> Grader<'a> {
    /// Checks the worked solution first, so that a faulty device is not blamed on a student.
    pub fn new(
        launcher: Launcher<Job>,
        runner: &'a mut Runner,
        device: &'a DeviceEntry,
        request: &'a Request,
    ) -> Result<Self> {
        let oclgrind = Oclgrind::new(launcher);
        let job = Job::Check { lab: request.lab.name.into(), source: (request.lab.solution)() };
        let solution = Attempt::run(runner, device, &job).blame_driver()?;
        if let Some(fault) = &solution.fault {
            return Err(Error::WrongData(format!(
                "the worked solution fails on this device, so nothing can be judged. {}",
                fault.message
            )));
        }
        runner.retire();
        Ok(Self { oclgrind, runner, device, request, solution_s: solution.time_s() })
    }

    /// Ends the worker, so that no file can spoil the next, and returns what it printed.
    pub fn retire_worker(&mut self) -> String {
        self.runner.retire()
    }

    pub fn grade(&mut self, path: &str, source: &Source) -> Result<FileResult> {
        let lab = self.request.lab;
        let job = Job::Check { lab: lab.name.into(), source: source.clone() };
        let attempt = Attempt::run(self.runner, self.device, &job).blame_kernel()?;
        if let Some(fault) = fault_beyond_simulation(&attempt) {
            return Ok(FileResult::new(path, fault.clone()));
        }
        let time_s = attempt.time_s();
        let speed = self.solution_s.zip(time_s).map(|(solution_s, own_s)| solution_s / own_s);

        let opinion = self.oclgrind.consult(lab, source)?;
        if let (None, Opinion::Failed { why }) = (&attempt.fault, &opinion) {
            return Err(Error::Unsupported(format!(
                "the output is right, but races were not checked: {why}"
            )));
        }
        let races_checked = matches!(opinion, Opinion::Clean | Opinion::Faulty(_));
        let mut notes = attempt.notes;
        let fault = reconcile(lab, attempt.fault, opinion, &mut notes)
            .or_else(|| too_slow(speed, self.request.min_speed));
        let finding = match fault {
            Some(fault) => fault,
            None => {
                notes.extend(Words::of(source).remarks(lab));
                pass(lab, races_checked)
            }
        };
        Ok(FileResult { races_checked, time_s, speed, notes, ..FileResult::new(path, finding) })
    }
}

/// Oclgrind has nothing to add about a kernel that never started, or never ended.
fn fault_beyond_simulation(attempt: &Attempt) -> Option<&Finding> {
    let never_started = matches!(attempt.stage, Stage::Opening | Stage::Building);
    attempt.fault.as_ref().filter(|fault| never_started || fault.verdict == Verdict::Timeout)
}

/// The fault to report, given the device's and Oclgrind's. The lesser one may go to `notes`.
fn reconcile(
    lab: &Lab,
    on_device: Option<Finding>,
    opinion: Opinion,
    notes: &mut Vec<String>,
) -> Option<Finding> {
    match opinion {
        Opinion::Faulty(simulated) => match on_device {
            Some(on_device) => Some(more_telling(on_device, simulated, notes)),
            None => Some(simulated),
        },
        // A race from the device's side is only a suspicion, drawn from the kernel's text. Oclgrind
        // clears it, unless the lab demands the technique that the text lacks.
        Opinion::Clean if lab.requires.is_empty() => {
            on_device.filter(|fault| fault.verdict != Verdict::Race)
        }
        Opinion::Clean => on_device,
        Opinion::NotInstalled => {
            notes.push("Races were not checked: Oclgrind is not installed.".into());
            on_device
        }
        Opinion::Failed { why } => {
            notes.push(format!("Races were not checked: {why}."));
            on_device
        }
    }
}

fn more_telling(mut on_device: Finding, simulated: Finding, notes: &mut Vec<String>) -> Finding {
    match (on_device.verdict, simulated.verdict) {
        // The device's output was right, so only Oclgrind has seen something go wrong.
        (Verdict::Incomplete | Verdict::Race, _) => simulated,
        // After a divergent barrier a device may do anything, even write where the kernel does not.
        (_, Verdict::DivergentBarrier) => {
            notes.push(format!("Likely because of that: {}", on_device.message));
            simulated
        }
        // A second set of wrong cells explains nothing.
        (_, Verdict::WrongResult) => on_device,
        _ => {
            on_device.cause = on_device.cause.or(simulated.cause);
            notes.push(simulated.message);
            on_device
        }
    }
}

/// A speed that could not be measured does not meet a minimum.
fn too_slow(speed: Option<f64>, min_speed: Option<f64>) -> Option<Finding> {
    let wanted = min_speed?;
    let message = format!(
        "The answer is right, but --min-speed asks for {wanted} of the worked solution's speed."
    );
    speed.is_none_or(|speed| speed < wanted).then(|| Finding::new(Verdict::TooSlow, message))
}

fn pass(lab: &Lab, races_checked: bool) -> Finding {
    let races =
        if races_checked { ", and clean under Oclgrind" } else { "; races were not checked" };
    Finding::new(Verdict::Passed, format!("Right at all {} sizes{races}.", lab.sizes.len()))
}
