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

use job::{Request, Task};
use report::{Figures, Report};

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
        let head = latest.is_none().then(|| render::head(&device.identity, &figures));
        if let (None, Some(bytes)) =
            (latest.as_ref().and_then(|before| before.held_bytes), figures.held_bytes)
        {
            app::notice(
                "note",
                &format!("holding {} MB; Ctrl-C gives it back", bytes / clcore::units::MB),
            );
        }
        latest = Some(figures);
        head.map_or(Ok(()), |head| app.print(&head))
    });
    let Some(mut figures) = latest else { return outcome };
    if let Err(error) = &outcome {
        figures.end_with(error);
    }
    let test_dropped =
        outcome == Err(Error::PipeClosed) && matches!(request.task, Task::Test { .. });
    if figures.error_count > 0 || figures.falls_short() || test_dropped {
        app.fail();
    }
    let text = render::body(&figures);
    app.record(&Report { device: device.identity.clone(), figures });
    outcome.and(app.print(&text))
}
