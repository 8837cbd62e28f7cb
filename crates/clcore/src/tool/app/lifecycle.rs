//! A run from start to end: the common flags, the command, the JSON document and the exit code.

use std::{
    ffi::OsString,
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
    time::SystemTime,
};

use serde_json::{Map, Value, json};

use super::{App, Stdout, failure::Failure, notice, results::Results};
use crate::{
    Error, Result,
    cli::{self, Args, Command, Description, Table, Tool},
    files::{Output, SCHEMA},
    host, system,
    text::Page,
    tool::signals,
    units,
    worker::{self, Job, JobType, Settings},
};

/// Runs a tool and ends the process. In a worker process it serves the tool's jobs instead.
///
/// `perform` is given the command that the user chose. An error from it is printed, and the
/// [`Error`] among its causes decides the exit code.
pub fn run<J: Job, M: Copy, E: AsRef<dyn std::error::Error>>(
    table: Table<M>,
    perform: fn(&mut App<J>, M, &Args) -> std::result::Result<(), E>,
) -> ! {
    let (tool, modes) = table.split();
    let of_commands = tool.commands.iter().flat_map(Command::job_types);
    let job_types = Vec::from_iter(of_commands.chain([JobType::of::<J>()])).leak();
    if std::env::args_os().skip(1).eq([worker::WORKER_FLAG]) {
        worker::serve_parent(job_types);
    }
    run_as_parent(tool, job_types, |app, args| {
        let chosen = tool.commands.iter().position(|command| command.name() == args.command());
        perform(app, modes[chosen.expect("the command is from the table")], args)
    })
}

fn run_as_parent<J, E: AsRef<dyn std::error::Error>>(
    tool: Tool,
    job_types: &'static [JobType],
    perform: impl FnOnce(&mut App<J>, &Args) -> std::result::Result<(), E>,
) -> ! {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let mut app = App::new(tool, job_types, &words);
    let outputs = tool.outputs(&words);
    let cleared = outputs.iter().try_for_each(Output::remove_earlier_verdict);
    app.watch_for_signals(outputs.clone());
    let attempt = AssertUnwindSafe(|| match cleared.and_then(|()| app.configure(&words)) {
        Ok(Some(args)) => perform(&mut app, &args).err().map(|error| {
            Failure::of(error.as_ref(), app.settings.swap_error_before_hang(None).as_ref())
        }),
        Ok(None) => None,
        Err(error) => Some(Failure::of(&error, None)),
    });
    let failure = panic::catch_unwind(attempt).unwrap_or_else(|_| Some(Failure::bug()));
    // This is held to the end, so that a signal cannot add a second document.
    let has_runner = signals::postpone();
    let was_missed = signals::interrupted() && !*has_runner;
    let missed_signal = was_missed.then(|| Failure::of(&Error::Interrupted, None));
    fail_earlier_gauges(&outputs);
    system::exit_now(app.conclude(missed_signal.or(failure)))
}

fn fail_earlier_gauges(outputs: &[Output]) {
    for error in outputs.iter().filter_map(|output| output.fail_earlier_gauges().err()) {
        notice("warning", &format!("an earlier run's gauges still stand: {error}"));
    }
}

fn document_text(
    mut head: Map<String, Value>,
    results: Results,
    failure: Option<&Failure>,
) -> String {
    head.insert("results".into(), results.into_json());
    if let Some(failure) = failure {
        head.insert("error".into(), failure.to_json());
    }
    format!("{:#}\n", Value::Object(head))
}

impl<J> App<J> {
    fn new(tool: Tool, job_types: &'static [JobType], words: &[OsString]) -> Self {
        let started_at = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let head = [
            ("schema", json!(SCHEMA)),
            ("tool", json!(tool.name)),
            ("version", json!(tool.version)),
            ("host", json!(host::name())),
            ("started_at", json!(started_at)),
        ];
        Self {
            tool,
            // Known before parsing, so that a bad command line is reported in JSON too.
            json: words.iter().take_while(|word| *word != "--").any(|word| word == "--json"),
            selector: None,
            settings: Settings::default(),
            job_types,
            page: Page::of_stdout(),
            out: Stdout::new(),
            document: head.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            results: Results::default(),
            next_steps: Vec::new(),
            failed: false,
            failure_outranks_error: false,
            job: PhantomData,
        }
    }

    /// Arranges the report of a run that a signal ends before any worker has started.
    fn watch_for_signals(&self, outputs: Vec<Output>) {
        let head = self.json.then(|| self.document.clone());
        let out = self.out.clone();
        signals::watch(move || {
            let failure = Failure::of(&Error::Interrupted, None);
            if let Some(head) = head {
                // The exit code says what happened, even if this cannot.
                let _ = out.write(&document_text(head, Results::default(), Some(&failure)));
            }
            fail_earlier_gauges(&outputs);
            failure.tell();
        });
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
        self.settings.timeout = args.value(&cli::TIMEOUT, units::parse_duration)?;
        self.settings.quiet = args.has(&cli::QUIET);
        self.settings.in_process = args.has(&cli::IN_PROCESS);
        if self.settings.in_process {
            let _no_report_meanwhile = signals::postpone();
            let own = system::take_stdout()
                .map_err(|e| Error::Io(format!("cannot use standard output: {e}")))?;
            self.out.redirect(own);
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
    fn conclude(self, failure: Option<Failure>) -> u8 {
        let has_left = |failure: &Failure| failure.code == 0 || signals::interrupted();
        let is_read = !(self.json || self.settings.quiet || failure.as_ref().is_some_and(has_left));
        // A closed pipe is no failure, and must not hide a verdict already reached.
        let mut failure = failure.filter(|failure| failure.code != 0);
        if self.json {
            let document = document_text(self.document, self.results, failure.as_ref());
            let unwritten =
                self.out.write(&document).err().filter(|error| *error != Error::PipeClosed);
            failure = failure.or(unwritten.map(|error| Failure::of(&error, None)));
        }
        failure.iter().for_each(Failure::tell);
        if is_read {
            self.next_steps.iter().for_each(|step| notice("next", step));
        }
        let Some(failure) = failure else { return self.failed.into() };
        if self.failure_outranks_error { 1 } else { failure.code }
    }
}
