//! `memmodel time -- PROGRAM`: where an unchanged program's time on its device goes.

mod render;
mod report;
mod saving;

use clcore::{Error, Result, app::App, cli::Args};

use super::flags;
use crate::{
    capture::{runner::Program, times},
    launch::next_step::{self, quoted, same_program},
};
pub use render::text;
pub use report::Report;
use saving::Saving;

pub fn perform(app: &mut App, args: &Args) -> Result<()> {
    let entries = flags::read_for_program(args)?;
    if app.selector().is_some() || app.launcher().settings.timeout.is_some() {
        let why = "--device and --timeout are for a kernel's file, and a program runs as it is";
        return Err(Error::Usage(why.into()));
    }
    let words = args.after_dashes();
    let (run, saving) = match args.path(&flags::CAPTURE) {
        Some(folder) => Saving::run(words, &entries, &folder).map(|(run, own)| (run, Some(own)))?,
        None => (Program::new(words)?.run()?, None),
    };

    let mut report = Report::of(&times::read(run.folder())?);
    report.program = words.iter().map(|word| word.to_string_lossy().into()).collect();
    report.wall_time_s = run.wall_time.as_secs_f64();
    report.failure = run.status.filter(|status| !status.success()).map(|how| how.to_string());
    if run.left_running > 0 {
        report.notes.push(format!(
            "It left {} of its processes running, and what they do from now on is not counted.",
            run.left_running
        ));
    }
    if saving.is_some() {
        // The device was also busy handing over the launches' data.
        report.devices.iter_mut().for_each(|device| device.idle_s = None);
    }
    let unsaved = saving.and_then(|saving| saving.save_all(&run, &mut report).err());
    let unknown_entry = choose_kernels(&mut report, &entries);
    let error = match run.status {
        None => Some(Error::Interrupted),
        Some(status) if status.success() => {
            unknown_entry.or(unsaved).or_else(|| unmeasured(&report))
        }
        Some(_) => {
            app.fail();
            app.suggest(next_step::after_a_failed_program(&same_program(args)));
            report.notes.extend(unsaved.map(|error| format!("{error}.")));
            None
        }
    };
    report.passed = error.is_none() && report.failure.is_none();
    if let Some(costliest) = report.kernels.first().filter(|_| report.passed) {
        let entry = quoted(&costliest.name);
        let trace = next_step::command(&["trace --entry", &entry, "--", &same_program(args)]);
        app.suggest(format!("{trace} says where the costliest kernel's time goes"));
    }
    app.record(&report);
    let shown = app.print(&text(app.page(), &report));
    error.map_or(shown, Err)
}

/// Keeps the kernels that `entries` names, or all if one of those was never launched.
fn choose_kernels(report: &mut Report, entries: &[String]) -> Option<Error> {
    if entries.is_empty() || report.kernels.is_empty() {
        return None;
    }
    let was_launched = |entry: &String| report.kernels.iter().any(|kernel| kernel.name == *entry);
    if let Some(entry) = entries.iter().find(|entry| !was_launched(entry)) {
        return Some(Error::Usage(format!("the program launched no kernel called {entry}")));
    }
    report.kernels.retain(|kernel| entries.contains(&kernel.name));
    report.notes.push("Shares are of all its kernels, and --entry shows only some.".into());
    None
}

fn unmeasured(report: &Report) -> Option<Error> {
    if report.kernels.is_empty() {
        return Some(crate::capture::no_launch());
    }
    let kernel = report.kernels.iter().find(|kernel| kernel.time_s.is_none())?;
    Some(Error::Cannot {
        what: format!("no time could be measured for {}", kernel.name),
        hint: "the program must wait for its launches, on a driver whose events have true times"
            .into(),
    })
}
