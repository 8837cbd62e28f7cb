//! `memmodel check`: a verdict and a score for each answer to a lab.

mod advice;
mod answer;
mod class;
mod export;
mod flags;
mod grade;
mod headers;
mod queue;
mod render;
mod report;
mod timing;
mod tree;
pub mod verify;

use std::thread;

use clcore::{
    DeviceEntry, Error, Identity, Result, Selector,
    app::{self, App},
    cli::Args,
    worker::Runner,
};

use crate::{
    finding::{Finding, Verdict},
    launch::attempt,
    tracer::simulator,
};
use answer::{Answer, Found};
use flags::Request;
pub use flags::command;
use grade::Grader;
pub use render::text;
pub use report::Report;
use report::{FileResult, Files};
use timing::{Stopwatch, Timing};

/// Each holds several copies of the large case's outputs.
const MOST_SIDE_BY_SIDE: usize = 8;

/// What came of one answer.
struct Graded {
    result: FileResult,
    /// What its kernel printed.
    printed: String,
    /// What kept it from being judged.
    error: Option<Error>,
}

/// The results of one pass over the answers.
#[derive(Default)]
struct Ledger {
    /// Kept only for an output that needs them all at once.
    files: Vec<FileResult>,
    judged: usize,
    passed: usize,
    first_failure: Option<FileResult>,
    /// Why not every file was judged: Ctrl-C, or else the first error.
    error: Option<Error>,
}

/// One pass over the answers. There are several only if several devices time them.
struct Marking<'a> {
    request: &'a Request,
    /// Or what keeps any file from being judged.
    grader: &'a Result<Grader<'a>>,
    stopwatch: Option<Stopwatch<'a>>,
    /// The device that times the answers, or else the simulator.
    device: &'a Identity,
}

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    let request = &flags::read(args, app.selector().is_some())?;
    let grader = &match Grader::for_answers(&request.lab, app.launcher().settings.timeout) {
        // The machine's trouble still gives every file a row.
        Err(error @ Error::Cannot { .. }) => Err(error),
        grader => Ok(grader?),
    };
    let simulator = grader.as_ref().map_or_else(|_| simulator::identity(None), Grader::identity);
    // All devices share one table, and so one header.
    let mut csv_header = Some(render::csv_header(&request.lab));
    let untimed = Marking { request, grader, stopwatch: None, device: &simulator };
    if request.timing == Timing::Off || grader.is_err() {
        return Ok(untimed.run(app, &mut csv_header)?);
    }
    let (mut runner, devices) = match devices(app, request) {
        Ok(found) => found,
        Err(error) => {
            go_on_untimed(request, error)?;
            return Ok(untimed.run(app, &mut csv_header)?);
        }
    };
    Ok(app.for_each_of(&devices, |app, device| {
        match Stopwatch::new(&request.lab, app.launcher(), device, request.timing, &mut runner) {
            Ok(stopwatch) => {
                Marking { request, grader, stopwatch: Some(stopwatch), device: &device.identity }
                    .run(app, &mut csv_header)
            }
            Err(error) => {
                go_on_untimed(request, error).and_then(|()| untimed.run(app, &mut csv_header))
            }
        }
    })?)
}

fn devices(app: &App, request: &Request) -> Result<(Runner, Vec<DeviceEntry>)> {
    let runner = app.launcher().start()?;
    let devices = app.select(runner.inventory(), Selector::Best)?;
    if devices.len() > 1 && request.exports.is_any() {
        return Err(Error::Usage(
            "--feedback, --junit and --gradescope take the marks from one device".into(),
        ));
    }
    Ok((runner, devices))
}

/// A mark needs no device, so trouble with one matters only if times were asked for.
fn go_on_untimed(request: &Request, error: Error) -> Result<()> {
    match error {
        _ if request.timing != Timing::IfPossible => return Err(error),
        Error::Interrupted | Error::Usage(_) => return Err(error),
        _ if error.is_lack_of_devices() => {}
        _ => app::notice("warning", &format!("no times are taken: {error}")),
    }
    Ok(())
}

impl Marking<'_> {
    fn compiler(&self) -> Option<String> {
        self.grader.as_ref().ok().map(Grader::compiler)
    }

    fn run(&self, app: &mut App, csv_header: &mut Option<String>) -> Result<()> {
        let heading = match self.request.csv {
            true => csv_header.take().unwrap_or_default(),
            false => render::about(app.page(), self.device, self.compiler().as_deref()),
        };
        // After a closed pipe, files that were never judged must not count as passed.
        app.print(&heading).inspect_err(|_| app.fail())?;
        let ledger = self.mark_each(app)?;
        self.conclude(app, ledger)
    }

    /// Prints each result as soon as it and those before it are known.
    fn mark_each(&self, app: &mut App) -> Result<Ledger> {
        let Request { lab, answers, exports, csv, json, .. } = self.request;
        let threads = match self.stopwatch {
            None => thread::available_parallelism().map_or(1, usize::from).min(MOST_SIDE_BY_SIDE),
            Some(_) => 1,
        };
        let mut ledger = Ledger::default();
        let progress = app.progress();
        let announce = |n: usize| {
            answers.get(n).map(|next| progress.set(n as f64 / answers.len() as f64, &next.name()))
        };
        announce(0);
        let work = |n: usize| self.grade(&answers[n]);
        let ending = queue::in_order(answers.len(), threads, work, |n, graded| {
            let Graded { result, printed, error } = graded;
            if error == Some(Error::Interrupted) {
                return Err(Error::Interrupted);
            }
            ledger.error = ledger.error.take().or(error);
            ledger.judged += 1;
            ledger.passed += usize::from(result.passed);
            if !result.passed {
                ledger.first_failure.get_or_insert_with(|| result.clone());
            }
            exports.write_feedback(lab, n, &result)?;
            let text = if *csv {
                render::csv_row(self.device, &result)
            } else {
                render::file(app.page(), &result)
            };
            let shown = progress.suspend(|| {
                attempt::show_printed(&result.path, &printed);
                app.print(&text)
            });
            if *json || exports.need_all_results() {
                ledger.files.push(result);
            }
            announce(n + 1);
            shown
        });
        match ending {
            Ok(()) => {}
            Err(Error::Interrupted) => ledger.error = Some(Error::Interrupted),
            Err(error) => {
                if error == Error::PipeClosed
                    && (ledger.passed < answers.len() || exports.need_all_results())
                {
                    app.fail();
                }
                return Err(error);
            }
        }
        Ok(ledger)
    }

    fn grade(&self, answer: &Answer) -> Graded {
        let mut printed = String::new();
        let (mut result, error) = match self.judge(answer, &mut printed) {
            Ok(result) => (result, None),
            Err((verdict, error)) => (
                grade::unjudged(&self.request.lab, &answer.name(), verdict, &error.to_string()),
                Some(error),
            ),
        };
        result.student.clone_from(&answer.student);
        result.notes.extend(answer.note.clone());
        Graded { result, printed, error }
    }

    /// The error is for an answer that gets no score.
    fn judge(
        &self,
        answer: &Answer,
        printed: &mut String,
    ) -> std::result::Result<FileResult, (Verdict, Error)> {
        let (Request { lab, build_flags, .. }, path) = (self.request, answer.name());
        let zero = |verdict, message: String| {
            Ok(grade::unmarked(lab, &path, Finding::new(verdict, message)))
        };
        let cannot =
            |what: &str, hint: &str| Error::Cannot { what: what.into(), hint: hint.into() };
        let not_checked = |error| (Verdict::NotChecked, error);
        let unreadable =
            |why: &str| (Verdict::Unreadable, cannot(why, "mend that, and mark it again"));
        let grader = self.grader.as_ref().map_err(|error| not_checked(error.clone()))?;
        match &answer.found {
            Found::File | Found::Kept(_) => {}
            Found::Nothing => {
                return zero(
                    Verdict::Missing,
                    format!("There is no {}.cl, nor any other file with its kernel.", lab.name),
                );
            }
            Found::Unclear(why) => {
                let what = format!("{path}: {why}");
                return Err(not_checked(cannot(&what, "name the right file on the command line")));
            }
            Found::Unreadable(why) => return Err(unreadable(why)),
        }
        let source =
            answer.read().and_then(|own| headers::inline(lab, answer, build_flags.folders(), &own));
        let kernel = match source.and_then(|source| build_flags.launch_of(&answer.path, source)) {
            Ok(kernel) => kernel,
            Err(error) if answer.student.is_none() => return Err((Verdict::Unreadable, error)),
            Err(Error::Cannot { what, .. }) => return Err(unreadable(&what)),
            // What a student hands in is no mistake of whoever runs the check.
            Err(error) => return zero(Verdict::Unreadable, error.to_string()),
        };
        let mut result;
        (result, *printed) = grader.grade(&path, &kernel).map_err(not_checked)?;
        let is_right = matches!(result.finding.verdict, Verdict::Passed | Verdict::Incomplete);
        if let Some(stopwatch) = self.stopwatch.as_ref().filter(|_| is_right) {
            stopwatch.add_time(&kernel, &mut result).map_err(not_checked)?;
        }
        Ok(result)
    }

    fn conclude(&self, app: &mut App, ledger: Ledger) -> Result<()> {
        let Request { lab, answers, exports, csv, .. } = self.request;
        let Ledger { files, judged, passed, first_failure, error } = ledger;
        // Where some file was not judged, that error decides the exit code.
        if error.is_none() && passed < judged {
            app.fail();
        }
        let next_step = advice::next_step(self.request, first_failure.as_ref());
        next_step.filter(|_| error.is_none()).into_iter().for_each(|step| app.suggest(step));
        // Half a class must not be taken for all of it.
        let unreached = answers[judged..].iter().map(|answer| {
            let why = "The run was interrupted before this file.";
            FileResult {
                student: answer.student.clone(),
                ..grade::unjudged(lab, &answer.name(), Verdict::NotChecked, why)
            }
        });
        let unreached = Vec::from_iter(unreached);
        let written = exports.write_results(lab, &Vec::from_iter(files.iter().chain(&unreached)));
        let tally = render::tally(passed, judged, answers.len());
        let all_passed = error.is_none() && passed == judged;
        app.record(&Report::new(
            self.device,
            &lab.name,
            all_passed,
            Files { compiler: self.compiler(), files },
        ));
        let shown = app.print(if *csv { "" } else { &tally });
        error.map_or(written.and(shown), Err)
    }
}
