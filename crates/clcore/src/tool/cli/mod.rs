//! Command lines. One table of flags feeds the parser, the help, the completions and the manual
//! page.

mod args;
mod builtin;
mod completion_rules;
mod completions;
mod help;
mod man;
mod outputs;
mod parse;
mod suggest;

pub use args::Args;
use builtin::Builtin;
pub(crate) use builtin::Description;

use crate::{
    files::FileKind,
    worker::{Job, JobType},
};

/// A tool's commands, each with the value of `M` that stands for it. `M` is an enum of the
/// tool's own, or the function that performs the command.
#[derive(Debug)]
pub struct Table<M> {
    name: &'static str,
    version: &'static str,
    about: &'static str,
    modes: Vec<M>,
    commands: Vec<Command>,
}

impl<M> Table<M> {
    /// A tool's name, its version, and what it is for in a line.
    pub fn new(name: &'static str, version: &'static str, about: &'static str) -> Self {
        Self { name, version, about, modes: Vec::new(), commands: Vec::new() }
    }

    /// Adds a command, after the others that answer its question. The first one runs when none is named.
    #[must_use]
    pub fn command(mut self, mode: M, command: Command) -> Self {
        let last_alike = self.commands.iter().rposition(|own| own.question == command.question);
        let place = last_alike.map_or(self.commands.len(), |last| last + 1);
        self.modes.insert(place, mode);
        self.commands.insert(place, command);
        self
    }

    /// The modes are in the order of the commands.
    pub(crate) fn split(self) -> (Tool, Vec<M>) {
        let Self { name, version, about, modes, commands } = self;
        assert!(!commands.is_empty(), "a tool needs a command");
        (Tool { name, version, about, commands: commands.leak() }, modes)
    }
}

/// A [`Table`] without its modes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tool {
    pub name: &'static str,
    pub version: &'static str,
    about: &'static str,
    /// The first runs when none is named.
    pub commands: &'static [Command],
}

/// One command of a [`Table`].
#[derive(Debug)]
pub struct Command {
    name: &'static str,
    about: &'static str,
    question: Option<&'static str>,
    operands: &'static str,
    flags: Vec<Flag>,
    examples: &'static [&'static str],
    job_types: Vec<JobType>,
    /// Set for the commands that clcore answers itself.
    builtin: Option<Builtin>,
}

impl Command {
    /// A command with no operands and only the common flags.
    pub fn new(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            question: None,
            operands: "",
            flags: Vec::new(),
            examples: &[],
            job_types: Vec::new(),
            builtin: None,
        }
    }

    fn built_in(self, builtin: Builtin) -> Self {
        Self { builtin: Some(builtin), ..self }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn job_types(&self) -> impl Iterator<Item = JobType> {
        self.job_types.iter().copied()
    }

    /// The user's question that it answers. The help lists the commands under their questions.
    pub fn answers(self, question: &'static str) -> Self {
        Self { question: Some(question), ..self }
    }

    /// Its operands, as in `LAB FILE...` or `[ITEM]`. The parser counts by this text. Shells
    /// complete a path for `FILE` and `FOLDER`, and for `OLD NEW` and `A B`.
    pub fn operands(self, operands: &'static str) -> Self {
        Self { operands, ..self }
    }

    /// Adds those of `flags` that it does not have yet.
    pub fn flags(mut self, flags: &[Flag]) -> Self {
        for flag in flags {
            if !self.flags.contains(flag) {
                self.flags.push(*flag);
            }
        }
        self
    }

    /// Whole command lines, which end its help.
    pub fn examples(self, examples: &'static [&'static str]) -> Self {
        Self { examples, ..self }
    }

    /// Lets it send jobs of type `J` to a worker. A command may name several types.
    pub fn job<J: Job>(mut self) -> Self {
        self.job_types.push(JobType::of::<J>());
        self
    }
}

/// One flag of a [`Command`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flag {
    long: &'static str,
    short: Option<&'static str>,
    value: Option<&'static str>,
    repeatable: bool,
    help: &'static str,
    writes: Option<FileKind>,
}

impl Flag {
    /// A flag without a value, such as `--all`.
    pub const fn switch(long: &'static str, help: &'static str) -> Self {
        Self { long, short: None, value: None, repeatable: false, help, writes: None }
    }

    /// A flag with a value, which the help calls `value`. Shells complete a path for `FILE` and
    /// `FOLDER`.
    pub const fn value(long: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { value: Some(value), ..Self::switch(long, help) }
    }

    /// A flag that names a file to write, which [`Args::output`] opens.
    pub const fn output(long: &'static str, kind: FileKind, help: &'static str) -> Self {
        Self { writes: Some(kind), ..Self::value(long, "FILE", help) }
    }

    /// Its long name, such as `--all`.
    pub const fn name(&self) -> &'static str {
        self.long
    }

    /// Allows the flag more than once.
    pub const fn repeatable(self) -> Self {
        Self { repeatable: true, ..self }
    }

    /// Gives it a second name of one letter, such as `-I`.
    pub const fn short(self, short: &'static str) -> Self {
        Self { short: Some(short), ..self }
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.long].into_iter().chain(self.short)
    }
}

/// `-D NAME=VALUE`, which [`Args::preamble`] reads.
pub const DEFINE: Flag =
    Flag::value("--define", "NAME=VALUE", "define a macro; repeatable").short("-D").repeatable();
/// `--preamble FILE`, which [`Args::preamble`] reads.
pub const PREAMBLE: Flag =
    Flag::value("--preamble", "FILE", "OpenCL C to put before the kernel; repeatable").repeatable();

/// `--parallel`, for [`App::for_each_run`](crate::app::App::for_each_run).
pub const PARALLEL: Flag = Flag::switch("--parallel", "run the selected devices at once");
/// `--prometheus FILE`, for [`Metrics`](crate::files::Metrics).
pub const PROMETHEUS: Flag =
    Flag::output("--prometheus", FileKind::Metrics, "also write the result for node_exporter");

pub(crate) const DEVICE: Flag =
    Flag::value("--device", "SEL", "N, P:D, gpu, cpu, best, all, all:gpu, ask or a name")
        .short("-d");
/// `--json`, which every tool has.
pub const JSON: Flag = Flag::switch("--json", "print one JSON document");
pub(crate) const TIMEOUT: Flag =
    Flag::value("--timeout", "SECONDS", "how long to wait for a driver or a kernel");
pub(crate) const QUIET: Flag = Flag::switch("--quiet", "no progress, and no next step").short("-q");
pub(crate) const IN_PROCESS: Flag =
    Flag::switch("--in-process", "no worker process, for debuggers");
pub(crate) const HELP: Flag =
    Flag::switch("--help", "this text; after a command, that command's").short("-h");
pub(crate) const VERSION: Flag = Flag::switch("--version", "the version").short("-V");
const COMMON: [Flag; 7] = [DEVICE, JSON, TIMEOUT, QUIET, IN_PROCESS, HELP, VERSION];
