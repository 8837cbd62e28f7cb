//! `memmodel run`: a lab's naive kernels and its solution, timed one after another.

pub mod render;
pub mod worker;

use clcore::{DeviceEntry, Error, Result, app, worker::Progress};

use crate::{
    App, Runner,
    attempt::Attempt,
    labs::{Lab, Step},
    present,
    report::{Detail, Report, Variant},
    worker::Job,
};

pub fn time_variants(app: &mut App, lab: &Lab) -> Result<()> {
    app.for_each_device(|app, runner, device| match measure(app, runner, device, lab) {
        (report, None) => present(app, &report),
        (report, Some(error)) => {
            if matches!(&report.detail, Detail::Run { variants, .. } if !variants.is_empty()) {
                app.record(&report);
            }
            Err(error)
        }
    })
}

/// The kernels that were timed, and the error that kept the rest from it.
fn measure(
    app: &App,
    runner: &mut Runner,
    device: &DeviceEntry,
    lab: &Lab,
) -> (Report, Option<Error>) {
    let solution = Step { name: "solution", source: lab.solution };
    let steps: Vec<_> = lab.steps.iter().chain([&solution]).collect();
    let mut elements = 0;
    let mut variants = Vec::new();
    let mut notes = Vec::new();
    let mut error = None;
    let progress = Progress::new(&app.settings());
    for step in &steps {
        progress.set(variants.len() as f64 / steps.len() as f64, step.name);
        let job = Job::Time { lab: lab.name.into(), source: (step.source)() };
        let attempt = match Attempt::run(runner, device, &job).blame_driver() {
            Ok(attempt) => attempt,
            Err(cause) => {
                error = Some(cause);
                break;
            }
        };
        elements = elements.max(attempt.elements);
        variants.push(Variant {
            name: step.name.into(),
            time_s: attempt.time_s(),
            samples_s: attempt.samples_s,
            fault: attempt.fault,
        });
        // Notes are about the driver, so every kernel repeats them, with figures of its own.
        if attempt.notes.len() > notes.len() {
            notes = attempt.notes;
        }
    }
    drop(progress);

    for note in &notes {
        app::notice("warning", note);
    }
    // Only the solution must be right, since a naive kernel may be wrong on purpose.
    let passed =
        error.is_none() && variants.last().is_some_and(|solution| solution.fault.is_none());
    let report = Report {
        device: device.identity.clone(),
        lab: lab.name.into(),
        passed,
        detail: Detail::Run { elements, variants, notes },
    };
    (report, error)
}
