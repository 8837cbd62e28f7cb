//! How fast a device's memory is, for which access pattern.

mod check;
mod cli;
mod compare;
mod element;
mod findings;
mod fleet;
mod live;
mod operation;
mod output;
mod plan;
mod point;
mod render;
mod report;
mod saved;
mod sweeps;
mod wording;
mod worker;

use clcore::{Error, app, cli::Args};
use eyre::WrapErr;

use cli::{Mode, Request};

type App = app::App<worker::Job>;

/// The whole tool. This crate is no library to build on.
#[doc(hidden)]
pub fn main() -> ! {
    app::run(cli::table(), run)
}

fn run(app: &mut App, mode: Mode, args: &Args) -> eyre::Result<()> {
    match cli::request(mode, args, app.page())? {
        Request::Measure { job, outputs } => {
            let mut reports = Vec::new();
            let measured = live::run(app, &job, &outputs, &mut reports);
            // What was measured before a failure is saved too.
            let saved = outputs.save(app, &reports);
            measured?;
            saved.wrap_err("saving the results")?;
        }
        Request::Show { file, outputs } => saved::show(app, &file, &outputs)?,
        Request::Plot { files, figure } => {
            let reports = saved::merge(app, &files)?;
            let drawn = render::svg::figure(&reports)?;
            figure
                .replace(&drawn.ok_or(Error::Usage("the files hold no points to draw".into()))?)?;
        }
        Request::Other(run) => run(app, args)?,
    }
    Ok(())
}
