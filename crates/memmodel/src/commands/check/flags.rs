//! The flags of `check`, and the request that they make.

use std::path::{Path, PathBuf};

use clcore::{
    Error, Result,
    cli::{Args, Command, DEFINE, Flag, JSON, PREAMBLE},
    files::FileKind,
    text, units,
};

use super::{
    answer::Answer,
    class::Upload,
    export::{self, Exports},
    timing::Timing,
    tree,
};
use crate::{
    lab::{self, Lab, worker::timing::TimeLargeCase},
    launch::{
        flags::{BuildFlags, INCLUDE},
        job::InWorker,
        next_step,
    },
};

const CSV: Flag = Flag::switch("--csv", "print a row for each file");
const FEEDBACK: Flag = Flag::value("--feedback", "FOLDER", "write each student's report here");
const JUNIT: Flag = Flag::output("--junit", FileKind::JUnit, "write the results as JUnit XML");
const GRADESCOPE: Flag =
    Flag::output("--gradescope", FileKind::Gradescope, "write one student's results.json");
const NO_TIMING: Flag =
    Flag::switch("--no-timing", "run nothing on a device; check files side by side");
const MIN_SPEED: Flag =
    Flag::value("--min-speed", "SHARE", "fail below this much of the solution's speed");

const MAX_FILES: usize = 10_000;

pub struct Request {
    pub lab: Lab,
    pub build_flags: BuildFlags,
    /// The same as flags, for a command that is suggested.
    pub same_build: String,
    pub answers: Vec<Answer>,
    pub timing: Timing,
    pub csv: bool,
    pub json: bool,
    pub exports: Exports,
}

pub fn command() -> Command {
    Command::new("check", "judge answers to a lab: files, or a class's folder")
        .operands("LAB FILE...")
        .flags(&[CSV, FEEDBACK, JUNIT, GRADESCOPE, NO_TIMING, MIN_SPEED])
        .flags(&[DEFINE, PREAMBLE, INCLUDE])
        .examples(&[
            "memmodel check reduce reduce.cl",
            "memmodel check transpose class --no-timing --csv --feedback reports",
        ])
        .job::<InWorker<TimeLargeCase>>()
}

/// `names_a_device` says whether `--device` was given.
pub fn read(args: &Args, names_a_device: bool) -> Result<Request> {
    args.exclusive(&CSV, &[JSON])?;
    args.exclusive(&NO_TIMING, &[MIN_SPEED])?;
    let lab = lab::find(&args.operands()[0])?;
    let min_speed = args.value(&MIN_SPEED, parse_share)?;
    if min_speed.is_some() && lab.solution.is_none() {
        return Err(Error::Usage("--min-speed needs a lab that has a solution.cl".into()));
    }
    let paths: Vec<_> = args.operands()[1..].iter().map(PathBuf::from).collect();
    let build_flags = BuildFlags::read(args)?;
    let answers = answers(&lab, &paths, args.has(&GRADESCOPE))?;
    let reports = |folder| export::reports(args, &feedback(folder, &paths)?, &answers);
    let exports = Exports {
        junit: args.output(&JUNIT)?,
        gradescope: args.output(&GRADESCOPE)?,
        feedback: args.path(&FEEDBACK).map(reports).transpose()?,
    };
    let timing = if args.has(&NO_TIMING) {
        Timing::Off
    } else if min_speed.is_some() || names_a_device {
        Timing::Required { min_speed }
    } else if answers.iter().any(|answer| answer.student.is_some()) {
        // Strangers' code runs natively only on request.
        Timing::Off
    } else {
        Timing::IfPossible
    };
    Ok(Request {
        lab,
        build_flags,
        same_build: next_step::same_build(args),
        answers,
        timing,
        csv: args.has(&CSV),
        json: args.has(&JSON),
        exports,
    })
}

/// A folder is a class, unless all is `of_one_student`.
fn answers(lab: &Lab, paths: &[PathBuf], of_one_student: bool) -> Result<Vec<Answer>> {
    if of_one_student && paths.len() > 1 {
        return Err(Error::Usage("--gradescope takes one student's file or folder".into()));
    }
    let mut answers = Vec::new();
    for path in paths {
        if !(path.is_dir() || tree::is_archive(path) && path.is_file()) {
            answers.push(Answer::named(path));
            continue;
        }
        let upload = Upload::open(lab, path, !of_one_student)?;
        if of_one_student && upload.is_of_several() {
            let path = text::path(path);
            return Err(Error::Usage(format!(
                "--gradescope takes one student's file or folder, and {path} holds a class"
            )));
        } else if of_one_student || !path.is_dir() && !upload.is_class() {
            answers.push(upload.student());
        } else {
            answers.extend(upload.students()?);
        }
    }
    if answers.len() > MAX_FILES {
        return Err(Error::Usage(format!("the limit is {MAX_FILES} files")));
    }
    // An unreadable file among others gets a verdict. With nothing to judge, it is an error.
    if answers.iter().all(|answer| answer.student.is_none() && answer.read().is_err()) {
        answers[0].read()?;
    }
    Ok(answers)
}

/// Among the answers, a report could replace one, or be taken for one next time.
fn feedback(folder: PathBuf, inputs: &[PathBuf]) -> Result<PathBuf> {
    let refuse = |why: &dyn std::fmt::Display| {
        Error::Usage(format!("--feedback {}: {why}", text::path(&folder)))
    };
    let whole = std::path::absolute(&folder).map_err(|error| refuse(&error))?;
    let nearest = whole.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
    let is_at_risk = |input: &Path| match input.is_dir() {
        true => nearest.starts_with(input),
        false => {
            folder.exists()
                && input.parent() == Some(&nearest)
                && input.extension() == Some("txt".as_ref())
        }
    };
    if inputs.iter().filter_map(|input| input.canonicalize().ok()).any(|input| is_at_risk(&input)) {
        return Err(refuse(&"it is among the answers; name a folder apart from them"));
    }
    std::fs::create_dir_all(&folder).map_err(|error| refuse(&error))?;
    Ok(folder)
}

fn parse_share(text: &str) -> std::result::Result<f64, String> {
    let share =
        if text.contains('%') { units::parse_percent(text).ok() } else { text.parse().ok() };
    share
        .filter(|share| (0.001..=10.0).contains(share))
        .ok_or("expected a share up to 10, such as 0.5 or 50%".into())
}
