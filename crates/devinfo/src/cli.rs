//! The command line, and the request that it makes.

use std::{ffi::OsString, path::PathBuf};

use clcore::{
    Error, Result, Source, app,
    cli::{Args, Command, DEFINE, Flag, PREAMBLE, Table},
};

use crate::{
    diff::ignore::{self, Ignored},
    properties,
    quorum::Demand,
    require::Requirement,
};

const LIST: Flag = Flag::switch("--list", "a line for each device");
const ALL: Flag = Flag::switch("--all", "every property");
const RAW: Flag = Flag::switch("--raw", "every property, a name and a value to a line");
const PROP: Flag =
    Flag::value("--prop", "NAME", "only matching properties; repeatable").repeatable();
const REQUIRE: Flag =
    Flag::value("--require", "TEST", "exit 1 unless a device passes; repeatable").repeatable();
const EVERY: Flag = Flag::switch("--every", "exit 1 unless every selected device passes");
const COUNT: Flag = Flag::value("--count", "N", "exit 1 unless at least N devices pass");
const VIEWS: &[Flag] = &[LIST, ALL, RAW, PROP, REQUIRE, EVERY, COUNT];
const IGNORE: Flag =
    Flag::value("--ignore", "NAME", "leave out a property, or 'identity'; repeatable").repeatable();

/// Far more devices than any machine has.
const MOST_DEVICES: u64 = 100_000;

#[derive(Clone, Copy)]
pub enum Mode {
    Info,
    Doctor,
    Diff,
    Kernel,
    Show,
}

pub fn table() -> Table<Mode> {
    let about = "What OpenCL devices are here, what can they do, and if there are none, why?";
    Table::new("devinfo", env!("CARGO_PKG_VERSION"), about)
        .command(
            Mode::Info,
            Command::new("info", "describe the devices").flags(VIEWS).examples(&[
                "devinfo --list",
                "devinfo -d best --prop max_compute_units",
                "devinfo --require cl_khr_fp64 --require 'global_mem_size>=8GB'",
                "devinfo --require type=gpu --count 4",
            ]),
        )
        .command(
            Mode::Doctor,
            Command::new("doctor", "find where OpenCL breaks, and how to mend it")
                .examples(&["devinfo doctor"]),
        )
        .command(
            Mode::Diff,
            Command::new("diff", "what differs between two devices or saved results")
                .operands("A B")
                .flags(&[IGNORE])
                .examples(&[
                    "devinfo diff gpu cpu",
                    "devinfo diff before.json after.json",
                    "devinfo diff node1.json node2.json --ignore identity",
                ]),
        )
        .command(
            Mode::Kernel,
            Command::new("kernel", "build a file; show its log and its kernels' needs")
                .operands("FILE")
                .flags(&[DEFINE, PREAMBLE])
                .examples(&["devinfo kernel blur.cl -D RADIUS=3"]),
        )
        .command(
            Mode::Show,
            Command::new("show", "print a result saved with --json")
                .operands("FILE")
                .flags(VIEWS)
                .examples(&["devinfo show lab.json --all"]),
        )
}

pub enum Request {
    Info(View),
    Doctor,
    /// Each side is a file or a device selector.
    Diff {
        a: OsString,
        b: OsString,
        ignored: Ignored,
    },
    Kernel(Source),
    Show {
        file: PathBuf,
        view: View,
    },
}

pub enum View {
    Summary,
    List,
    All,
    Raw,
    Only(Vec<&'static str>),
    Require(Demand),
}

pub fn request(mode: Mode, args: &Args) -> Result<Request> {
    // The parser has counted the operands against the table.
    let operand = |index: usize| args.operands()[index].clone();
    Ok(match mode {
        Mode::Info => Request::Info(view(args)?),
        Mode::Doctor => Request::Doctor,
        Mode::Diff => {
            let ignored = Ignored::new(&args.values(&IGNORE, ignore::parse)?.concat());
            Request::Diff { a: operand(0), b: operand(1), ignored }
        }
        Mode::Kernel => Request::Kernel(args.preamble()?.then(Source::read(operand(0).as_ref())?)),
        Mode::Show => Request::Show { file: operand(0).into(), view: view(args)? },
    })
}

fn requirement(text: &str) -> std::result::Result<Requirement, String> {
    let requirement: Requirement = text.parse()?;
    // `--prop` prints bytes, so a number copied from there would be a million times too large.
    if requirement.is_about_a_size() && text.trim_end().ends_with(|c: char| c.is_ascii_digit()) {
        app::notice(
            "warning",
            &format!("'{text}' is read in MB; for bytes, put B after the number"),
        );
    }
    Ok(requirement)
}

fn view(args: &Args) -> Result<View> {
    args.exclusive(&LIST, &[ALL, RAW, PROP])?;
    for flag in [REQUIRE, EVERY, COUNT] {
        args.exclusive(&flag, &[LIST, ALL, RAW, PROP])?;
    }
    Ok(if args.has(&REQUIRE) || args.has(&COUNT) {
        View::Require(Demand {
            tests: args.values(&REQUIRE, requirement)?,
            every: args.has(&EVERY),
            count: args.number(&COUNT, 1..=MOST_DEVICES)?.map(|count| count as usize),
        })
    } else if args.has(&EVERY) {
        return Err(Error::Usage("--every needs a --require that every device must pass".into()));
    } else if args.has(&PROP) {
        View::Only(args.values(&PROP, properties::matching)?.concat())
    } else if args.has(&RAW) {
        View::Raw
    } else if args.has(&ALL) {
        View::All
    } else if args.has(&LIST) {
        View::List
    } else {
        View::Summary
    })
}
