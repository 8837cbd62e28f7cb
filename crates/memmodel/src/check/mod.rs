//! `memmodel check`: a fresh worker for each file, and a verdict however that worker ends.

mod answer;
mod grade;
pub mod oclgrind;
pub mod render;
pub mod worker;

use clcore::{Error, Identity, Result, Source, worker::Progress};

use crate::{
    App, attempt,
    labs::Lab,
    report::{Detail, FileResult, Finding, Report, Verdict},
    words::Words,
};
pub use answer::Answer;
use grade::Grader;

pub struct Request {
    pub lab: &'static Lab,
    /// What goes before each answer.
    pub preamble: Source,
    pub answers: Vec<Answer>,
    /// The least share of the worked solution's speed that passes.
    pub min_speed: Option<f64>,
    pub csv: bool,
}

/// The result for a file that `error` kept from being judged.
fn unjudged(path: &str, error: &Error) -> FileResult {
    let is_unreadable = matches!(error, Error::Input(_));
    let verdict = if is_unreadable { Verdict::Unreadable } else { Verdict::NotChecked };
    FileResult::new(path, Finding::new(verdict, error.to_string()))
}

/// The results on one device.
struct Marks {
    files: Vec<FileResult>,
    /// Why not every file was judged: Ctrl-C, or else the first error.
    error: Option<Error>,
}

pub fn judge_files(app: &mut App, request: &Request) -> Result<()> {
    // All devices share one table, and so one header.
    let mut csv_header = Some(render::csv_header());
    app.for_each_device(|app, runner, device| {
        let mut grader = Grader::new(app.launcher(), runner, device, request)?;
        let heading = match request.csv {
            true => csv_header.take().unwrap_or_default(),
            false => crate::render::using(app.page(), &device.identity),
        };
        // After a closed pipe, files that were never judged must not count as passed.
        app.print(&heading).inspect_err(|_| app.fail())?;
        let marks = mark_each(app, &mut grader, &device.identity, request)?;
        conclude(app, &device.identity, request, marks)
    })
}

/// Prints each result as soon as it is known. The only error is that of printing.
fn mark_each(
    app: &mut App,
    grader: &mut Grader,
    device: &Identity,
    request: &Request,
) -> Result<Marks> {
    let mut marks = Marks { files: Vec::new(), error: None };
    let progress = Progress::new(&app.settings());
    let total = request.answers.len();
    for (done, answer) in request.answers.iter().enumerate() {
        let path = answer.name();
        progress.set(done as f64 / total as f64, &path);
        let source = answer.read().map(|source| request.preamble.clone().then(source));
        let prints = source.as_ref().is_ok_and(|source| Words::of(source).prints());
        let graded = source.and_then(|source| grader.grade(&path, &source));
        let printed = grader.retire_worker();
        let result = match graded {
            Ok(result) => result,
            Err(Error::Interrupted) => {
                marks.error = Some(Error::Interrupted);
                break;
            }
            Err(error) => {
                let result = unjudged(&path, &error);
                marks.error.get_or_insert(error);
                result
            }
        };
        let text = match request.csv {
            true => render::csv_row(device, &result),
            false => render::file(app.page(), &result),
        };
        let shown = progress.suspend(|| {
            // Without `printf`, whatever was printed is the driver's own chatter.
            if prints {
                attempt::show_printed(&path, &printed);
            }
            app.print(&text)
        });
        marks.files.push(result);
        if shown.is_err() && (done + 1 < total || marks.files.iter().any(|file| !file.passed)) {
            app.fail();
        }
        shown?;
    }
    Ok(marks)
}

fn conclude(app: &mut App, device: &Identity, request: &Request, marks: Marks) -> Result<()> {
    let Marks { files, error } = marks;
    // Where some file was not judged, that error decides the exit code.
    if error.is_none() && files.iter().any(|file| !file.passed) {
        app.fail();
    }
    let total = request.answers.len();
    let tally = if request.csv { String::new() } else { render::tally(&files, total) };
    app.record(&Report {
        device: device.clone(),
        lab: request.lab.name.into(),
        passed: error.is_none() && files.iter().all(|file| file.passed),
        detail: Detail::Check { files },
    });
    let shown = app.print(&tally);
    error.map_or(shown, Err)
}
