//! A tool's `main`: the common flags, standard output, the JSON document and the exit code.

mod devices;

use std::{
    ffi::OsString,
    io::{self, Write},
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{
    Error, Result, Selector,
    cli::{self, Args, Table, Tool},
    files::{SCHEMA, Saved},
    system,
    text::{self, Page},
    units,
    worker::{self, Job, Settings},
};

/// One run of a tool whose worker serves jobs of type `J`.
pub struct App<J = AnyJob> {
    tool: Tool,
    json: bool,
    selector: Option<Selector>,
    selector_is_inherited: bool,
    settings: Settings,
    page: Page,
    out: Box<dyn Write>,
    document: Map<String, Value>,
    results: Vec<Value>,
    failed: bool,
    job: PhantomData<J>,
}

/// Stands for the type of job in an [`App`] that does not know it.
#[derive(Debug)]
pub enum AnyJob {}

/// Runs a tool and ends the process. In a worker process it serves jobs of type `J` instead.
///
/// `perform` is given the command that the user chose. An error from it is printed, and the
/// [`Error`] among its causes decides the exit code.
pub fn run<J: Job, M: Copy, E: AsRef<dyn std::error::Error>>(
    table: Table<M>,
    perform: fn(&mut App<J>, M, &Args) -> std::result::Result<(), E>,
) -> ! {
    serve_if_worker::<J>();
    let (tool, modes) = table.split();
    run_as_parent(tool, |app, args| {
        let chosen = tool.commands.iter().position(|command| command.name() == args.command());
        perform(app, modes[chosen.expect("the command is from the table")], args)
    })
}

/// As [`run`], with commands known only by name and runners of any type.
#[deprecated(note = "use `app::run`, which checks the commands and the type of job")]
pub fn main<J: Job, E: AsRef<dyn std::error::Error>>(
    tool: &'static Tool,
    run: fn(&mut App, &Args) -> std::result::Result<(), E>,
) -> ! {
    serve_if_worker::<J>();
    run_as_parent(*tool, run)
}

fn serve_if_worker<J: Job>() {
    if std::env::args_os().skip(1).eq([worker::WORKER_FLAG]) {
        worker::serve_parent::<J>();
    }
}

fn run_as_parent<J, E: AsRef<dyn std::error::Error>>(
    tool: Tool,
    perform: impl FnOnce(&mut App<J>, &Args) -> std::result::Result<(), E>,
) -> ! {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let mut app = App::new(tool, &words);
    let failure = panic::catch_unwind(AssertUnwindSafe(|| match app.configure(&words) {
        Ok(Some(args)) => perform(&mut app, &args).err().map(|error| Failure::of(error.as_ref())),
        Ok(None) => None,
        Err(error) => Some(Failure::of(&error)),
    }));
    let bug = || Failure {
        message: "internal error".into(),
        hint: "please report this bug".into(),
        code: 3,
    };
    system::exit_now(app.conclude(failure.unwrap_or_else(|_| Some(bug()))))
}

/// Writes `text` on standard error, behind `label`.
pub fn notice(label: &str, text: &str) {
    let lines = Page::of_stderr().fold(&format!("{label}: {}", text::block("", text)));
    // If standard error is gone there is nowhere to say so.
    let _ = io::stderr().write_all(lines.as_bytes());
}

struct Failure {
    message: String,
    hint: String,
    code: u8,
}

impl Failure {
    fn of(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes: Vec<_> = std::iter::successors(Some(error), |error| error.source()).collect();
        let own = causes.iter().find_map(|cause| cause.downcast_ref::<Error>());
        Self {
            message: causes.iter().map(ToString::to_string).collect::<Vec<_>>().join(": "),
            hint: own.map_or("run `devinfo doctor`", Error::hint).into(),
            code: own.map_or(3, Error::exit_code),
        }
    }
}

impl<J> App<J> {
    fn new(tool: Tool, words: &[OsString]) -> Self {
        let host = gethostname::gethostname().to_string_lossy().into_owned();
        let head = [
            ("schema", json!(SCHEMA)),
            ("tool", json!(tool.name)),
            ("version", json!(tool.version)),
            ("host", json!(host)),
        ];
        Self {
            tool,
            // Known before parsing, so that a bad command line is reported in JSON too.
            json: words.iter().take_while(|word| *word != "--").any(|word| word == "--json"),
            selector: None,
            selector_is_inherited: false,
            settings: Settings::default(),
            page: Page::of_stdout(),
            out: Box::new(io::stdout()),
            document: head.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            results: Vec::new(),
            failed: false,
            job: PhantomData,
        }
    }

    /// Reads the common flags. `None` if help or the version was all that was wanted.
    fn configure(&mut self, words: &[OsString]) -> Result<Option<Args>> {
        let args = Args::parse(&self.tool, words)?;
        if args.has(&cli::HELP) {
            let help = args.help(&self.tool);
            self.attach("help", &help);
            return self.print(&help).map(|()| None);
        }
        if args.has(&cli::VERSION) {
            return self
                .print(&format!("{} {}\n", self.tool.name, self.tool.version))
                .map(|()| None);
        }
        self.selector = args.value(&cli::DEVICE, str::parse)?;
        if let (None, Some(text)) =
            (&self.selector, std::env::var("CL_DEVICE").ok().filter(|t| !t.is_empty()))
        {
            let refuse = |why| Error::Usage(text::clean(&format!("CL_DEVICE '{text}': {why}")));
            self.selector = Some(text.parse().map_err(refuse)?);
            self.selector_is_inherited = true;
        }
        self.settings.timeout = args.value(&cli::TIMEOUT, units::parse_duration)?;
        self.settings.quiet = args.has(&cli::QUIET);
        self.settings.in_process = args.has(&cli::IN_PROCESS);
        if self.settings.in_process {
            let own = system::take_stdout()
                .map_err(|e| Error::Io(format!("cannot use standard output: {e}")))?;
            self.out = Box::new(own);
        }
        Ok(Some(args))
    }

    fn conclude(&mut self, failure: Option<Failure>) -> u8 {
        // A closed pipe is no failure, and must not hide a verdict already reached.
        let mut failure = failure.filter(|failure| failure.code != 0);
        if self.json {
            let mut document = std::mem::take(&mut self.document);
            document.insert("results".into(), std::mem::take(&mut self.results).into());
            if let Some(Failure { message, hint, .. }) = &failure {
                document.insert("error".into(), json!({ "message": message, "hint": hint }));
            }
            let written = self.write(&format!("{:#}\n", Value::Object(document)));
            failure = failure
                .or(written.err().filter(|e| *e != Error::PipeClosed).map(|e| Failure::of(&e)));
        }
        let Some(Failure { message, hint, code }) = failure else { return self.failed.into() };
        notice("error", &message);
        notice("hint", &hint);
        code
    }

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
