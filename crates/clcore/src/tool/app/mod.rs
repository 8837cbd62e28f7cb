//! A tool's `main`, and what a command is given to print, record and choose devices with.

mod devices;
mod failure;
mod lifecycle;
mod next_steps;
mod results;
mod runs;
mod saved;

use std::{
    io::{self, Write},
    marker::PhantomData,
    sync::{Arc, Mutex},
};

use serde::Serialize;
use serde_json::{Map, Value, json};

pub use lifecycle::run;
pub use runs::Run;

pub use super::stderr::notice;
use super::stderr::to_stderr;
use results::Results;

use crate::{
    Error, Result, Selector,
    cli::Tool,
    text::Page,
    tool::signals,
    worker::{JobType, Launcher, Progress, Settings},
};

/// One run of a tool.
///
/// A tool whose commands all send one type of job names it as `J`. Otherwise each command names
/// its own, with [`Command::job`](crate::cli::Command::job).
pub struct App<J = ()> {
    tool: Tool,
    json: bool,
    /// From `--device`.
    selector: Option<Selector>,
    settings: Settings,
    job_types: &'static [JobType],
    page: Page,
    out: Stdout,
    /// The keys of the JSON document other than `results`.
    document: Map<String, Value>,
    results: Results,
    next_steps: Vec<String>,
    failed: bool,
    /// Whether one device gave a wrong result, which then outranks a device that could not finish.
    failure_outranks_error: bool,
    job: PhantomData<J>,
}

/// The outcome of a run that has `written` a file whether or not it failed. If both went wrong, the
/// file's error becomes a warning.
pub fn outcome_with_file(outcome: Result<()>, written: Result<()>) -> Result<()> {
    match (outcome, written) {
        (outcome, Ok(())) => outcome,
        // A closed pipe exits 0, and so must not hide that the file is stale.
        (Ok(()) | Err(Error::PipeClosed), Err(unwritten)) => Err(unwritten),
        (Err(error), Err(unwritten)) => {
            notice("warning", &unwritten.to_string());
            Err(error)
        }
    }
}

/// Standard output, shared with the thread that reports an early signal.
#[derive(Clone)]
struct Stdout(Arc<Mutex<Box<dyn Write + Send>>>);

impl Stdout {
    fn new() -> Self {
        Self(Arc::new(Mutex::new(Box::new(io::stdout()))))
    }

    fn redirect(&self, to: impl Write + Send + 'static) {
        *self.0.lock().expect("a write does not panic") = Box::new(to);
    }

    fn write(&self, text: &str) -> Result<()> {
        let mut out = self.0.lock().expect("a write does not panic");
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(|error| {
            match error.kind() {
                io::ErrorKind::BrokenPipe => Error::PipeClosed,
                _ => Error::Io(format!("cannot write to standard output: {error}")),
            }
        })
    }
}

impl<J> App<J> {
    /// Writes `text` on standard output, unless the user asked for JSON.
    pub fn print(&mut self, text: &str) -> Result<()> {
        if self.json {
            return Ok(());
        }
        match self.out.write(text) {
            // The terminal has gone, or the signal has ended the pipe's reader too. The run may
            // still have a last check to make, and files to write.
            Err(Error::Io(_)) if self.page.terminal_width().is_some() => Ok(()),
            Err(Error::PipeClosed) if signals::interrupted() => Ok(()),
            written => written,
        }
    }

    /// What standard output is, for the renderers.
    pub fn page(&self) -> Page {
        self.page
    }

    /// Adds an entry to the JSON document's `results`.
    pub fn record(&mut self, result: &impl Serialize) {
        self.results.recorded.push(json!(result));
    }

    /// Sets a key at the top of the JSON document.
    pub fn attach(&mut self, key: &str, value: &impl Serialize) {
        self.document.insert(key.into(), json!(value));
    }

    /// When the run began, as its JSON document gives it.
    pub fn started_at(&self) -> Option<&str> {
        self.document.get("started_at")?.as_str()
    }

    /// Makes the exit code 1: the run finished, and the thing under test is wrong.
    pub fn fail(&mut self) {
        self.failed = true;
    }

    /// Says what to do next, in the run's last line. That goes to standard error, so that piped text
    /// stays data, and is left out under `--json` and `--quiet`. A step that repeats is said once.
    pub fn suggest(&mut self, next_step: impl Into<String>) {
        let next_step = next_step.into();
        if !self.next_steps.contains(&next_step) {
            self.next_steps.push(next_step);
        }
    }

    /// What starts this tool's workers, as the common flags ask.
    pub fn launcher(&self) -> Launcher {
        Launcher { settings: self.settings.clone(), job_types: self.job_types }
    }

    /// A progress bar for work in this process.
    pub fn progress(&self) -> Progress {
        Progress::new(&self.settings)
    }
}
