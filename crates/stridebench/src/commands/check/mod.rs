//! Is this card healthy? One verified bandwidth, held against a limit.

mod account;
mod advice;
mod baseline;
mod flags;
mod judge;
mod known_cards;
mod limit;
mod metrics;
mod render;
mod report;
mod worker;

use clcore::{
    Error, Result,
    app::{self, App, Run},
    cli::Args,
    files::Saved,
    host,
    text::Page,
};
use serde_json::Value;

pub use flags::command;

use advice::Cause;
use flags::Request;
use report::Report;
use worker::{Event, Job};

use crate::{
    bench,
    model::{
        check::{SavedCheck, Verdict},
        report::Clock,
    },
    render::View,
};

pub fn run(app: &mut App, args: &Args) -> Result<()> {
    let prometheus = args.output(&clcore::cli::PROMETHEUS)?;
    let mut reports = Vec::new();
    let outcome = Request::read(args).and_then(|request| check_all(app, &request, &mut reports));
    // Also after a failure, so that an earlier run's good news does not stay.
    let written =
        prometheus.map_or(Ok(()), |file| file.replace(&metrics::text(&reports, &outcome)));
    let origin = render::Origin {
        version: env!("CARGO_PKG_VERSION"),
        host: &host::name(),
        started_at: app.started_at(),
    };
    let text = render::text(app.page(), &origin, &reports);
    let printed = app.print(&text);
    suggest_next_steps(app, args, &reports, outcome.is_ok());
    app::outcome_with_file(outcome, written).and(printed)
}

/// Beside an error or a bad device, there is no more to say about the good ones.
fn suggest_next_steps(app: &mut App, args: &Args, reports: &[Report], has_ended_well: bool) {
    let have_all_passed = has_ended_well && reports.iter().all(|report| report.healthy);
    let has_size = args.has(&crate::flags::SIZE);
    let cause = |report: &Report| {
        Cause::of(report, has_size).filter(|_| have_all_passed || !report.healthy)
    };
    let found = Vec::from_iter(reports.iter().map(|report| (&report.device, cause(report))));
    app.suggest_by_cause(&found, Cause::next_step);
}

/// The checks that `--json` saved, as their run printed them.
pub fn saved_text(mut saved: Saved<Value>, view: View, page: Page) -> serde_json::Result<String> {
    let checks = saved.results.drain(..).filter(SavedCheck::recognises);
    let reports: Vec<Report> = serde_json::from_value(checks.collect())?;
    let origin = render::Origin {
        version: saved.rest.get("version").and_then(Value::as_str).unwrap_or("?"),
        host: saved.host().unwrap_or("?"),
        started_at: saved.started_at(),
    };
    Ok(match view {
        View::Summary(page) => render::verdicts(page, &origin, &reports),
        _ => render::text(page, &origin, &reports),
    })
}

fn check_all(app: &mut App, request: &Request, reports: &mut Vec<Report>) -> Result<()> {
    let make_job = |devices: usize| Job {
        duration: request.duration,
        size_bytes: request.size_bytes,
        host_bytes: host::spare_bytes() / devices as u64,
    };
    app.for_each_run(request.parallel, make_job, |app, run, device| {
        let mut report = Report::new(device);
        let outcome = check_one(&mut report, run, request);
        if report.verdict.is_bad() {
            app.fail();
        }
        app.record(&report);
        reports.push(report);
        outcome
    })
}

/// Follows the run on one device, and fills in `report` with its figures and its verdict.
fn check_one(report: &mut Report, run: Run<Job>, request: &Request) -> Result<()> {
    let measured = run.follow(|event| {
        take(report, event);
        Ok(())
    });
    // A card is found faulty even if there is no limit for its speed.
    let limit =
        request.baseline_of(report).and_then(|baseline| request.criteria.limit(report, baseline));
    let outcome = measured.and(limit.as_ref().map(drop).map_err(Error::clone));
    let load = judge::Load {
        has_duration: request.duration.is_some(),
        has_size: request.size_bytes.is_some(),
    };
    judge::conclude(report, limit.ok().flatten(), load, &outcome);
    if report.verdict == Verdict::Unfinished && outcome.is_ok() {
        return Err(Error::Cannot {
            what: format!("the speed cannot be judged: {}", report.problems[0].message),
            hint: "run the check again when the machine is idle and has memory to spare".into(),
        });
    }
    if report.verdict == Verdict::Busy {
        // The driver's own words matter if it was a refused array that pointed to other work.
        let was_refused = report.array.is_some_and(|array| array.shrunk);
        let refusals =
            if was_refused { format!(" ({})", report.notes.join("; ")) } else { String::new() };
        let finder = if report.is_nvidia { "; `nvidia-smi` lists what is" } else { "" };
        return Err(Error::Cannot {
            what: format!("the device is busy, so its speed cannot be judged{refusals}"),
            hint: format!("run the check again when nothing else is using the device{finder}"),
        });
    }
    outcome
}

fn take(report: &mut Report, event: Event) {
    match event {
        Event::Card(card) => report.card = card,
        Event::Transfers([to_device, from_device]) => {
            report.to_device_gb_per_s = Some(to_device);
            report.from_device_gb_per_s = Some(from_device);
        }
        Event::Array(array) => {
            report.array = Some(array);
            report.samples.clear();
        }
        Event::Sample(sample) => report.samples.push(sample),
        Event::Bench(bench::Event::Busy(busy)) => report.seemed_busy |= busy,
        Event::Bench(bench::Event::HostClock) => report.timer = Clock::Host,
        Event::Bench(bench::Event::Note(note)) => report.notes.push(note),
    }
}
