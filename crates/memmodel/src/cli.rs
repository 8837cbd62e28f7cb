//! The command line, and the requests that it makes.

use std::ffi::OsStr;

use clcore::{
    Error, Result, Source,
    cli::{Args, Command, DEFINE, Flag, JSON, PREAMBLE, Tool},
    text, units,
};

use crate::{
    check::{
        grade,
        job::{Order, Task},
    },
    explain,
    labs::{self, Lab, spaces},
};

const KERNEL: Flag = Flag::value("--kernel", "FILE", "run your own MemoryModel kernel");
const WIDTH: Flag = Flag::value("--width", "N", "the number of elements, a multiple of 64");
const MIN_SPEED: Flag =
    Flag::value("--min-speed", "SHARE", "fail below this much of the solution's speed");
const CSV: Flag = Flag::switch("--csv", "print a row for each file");
const MAX_WIDTH: u64 = 1 << 20;
const MAX_FILES: usize = 10_000;

pub const TOOL: Tool = Tool::new(
    "memmodel",
    env!("CARGO_PKG_VERSION"),
    "How do OpenCL's address spaces work, and is my kernel right?",
    &[
        Command::new("demo", "run the classic demo, and check it")
            .flags(&[KERNEL, WIDTH, DEFINE, PREAMBLE])
            .examples(&[
                "memmodel explain 70",
                "memmodel start barrier",
                "memmodel check barrier barrier.cl",
            ]),
        Command::new("explain", "follow one work-item through the four spaces")
            .operands("[ITEM]")
            .examples(&["memmodel explain 127"]),
        Command::new("list", "list the labs").examples(&["memmodel list"]),
        Command::new("start", "write the starter, LAB.cl")
            .operands("LAB")
            .examples(&["memmodel start reduce"]),
        Command::new("check", "judge answers to a lab")
            .operands("LAB FILE...")
            .flags(&[CSV, MIN_SPEED, DEFINE, PREAMBLE])
            .examples(&[
                "memmodel check reduce reduce.cl",
                "memmodel check transpose class/*.cl --csv --min-speed 50%",
            ]),
        Command::new("run", "time the solution beside the naive kernel")
            .operands("LAB")
            .examples(&["memmodel run transpose"]),
        Command::new("solution", "print the worked solution")
            .operands("LAB")
            .examples(&["memmodel solution reduce"]),
        Command::new("show", "print a result saved with --json")
            .operands("FILE")
            .examples(&["memmodel show marks.json"]),
    ],
);

pub fn lab(args: &Args) -> Result<&'static Lab> {
    labs::find(&args.operands()[0].to_string_lossy())
}

/// The order, and the name of the user's file if it is theirs.
pub fn demo(args: &Args) -> Result<(Order, Option<String>)> {
    let width = args
        .number(&WIDTH, spaces::GROUP as u64..=MAX_WIDTH)?
        .map_or(explain::ITEMS, |width| width as usize);
    if !width.is_multiple_of(spaces::GROUP) {
        return Err(Error::Usage(format!(
            "--width '{width}': it must be a multiple of {}",
            spaces::GROUP
        )));
    }
    let (path, preamble) = (args.path(&KERNEL), args.preamble()?);
    let kernel = path.as_deref().map_or_else(|| Ok((spaces::LAB.solution)()), Source::read)?;
    let own = path
        .as_deref()
        .map(text::path)
        .or((preamble != Source::default()).then(|| "the preamble".into()));
    Ok((
        Order {
            lab: spaces::LAB.name.into(),
            source: preamble.then(kernel),
            task: Task::Demo(width),
        },
        own,
    ))
}

pub fn explain(args: &Args) -> Result<Order> {
    // By default one near a group's end, so that the wrap-around shows.
    let word = args.operands().first().map_or(OsStr::new("126"), |word| word).to_string_lossy();
    let refuse = || {
        Error::Usage(format!(
            "ITEM '{}': expected a number from 0 to {}",
            text::clean(&word),
            explain::ITEMS - 1
        ))
    };
    let item = word.parse().ok().filter(|&item| item < explain::ITEMS).ok_or_else(refuse)?;
    Ok(Order {
        lab: spaces::LAB.name.into(),
        source: clcore::embed!("explain.cl"),
        task: Task::Explain(item),
    })
}

pub fn check(args: &Args) -> Result<grade::Request> {
    args.exclusive(&CSV, &[JSON])?;
    let share = |text: &str| {
        let share =
            if text.contains('%') { units::parse_percent(text).ok() } else { text.parse().ok() };
        share
            .filter(|share| (0.001..=10.0).contains(share))
            .ok_or("expected a share up to 10, such as 0.5 or 50%".to_string())
    };
    let (lab, min_speed, paths) =
        (lab(args)?, args.value(&MIN_SPEED, share)?, &args.operands()[1..]);
    if paths.len() > MAX_FILES {
        return Err(Error::Usage(format!("the limit is {MAX_FILES} files")));
    }
    let files = grade::Request::read(paths, &args.preamble()?);
    if let Some((_, Err(error))) =
        files.first().filter(|_| files.iter().all(|(_, source)| source.is_err()))
    {
        return Err(error.clone());
    }
    Ok(grade::Request { lab, files, min_speed, csv: args.has(&CSV) })
}
