//! The parent's side of checking: one worker for each file, and a verdict however it ends.

use std::{ffi::OsString, path::Path};

use clcore::{
    DeviceEntry, Error, Result, Source,
    app::{self, App},
    text,
    timing::median,
    worker::{Progress, Runner, Settings},
};

use super::{
    job::{Event, Order, Task},
    oclgrind::{self, Opinion},
    words::Words,
};
use crate::{
    labs::Lab,
    render,
    report::{Detail, Fault, FileResult, Report, Trace, Verdict},
};

const PRINTED_LINES: usize = 40;

pub struct Request {
    pub lab: &'static Lab,
    /// Each file's name, and its text behind the preamble.
    pub files: Vec<(String, Result<Source>)>,
    pub min_speed: Option<f64>,
    pub csv: bool,
}

impl Request {
    pub fn read(paths: &[OsString], preamble: &Source) -> Vec<(String, Result<Source>)> {
        let read = |path: &OsString| {
            Source::read(Path::new(path)).map(|source| preamble.clone().then(source))
        };
        paths.iter().map(|path| (path.to_string_lossy().into_owned(), read(path))).collect()
    }
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Stage {
    #[default]
    Opening,
    Building,
    Running,
    Timing,
}

/// All that a worker said about one kernel.
#[derive(Default)]
pub struct Attempt {
    stage: Stage,
    pub fault: Option<Fault>,
    pub error: Option<Error>,
    pub output: Vec<i32>,
    pub trace: Option<Trace>,
    pub elements: usize,
    pub samples_s: Vec<f64>,
    pub notes: Vec<String>,
}

pub fn attempt(runner: &mut Runner<Order>, device: &DeviceEntry, order: &Order) -> Attempt {
    let mut seen = Attempt::default();
    let outcome = runner.run(device, order, |event| {
        match event {
            Event::Building => seen.stage = Stage::Building,
            Event::Running => seen.stage = Stage::Running,
            Event::Timing => seen.stage = Stage::Timing,
            Event::Output(output) => seen.output = output,
            Event::Traced(trace) => seen.trace = Some(trace),
            Event::Failed(fault) => seen.fault = Some(fault),
            Event::Timed(elements, samples_s) => {
                (seen.elements, seen.samples_s) = (elements, samples_s)
            }
            Event::Note(note) => seen.notes.push(note),
        }
        Ok(())
    });
    Attempt { error: outcome.err(), ..seen }
}

impl Attempt {
    /// For a user's kernel: turns the errors that it can cause into its fault, and returns the rest.
    pub fn blame_kernel(mut self) -> Result<Self> {
        let fault = match (self.error.take(), self.stage) {
            (None, _) => return Ok(self),
            (Some(Error::TimedOut(seconds)), Stage::Timing) => {
                self.notes.push(format!(
                    "Its speed was not measured: a large case took over {seconds} s."
                ));
                return Ok(self);
            }
            (Some(Error::TimedOut(seconds)), Stage::Building) => {
                Fault::new(Verdict::Timeout, format!("It did not build in {seconds} s."))
            }
            (Some(Error::TimedOut(seconds)), Stage::Running) => Fault::new(
                Verdict::Timeout,
                format!(
                    "It did not end in {seconds} s. Look for an endless loop, or a barrier that not every item reaches."
                ),
            ),
            (Some(Error::Crashed(how)), Stage::Building) => {
                Fault::new(Verdict::Crash, format!("It crashed the compiler ({how})."))
            }
            (Some(Error::Crashed(how)), Stage::Running | Stage::Timing) => Fault::new(
                Verdict::Crash,
                format!("It crashed ({how}). Look for an index far outside a buffer."),
            ),
            (Some(error @ Error::Call { .. }), Stage::Running | Stage::Timing) => {
                Fault::new(Verdict::Crash, format!("The device gave up on it: {error}."))
            }
            (Some(error), _) => return Err(error),
        };
        Ok(Self { fault: Some(fault), ..self })
    }

    /// For one of our own kernels, whose errors are the driver's.
    pub fn blame_driver(self) -> Result<Self> {
        match (&self.error, &self.fault) {
            (Some(error), _) => Err(error.clone()),
            (_, Some(fault)) if fault.verdict == Verdict::BuildError => {
                Err(Error::Build { file: "a built-in kernel".into(), log: fault.evidence.clone() })
            }
            _ => Ok(self),
        }
    }

    pub fn time_s(&self) -> Option<f64> {
        (!self.samples_s.is_empty()).then(|| median(&self.samples_s))
    }
}

/// `csv_header` is empty for every device but the first.
pub fn run(
    app: &mut App,
    runner: &mut Runner<Order>,
    device: &DeviceEntry,
    request: &Request,
    csv_header: &str,
) -> Result<()> {
    let lab = request.lab;
    // The solution goes first, so that a faulty device is not blamed on a student.
    let solution = attempt(
        runner,
        device,
        &Order { lab: lab.name.into(), source: (lab.solution)(), task: Task::Check },
    )
    .blame_driver()?;
    if let Some(fault) = &solution.fault {
        return Err(Error::WrongData(format!(
            "the worked solution fails on this device, so nothing can be judged. {}",
            fault.message
        )));
    }
    runner.retire();
    let head = if request.csv { csv_header } else { &render::using(&device.identity) };
    app.print(head).inspect_err(|_| app.fail())?;
    let (settings, mut files, mut outcome) = (app.settings(), Vec::new(), Ok(()));
    let progress = Progress::new(&settings);
    for (path, source) in &request.files {
        progress.set(files.len() as f64 / request.files.len() as f64, path);
        let graded = source.clone().and_then(|source| {
            grade(runner, device, &settings, request, solution.time_s(), source)
        });
        let printed = runner.retire();
        let result = FileResult {
            path: path.clone(),
            ..match graded {
                Ok(result) => result,
                Err(Error::Interrupted) => {
                    outcome = Err(Error::Interrupted);
                    break;
                }
                Err(error) => {
                    let verdict =
                        if source.is_err() { Verdict::Unreadable } else { Verdict::NotChecked };
                    let result = failed(Fault::new(verdict, error.to_string()));
                    outcome = outcome.and(Err(error));
                    result
                }
            }
        };
        if !result.passed {
            app.fail();
        }
        let shown = progress.suspend(|| {
            if source.as_ref().is_ok_and(|source| Words::of(source).prints()) {
                show_printed(path, &printed);
            }
            app.print(&if request.csv {
                render::csv_row(&device.identity, &result)
            } else {
                render::file(&result)
            })
        });
        files.push(result);
        // After a closed pipe, files that were never judged must not count as passed.
        if shown.is_err() && files.len() < request.files.len() {
            app.fail();
        }
        shown?;
    }
    drop(progress);
    let summary = if request.csv { String::new() } else { render::tally(&files) };
    let passed = outcome.is_ok() && files.iter().all(|file| file.passed);
    app.record(&Report {
        device: device.identity.clone(),
        lab: lab.name.into(),
        passed,
        detail: Detail::Check { files },
    });
    outcome.and(app.print(&summary))
}

/// On standard error, where it spoils no output.
pub fn show_printed(path: &str, printed: &str) {
    let mut lines: Vec<_> = printed.lines().take(PRINTED_LINES + 1).collect();
    if let Some(last) = lines.get_mut(PRINTED_LINES) {
        *last = "[the rest is left out]";
    }
    if !lines.is_empty() {
        app::notice("note", &format!("{} printed:\n{}", text::clean(path), lines.join("\n")));
    }
}

fn failed(finding: Fault) -> FileResult {
    FileResult {
        path: String::new(),
        passed: false,
        finding,
        races_checked: false,
        time_s: None,
        speed: None,
        notes: Vec::new(),
    }
}

fn grade(
    runner: &mut Runner<Order>,
    device: &DeviceEntry,
    settings: &Settings,
    request: &Request,
    solution_s: Option<f64>,
    source: Source,
) -> Result<FileResult> {
    let (lab, words) = (request.lab, Words::of(&source));
    let order = Order { lab: lab.name.into(), source, task: Task::Check };
    let seen = attempt(runner, device, &order).blame_kernel()?;
    let (time_s, mut notes) = (seen.time_s(), seen.notes);
    let speed = solution_s.zip(time_s).map(|(solution, own)| solution / own);
    let mut fault = match seen.fault {
        Some(fault) if seen.stage < Stage::Running || fault.verdict == Verdict::Timeout => {
            return Ok(failed(fault));
        }
        fault => fault,
    };

    let opinion = oclgrind::consult(settings, lab, &order.source)?;
    let races_checked = !matches!(opinion, Opinion::None(_));
    match (opinion, &mut fault) {
        (
            Opinion::Faulty(found),
            None | Some(Fault { verdict: Verdict::Incomplete | Verdict::Race, .. }),
        ) => fault = Some(found),
        // After a divergent barrier a device may do anything, even write where the kernel does not.
        (Opinion::Faulty(found), Some(own)) if found.verdict == Verdict::DivergentBarrier => {
            notes
                .push(format!("Likely because of that: {}", std::mem::replace(own, found).message));
        }
        (Opinion::Faulty(found), Some(own)) if found.verdict != Verdict::WrongResult => {
            own.cause = own.cause.take().or(found.cause);
            notes.push(found.message);
        }
        // Local memory without a barrier was only a suspicion, and each item kept to its own part.
        (Opinion::Clean, Some(Fault { verdict: Verdict::Race, .. })) if lab.requires.is_empty() => {
            fault = None
        }
        (Opinion::None(why), _) => notes.push(format!("Races were not checked: {why}.")),
        _ => {}
    }
    if let Some(wanted) =
        request.min_speed.filter(|&wanted| speed.is_none_or(|speed| speed < wanted))
    {
        let message = format!(
            "The answer is right, but --min-speed asks for {wanted} of the worked solution's speed."
        );
        fault = fault.or(Some(Fault::new(Verdict::TooSlow, message)));
    }
    if fault.is_none() {
        notes.extend(words.remarks(lab));
    }
    let checked =
        if races_checked { ", and clean under Oclgrind" } else { "; races were not checked" };
    let success =
        Fault::new(Verdict::Passed, format!("Right at all {} sizes{checked}.", lab.sizes.len()));
    Ok(FileResult {
        passed: fault.is_none(),
        races_checked,
        time_s,
        speed,
        notes,
        ..failed(fault.unwrap_or(success))
    })
}
