//! How the address spaces work, and whether a student's kernel is right.
//!
//! `cli` turns the flags into a request, and each command that needs a device has a folder. Code
//! that drives the device is in `worker/` or in a command's `worker.rs`, and runs in a process that
//! may be lost. `labs`, `words` and `report` are plain data and pure functions, which both sides use.

mod attempt;
mod check;
mod cli;
mod demo;
mod labs;
mod launch;
mod render;
mod report;
mod run;
mod time;
mod trace;
mod words;
mod worker;

use std::path::Path;

use clcore::{Result, app, cli::Args, files::Output};
use eyre::WrapErr;

use cli::{Mode, Request};
use labs::Lab;
use report::{Entry, Report};

type App = app::App<worker::Job>;
type Runner = clcore::worker::Runner<worker::Job>;

fn main() {
    app::run(cli::table(), perform)
}

fn perform(app: &mut App, mode: Mode, args: &Args) -> eyre::Result<()> {
    match cli::request(mode, args)? {
        Request::Demo(request) => demo::classic(app, &request)?,
        Request::Explain { item } => demo::explain(app, item)?,
        Request::List => list(app)?,
        Request::Start(lab) => start(app, lab).wrap_err("the starter is not written")?,
        Request::Check(request) => check::judge_files(app, &request)?,
        Request::Run(lab) => run::time_variants(app, lab)?,
        Request::Trace(request) => trace::trace(app, &request)?,
        Request::Time(request) => time::time_kernels(app, &request)?,
        Request::Solution(lab) => solution(app, lab)?,
        Request::Show(path) => show(app, &path)?,
    }
    Ok(())
}

fn list(app: &mut App) -> Result<()> {
    app.attach("labs", &labs::ALL.map(|lab| lab.name));
    app.print(&render::labs(app.page()))
}

fn start(app: &mut App, lab: &Lab) -> Result<()> {
    let file = format!("{}.cl", lab.name);
    Output::prepare(Path::new(&file))?.create((lab.starter)().last_text())?;
    app.attach("path", &file);
    app.print(&render::started(app.page(), lab, &file))
}

fn solution(app: &mut App, lab: &Lab) -> Result<()> {
    let source = (lab.solution)();
    app.attach("source", &source.last_text());
    app.print(&render::source(app.page(), source.last_text()))
}

fn show(app: &mut App, path: &Path) -> Result<()> {
    for entry in app.reopen::<Entry>(path)?.results {
        app.print(&render::entry(app.page(), &entry))?;
    }
    Ok(())
}

/// Makes one device's `report` part of this run: its exit code, its JSON and its text.
fn present(app: &mut App, report: &Report) -> Result<()> {
    if !report.passed {
        app.fail();
    }
    app.record(report);
    app.print(&render::report(app.page(), report))
}
