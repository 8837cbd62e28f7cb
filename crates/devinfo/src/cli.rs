//! The command line, and the request that it makes.

use std::{ffi::OsString, path::PathBuf};

use clcore::{
    Result, Source, app,
    cli::{Args, Command, DEFINE, Flag, PREAMBLE, Table},
};

use crate::{properties, require::Requirement};

const LIST: Flag = Flag::switch("--list", "a line for each device");
const ALL: Flag = Flag::switch("--all", "every property");
const RAW: Flag = Flag::switch("--raw", "every property, a name and a value to a line");
const PROP: Flag =
    Flag::value("--prop", "NAME", "only matching properties; repeatable").repeatable();
const REQUIRE: Flag =
    Flag::value("--require", "TEST", "exit 1 unless a device passes; repeatable").repeatable();
const VIEWS: &[Flag] = &[LIST, ALL, RAW, PROP, REQUIRE];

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
                .examples(&["devinfo diff gpu cpu", "devinfo diff before.json after.json"]),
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
    Require(Vec<Requirement>),
}

pub fn request(mode: Mode, args: &Args) -> Result<Request> {
    // The parser has counted the operands against the table.
    let operand = |index: usize| args.operands()[index].clone();
    Ok(match mode {
        Mode::Info => Request::Info(view(args)?),
        Mode::Doctor => Request::Doctor,
        Mode::Diff => Request::Diff { a: operand(0), b: operand(1) },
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
    args.exclusive(&REQUIRE, &[LIST, ALL, RAW, PROP])?;
    Ok(if args.has(&REQUIRE) {
        View::Require(args.values(&REQUIRE, requirement)?)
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
