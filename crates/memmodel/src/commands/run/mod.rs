//! `memmodel run`: a lab's naive kernels and its solution, timed one after another.

mod render;
mod report;

use clcore::{
    DeviceEntry, Error,
    app::{self, App},
    cli::{Args, Command},
    worker::Runner,
};

use crate::{
    lab::{
        self, Author, Candidate, Lab, Step,
        judge::Judge,
        rig::Rig,
        worker::timing::{TimeLargeCase, Times},
    },
    launch::{
        attempt::Attempt,
        job::{InWorker, Stop},
        next_step,
    },
    tracer::simulator::Simulator,
};
pub use render::text;
pub use report::Report;
use report::{Comparison, VariantResult};

pub fn command() -> Command {
    Command::new("run", "count and time the solution beside the naive kernel")
        .operands("LAB")
        .examples(&["memmodel run transpose"])
        .job::<InWorker<TimeLargeCase>>()
}

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    let lab = &lab::find(&args.operands()[0])?;
    let simulator = Simulator::find(app.launcher().settings.timeout);
    let rig = simulator.and_then(|own| Rig::new(own, &lab.exercise));
    let timed = app.for_each_device(|app, runner, device| {
        let (report, error) = measure(app, runner, device, lab, rig.as_ref());
        let Some(error) = error else { return present(app, lab, &report) };
        if !report.detail.variants.is_empty() {
            app.record(&report);
        }
        Err(error)
    });
    match (timed, rig) {
        (Err(error), Ok(rig)) if error.is_lack_of_devices() && app.selector().is_none() => {
            Ok(present(app, lab, &count(lab, rig)?)?)
        }
        (timed, _) => Ok(timed?),
    }
}

fn present(app: &mut App, lab: &Lab, report: &Report) -> Result<(), Error> {
    if !report.passed {
        let verify = next_step::command(&["verify", &next_step::quoted(&lab.handle)]);
        app.suggest(format!("{verify} tells whether the lab itself is at fault"));
    }
    report.present(app, text)
}

/// For a machine without a device. The solution is judged as an answer would be.
fn count(lab: &Lab, rig: Rig) -> Result<Report, Error> {
    let mut variants = Vec::new();
    for step in steps(lab) {
        variants.push(match rig.count(&lab.exercise.own(&step.source)) {
            Ok(ran) => VariantResult::counted(&step, Some(ran)),
            Err(Stop::Fault(fault)) => {
                VariantResult { fault: Some(fault), ..VariantResult::counted(&step, None) }
            }
            Err(Stop::Error(error)) => return Err(error),
        });
    }
    let device = rig.reference.compiled.identity();
    let last = variants.last_mut().expect("a lab has a step");
    match (Judge::new(rig, lab, None), &lab.solution) {
        (Ok(judge), Some(solution)) => last.fault = judge.judge(&lab.exercise.own(solution))?.fault,
        (Ok(_), None) => {}
        (Err(Stop::Fault(fault)), _) => {
            return Err(Error::WrongData(format!("the reference has a fault. {}", fault.message)));
        }
        (Err(Stop::Error(error)), _) => return Err(error),
    }
    let passed = last.fault.is_none();
    Ok(Report::new(
        &device,
        &lab.name,
        passed,
        Comparison { elements: 0, variants, notes: Vec::new() },
    ))
}

/// The kernels that were timed, and the error that kept the rest from it.
fn measure(
    app: &App,
    runner: &mut Runner,
    device: &DeviceEntry,
    lab: &Lab,
    rig: Result<&Rig, &Error>,
) -> (Report, Option<Error>) {
    let steps = steps(lab);
    let mut elements = 0;
    let mut variants = Vec::new();
    let mut notes = Vec::new();
    let mut error = None;
    let progress = app.progress();
    for step in &steps {
        progress.set(variants.len() as f64 / steps.len() as f64, &step.name);
        let candidate = Candidate::new(&lab.exercise, lab.exercise.own(&step.source), Author::Lab);
        let mut times = Times::default();
        let job = TimeLargeCase(candidate.clone());
        let attempt = Attempt::run(runner, device, job, |taken| times = taken);
        // A teacher's kernel may crash or fail to build through no fault of the driver's.
        let attempt =
            if lab.exercise.is_built_in { attempt.blame_driver() } else { attempt.blame_kernel() };
        let attempt = match attempt {
            Ok(attempt) => attempt,
            Err(cause) => {
                error = Some(cause);
                break;
            }
        };
        let counted = rig.ok().and_then(|rig| rig.count(&candidate.kernel).ok());
        elements = elements.max(times.elements);
        variants.push(VariantResult {
            time_s: times.median_s(),
            samples_s: times.samples_s,
            fault: attempt.fault,
            ..VariantResult::counted(step, counted)
        });
        // Notes are about the driver, so every kernel repeats them, with figures of its own.
        if attempt.notes.len() > notes.len() {
            notes = attempt.notes;
        }
    }
    drop(progress);

    if let Err(why) = rig {
        notes.push(format!("There are no counts, because {why} ({}).", why.hint()));
    }
    if clcore::worker::is_interrupted() {
        error = Some(Error::Interrupted);
    }
    for note in &notes {
        app::notice("warning", note);
    }
    // Only the solution must be right, since a naive kernel may be wrong on purpose.
    let is_right =
        |last: &VariantResult| last.fault.is_none() || (lab.solution.is_none() && last.racy);
    let passed = error.is_none() && variants.last().is_some_and(is_right);
    let comparison = Comparison { elements, variants, notes };
    (Report::new(&device.identity, &lab.name, passed, comparison), error)
}

/// A lab that lists no steps starts from its reference.
fn steps(lab: &Lab) -> Vec<Step> {
    let plain = |name: &str, source: &clcore::Source| Step {
        name: name.into(),
        source: source.clone(),
        racy: false,
    };
    let mut steps = lab.steps.clone();
    if steps.is_empty() {
        steps.push(plain("reference", &lab.exercise.reference.source));
    }
    steps.extend(lab.solution.iter().map(|source| plain("solution", source)));
    steps
}
