//! A tool's `main`: the common flags, standard output, the JSON document and the exit code.

use std::{
    ffi::OsString,
    io::{self, Write},
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{
    DeviceEntry, Error, Inventory, Result, Selector,
    cli::{self, Args, Tool},
    files::{SCHEMA, Saved},
    select, system, text, units,
    worker::{self, Job, Runner, Settings},
};

/// One run of a tool.
pub struct App {
    tool: &'static Tool,
    json: bool,
    selector: Option<Selector>,
    selector_is_inherited: bool,
    settings: Settings,
    out: Box<dyn Write>,
    document: Map<String, Value>,
    results: Vec<Value>,
    failed: bool,
}

/// Runs a tool and ends the process. In a worker process it serves jobs of type `J` instead.
///
/// An error from `run` is printed, and the [`Error`] among its causes decides the exit code.
pub fn main<J: Job, E: AsRef<dyn std::error::Error>>(
    tool: &'static Tool,
    run: fn(&mut App, &Args) -> std::result::Result<(), E>,
) -> ! {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if words == [worker::WORKER_FLAG] {
        worker::serve_parent::<J>();
    }
    let mut app = App::new(tool, &words);
    let failure = panic::catch_unwind(AssertUnwindSafe(|| match app.configure(&words) {
        Ok(Some(args)) => run(&mut app, &args).err().map(|error| Failure::of(error.as_ref())),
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
    // If standard error is gone there is nowhere to say so.
    let _ = write!(io::stderr(), "{label}: {}", text::block("", text));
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

impl App {
    fn new(tool: &'static Tool, words: &[OsString]) -> Self {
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
            out: Box::new(io::stdout()),
            document: head.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            results: Vec::new(),
            failed: false,
        }
    }

    /// Reads the common flags. `None` if help or the version was all that was wanted.
    fn configure(&mut self, words: &[OsString]) -> Result<Option<Args>> {
        let args = Args::parse(self.tool, words)?;
        if args.has(&cli::HELP) {
            let help = args.help(self.tool);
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

    /// The devices that `--device` or `$CL_DEVICE` name, or else `default` does.
    pub fn select(&self, inventory: &Inventory, default: Selector) -> Result<Vec<DeviceEntry>> {
        let unlisted = inventory
            .platforms
            .iter()
            .filter_map(|p| Some(format!("{}: {}", p.name, p.error.as_ref()?)));
        unlisted
            .chain(inventory.problems.clone())
            .for_each(|problem| notice("warning", &text::clean(&problem)));
        let selector = match self.selector.clone().unwrap_or(default) {
            Selector::Ask if inventory.devices().next().is_some() => prompt(inventory)?,
            selector => selector,
        };
        match selector.select(inventory) {
            Err(Error::Usage(why)) if self.selector_is_inherited => {
                Err(Error::Usage(format!("CL_DEVICE is set, and {why}")))
            }
            found => Ok(found?.into_iter().cloned().collect()),
        }
    }

    /// Starts a worker and calls `work` for each selected device, the best by default. One
    /// device's failure does not stop the others; the first is returned.
    pub fn for_each_device<J: Job>(
        &mut self,
        mut work: impl FnMut(&mut Self, &mut Runner<J>, &DeviceEntry) -> Result<()>,
    ) -> Result<()> {
        let mut runner = Runner::start(self.settings())?;
        let devices = self.select(runner.inventory(), Selector::Best)?;
        let mut first = Ok(());
        for device in &devices {
            match work(self, &mut runner, device) {
                Err(stop @ (Error::Interrupted | Error::PipeClosed | Error::Io(_))) => {
                    return Err(stop);
                }
                Err(error) => {
                    if devices.len() > 1 {
                        notice("warning", &format!("{} failed: {error}", device.identity));
                    }
                    first = first.and(Err(error));
                }
                Ok(()) => {}
            }
        }
        first
    }
}

fn prompt(inventory: &Inventory) -> Result<Selector> {
    let _ = write!(io::stderr(), "{}\nWhich device? ", select::menu(inventory));
    // On a thread, since a blocked read does not notice Ctrl-C.
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next().and_then(io::Result::ok)));
    let answer = worker::wait(&receiver, None)?.flatten().unwrap_or_default();
    answer.parse().map_err(|why| Error::Usage(format!("--device ask: no device was chosen: {why}")))
}
