//! A tool's `main`, and what a command is given to print, record and choose devices with.

mod devices;
mod lifecycle;

use std::{
    io::{self, Write},
    marker::PhantomData,
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

#[allow(deprecated, reason = "programs written against a release still call `main`")]
pub use lifecycle::{main, run};

use crate::{
    Error, Result, Selector,
    cli::Tool,
    files::Saved,
    text::{self, Page},
    worker::Settings,
};

/// One run of a tool whose worker serves jobs of type `J`.
pub struct App<J = AnyJob> {
    tool: Tool,
    json: bool,
    selector: Option<Selector>,
    /// Whether the selector came from `$CL_DEVICE`, which an error must then mention.
    selector_is_inherited: bool,
    settings: Settings,
    page: Page,
    out: Box<dyn Write>,
    /// The keys of the JSON document other than `results`.
    document: Map<String, Value>,
    results: Vec<Value>,
    failed: bool,
    job: PhantomData<J>,
}

/// Stands for the type of job in an [`App`] that does not know it.
#[derive(Debug)]
pub enum AnyJob {}

/// Writes `text` on standard error, behind `label`.
pub fn notice(label: &str, text: &str) {
    to_stderr(&format!("{label}: {}", text::block("", text)));
}

/// Writes lines that are already clean on standard error, folded to its terminal.
pub(crate) fn to_stderr(lines: &str) {
    // If standard error is gone there is nowhere to say so.
    let _ = io::stderr().write_all(Page::of_stderr().fold(lines).as_bytes());
}

impl<J> App<J> {
    fn write(&mut self, text: &str) -> Result<()> {
        self.out.write_all(text.as_bytes()).and_then(|()| self.out.flush()).map_err(|error| {
            match error.kind() {
                io::ErrorKind::BrokenPipe => Error::PipeClosed,
                _ => Error::Io(format!("cannot write to standard output: {error}")),
            }
        })
    }

    /// Writes `text` on standard output, unless the user asked for JSON.
    pub fn print(&mut self, text: &str) -> Result<()> {
        if self.json { Ok(()) } else { self.write(text) }
    }

    /// What standard output is, for the renderers.
    pub fn page(&self) -> Page {
        self.page
    }

    /// Adds an entry to the JSON document's `results`.
    pub fn record(&mut self, result: &impl Serialize) {
        self.results.push(json!(result));
    }

    /// Sets a key at the top of the JSON document.
    pub fn attach(&mut self, key: &str, value: &impl Serialize) {
        self.document.insert(key.into(), json!(value));
    }

    /// Makes the exit code 1: the run finished, and the thing under test is wrong.
    pub fn fail(&mut self) {
        self.failed = true;
    }

    /// Reads a result of up to 64 MB that this tool saved, with a warning if that run did not
    /// finish. The error says whether the file is cut short, foreign, or from a newer version.
    pub fn read_saved<R: DeserializeOwned>(&self, path: &Path) -> Result<Saved<R>> {
        let saved = Saved::<R>::read(path, self.tool.name)?;
        if let Some(message) = saved.error() {
            notice(
                "warning",
                &format!("the run in {} did not finish: {message}", text::path(path)),
            );
        }
        Ok(saved)
    }

    /// The same, and makes it this run's JSON document.
    pub fn reopen<R: Serialize + DeserializeOwned>(&mut self, path: &Path) -> Result<Saved<R>> {
        let saved = self.read_saved::<R>(path)?;
        self.document = saved.rest.clone();
        saved.results.iter().for_each(|result| self.record(result));
        Ok(saved)
    }

    /// How to start workers, as the common flags ask.
    pub fn settings(&self) -> Settings {
        self.settings.clone()
    }
}
