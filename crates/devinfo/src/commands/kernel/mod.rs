//! `devinfo kernel`: build a user's file on each selected device.

mod worker;

use clcore::{
    DeviceEntry, Error, Identity, Result, Selector, Source,
    app::{self, App},
    cli::{Args, Command, DEFINE, PREAMBLE},
    text::{self, Page},
    units,
    worker::Runner,
};
use serde::Serialize;

use crate::{
    doctor,
    survey::{self, Survey},
};
use worker::{BuildFile, Event, KernelNeeds};

#[derive(Serialize)]
struct Build {
    device: Identity,
    built: bool,
    log: String,
    kernels: Vec<KernelNeeds>,
}

pub fn command() -> Command {
    survey::with_jobs(Command::new("kernel", "build a file; show its log and its kernels' needs"))
        .job::<BuildFile>()
        .operands("FILE")
        .flags(&[DEFINE, PREAMBLE])
        .examples(&["devinfo kernel blur.cl -D RADIUS=3"])
}

pub fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    let job = BuildFile(args.preamble()?.then(Source::read(args.operands()[0].as_ref())?));
    let mut survey = Survey::open(&app.launcher())?;
    for finding in doctor::warnings(&survey) {
        app::notice("warning", &finding.message);
    }
    let devices = app.select(survey.runner.inventory(), Selector::All)?;
    let mut accepting = None;
    let mut refusing = None;
    let outcome = app.for_each_of(&devices, |app, device| {
        let build = build_on(&mut survey.runner, device, &job)?;
        if build.built {
            accepting.get_or_insert(device.identity.id.clone());
        } else {
            refusing.get_or_insert(device.identity.id.clone());
            app.fail();
        }
        app.record(&build);
        app.print(&render(app.page(), &build))
    });
    match (accepting, refusing) {
        (Some(accepting), Some(refusing)) => app.suggest(format!(
            "`devinfo diff {accepting} {refusing}` shows the versions and extensions that differ"
        )),
        (None, Some(_)) => app.suggest(
            "mend the log's first error; -D and --preamble give what your program would add",
        ),
        (_, None) => {}
    }
    Ok(outcome?)
}

/// A file that does not compile is a result, not an error.
fn build_on(runner: &mut Runner, device: &DeviceEntry, job: &BuildFile) -> Result<Build> {
    let mut build = Build {
        device: device.identity.clone(),
        built: true,
        log: String::new(),
        kernels: Vec::new(),
    };
    let outcome = runner.run(device, job, |event| {
        match event {
            Event::Log(log) => build.log = log,
            Event::Kernel(kernel) => build.kernels.push(kernel),
        }
        Ok(())
    });
    match outcome {
        Ok(()) => Ok(build),
        Err(Error::Build { log, .. }) => Ok(Build { built: false, log, ..build }),
        Err(error) => Err(error),
    }
}

fn render(page: Page, Build { device, built, log, kernels }: &Build) -> String {
    let verdict = text::verdict(if *built { "builds" } else { "does not build" }, *built);
    let mut out = format!("{device}: {verdict}\n{}", indented_log(page, log));
    if *built {
        out += &row(["kernel", "group limit", "multiple", "local", "private"]);
    }
    let or_unknown = |figure: Option<String>| figure.unwrap_or("unknown".into());
    for kernel in kernels {
        out += &row([
            &text::clean(&kernel.name),
            &kernel.max_group_size.to_string(),
            &or_unknown(kernel.preferred_group_multiple.map(|multiple| multiple.to_string())),
            &or_unknown(kernel.local_bytes.map(units::binary)),
            &or_unknown(kernel.private_bytes.map(units::binary)),
        ]);
    }
    page.fold(&out)
}

/// Compilers mark a column with a caret under the line. Where that line will be folded the caret
/// would point at the wrong word, and is left out; the message above still gives the column.
fn indented_log(page: Page, log: &str) -> String {
    let mut out = String::new();
    let mut previous_is_folded = false;
    for line in text::block("  ", log).split_inclusive('\n') {
        let is_caret = line.contains('^') && line.trim().chars().all(|c| " |^~".contains(c));
        if !(is_caret && previous_is_folded) {
            out += line;
        }
        previous_is_folded = page.fold(line) != line;
    }
    out
}

fn row([name, limit, multiple, local, private]: [&str; 5]) -> String {
    format!("  {name:<24}{limit:>12}{multiple:>10}{local:>11}{private:>11}\n")
}
