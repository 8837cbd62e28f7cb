//! `devinfo info` and `devinfo show`: a machine, live or saved, in one of the views.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
};

use clcore::{
    Error, Result,
    app::{self, App},
    text::Page,
};

use crate::{
    cli::View,
    doctor, render,
    report::{Finding, Machine, Report},
    require,
    survey::Survey,
    worker::Job,
};

pub fn run(app: &mut App<Job>, view: &View) -> Result<()> {
    let mut machine = Machine::default();
    let outcome = Survey::open(&app.launcher()).and_then(|mut survey| {
        machine.findings = doctor::warnings(&survey);
        survey.describe(app, &mut machine)
    });
    machine.is_cut_short = outcome.is_err();
    let found_nothing =
        matches!(outcome, Err(Error::NoLoader(_) | Error::NoDriver | Error::NoDevice(_)));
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
    outcome.and(shown)
}

pub fn show(app: &mut App<Job>, file: &Path, view: &View) -> Result<()> {
    let saved = app.read_saved(file)?;
    app.adopt(&saved);
    present(app, view, &Machine::from_saved(saved)?)
}

/// Records and prints the devices, and gives the verdict of the views that have one.
fn present(app: &mut App<Job>, view: &View, machine: &Machine) -> Result<()> {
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
            String::new()
        }),
        View::Require(demand) => {
            let quorum = demand.judge(machine);
            if !quorum.met {
                app.fail();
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
fn show_findings(app: &mut App<Job>, view: &View, findings: &[Finding]) -> Result<()> {
    if matches!(view, View::Summary | View::All) {
        return app.print(&doctor::render::findings(app.page(), findings));
    }
    let page = if io::stderr().is_terminal() { app.page() } else { Page::PIPED };
    for finding in findings {
        app::notice("warning", &finding.message);
        // A notice would be folded like prose, and could then not be pasted.
        let fix = doctor::shell::lay_out(page, "fix: ", &finding.fix);
        let _ = io::stderr().write_all(fix.as_bytes());
    }
    Ok(())
}
