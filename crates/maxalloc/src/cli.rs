//! The command line, and the request that it makes.

use clcore::{
    Error, Result,
    cli::{Args, Command, Flag, Tool},
    random, units,
};

use crate::job::{Amount, Request, Task};

const MAXMEM: Flag =
    Flag::value("--maxmem", "SIZE", "take at most this: MB, or as in 2GB, 512MiB, 50%");
const CHUNK: Flag = Flag::value("--chunk", "SIZE", "use only whole buffers of this size");
const AT_LEAST: Flag = Flag::value("--at-least", "SIZE", "exit 1 if less is verified");
const OVERCOMMIT: Flag = Flag::switch("--overcommit", "go past the size that the device reports");
const SEED: Flag = Flag::value("--seed", "N", "repeat the data of an earlier run");
const PASSES: Flag = Flag::value("--passes", "N", "run every pattern N times (default 1)");
const DURATION: Flag = Flag::value("--duration", "TIME", "go on for this long, as in 90s, 10m, 2h");
const INJECT: Flag = Flag::switch("--inject", "flip one bit, to show the checker catching it");
const LEAVE: Flag = Flag::value("--leave", "SIZE", "take all but this");

pub const TOOL: Tool = Tool::new(
    "maxalloc",
    env!("CARGO_PKG_VERSION"),
    "How much of an OpenCL device's memory can really be used, and is it sound?",
    &[
        Command::new("measure", "find the usable total and the largest buffer")
            .flags(&[MAXMEM, CHUNK, AT_LEAST, OVERCOMMIT, SEED])
            .examples(&[
                "maxalloc",
                "maxalloc --chunk 30 --maxmem 100",
                "maxalloc -d gpu --at-least 95%",
            ]),
        Command::new("test", "run memory-test patterns over all that can be held")
            .flags(&[PASSES, DURATION, INJECT, MAXMEM, CHUNK, AT_LEAST, OVERCOMMIT, SEED])
            .examples(&["maxalloc test --duration 10m", "maxalloc test --maxmem 100 --inject"]),
        Command::new("hold", "keep memory from other programs")
            .flags(&[MAXMEM, LEAVE, DURATION, SEED])
            .examples(&["maxalloc hold --leave 4GB", "maxalloc hold --maxmem 50% --duration 1h"]),
        Command::new("show", "print a result saved with --json")
            .operands("FILE")
            .examples(&["maxalloc show card.json"]),
    ],
);

fn amount(text: &str) -> std::result::Result<Amount, String> {
    if text.contains('%') {
        return match units::parse_percent(text)? {
            0.0 => Err("it must be more than zero".into()),
            share => Ok(Amount::Share(share)),
        };
    }
    match units::parse_size(text)? {
        ..1000 => Err("the smallest size is 1 kB".into()),
        bytes => Ok(Amount::Bytes(bytes)),
    }
}

pub fn request(args: &Args) -> Result<Request> {
    args.exclusive(&PASSES, &[DURATION])?;
    args.exclusive(&LEAVE, &[MAXMEM])?;
    let duration = args.value(&DURATION, units::parse_duration)?;
    let (maxmem, chunk) = (args.value(&MAXMEM, amount)?, args.value(&CHUNK, amount)?);
    if matches!((chunk, maxmem), (Some(Amount::Bytes(chunk)), Some(Amount::Bytes(most))) if chunk > most)
    {
        return Err(Error::Usage("--chunk is larger than --maxmem, so not one chunk fits".into()));
    }
    let task = match args.command() {
        "test" => {
            let passes = args.number(&PASSES, 1..=1_000_000)?.unwrap_or(1);
            Task::Test { passes, duration, inject: args.has(&INJECT) }
        }
        "hold" if maxmem.is_none() && !args.has(&LEAVE) => {
            return Err(Error::Usage("hold needs --maxmem SIZE or --leave SIZE".into()));
        }
        "hold" => Task::Hold { leave: args.value(&LEAVE, amount)?, duration },
        _ => Task::Measure,
    };
    Ok(Request {
        task,
        maxmem,
        chunk,
        at_least: args.value(&AT_LEAST, amount)?,
        overcommit: args.has(&OVERCOMMIT),
        seed: args
            .number(&SEED, 0..=u32::MAX.into())?
            .map_or_else(random::fresh_seed, |seed| seed as u32),
    })
}
