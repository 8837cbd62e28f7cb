//! The command line, and the request that it makes.

use clcore::{
    Error, Result,
    app::App,
    cli::{Args, Command, Flag, Tool},
    files::Output,
    units,
};

use crate::{
    element::Element,
    plan::{self, Request},
    render,
    report::{Operation, Report, Sweep},
};

const STRIDES: Flag = Flag::value("--strides", "LIST", "as in 1,2,8-16 (default 1-32)");
const TYPE: Flag = Flag::value("--type", "TYPE", "char to double, or a vector such as float4");
const KERNEL: Flag = Flag::value("--kernel", "NAME", "add (the default), read or write");
const CLASSIC: Flag = Flag::switch("--classic", "Karl Rupp's method, which today reads too low");
const SIZE: Flag = Flag::value("--size", "SIZE", "of each array: MB, or as in 2GB, 512MiB");
const CSV: Flag = Flag::switch("--csv", "print CSV");
const SVG: Flag = Flag::value("--svg", "FILE", "draw a figure");
const TOLERANCE: Flag =
    Flag::value("--tolerance", "PERCENT", "the slowdown allowed beyond noise (default 5%)");

const fn sweep(
    name: &'static str,
    about: &'static str,
    examples: &'static [&'static str],
) -> Command {
    Command::new(name, about).flags(&[SIZE, CSV, SVG]).examples(examples)
}

pub const TOOL: Tool = Tool::new(
    "stridebench",
    env!("CARGO_PKG_VERSION"),
    "How fast is an OpenCL device's memory, for which access pattern?",
    &[
        Command::new("stride", "bandwidth by stride: coalescing")
            .flags(&[STRIDES, TYPE, KERNEL, CLASSIC, SIZE, CSV, SVG])
            .examples(&[
                "stridebench > stride.dat",
                "stridebench --strides 1,2,8-16 --kernel read",
                "stridebench all --svg map.svg",
            ]),
        sweep(
            "stream",
            "read, write, copy, mul, add, triad, dot: the peak",
            &["stridebench stream --size 1GiB"],
        ),
        Command::new("offset", "bandwidth by starting element: misalignment")
            .flags(&[TYPE, KERNEL, SIZE, CSV, SVG])
            .examples(&["stridebench offset --type double"]),
        sweep("cache", "bandwidth by footprint, up to --size", &["stridebench cache --csv"]),
        sweep(
            "latency",
            "latency by footprint, up to --size: cache sizes",
            &["stridebench latency --svg caches.svg"],
        ),
        sweep("banks", "local memory by stride: bank conflicts", &["stridebench banks"]),
        sweep(
            "transfer",
            "to and from the host, and an empty launch",
            &["stridebench transfer --size 256MiB"],
        ),
        Command::new("all", "every sweep")
            .flags(&[STRIDES, TYPE, KERNEL, SIZE, CSV, SVG])
            .examples(&["stridebench all --json --svg map.svg > map.json"]),
        Command::new("show", "print a result saved with --json")
            .operands("FILE")
            .flags(&[CSV, SVG])
            .examples(&["stridebench show map.json"]),
        Command::new("plot", "draw saved results, overlaid")
            .operands("FILE...")
            .flags(&[SVG])
            .examples(&["stridebench plot laptop.json server.json --svg both.svg"]),
        Command::new("compare", "ratios point by point; exit 1 on a slowdown")
            .operands("OLD NEW")
            .flags(&[TOLERANCE])
            .examples(&["stridebench compare before.json after.json --tolerance 2%"]),
    ],
);

pub fn request(args: &Args) -> Result<Request> {
    args.exclusive(&CLASSIC, &[SIZE, TYPE, KERNEL])?;
    let size = |text: &str| match units::parse_size(text)? {
        ..plan::SMALLEST_BYTES => Err("the smallest size is 4 KiB".to_string()),
        bytes => Ok(bytes),
    };
    let operation = |name: &str| {
        let offered = [Operation::Add, Operation::Read, Operation::Write];
        offered
            .into_iter()
            .find(|own| own.to_string() == name)
            .ok_or("choose add, read or write".to_string())
    };
    let request = Request {
        sweeps: Sweep::ALL
            .into_iter()
            .filter(|sweep| ["all", &sweep.to_string()].contains(&args.command()))
            .collect(),
        strides: args.value(&STRIDES, plan::parse_strides)?.unwrap_or((1..=32).collect()),
        element: args.value(&TYPE, str::parse)?.unwrap_or(Element::FLOAT),
        operation: args.value(&KERNEL, operation)?.unwrap_or(Operation::Add),
        size_bytes: args.value(&SIZE, size)?,
        classic: args.has(&CLASSIC),
    };
    if request.classic && request.strides.iter().any(|&stride| stride > plan::CLASSIC_STRIDES) {
        return Err(Error::Usage(
            "--strides: the arrays of --classic hold strides up to 32".into(),
        ));
    }
    Ok(request)
}

pub fn tolerance(args: &Args) -> Result<f64> {
    let share =
        |text: &str| match units::parse_percent(&format!("{}%", text.trim_end_matches('%')))? {
            share if share > 0.0 && share < 0.01 && !text.ends_with('%') => {
                Err("ambiguous; write it with a %".into())
            }
            1.0.. => Err("it must be below 100%".to_string()),
            share => Ok(share),
        };
    Ok(args.value(&TOLERANCE, share)?.unwrap_or(0.05))
}

/// Where the results go, besides the JSON.
pub struct Outputs {
    csv: bool,
    svg: Option<Output>,
    only_plot: bool,
}

impl Outputs {
    pub fn from(args: &Args) -> Result<Self> {
        args.exclusive(&CSV, &[clcore::cli::JSON])?;
        let (path, only_plot) = (args.path(&SVG), args.command() == "plot");
        let real = |path: &std::path::Path| path.canonicalize().ok();
        match path.as_deref().map(real) {
            None if only_plot => return Err(Error::Usage("plot needs --svg FILE".into())),
            Some(Some(svg))
                if args
                    .operands()
                    .iter()
                    .any(|input| real(input.as_ref()).as_ref() == Some(&svg)) =>
            {
                return Err(Error::Usage(
                    "--svg names one of the saved results, which would be lost".into(),
                ));
            }
            _ => {}
        }
        Ok(Self {
            csv: args.has(&CSV),
            svg: path.as_deref().map(Output::prepare).transpose()?,
            only_plot,
        })
    }

    pub fn print(&self, app: &mut App, text: &str) -> Result<()> {
        if self.csv { Ok(()) } else { app.print(text) }
    }

    pub fn save(&self, app: &mut App, reports: &[Report]) -> Result<()> {
        if let Some(file) = &self.svg {
            match render::svg::figure(reports)? {
                Some(figure) => file.replace(&figure)?,
                None if self.only_plot => {
                    return Err(Error::Usage("the files hold no points to draw".into()));
                }
                None => {
                    clcore::app::notice("warning", "there are no points, so no figure is written")
                }
            }
        }
        if self.csv && !reports.is_empty() {
            app.print(&render::csv::table(reports))
        } else {
            Ok(())
        }
    }
}
