//! `memmodel run`: a lab's naive kernels and its solution, timed one after another.

pub mod render;
pub mod worker;

use clcore::{DeviceEntry, Result, app, worker::Progress};

use crate::{
    App, Runner,
    attempt::Attempt,
    labs::{Lab, Step},
    present,
    report::{Detail, Report, Variant},
    worker::Job,
};

pub fn time_variants(app: &mut App, lab: &Lab) -> Result<()> {
    app.for_each_device(|app, runner, device| {
        let report = measure(app, runner, device, lab)?;
        present(app, &report)
    })
}

fn measure(app: &App, runner: &mut Runner, device: &DeviceEntry, lab: &Lab) -> Result<Report> {
    let solution = Step { name: "solution", source: lab.solution };
    let steps: Vec<_> = lab.steps.iter().chain([&solution]).collect();
    let mut elements = 0;
    let mut variants = Vec::new();
    let mut notes = Vec::new();
    let progress = Progress::new(&app.settings());
    for step in &steps {
        progress.set(variants.len() as f64 / steps.len() as f64, step.name);
        let job = Job::Time { lab: lab.name.into(), source: (step.source)() };
        let attempt = Attempt::run(runner, device, &job).blame_driver()?;
        elements = elements.max(attempt.elements);
        variants.push(Variant {
            name: step.name.into(),
            time_s: attempt.time_s(),
            samples_s: attempt.samples_s,
            fault: attempt.fault,
        });
        notes.extend(attempt.notes);
    }
    drop(progress);

    // The only note is about a faulty timer, and every kernel repeats it.
    notes.truncate(1);
    for note in &notes {
        app::notice("warning", note);
    }
    // Only the solution must be right, since a naive kernel may be wrong on purpose.
    let passed = variants.last().is_some_and(|solution| solution.fault.is_none());
    Ok(Report {
        device: device.identity.clone(),
        lab: lab.name.into(),
        passed,
        detail: Detail::Run { elements, variants, notes },
    })
}
