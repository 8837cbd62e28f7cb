//! The command line, and the request that it makes.

use std::path::{Path, PathBuf};

use clcore::{
    Error, Result,
    cli::{Args, Command, Flag, JSON, Table},
    files::Output,
    text::Page,
    units,
};

use crate::{
    App, check, compare,
    output::Outputs,
    plan,
    render::View,
    sweeps::{self, Row},
    worker::{Sweeps, Task},
};

pub const SIZE: Flag =
    Flag::value("--size", "SIZE", "the (largest) array: MB, or as in 2GB, 512MiB");
const SUMMARY: Flag = Flag::switch("--summary", "print only the closing summary");
pub const CSV: Flag = Flag::switch("--csv", "print CSV");
pub const SVG: Flag = Flag::value("--svg", "FILE", "draw a figure");

#[derive(Clone, Copy)]
pub enum Mode {
    Sweep(&'static Row),
    All,
    Check,
    Show,
    Plot,
    Compare,
    Fleet,
}

pub enum Request {
    Measure {
        job: Sweeps,
        outputs: Outputs,
    },
    Show {
        file: PathBuf,
        outputs: Outputs,
    },
    Plot {
        files: Vec<PathBuf>,
        figure: Output,
    },
    /// Such a command reads its own flags.
    Other(fn(&mut App, &Args) -> Result<()>),
}

pub fn table() -> Table<Mode> {
    let mut table = Table::new(
        "stridebench",
        env!("CARGO_PKG_VERSION"),
        "How fast is an OpenCL device's memory, for which access pattern?",
    );
    for row in sweeps::ALL {
        let help = &row.help;
        let size = row.users_own.is_none().then_some(&SIZE);
        let command = Command::new(row.name, help.about)
            .operands(row.users_own.unwrap_or_default())
            .flags(measuring_flags(help.flags.iter().chain(help.solo_flags).chain(size)))
            .examples(help.examples);
        table = table.command(Mode::Sweep(row), command);
    }
    let all = Command::new("all", "every sweep but pattern")
        .flags(measuring_flags(sweeps::of_the_map().flat_map(|row| row.help.flags).chain([&SIZE])))
        .examples(&[
            "stridebench all --summary",
            "stridebench all --json --svg map.svg > map.json",
        ]);
    let show = Command::new("show", "print a result saved with --json")
        .operands("FILE")
        .flags(&[SUMMARY, CSV, SVG])
        .examples(&["stridebench show map.json"]);
    let plot = Command::new("plot", "draw saved results, overlaid")
        .operands("FILE...")
        .flags(&[SVG])
        .examples(&["stridebench plot laptop.json server.json --svg both.svg"]);
    table
        .command(Mode::All, all)
        .command(Mode::Check, check::command())
        .command(Mode::Show, show)
        .command(Mode::Plot, plot)
        .command(Mode::Compare, compare::command())
        .command(Mode::Fleet, crate::fleet::command())
}

/// The sweeps' `own` flags, each once, and then those that every sweep has.
fn measuring_flags<'a>(own: impl Iterator<Item = &'a Flag>) -> &'static [Flag] {
    let mut flags = Vec::new();
    for flag in own.chain(&[SUMMARY, CSV, SVG]) {
        if !flags.contains(flag) {
            flags.push(*flag);
        }
    }
    flags.leak()
}

pub fn request(mode: Mode, args: &Args, page: Page) -> Result<Request> {
    let files: Vec<PathBuf> = args.operands().iter().map(PathBuf::from).collect();
    let measure = |rows: Vec<&Row>| {
        Ok(Request::Measure { job: job(&rows, args)?, outputs: outputs(args, page)? })
    };
    match mode {
        Mode::Sweep(row) => measure(vec![row]),
        Mode::All => measure(sweeps::of_the_map().collect()),
        Mode::Show => Ok(Request::Show { file: files[0].clone(), outputs: outputs(args, page)? }),
        Mode::Plot => {
            let figure = figure(args)?.ok_or(Error::Usage("plot needs --svg FILE".into()))?;
            Ok(Request::Plot { files, figure })
        }
        Mode::Fleet => Ok(Request::Other(crate::fleet::run)),
        Mode::Check => Ok(Request::Other(check::run)),
        Mode::Compare => Ok(Request::Other(compare::run)),
    }
}

fn job(rows: &[&Row], args: &Args) -> Result<Sweeps> {
    let task = |row: &&Row| Ok(Task { sweep: row.name.into(), options: (row.options)(args)? });
    Ok(Sweeps {
        tasks: rows.iter().map(task).collect::<Result<_>>()?,
        size_bytes: args.value(&SIZE, parse_size)?,
    })
}

pub fn parse_size(text: &str) -> std::result::Result<u64, String> {
    match units::parse_size(text)? {
        ..plan::SMALLEST_BYTES => Err("the smallest size is 4 KiB".into()),
        bytes => Ok(bytes),
    }
}

fn outputs(args: &Args, page: Page) -> Result<Outputs> {
    args.exclusive(&CSV, &[JSON])?;
    args.exclusive(&SUMMARY, &[JSON, CSV])?;
    let view = if args.has(&CSV) {
        View::Csv
    } else if args.has(&SUMMARY) {
        View::Summary(page)
    } else {
        page.terminal_width().map_or(View::Piped, View::Terminal)
    };
    Ok(Outputs { view, figure: figure(args)? })
}

pub fn figure(args: &Args) -> Result<Option<Output>> {
    let Some(path) = args.path(&SVG) else { return Ok(None) };
    let real = |path: &Path| path.canonicalize().ok();
    if path.exists() && args.operands().iter().any(|input| real(input.as_ref()) == real(&path)) {
        return Err(Error::Usage(
            "--svg names one of the files to read, which would be lost".into(),
        ));
    }
    Output::prepare(&path).map(Some)
}
