//! What OpenCL devices are here, what they can do, and if there are none, why.

mod cli;
mod diff;
mod doctor;
mod info;
mod kernel;
mod properties;
mod quorum;
mod render;
mod report;
mod require;
mod survey;
mod worker;

use clcore::{
    app::{self, App},
    cli::Args,
};
use eyre::WrapErr;

use cli::{Mode, Request};
use worker::Job;

fn main() {
    doctor::serve_if_asked();
    app::run(cli::table(), run)
}

fn run(app: &mut App<Job>, mode: Mode, args: &Args) -> eyre::Result<()> {
    match cli::request(mode, args)? {
        Request::Info(view) => info::run(app, &view)?,
        Request::Doctor => doctor::run(app).wrap_err("the examination is incomplete")?,
        Request::Diff { a, b, ignored } => diff::run(app, &a, &b, &ignored)?,
        Request::Kernel(source) => kernel::run(app, source)?,
        Request::Show { file, view } => info::show(app, &file, &view)?,
    }
    Ok(())
}
