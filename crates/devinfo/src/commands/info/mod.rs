//! `devinfo info` and `devinfo show`: a machine, live or saved, in one of the views.

mod advice;
mod quorum;
mod render;
mod require;
mod view;

use std::io::{self, IsTerminal, Write};

use clcore::{
    Error, Result,
    app::{self, App},
    cli::{Args, Command},
    text::Page,
};

use crate::{
    doctor,
    host::shell,
    report::{Finding, Machine, Report},
    survey::Survey,
};
use view::View;

pub fn command() -> Command {
    let command = Command::new("info", "describe the devices").flags(view::FLAGS).examples(&[
        "devinfo --list",
        "devinfo -d best --prop max_compute_units",
        "devinfo --require cl_khr_fp64 --require 'global_mem_size>=8GB'",
        "devinfo --require type=gpu --count 4",
    ]);
    doctor::with_jobs(command)
}

pub fn show_command() -> Command {
    Command::new("show", "print a result saved with --json")
        .operands("FILE")
        .flags(view::FLAGS)
        .examples(&["devinfo show lab.json --all"])
}

pub fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    let view = &view::chosen(args)?;
    let mut machine = Machine::default();
    let outcome = Survey::open(&app.launcher()).and_then(|mut survey| {
        machine.findings = doctor::warnings(&survey);
        survey.describe(app, &mut machine)
    });
    machine.is_cut_short = outcome.is_err();
    let found_nothing = outcome.as_ref().is_err_and(Error::is_lack_of_devices);
    if found_nothing && machine.findings.is_empty() {
        machine.findings = doctor::examine(app.launcher())?.findings;
    }
    app.attach("loader", &machine.loader);
    app.attach("platforms", &machine.platforms);
    app.attach("findings", &machine.findings);
    let shown = if machine.results.is_empty() && machine.silent.is_empty() {
        show_findings(app, view, &machine.findings)
    } else {
        present(app, view, &machine)
    };
    if matches!(view, View::Summary) && outcome.is_ok() {
        let listed: usize = machine.platforms.iter().map(|platform| platform.device_count).sum();
        app.suggest(advice::after_summary(&machine, machine.results.len() < listed));
    }
    Ok(outcome.and(shown)?)
}

pub fn show(app: &mut App, args: &Args) -> eyre::Result<()> {
    let view = &view::chosen(args)?;
    let file = args.operands()[0].as_ref();
    let saved = app.reopen(file)?;
    Ok(present(app, view, &Machine::from_saved(saved)?)?)
}

/// Records and prints the devices, and gives the verdict of the views that have one.
fn present(app: &mut App, view: &View, machine: &Machine) -> Result<()> {
    for report in &machine.results {
        app.record(&json_entry(view, report));
    }
    let page = app.page();
    let text = match view {
        View::Summary => render::summary(page, machine),
        View::All => render::all(page, machine),
        View::List => render::list(page, machine),
        View::Raw => render::raw(page, machine, |_| true),
        View::Only(names) => render::only(page, machine, names).unwrap_or_else(|| {
            let failure = machine
                .results
                .iter()
                .find_map(|report| names.iter().find_map(|&name| report.answers.failed.get(name)));
            let failure = failure.or(machine.silent.first().map(|device| &device.error));
            let cause = failure.map(|why| format!(" ({why})")).unwrap_or_default();
            app::notice("error", &format!("no selected device has {}{cause}", names.join(" or ")));
            app.fail();
            app.suggest("--raw lists the properties that each device has");
            String::new()
        }),
        View::Require(demand) => {
            let quorum = demand.judge(machine);
            if !quorum.met {
                app.fail();
                app.suggest(advice::after_shortfall(machine, demand, &quorum));
            }
            app.attach("quorum", &quorum);
            let mut text = render::requirements(page, machine, &demand.tests);
            if demand.is_about_numbers() {
                text += &render::quorum(page, demand, &quorum);
            }
            text
        }
    };
    app.print(&text)?;
    show_findings(app, view, &machine.findings)
}

/// A device's entry has every property, unless `--prop` names some.
fn json_entry(view: &View, report: &Report) -> Report {
    let mut entry = report.clone();
    match view {
        View::Only(names) => {
            entry.answers.properties.retain(|name, _| names.contains(&name.as_str()));
            entry.answers.failed.retain(|name, _| names.contains(&name.as_str()));
        }
        View::Require(demand) => entry.unmet = Some(require::unmet(&demand.tests, report)),
        View::Summary | View::List | View::All | View::Raw => {}
    }
    entry
}

/// In the views that scripts read, findings stay off standard output.
fn show_findings(app: &mut App, view: &View, findings: &[Finding]) -> Result<()> {
    if matches!(view, View::Summary | View::All) {
        return app.print(&doctor::render::findings(app.page(), findings));
    }
    let page = if io::stderr().is_terminal() { app.page() } else { Page::PIPED };
    for finding in findings {
        app::notice("warning", &finding.message);
        // A notice would be folded like prose, and could then not be pasted.
        let fix = shell::lay_out(page, "fix: ", &finding.fix);
        let _ = io::stderr().write_all(fix.as_bytes());
    }
    Ok(())
}
