//! How fast a device's memory is, for which access pattern.

mod cli;
mod compare;
mod element;
mod findings;
mod measure;
mod plan;
mod render;
mod report;

use std::path::Path;

use clcore::{
    DeviceEntry, Error,
    app::{self, App},
    cli::Args,
    worker::Runner,
};
use eyre::WrapErr;

use cli::Outputs;
use measure::Event;
use plan::Request;
use report::{Clock, Report, Sweep};

fn main() {
    app::main::<Request, _>(&cli::TOOL, run)
}

fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    let outputs = Outputs::from(args)?;
    let mut reports = Vec::new();
    let mut outcome = Ok(());
    match (args.command(), args.operands()) {
        ("compare", [old, new]) => {
            let (old, new) = (app.read_saved(Path::new(old))?, app.read_saved(Path::new(new))?);
            return Ok(compare::run(app, &old, &new, cli::tolerance(args)?)?);
        }
        ("plot", files) => {
            for file in files {
                reports.extend(app.read_saved::<Report>(Path::new(file))?.results);
            }
            reports.iter().for_each(|report| app.record(report));
        }
        ("show", [file]) => {
            reports = app.reopen::<Report>(Path::new(file))?.results;
            let text: Vec<_> = reports.iter().map(render::text::whole).collect();
            outputs.print(app, &text.join("\n\n"))?;
        }
        _ => {
            let request = cli::request(args)?;
            outcome = app.for_each_device(|app, runner, device| {
                let preface = if reports.is_empty() {
                    render::text::devices(runner.inventory())
                } else {
                    "\n\n".into()
                };
                let mut report = Report::new(device.identity.clone());
                outputs.print(app, &(preface + &render::text::head(&report)))?;
                let outcome = sweep(app, runner, device, &request, &outputs, &mut report);
                app.record(&report);
                reports.push(report);
                outcome
            });
        }
    }
    let saved = outputs.save(app, &reports);
    outcome?;
    saved.wrap_err("saving the results")
}

/// Fills in `report`, and prints each sweep once it has been verified to its end.
fn sweep(
    app: &mut App,
    runner: &mut Runner<Request>,
    device: &DeviceEntry,
    request: &Request,
    outputs: &Outputs,
    report: &mut Report,
) -> clcore::Result<()> {
    let mut running = None;
    let outcome = runner.run(device, request, |event| {
        match event {
            Event::Begun(sweep, mut method) => {
                if report.timer == Clock::Host || request.sweeps == [Sweep::Transfer] {
                    (report.timer, method.timer) = (Clock::Host, Clock::Host);
                }
                running = Some(sweep);
                report.methods.insert(sweep, method);
                report.sweeps.insert(sweep, Vec::new());
            }
            Event::Measured(sweep, point) => report.sweeps.entry(sweep).or_default().push(point),
            Event::HostClock => {
                report.timer = Clock::Host;
                if let Some(method) = running.and_then(|sweep| report.methods.get_mut(&sweep)) {
                    method.timer = Clock::Host;
                }
            }
            Event::Note(note) => {
                app::notice("warning", &note);
                report.notes.push(note);
            }
            Event::Skipped(sweep, reason) => {
                report.withdraw(sweep);
                app::notice("warning", &format!("{sweep} is skipped: {reason}"));
                report.skipped.insert(sweep, reason);
            }
            Event::Ended(sweep) => {
                running = None;
                outputs.print(app, &render::text::sweep(report, sweep))?;
            }
        }
        Ok(())
    });
    let mut text = String::new();
    match (running, &outcome) {
        // Once any data was wrong, the sweep's earlier points are in doubt too.
        (Some(sweep), Err(Error::WrongData(_))) => report.withdraw(sweep),
        (Some(sweep), Err(_)) => text = render::text::sweep(report, sweep),
        _ => {}
    }
    report.findings = findings::of(report);
    outcome.and(outputs.print(app, &(text + &render::text::conclusions(report))))
}
