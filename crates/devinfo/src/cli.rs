//! The command line, and the request that it makes.

use clcore::{
    Result, app,
    cli::{Args, Command, DEFINE, Flag, PREAMBLE, Tool},
};

use crate::{
    properties,
    report::Report,
    require::{self, Requirement},
};

const LIST: Flag = Flag::switch("--list", "a line for each device");
const ALL: Flag = Flag::switch("--all", "every property");
const RAW: Flag = Flag::switch("--raw", "every property, a name and a value to a line");
const PROP: Flag =
    Flag::value("--prop", "NAME", "only matching properties; repeatable").repeatable();
const REQUIRE: Flag =
    Flag::value("--require", "TEST", "exit 1 unless a device passes; repeatable").repeatable();
const VIEWS: &[Flag] = &[LIST, ALL, RAW, PROP, REQUIRE];

pub const TOOL: Tool = Tool::new(
    "devinfo",
    env!("CARGO_PKG_VERSION"),
    "What OpenCL devices are here, what can they do, and if there are none, why?",
    &[
        Command::new("info", "describe the devices").flags(VIEWS).examples(&[
            "devinfo --list",
            "devinfo -d best --prop max_compute_units",
            "devinfo --require cl_khr_fp64 --require 'global_mem_size>=8GB'",
        ]),
        Command::new("doctor", "find where OpenCL breaks, and how to mend it")
            .examples(&["devinfo doctor"]),
        Command::new("diff", "what differs between two devices or saved results")
            .operands("A B")
            .examples(&["devinfo diff gpu cpu", "devinfo diff before.json after.json"]),
        Command::new("kernel", "build a file; show its log and its kernels' needs")
            .operands("FILE")
            .flags(&[DEFINE, PREAMBLE])
            .examples(&["devinfo kernel blur.cl -D RADIUS=3"]),
        Command::new("show", "print a result saved with --json")
            .operands("FILE")
            .flags(VIEWS)
            .examples(&["devinfo show lab.json --all"]),
    ],
);

pub enum View {
    Summary,
    List,
    All,
    Raw,
    Only(Vec<&'static str>),
    Require(Vec<Requirement>),
}

pub struct Request {
    pub view: View,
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

pub fn request(args: &Args) -> Result<Request> {
    args.exclusive(&LIST, &[ALL, RAW, PROP])?;
    args.exclusive(&REQUIRE, &[LIST, ALL, RAW, PROP])?;
    let view = match () {
        () if args.has(&REQUIRE) => View::Require(args.values(&REQUIRE, requirement)?),
        () if args.has(&PROP) => View::Only(args.values(&PROP, properties::matching)?.concat()),
        () if args.has(&RAW) => View::Raw,
        () if args.has(&ALL) => View::All,
        () if args.has(&LIST) => View::List,
        () => View::Summary,
    };
    Ok(Request { view })
}

impl Request {
    /// The JSON entry for a device: every property, unless `--prop` names some.
    pub fn narrow(&self, report: &Report) -> Report {
        let mut report = report.clone();
        match &self.view {
            View::Only(names) => {
                report.answers.properties.retain(|name, _| names.contains(&name.as_str()));
                report.answers.failed.retain(|name, _| names.contains(&name.as_str()));
            }
            View::Require(requirements) => {
                report.unmet = Some(require::unmet(requirements, &report))
            }
            _ => {}
        }
        report
    }
}
