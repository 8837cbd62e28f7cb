//! How the address spaces work, and whether a student's kernel is right.

mod check;
mod cli;
mod demos;
mod explain;
mod labs;
mod render;
mod report;

use std::path::Path;

use clcore::{
    app::{self, App},
    cli::Args,
    files::Output,
};
use eyre::WrapErr;

use check::{grade, job::Order};
use report::Report;

fn main() {
    app::main::<Order, _>(&cli::TOOL, run)
}

fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    match args.command() {
        "list" => {
            app.attach("labs", &labs::ALL.map(|lab| lab.name));
            app.print(&render::labs())?;
        }
        "start" => start(app, cli::lab(args)?).wrap_err("the starter is not written")?,
        "solution" => {
            let source = (cli::lab(args)?.solution)();
            app.attach("source", &source.last_text());
            app.print(source.last_text())?;
        }
        "show" => {
            for report in app.reopen::<Report>(Path::new(&args.operands()[0]))?.results {
                app.print(&render::whole(&report))?;
            }
        }
        "check" => {
            let request = cli::check(args)?;
            let mut header = request.csv.then(render::csv_header);
            app.for_each_device(|app, runner, device| {
                grade::run(app, runner, device, &request, &header.take().unwrap_or_default())
            })?;
        }
        "run" => {
            let lab = cli::lab(args)?;
            app.for_each_device(|app, runner, device| demos::compare(app, runner, device, lab))?;
        }
        "explain" => {
            let order = cli::explain(args)?;
            app.for_each_device(|app, runner, device| demos::explain(app, runner, device, &order))?;
        }
        _ => {
            let (order, own_file) = cli::demo(args)?;
            app.for_each_device(|app, runner, device| {
                demos::classic(app, runner, device, &order, own_file.as_deref())
            })?;
        }
    }
    Ok(())
}

fn start(app: &mut App, lab: &labs::Lab) -> clcore::Result<()> {
    let (name, file) = (lab.name, format!("{}.cl", lab.name));
    Output::prepare(Path::new(&file))?.create((lab.starter)().last_text())?;
    app.attach("path", &file);
    app.print(&format!("Wrote {file}. Edit it, then run: memmodel check {name} {file}\n"))
}
