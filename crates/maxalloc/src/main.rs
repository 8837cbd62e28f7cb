//! How much of a device's memory can really be used, and whether it is sound.

mod cli;
mod render;
mod report;
mod worker;

use std::path::Path;

use clcore::{
    DeviceEntry, Error, Result,
    app::{self, App},
    cli::Args,
    worker::Runner,
};
use eyre::WrapErr;

use cli::{Mode, Request};
use report::{Figures, Report, Verdict};
use worker::{Job, Task};

fn main() {
    app::run(cli::table(), run)
}

fn run(app: &mut App<Job>, mode: Mode, args: &Args) -> eyre::Result<()> {
    let outcome = match cli::request(mode, args)? {
        Request::Run(job) => {
            app.for_each_device(|app, runner, device| run_on(app, runner, device, &job))
        }
        Request::Show(file) => show(app, &file),
    };
    if matches!(outcome, Err(Error::Crashed(_) | Error::TimedOut(_))) {
        return outcome.wrap_err("the measurement is incomplete");
    }
    Ok(outcome?)
}

fn show(app: &mut App<Job>, file: &Path) -> Result<()> {
    for Report { device, figures } in app.reopen(file)?.results {
        app.print(&render::head(app.page(), &device, &figures))?;
        app.print(&render::body(app.page(), &figures))?;
    }
    Ok(())
}

/// Reports the figures that were reached, however the job ends.
fn run_on(
    app: &mut App<Job>,
    runner: &mut Runner<Job>,
    device: &DeviceEntry,
    job: &Job,
) -> Result<()> {
    let identity = &device.identity;
    app::notice(
        "note",
        &format!("about to fill {identity}; other programs may run short meanwhile"),
    );
    let mut latest: Option<Figures> = None;
    let outcome = runner.run(device, job, |figures| {
        let Some(previous) = latest.replace(figures.clone()) else {
            return app.print(&render::head(app.page(), identity, &figures));
        };
        if let Some(bytes) = figures.held_bytes
            && previous.held_bytes.is_none()
        {
            app::notice("note", &format!("holding {}; Ctrl-C gives it back", render::size(bytes)));
        }
        Ok(())
    });
    let Some(mut figures) = latest else { return outcome };
    if let Err(error) = &outcome {
        figures.end_with(error);
    }
    figures.judge_test(&outcome);
    // A closed pipe is no error, but a check that it cut short has not passed. Any other error says
    // by itself why the check was not finished.
    let has_not_passed = match outcome {
        Ok(()) => figures.falls_short() || figures.test_verdict() == Some(Verdict::Incomplete),
        Err(Error::PipeClosed) => figures.falls_short() || matches!(job.task, Task::Test(_)),
        Err(_) => false,
    };
    if figures.error_count > 0 || has_not_passed {
        app.fail();
    }
    let outcome = outcome.map_err(|error| match error {
        Error::WrongData(_) | Error::PipeClosed | Error::Io(_) => error,
        // Wrong data decides the exit code, however the run then ended.
        _ if figures.error_count > 0 => {
            Error::WrongData(format!("the memory gave wrong data, and then the run ended: {error}"))
        }
        _ => error,
    });
    let text = render::body(app.page(), &figures);
    app.record(&Report { device: identity.clone(), figures });
    outcome.and(app.print(&text))
}
