//! A second opinion from Oclgrind, which sees races and stray accesses that a device lets pass.

mod log;

use std::{fs, path::Path};

use clcore::{Error, Result, Source, worker::Launcher};

use crate::{
    Runner,
    attempt::Attempt,
    labs::Lab,
    report::{Finding, Verdict},
    worker::Job,
};

/// The log's path comes next, and then the worker's own command line.
const COMMAND: [&str; 6] =
    ["oclgrind", "--data-races", "--uninitialized", "--max-errors", "20000", "--log"];

pub enum Opinion {
    Clean,
    Faulty(Finding),
    Unavailable { why: String },
}

fn unavailable(why: impl Into<String>) -> Opinion {
    Opinion::Unavailable { why: why.into() }
}

/// The only error is Ctrl-C. Any other trouble leaves the opinion unavailable.
pub fn consult(launcher: &Launcher<Job>, lab: &Lab, source: &Source) -> Result<Opinion> {
    let Ok(folder) = tempfile::tempdir() else {
        return Ok(unavailable("there is no temporary folder for Oclgrind's log"));
    };
    let log_path = folder.path().join("log");
    let mut runner = match start_under_oclgrind(launcher, &log_path) {
        Ok(runner) => runner,
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        Err(Error::Io(_)) => return Ok(unavailable("Oclgrind is not installed")),
        Err(error) => return Ok(unavailable(format!("Oclgrind does not start ({error})"))),
    };
    let Some(device) = runner.inventory().devices().next().cloned() else {
        return Ok(unavailable("Oclgrind offers no device"));
    };
    // Oclgrind knows the barrier only by its name in OpenCL C 1.2.
    let source = Source::default().define("work_group_barrier", "barrier").then(source.clone());
    let job = Job::Simulate { lab: lab.name.into(), source: source.clone() };
    let attempt = Attempt::run(&mut runner, &device, &job);
    runner.retire();
    if attempt.error == Some(Error::Interrupted) {
        return Err(Error::Interrupted);
    }
    // The log names the source's parts by number, so it is read against the parts that were built.
    let built = lab.with_group_size(lab.group_size, &source);
    let log = built.restore_names(&fs::read_to_string(log_path).unwrap_or_default());
    Ok(opinion(attempt, &log))
}

fn start_under_oclgrind(launcher: &Launcher<Job>, log_path: &Path) -> Result<Runner> {
    let mut launcher = launcher.clone();
    launcher.settings.in_process = false;
    launcher.settings.wrapper = COMMAND.map(Into::into).into();
    launcher.settings.wrapper.push(log_path.into());
    launcher.start()
}

fn opinion(attempt: Attempt, log: &str) -> Opinion {
    if let Some(fault) = log::gravest_fault(log) {
        return Opinion::Faulty(fault);
    }
    if let Some(error) = attempt.error {
        return unavailable(format!("Oclgrind could not run it ({error})"));
    }
    match attempt.fault {
        Some(fault) if fault.verdict == Verdict::BuildError => {
            unavailable("Oclgrind cannot build it, and knows only OpenCL C 1.2")
        }
        _ if log::gave_up(log) => unavailable("it uses something that Oclgrind cannot simulate"),
        Some(fault) if fault.verdict == Verdict::WrongResult => {
            Opinion::Faulty(Finding { message: format!("On Oclgrind: {}", fault.message), ..fault })
        }
        _ => Opinion::Clean,
    }
}
