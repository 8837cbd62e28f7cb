//! A second opinion from Oclgrind, which sees races and stray accesses that a device lets pass.

use std::fs;

use clcore::{
    Error, Result, Source,
    worker::{Runner, Settings},
};

use super::{
    grade,
    job::{Order, Task},
};
use crate::{
    labs::Lab,
    report::{Fault, Verdict},
};

/// What a report begins with or holds, the verdict, and what it means.
const KINDS: [(&str, Verdict, &str); 4] = [
    ("Invalid ", Verdict::OutOfBounds, "an access outside any buffer or array"),
    (
        "divergence",
        Verdict::DivergentBarrier,
        "a barrier that only some of a group's work-items reach",
    ),
    (
        "data race",
        Verdict::Race,
        "a race: two work-items use one cell, at least one writes, and nothing orders them",
    ),
    ("ninitialized", Verdict::Uninitialised, "the use of a value that was never set"),
];

pub enum Opinion {
    Clean,
    Faulty(Fault),
    /// Why there is none.
    None(String),
}

pub fn consult(settings: &Settings, lab: &Lab, source: &Source) -> Result<Opinion> {
    let Ok(folder) = tempfile::tempdir() else {
        return Ok(Opinion::None("there is no temporary folder for Oclgrind's log".into()));
    };
    let log = folder.path().join("log");
    let mut settings = settings.clone();
    settings.in_process = false;
    settings.wrapper =
        ["oclgrind", "--data-races", "--uninitialized", "--max-errors", "20000", "--log"]
            .map(Into::into)
            .into();
    settings.wrapper.push(log.clone().into());
    let mut runner = match Runner::start(settings) {
        Ok(runner) => runner,
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        Err(Error::Io(_)) => return Ok(Opinion::None("Oclgrind is not installed".into())),
        Err(error) => return Ok(Opinion::None(format!("Oclgrind does not start ({error})"))),
    };
    let Some(device) = runner.inventory().devices().next().cloned() else {
        return Ok(Opinion::None("Oclgrind offers no device".into()));
    };
    // Oclgrind knows the barrier only by its name in OpenCL C 1.2.
    let source = &Source::default().define("work_group_barrier", "barrier").then(source.clone());
    let order = Order { lab: lab.name.into(), source: source.clone(), task: Task::UnderOclgrind };
    let attempt = grade::attempt(&mut runner, &device, &order);
    runner.retire();
    // The same parts as the worker built, so that their labels have the same numbers.
    let log = super::job::with_group_size(lab, lab.group_size, source)
        .restore_names(&fs::read_to_string(log).unwrap_or_default());
    Ok(match (first_report(&log), attempt.error, attempt.fault) {
        (_, Some(Error::Interrupted), _) => return Err(Error::Interrupted),
        (Some(fault), ..) => Opinion::Faulty(fault),
        (None, Some(error), _) => Opinion::None(format!("Oclgrind could not run it ({error})")),
        (None, _, Some(fault)) if fault.verdict == Verdict::BuildError => {
            Opinion::None("Oclgrind cannot build it, and knows only OpenCL C 1.2".into())
        }
        (None, ..) if log.contains("FATAL ERROR") => {
            Opinion::None("it uses something that Oclgrind cannot simulate".into())
        }
        (None, _, Some(fault)) if fault.verdict == Verdict::WrongResult => {
            Opinion::Faulty(Fault { message: format!("On Oclgrind: {}", fault.message), ..fault })
        }
        _ => Opinion::Clean,
    })
}

/// The gravest kind in the log. Reports start at the margin, and their details are indented.
fn first_report(log: &str) -> Option<Fault> {
    let lines: Vec<_> = log.lines().collect();
    let reports: Vec<_> =
        lines.chunk_by(|_, next| next.is_empty() || next.starts_with(['\t', ' '])).collect();
    KINDS.iter().find_map(|&(sign, verdict, meaning)| {
        let report = reports.iter().find(|report| report[0].contains(sign))?;
        let place = |line: &&str| {
            let (number, rest) = line.trim().strip_prefix("At line ")?.split_once(' ')?;
            Some(format!("{}:{number}", rest.split_once("of ")?.1.strip_suffix(':')?))
        };
        let mut places: Vec<_> = report.iter().filter_map(place).collect();
        places.dedup();
        let headline = report[0].split(" at ").next().unwrap_or_default();
        let headline = headline.split(" address ").next().unwrap_or_default();
        let in_local = verdict == Verdict::Race && report[0].contains("local memory");
        let cause = in_local.then(|| {
            "no barrier with CLK_LOCAL_MEM_FENCE between those accesses, or a missing atomic".into()
        });
        Some(Fault {
            cause,
            ..Fault::new(
                verdict,
                format!("Oclgrind found {meaning}. {headline}, at {}.", places.join(" and ")),
            )
        })
    })
}
