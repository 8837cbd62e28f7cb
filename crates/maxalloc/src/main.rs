//! How much of a device's memory can really be used, and whether it is sound.

mod advice;
mod cli;
mod metrics;
mod render;
mod report;
mod worker;

use std::path::Path;

use clcore::{
    Error, Result,
    app::{self, App, Run},
    cli::Args,
};
use eyre::WrapErr;

use advice::Cause;
use cli::{Mode, Request, Work};
use report::{Ending, Figures, Report, Verdict};
use worker::{Host, Job, Task};

fn main() {
    app::run(cli::table(), run)
}

fn run(app: &mut App<Job>, mode: Mode, args: &Args) -> eyre::Result<()> {
    let outcome = match cli::request(mode, args)? {
        Request::Run(work) => run_on_all(app, work),
        Request::Show(file) => show(app, &file),
    };
    if matches!(outcome, Err(Error::Crashed(_) | Error::TimedOut(_))) {
        return outcome.wrap_err("the measurement is incomplete");
    }
    Ok(outcome?)
}

fn show(app: &mut App<Job>, file: &Path) -> Result<()> {
    let mut saved = app.reopen::<Report>(file)?;
    let had_error = saved.error().is_some();
    let mut verdicts = Vec::new();
    for Report { device, figures } in &mut saved.results {
        figures.judge_old_test(had_error);
        app.print(&render::head(app.page(), device, figures))?;
        app.print(&render::body(app.page(), figures))?;
        verdicts.extend(figures.test_verdict().map(|verdict| (&*device, verdict)));
    }
    if !verdicts.is_empty() {
        verdicts.extend(saved.unfinished.iter().map(|entry| (&entry.device, Verdict::Incomplete)));
    }
    app.print(&render::joint_verdict(app.page(), &verdicts))
}

fn run_on_all(app: &mut App<Job>, Work { job, at_once, prometheus }: Work) -> Result<()> {
    let task = job.task;
    let make_job = |devices: usize| {
        if devices == 1 {
            return job;
        }
        warn_of_filling(&format!("{devices} devices at once"));
        Job { shared_host: Some(Host::now(devices as u64)), ..job }
    };
    let mut endings = Vec::new();
    let outcome = app.for_each_run(at_once, make_job, |app, run, device| {
        let mut ending = Ending {
            device: device.identity.clone(),
            figures: None,
            has_passed: false,
            has_error: false,
        };
        let outcome = report_on(app, run, task, &mut ending);
        ending.has_error = outcome.is_err();
        endings.push(ending);
        outcome
    });
    let written = prometheus
        .map_or(Ok(()), |file| file.replace(&metrics::text(task, &endings, outcome.is_ok())));
    let printed = match task {
        Task::Test(_) => {
            let verdicts: Vec<_> =
                endings.iter().map(|ending| (&ending.device, ending.test_verdict())).collect();
            app.print(&render::joint_verdict(app.page(), &verdicts))
        }
        Task::Measure | Task::Hold(_) => Ok(()),
    };
    suggest_next_steps(app, &job, &endings, outcome.is_ok());
    app::outcome_with_file(outcome, written).and(printed)
}

/// Beside an error or a bad device, there is no more to say about the good ones.
fn suggest_next_steps(app: &mut App<Job>, job: &Job, endings: &[Ending], has_ended_well: bool) {
    let have_all_passed = has_ended_well && endings.iter().all(|ending| ending.has_passed);
    let cause =
        |ending: &Ending| Cause::of(job, ending).filter(|_| have_all_passed || !ending.has_passed);
    let found = Vec::from_iter(endings.iter().map(|ending| (&ending.device, cause(ending))));
    app.suggest_by_cause(&found, Cause::next_step);
}

/// Memory that could not be had says nothing against the card, and nothing for it.
fn require_coverage(figures: &Figures) -> Result<()> {
    if figures.error_count > 0 || !figures.leaves_too_much_untested() {
        return Ok(());
    }
    Err(Error::Cannot {
        what: format!("only {} could be tested", render::amount_tested(figures)),
        hint: "end the programs that hold the rest; or say how much is enough, with --maxmem or \
               --at-least"
            .into(),
    })
}

fn warn_of_filling(what: &str) {
    app::notice("note", &format!("about to fill {what}; other programs may run short meanwhile"));
}

/// Reports the figures that were reached, however the job ends, and leaves them in `ending`. The
/// events of a device that is not alone come only when its run is over, too late for any notice.
fn report_on(app: &mut App<Job>, run: Run<Job>, task: Task, ending: &mut Ending) -> Result<()> {
    let identity = &ending.device;
    let is_alone = run.is_alone();
    if is_alone {
        warn_of_filling(&identity.to_string());
    }
    let mut latest: Option<Figures> = None;
    let outcome = run.follow(|figures| {
        let Some(previous) = latest.replace(figures.clone()) else {
            return app.print(&render::head(app.page(), identity, &figures));
        };
        if let Some(bytes) = figures.held_bytes
            && previous.held_bytes.is_none()
            && is_alone
        {
            app::notice("note", &format!("holding {}; Ctrl-C gives it back", render::size(bytes)));
        }
        Ok(())
    });
    let Some(mut figures) = latest else { return outcome };
    if let Err(error) = &outcome {
        figures.end_with(error);
    }
    let outcome = outcome.and_then(|()| require_coverage(&figures));
    figures.judge_test(&outcome);
    // A closed pipe is no error, but a check that it cut short has not passed. Any other error says
    // by itself why the check was not finished.
    let has_not_passed = match outcome {
        Ok(()) => figures.falls_short() || figures.test_verdict() == Some(Verdict::Incomplete),
        Err(Error::PipeClosed) => figures.falls_short() || matches!(task, Task::Test(_)),
        Err(_) => false,
    };
    if figures.error_count > 0 || has_not_passed {
        app.fail();
    } else {
        ending.has_passed = outcome.is_ok();
    }
    ending.figures = Some(figures.clone());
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
