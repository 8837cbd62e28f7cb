//! Is this card healthy? One verified bandwidth, held against a yardstick.

mod flags;
mod judge;
mod metrics;
mod render;
mod report;
mod worker;
mod yardstick;

use std::path::Path;

use clcore::{
    DeviceEntry, Error, Result,
    app::{self, Run},
    cli::Args,
    files::Saved,
    host, text,
};
use serde_json::Value;

pub use flags::command;
pub use worker::{Order, Reading};

use flags::Request;
use report::{Report, Verdict};

use crate::{
    App,
    output::Outputs,
    render::View,
    report::Clock,
    worker::{Event, Job},
};

pub fn run(app: &mut App, args: &Args) -> Result<()> {
    let request = Request::read(app, args)?;
    let make_job = |devices: usize| {
        Job::Check(Order {
            duration: request.duration,
            size_bytes: request.size_bytes,
            host_bytes: host::spare_bytes() / devices as u64,
        })
    };
    let mut reports = Vec::new();
    let outcome = app.for_each_run(request.parallel, make_job, |app, run, device| {
        let mut report = Report::new(device);
        let outcome = examine(&mut report, run, device, &request);
        if report.verdict.is_bad() {
            app.fail();
        }
        app.record(&report);
        reports.push(report);
        outcome
    });
    // Also after a failure, so that an earlier run's good news does not stay.
    let written = (request.prometheus.as_ref())
        .map_or(Ok(()), |file| file.replace(&metrics::text(&reports, &outcome)));
    let origin = render::Origin::of(app.document());
    let printed = app.print(&render::text(app.page(), &origin, &reports));
    outcome.and(written).and(printed)
}

/// Follows the run on one device, and fills in `report` with its figures and its verdict.
fn examine(
    report: &mut Report,
    run: Run<Job>,
    device: &DeviceEntry,
    request: &Request,
) -> Result<()> {
    let baseline_gb_per_s = request.baseline_of(&device.identity)?;
    let measured = run.follow(|event| {
        take(report, event);
        Ok(())
    });
    let limit = request.wishes.limit(report, baseline_gb_per_s);
    let outcome = measured.and(limit.as_ref().map(drop).map_err(Error::clone));
    judge::conclude(report, limit.ok().flatten(), request.duration.is_some(), &outcome);
    if report.verdict == Verdict::Busy {
        return Err(Error::Cannot {
            what: "the device is busy, so its speed cannot be judged".into(),
            hint: "run the check again when nothing else is using the device".into(),
        });
    }
    outcome
}

fn take(report: &mut Report, event: Event) {
    match event {
        Event::Check(Reading::Card(card)) => report.card = card,
        Event::Check(Reading::Transfers([to_device, from_device])) => {
            report.to_device_gb_per_s = Some(to_device);
            report.from_device_gb_per_s = Some(from_device);
        }
        Event::Check(Reading::Array(array)) => {
            report.array = Some(array);
            report.samples.clear();
        }
        Event::Check(Reading::Sample(sample)) => report.samples.push(sample),
        Event::Busy(busy) => report.seemed_busy |= busy,
        Event::HostClock => report.timer = Clock::Host,
        Event::Note(note) => report.notes.push(note),
        _ => unreachable!("only sweeps send the others"),
    }
}

/// Whether a saved entry is a result of this command.
pub fn wrote(entry: &Value) -> bool {
    entry.get("healthy").is_some()
}

pub fn show(app: &mut App, saved: Saved<Value>, path: &Path, outputs: &Outputs) -> Result<()> {
    let path = text::path(path);
    if outputs.figure.is_some() || outputs.view == View::Csv {
        let why = "`stridebench fleet` gives such results as CSV or as a figure";
        return Err(Error::Usage(format!("{path} holds a result of `check`; {why}")));
    }
    let (own, others): (Vec<_>, Vec<_>) = saved.results.into_iter().partition(wrote);
    if !others.is_empty() {
        app::notice("warning", &format!("{path} also holds sweeps, which are not shown"));
    }
    let reports: Vec<Report> = serde_json::from_value(own.into())
        .map_err(|error| Error::Input(text::clean(&format!("{path} is damaged: {error}"))))?;
    app.print(&match outputs.view {
        View::Summary(page) => render::verdicts(page, &reports),
        _ => render::text(app.page(), &render::Origin::of(&saved.rest), &reports),
    })
}
