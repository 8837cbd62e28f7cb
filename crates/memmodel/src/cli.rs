//! The command line, and the requests that it makes.

use std::path::{Path, PathBuf};

use clcore::{
    Error, Result, Source,
    cli::{Args, Command, DEFINE, Flag, JSON, PREAMBLE, Table},
    text, units,
};

use crate::{
    check::{self, Answer},
    demo,
    labs::{self, Lab, spaces},
    launch, time, trace,
};

const KERNEL: Flag = Flag::value("--kernel", "FILE", "run your own MemoryModel kernel");
const WIDTH: Flag = Flag::value("--width", "N", "the number of elements, a multiple of 64");
const MIN_SPEED: Flag =
    Flag::value("--min-speed", "SHARE", "fail below this much of the solution's speed");
const CSV: Flag = Flag::switch("--csv", "print a row for each file");

const MAX_WIDTH: u64 = 1 << 20;
const MAX_FILES: usize = 10_000;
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
    Solution,
    Show,
}

/// What the user asked for, checked and with its kernels read.
pub enum Request {
    Demo(demo::Request),
    Explain { item: usize },
    List,
    Start(&'static Lab),
    Check(check::Request),
    Run(&'static Lab),
    Trace(trace::flags::Request),
    Time(time::Request),
    Solution(&'static Lab),
    Show(PathBuf),
}

pub fn table() -> Table<Mode> {
    let about = "How do OpenCL's address spaces work, and is my kernel right?";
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
            Command::new("check", "judge answers to a lab")
                .operands("LAB FILE...")
                .flags(&[CSV, MIN_SPEED, DEFINE, PREAMBLE])
                .examples(&[
                    "memmodel check reduce reduce.cl",
                    "memmodel check transpose class/*.cl --csv --min-speed 50%",
                ]),
        )
        .command(
            Mode::Run,
            Command::new("run", "time the solution beside the naive kernel")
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
        .command(
            Mode::Solution,
            Command::new("solution", "print the worked solution")
                .operands("LAB")
                .examples(&["memmodel solution reduce"]),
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
        Mode::Check => Request::Check(check_request(args)?),
        Mode::Run => Request::Run(lab(args)?),
        Mode::Trace => Request::Trace(trace::flags::read(args)?),
        Mode::Time => Request::Time(time::flags::read(args)?),
        Mode::Solution => Request::Solution(lab(args)?),
        Mode::Show => Request::Show(PathBuf::from(&args.operands()[0])),
    })
}

fn lab(args: &Args) -> Result<&'static Lab> {
    labs::find(&args.operands()[0].to_string_lossy())
}

fn demo_request(args: &Args) -> Result<demo::Request> {
    let width = width(args)?;
    let preamble = args.preamble()?;
    let path = args.path(&KERNEL);
    let kernel = match &path {
        Some(path) => Source::read(path)?,
        None => (spaces::LAB.solution)(),
    };
    let user_code = match &path {
        Some(path) => Some(text::path(path)),
        None if preamble != Source::default() => Some("the preamble".into()),
        None => None,
    };
    Ok(demo::Request { source: preamble.then(kernel), width, user_code })
}

fn width(args: &Args) -> Result<usize> {
    let given = args.number(&WIDTH, spaces::GROUP as u64..=MAX_WIDTH)?;
    let width = given.map_or(demo::ITEMS, |width| width as usize);
    if !width.is_multiple_of(spaces::GROUP) {
        return Err(Error::Usage(format!(
            "--width '{width}': it must be a multiple of {}",
            spaces::GROUP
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

fn check_request(args: &Args) -> Result<check::Request> {
    args.exclusive(&CSV, &[JSON])?;
    let lab = lab(args)?;
    let min_speed = args.value(&MIN_SPEED, parse_share)?;
    let paths = &args.operands()[1..];
    if paths.len() > MAX_FILES {
        return Err(Error::Usage(format!("the limit is {MAX_FILES} files")));
    }
    let preamble = args.preamble()?;
    let answers: Vec<_> = paths.iter().map(|path| Answer::new(Path::new(path))).collect();
    // An unreadable file among others gets a verdict. With nothing to judge, it is an error.
    if answers.iter().all(|answer| answer.read().is_err()) {
        answers[0].read()?;
    }
    Ok(check::Request { lab, preamble, answers, min_speed, csv: args.has(&CSV) })
}

fn parse_share(text: &str) -> std::result::Result<f64, String> {
    let share =
        if text.contains('%') { units::parse_percent(text).ok() } else { text.parse().ok() };
    share
        .filter(|share| (0.001..=10.0).contains(share))
        .ok_or("expected a share up to 10, such as 0.5 or 50%".into())
}
