//! A run from start to end: the common flags, the command, the JSON document and the exit code.

use std::{
    ffi::OsString,
    io,
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
};

use serde_json::{Value, json};

use super::{App, notice};
use crate::{
    Error, Result,
    cli::{self, Args, Description, Table, Tool},
    files::SCHEMA,
    system,
    text::{self, Page},
    units,
    worker::{self, Job, Settings},
};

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
    let attempt = AssertUnwindSafe(|| match app.configure(&words) {
        Ok(Some(args)) => perform(&mut app, &args).err().map(|error| Failure::of(error.as_ref())),
        Ok(None) => None,
        Err(error) => Some(Failure::of(&error)),
    });
    let failure = panic::catch_unwind(attempt).unwrap_or_else(|_| Some(Failure::bug()));
    system::exit_now(app.conclude(failure))
}

/// Why a run could not finish, as the user is told.
struct Failure {
    message: String,
    hint: String,
    code: u8,
}

impl Failure {
    fn bug() -> Self {
        Self { message: "internal error".into(), hint: "please report this bug".into(), code: 3 }
    }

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

    /// Reads the common flags. `None` if the user only asked about the tool, and has been answered.
    fn configure(&mut self, words: &[OsString]) -> Result<Option<Args>> {
        let args = Args::parse(&self.tool, words)?;
        if let Some(description) = args.description(&self.tool)? {
            self.describe(description)?;
            return Ok(None);
        }
        if args.has(&cli::VERSION) {
            self.print(&format!("{} {}\n", self.tool.name, self.tool.version))?;
            return Ok(None);
        }
        self.selector = args.value(&cli::DEVICE, str::parse)?;
        let inherited = std::env::var("CL_DEVICE").unwrap_or_default();
        if self.selector.is_none() && !inherited.is_empty() {
            let refuse =
                |why| Error::Usage(text::clean(&format!("CL_DEVICE '{inherited}': {why}")));
            self.selector = Some(inherited.parse().map_err(refuse)?);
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

    fn describe(&mut self, description: Description) -> Result<()> {
        // A script or roff would not survive being folded.
        let (key, text) = match description {
            Description::Help(text) => ("help", self.page.fold(&text)),
            Description::Completions(script) => ("completions", script),
            Description::Man(roff) => ("man", roff),
        };
        self.attach(key, &text);
        self.print(&text)
    }

    /// Prints the JSON document and any failure, and returns the exit code.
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
            let unwritten = written.err().filter(|error| *error != Error::PipeClosed);
            failure = failure.or(unwritten.map(|error| Failure::of(&error)));
        }
        let Some(Failure { message, hint, code }) = failure else { return self.failed.into() };
        notice("error", &message);
        notice("hint", &hint);
        code
    }
}
