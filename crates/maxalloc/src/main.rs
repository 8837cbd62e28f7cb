//! How much of a device's memory can really be used, and whether it is sound.

mod cli;
mod job;
mod memtest;
mod pattern;
mod pool;
mod render;
mod report;
mod search;
mod spill;
mod sweeper;

use std::path::Path;

use clcore::{
    DeviceEntry, Error,
    app::{self, App},
    cli::Args,
    worker::Runner,
};
use eyre::WrapErr;

use job::Request;
use report::{Figures, Report, Stop};

fn main() {
    app::main::<Request, _>(&cli::TOOL, run)
}

fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    if args.command() == "show" {
        for report in app.reopen::<Report>(Path::new(&args.operands()[0]))?.results {
            app.print(
                &(render::head(&report.device, &report.figures) + &render::body(&report.figures)),
            )?;
        }
        return Ok(());
    }
    let request = cli::request(args)?;
    let measured =
        app.for_each_device(|app, runner, device| measure(app, runner, device, &request));
    match measured {
        Err(Error::Crashed(_) | Error::TimedOut(_)) => {
            measured.wrap_err("the measurement is incomplete")
        }
        _ => Ok(measured?),
    }
}

fn measure(
    app: &mut App,
    runner: &mut Runner<Request>,
    device: &DeviceEntry,
    request: &Request,
) -> clcore::Result<()> {
    app::notice(
        "note",
        &format!("about to fill {}; other programs may run short meanwhile", device.identity),
    );
    let mut latest: Option<Figures> = None;
    let outcome = runner.run(device, request, |figures| {
        if latest.is_none() {
            app.print(&render::head(&device.identity, &figures))?;
        }
        if let (None, Some(bytes)) =
            (latest.as_ref().and_then(|before| before.held_bytes), figures.held_bytes)
        {
            app::notice(
                "note",
                &format!("holding {} MB; Ctrl-C gives it back", bytes / clcore::units::MB),
            );
        }
        latest = Some(figures);
        Ok(())
    });
    let Some(mut figures) = latest else { return outcome };
    figures.stopped_by = outcome.as_ref().err().and_then(Stop::after).or(figures.stopped_by);
    if figures.error_count > 0 || figures.falls_short() {
        app.fail();
    }
    let text = render::body(&figures);
    app.record(&Report { device: device.identity.clone(), figures });
    outcome.and(app.print(&text))
}
