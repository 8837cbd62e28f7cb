//! What OpenCL devices are here, what they can do, and if there are none, why.

mod cli;
mod diff;
mod doctor;
mod job;
mod kernel;
mod properties;
mod render;
mod report;
mod require;
mod survey;

use std::path::Path;

use clcore::{
    Error, Selector, Source,
    app::{self, App},
    cli::Args,
};
use eyre::WrapErr;

use cli::{Request, View};
use report::Machine;
use survey::Survey;

fn main() {
    app::main::<job::Order, _>(&cli::TOOL, run)
}

fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    match (args.command(), args.operands()) {
        ("doctor", _) => doctor::run(app).wrap_err("the examination is incomplete")?,
        ("diff", [a, b]) => diff::run(app, a, b)?,
        ("kernel", [file]) => {
            kernel::run(app, args.preamble()?.then(Source::read(Path::new(file))?))?
        }
        ("show", [file]) => {
            let request = cli::request(args)?;
            let saved = app.read_saved(Path::new(file))?;
            saved.rest.iter().for_each(|(key, value)| app.attach(key, value));
            let machine = Machine::from_saved(saved)?;
            machine.results.iter().for_each(|report| app.record(&request.narrow(report)));
            present(app, &request, &machine)?;
        }
        _ => info(app, &cli::request(args)?)?,
    }
    Ok(())
}

fn info(app: &mut App, request: &Request) -> clcore::Result<()> {
    let mut machine = Machine::default();
    let outcome = Survey::open(app.settings()).and_then(|mut survey| {
        machine.findings = doctor::warnings(&survey);
        survey.describe(app, Selector::All, &mut machine)
    });
    if matches!(outcome, Err(Error::NoLoader(_) | Error::NoDriver | Error::NoDevice(_)))
        && machine.findings.is_empty()
    {
        machine.findings = doctor::examine(app.settings())?.1;
    }
    app.attach("loader", &machine.loader);
    app.attach("platforms", &machine.platforms);
    app.attach("findings", &machine.findings);
    machine.results.iter().for_each(|report| app.record(&request.narrow(report)));
    if machine.results.is_empty() {
        return outcome.and(show_findings(app, request, &machine));
    }
    outcome.and(present(app, request, &machine))
}

fn present(app: &mut App, request: &Request, machine: &Machine) -> clcore::Result<()> {
    let text = match &request.view {
        View::Summary => render::summary(machine),
        View::All => render::all(machine),
        View::List => render::list(machine),
        View::Raw => render::raw(machine, |_| true),
        View::Only(names) => render::only(machine, names).unwrap_or_else(|| {
            app::notice("error", &format!("no selected device has {}", names.join(" or ")));
            app.fail();
            String::new()
        }),
        View::Require(requirements) => {
            if machine.results.iter().all(|report| !require::unmet(requirements, report).is_empty())
            {
                app.fail();
            }
            render::requirements(machine, requirements)
        }
    };
    app.print(&text)?;
    show_findings(app, request, machine)
}

/// In the views that scripts read, findings stay off standard output.
fn show_findings(app: &mut App, request: &Request, machine: &Machine) -> clcore::Result<()> {
    if matches!(request.view, View::Summary | View::All) {
        return app.print(&doctor::render::findings(&machine.findings));
    }
    machine.findings.iter().for_each(|finding| {
        app::notice("warning", &format!("{}\nfix: {}", finding.message, finding.fix))
    });
    Ok(())
}
