//! The classic demo, and `explain`, which follows one of its work-items.

mod diagram;
pub mod explain;
mod kernel;
mod render;
mod worker;

use std::path::Path;

use clcore::{
    Error, Result, Source,
    app::{self, App},
    cli::{Args, Command, DEFINE, Flag, PREAMBLE},
    text,
};
use serde::{Deserialize, Serialize};

use crate::{
    finding::{Finding, Verdict},
    lab::{self, Author, Candidate},
    launch::{
        attempt::{self, Attempt},
        flags::BuildFlags,
        job::InWorker,
        next_step::{self, AFTER_A_BUILD_ERROR, quoted, same_build, same_device},
    },
};
use kernel::{GROUP, ITEMS, LAB};
pub use render::text;
use worker::RunDemo;

const KERNEL: Flag = Flag::value("--kernel", "FILE", "run your own MemoryModel kernel");
const WIDTH: Flag = Flag::value("--width", "N", "the number of elements, a multiple of 64");

const MAX_WIDTH: u64 = 1 << 20;

pub type Report = lab::Report<Cells>;

#[derive(Serialize, Deserialize)]
pub struct Cells {
    input: Vec<i32>,
    output: Vec<i32>,
    expected: Vec<i32>,
    fault: Option<Finding>,
}

pub fn command() -> Command {
    Command::new("demo", "run the classic demo, and check it")
        .flags(&[KERNEL, WIDTH, DEFINE, PREAMBLE])
        .examples(&[
            "memmodel explain 70",
            "memmodel start barrier",
            "memmodel check barrier barrier.cl",
        ])
        .job::<InWorker<RunDemo>>()
}

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    let width = width(args)?;
    let candidate = candidate(args)?;
    let user_code = user_code(args);
    let outcome = app.for_each_device(|app, runner, device| {
        let mut output = Vec::new();
        let job = RunDemo { candidate: candidate.clone(), width };
        let mut attempt = Attempt::run(runner, device, job, |cells| output = cells);
        if let Some(name) = &user_code {
            attempt = attempt.blame_kernel()?;
            attempt::show_printed(name, &runner.retire());
        } else {
            attempt = attempt.blame_driver()?;
        }
        attempt.notes.iter().for_each(|note| app::notice("warning", note));
        let passed = attempt.fault.is_none();
        app.suggest(what_next(args, attempt.fault.as_ref(), &same_device(app, &device.identity)));
        let input = kernel::input(width);
        let expected = kernel::expected(&input);
        let cells = Cells { input, output, expected, fault: attempt.fault };
        Report::new(&device.identity, LAB, passed, cells).present(app, text)
    });
    if outcome.as_ref().is_err_and(clcore::Error::is_lack_of_devices) {
        app.suggest("`memmodel trace FILE.cl` and the labs of `memmodel list` need no device");
    }
    Ok(outcome?)
}

/// `device` is the flag that chooses the same one again.
fn what_next(args: &Args, fault: Option<&Finding>, device: &str) -> String {
    let check = |file| next_step::command(&["check", LAB, &quoted(file), &same_build(args)]);
    match (args.path(&KERNEL), fault) {
        (_, Some(fault)) if fault.verdict == Verdict::BuildError => AFTER_A_BUILD_ERROR.into(),
        (Some(file), Some(_)) => format!("{} seeks the line that is at fault", check(file)),
        (Some(file), None) => format!("{} seeks races, which a right output can hide", check(file)),
        (None, Some(_)) if user_code(args).is_some() => {
            format!("{} runs the kernel without your code", next_step::command(&["demo", device]))
        }
        (None, Some(_)) => format!(
            "this kernel is right, so suspect the device or its driver; `{}` tests its memory",
            format!("maxalloc test {device}").trim_end()
        ),
        (None, None) => format!(
            "{} follows one item, `memmodel list` has labs, and `memmodel trace FILE` says why a \
             kernel of yours is slow",
            next_step::command(&["explain 70", device])
        ),
    }
}

fn candidate(args: &Args) -> Result<Candidate> {
    let lab = kernel::lab();
    let build_flags = BuildFlags::read(args)?;
    let launch = match args.path(&KERNEL) {
        Some(path) => build_flags.launch_of(&path, Source::read(&path)?)?,
        None => build_flags.launch_of(Path::new(""), lab.require_solution()?.clone())?,
    };
    Ok(Candidate::new(&lab.exercise, launch, Author::Student))
}

/// What to call the user's part of the kernel, if there is one.
fn user_code(args: &Args) -> Option<String> {
    match args.path(&KERNEL) {
        Some(path) => Some(text::path(&path)),
        None => (args.has(&PREAMBLE) || args.has(&DEFINE)).then(|| "the preamble".into()),
    }
}

fn width(args: &Args) -> Result<usize> {
    let given = args.number(&WIDTH, GROUP as u64..=MAX_WIDTH)?;
    let width = given.map_or(ITEMS, |width| width as usize);
    if !width.is_multiple_of(GROUP) {
        return Err(Error::Usage(format!("--width '{width}': it must be a multiple of {GROUP}")));
    }
    Ok(width)
}
