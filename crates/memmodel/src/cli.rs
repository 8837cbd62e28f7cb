//! The command line, and the requests that it makes.

use std::path::{Path, PathBuf};

use clcore::{
    Error, Result, Source,
    cli::{Args, Command, DEFINE, Flag, PREAMBLE, Table},
    text,
};

use crate::{
    check, demo,
    labs::{self, Lab},
    launch::{self, flags::Surroundings},
    litmus, time, trace,
};

const KERNEL: Flag = Flag::value("--kernel", "FILE", "run your own MemoryModel kernel");
const WIDTH: Flag = Flag::value("--width", "N", "the number of elements, a multiple of 64");

const MAX_WIDTH: u64 = 1 << 20;
/// It is near its group's end, so that the wrap-around shows.
const DEFAULT_ITEM: usize = 126;

#[derive(Clone, Copy)]
pub enum Mode {
    Demo,
    Explain,
    List,
    Start,
    Check,
    Run,
    Trace,
    Time,
    Litmus,
    Solution,
    New,
    Verify,
    Show,
}

/// What the user asked for, checked and with its kernels read.
pub enum Request {
    Demo(demo::Request),
    Explain { item: usize },
    List,
    Start(Lab),
    Check(check::flags::Request),
    Run(Lab),
    Trace(trace::flags::Request),
    Time(time::Request),
    Litmus(litmus::worker::Order),
    Solution(Lab),
    New(PathBuf),
    Verify(Lab),
    Show(PathBuf),
}

pub fn table() -> Table<Mode> {
    let about = "How does my OpenCL kernel use memory, and is it right?";
    Table::new("memmodel", env!("CARGO_PKG_VERSION"), about)
        .command(
            Mode::Demo,
            Command::new("demo", "run the classic demo, and check it")
                .flags(&[KERNEL, WIDTH, DEFINE, PREAMBLE])
                .examples(&[
                    "memmodel explain 70",
                    "memmodel start barrier",
                    "memmodel check barrier barrier.cl",
                ]),
        )
        .command(
            Mode::Explain,
            Command::new("explain", "follow one work-item through the four spaces")
                .operands("[ITEM]")
                .examples(&["memmodel explain 127"]),
        )
        .command(Mode::List, Command::new("list", "list the labs").examples(&["memmodel list"]))
        .command(
            Mode::Start,
            Command::new("start", "write the starter, LAB.cl")
                .operands("LAB")
                .examples(&["memmodel start reduce"]),
        )
        .command(
            Mode::Check,
            Command::new("check", "judge answers to a lab: files, or a class's folder")
                .operands("LAB FILE...")
                .flags(&check::flags::ALL)
                .examples(&[
                    "memmodel check reduce reduce.cl",
                    "memmodel check transpose class --no-timing --csv --feedback reports",
                ]),
        )
        .command(
            Mode::Run,
            Command::new("run", "count and time the solution beside the naive kernel")
                .operands("LAB")
                .examples(&["memmodel run transpose"]),
        )
        .command(
            Mode::Trace,
            Command::new("trace", "each line's cost in a kernel, or in `-- PROGRAM`")
                .operands("FILE...")
                .flags(launch::flags::with(&trace::flags::OWN))
                .examples(&[
                    "memmodel trace transpose.cl --global 64,64 --local 16,16 --arg n=64",
                    "memmodel trace transpose transpose.cl",
                    "memmodel trace --max-waste 2 -- python3 nbody.py --steps 1",
                ]),
        )
        .command(
            Mode::Time,
            Command::new("time", "time your own kernels beside a copy")
                .operands("FILE...")
                .flags(launch::flags::with(&time::flags::OWN))
                .examples(&[
                    "memmodel time saxpy.cl --global 67108864 --arg a=2.5",
                    "memmodel time transpose.cl --entry naive,tiled --global 4096,4096",
                ]),
        )
        .command(Mode::Litmus, litmus::flags::command())
        .command(
            Mode::Solution,
            Command::new("solution", "print the worked solution")
                .operands("LAB")
                .examples(&["memmodel solution reduce"]),
        )
        .command(
            Mode::New,
            Command::new("new", "write a lab of your own, as a folder to edit")
                .operands("NAME")
                .examples(&["memmodel new blur"]),
        )
        .command(
            Mode::Verify,
            Command::new("verify", "test a lab: its starter fails, its solution passes")
                .operands("LAB")
                .examples(&["memmodel verify blur"]),
        )
        .command(
            Mode::Show,
            Command::new("show", "print a result saved with --json")
                .operands("FILE")
                .examples(&["memmodel show marks.json"]),
        )
}

pub fn request(mode: Mode, args: &Args) -> Result<Request> {
    Ok(match mode {
        Mode::Demo => Request::Demo(demo_request(args)?),
        Mode::Explain => Request::Explain { item: item(args)? },
        Mode::List => Request::List,
        Mode::Start => Request::Start(lab(args)?),
        Mode::Check => Request::Check(check::flags::read(args)?),
        Mode::Run => Request::Run(lab(args)?),
        Mode::Trace => Request::Trace(trace::flags::read(args)?),
        Mode::Time => Request::Time(time::flags::read(args)?),
        Mode::Litmus => Request::Litmus(litmus::flags::read(args)?),
        Mode::Solution => Request::Solution(lab(args)?),
        Mode::New => Request::New(PathBuf::from(&args.operands()[0])),
        Mode::Verify => Request::Verify(lab(args)?),
        Mode::Show => Request::Show(PathBuf::from(&args.operands()[0])),
    })
}

fn lab(args: &Args) -> Result<Lab> {
    labs::find(&args.operands()[0])
}

fn demo_request(args: &Args) -> Result<demo::Request> {
    let width = width(args)?;
    let path = args.path(&KERNEL);
    let kernel = match &path {
        Some(path) => Surroundings::read(args)?.around(path, Source::read(path)?)?,
        None => Surroundings::read(args)?
            .around(Path::new(""), demo::lab().require_solution()?.clone())?,
    };
    let user_code = match &path {
        Some(path) => Some(text::path(path)),
        None if args.has(&PREAMBLE) || args.has(&DEFINE) => Some("the preamble".into()),
        None => None,
    };
    Ok(demo::Request { kernel, width, user_code })
}

fn width(args: &Args) -> Result<usize> {
    let given = args.number(&WIDTH, demo::GROUP as u64..=MAX_WIDTH)?;
    let width = given.map_or(demo::ITEMS, |width| width as usize);
    if !width.is_multiple_of(demo::GROUP) {
        return Err(Error::Usage(format!(
            "--width '{width}': it must be a multiple of {}",
            demo::GROUP
        )));
    }
    Ok(width)
}

fn item(args: &Args) -> Result<usize> {
    let Some(word) = args.operands().first() else { return Ok(DEFAULT_ITEM) };
    let word = word.to_string_lossy();
    match word.parse() {
        Ok(item) if item < demo::ITEMS => Ok(item),
        _ => Err(Error::Usage(format!(
            "ITEM '{}': expected a number from 0 to {}",
            text::clean(&word),
            demo::ITEMS - 1
        ))),
    }
}
