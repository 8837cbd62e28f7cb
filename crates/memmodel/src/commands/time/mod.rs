//! `memmodel time`: a user's kernels on the real device, beside a copy measured in the same run.

mod flags;
pub mod program;
mod render;
mod report;
mod worker;

use clcore::{DeviceEntry, Error, Result, Selector, app::App, cli::Args, timing, worker::Runner};

use crate::{
    finding::Verdict,
    launch::{
        self,
        attempt::{self, Attempt},
        job::Stage,
        next_step::{self, AFTER_A_BUILD_ERROR, AFTER_A_REFUSED_VARIANT, AFTER_DIFFERENT_OUTPUTS},
        variants::{
            self, Refusals, Turn, Variant,
            comparison::Comparison,
            ranking::{self, Best},
        },
        words::Words,
    },
};
use flags::Request;
pub use flags::command;
pub use render::text;
pub use report::Report;
use report::{BytesFrom, VariantResult};
use worker::{Agreement, Event, ListParameters, TimeCopy, TimeVariant};

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    if flags::is_program(args) {
        return Ok(program::perform(app, args)?);
    }
    let request = &flags::read(args)?;
    let runner = &mut app.launcher().start()?;
    let devices = app.select(runner.inventory(), Selector::Best)?;
    if devices.len() > 1 && args.has(&launch::flags::DUMP) {
        let why = "--dump writes one device's results; choose one with --device";
        return Err(Error::Usage(why.into()).into());
    }
    Ok(app.for_each_of(&devices, |app, device| {
        let mut report = Report::new(device.identity.clone(), request.tolerance);
        if request.bytes.is_some() {
            report.bytes_from = BytesFrom::Flag;
        }
        let mut ending = measure(runner, device, request, &mut report);
        if report.variants.is_empty() {
            return ending;
        }
        let must_agree = request.comparison.must_agree();
        let fails = |variant: &VariantResult| {
            variant.fault.is_some() || (must_agree && variant.same_output == Some(false))
        };
        let first_failure = report.variants.iter().position(fails);
        if let Some(at) = first_failure {
            app.fail();
            app.suggest(after_a_failure(&request.variants[at], &report.variants[at]));
        } else if must_agree && report.variants.iter().any(|own| own.same_output.is_none()) {
            ending = ending.and(Err(request.comparison.unmet()));
        }
        report.passed = ending.is_ok() && first_failure.is_none();
        app.record(&report);
        let shown = app.print(&text(app.page(), &report));
        ending.and(shown)
    })?)
}

fn after_a_failure(variant: &Variant, result: &VariantResult) -> String {
    match result.fault.as_ref().map(|fault| fault.verdict) {
        None => AFTER_DIFFERENT_OUTPUTS.into(),
        Some(Verdict::BuildError) => AFTER_A_BUILD_ERROR.into(),
        Some(Verdict::NotChecked) => AFTER_A_REFUSED_VARIANT.into(),
        Some(_) => format!(
            "{} seeks the line that is at fault",
            next_step::command(&["trace", &variant.operand, &variant.flags])
        ),
    }
}

/// Adds to `report` as it goes, so that an error keeps what came before it.
fn measure(
    runner: &mut Runner,
    device: &DeviceEntry,
    request: &Request,
    report: &mut Report,
) -> Result<()> {
    let variants = match request.variants.as_slice() {
        [only] if !only.has_own_arguments() => vec![only.clone()],
        all if all.len() > 1 && !variants::have_several_kernels(all) => all.to_vec(),
        all => variants::share_out_arguments(all, |own| parameter_names(runner, device, own))?,
    };
    // The first variant that runs soundly is the one that the others are held against.
    let mut baseline: Option<usize> = None;
    let mut refusals = Refusals::default();
    for (at, variant) in variants.iter().enumerate() {
        let compared_with = baseline.filter(|_| request.comparison != Comparison::Skipped);
        let job = TimeVariant {
            launch: variant.launch.clone(),
            baseline: compared_with.map(|at| variants[at].launch.clone()),
            tolerance: request.tolerance,
            dump: variant.dump.clone(),
            turn: Turn::of(&variants, at),
        };
        let mut events = Vec::new();
        let attempt = variant.require_launch().and_then(|()| {
            let attempt = Attempt::run(runner, device, job, |event| events.push(event));
            conclude(runner, variant, attempt)
        });
        let attempt = attempt.or_else(|error| {
            refusals
                .take(variant, error)
                .map(|why| Attempt { fault: Some(why), ..Attempt::default() })
        })?;
        let result = result(variant, attempt, events, request.bytes);
        match baseline {
            None if result.time_s.is_some() => baseline = Some(at),
            Some(at) if result.same_output.is_some() => {
                report.variants[at].same_output = Some(true);
            }
            _ => {}
        }
        report.variants.push(result);
    }
    refusals.require_a_launch(&variants).inspect_err(|_| report.variants.clear())?;
    if report.is_sweep() {
        let best = ranking::ranked(&report.standings()).next();
        report.best = best.map(|at| Best::of(&variants[at]));
    }
    if baseline.is_some() {
        let attempt = Attempt::run(runner, device, TimeCopy, |copy| report.set_copy(copy));
        report.notes = attempt.blame_driver()?.notes;
    }
    Ok(())
}

/// Nothing if it does not build.
fn parameter_names(
    runner: &mut Runner,
    device: &DeviceEntry,
    variant: &Variant,
) -> Result<Option<Vec<String>>> {
    let mut listed = None;
    let job = ListParameters(variant.launch.clone());
    Attempt::run(runner, device, job, |names| listed = Some(names)).blame_kernel()?;
    Ok(listed)
}

/// Ends the worker that made the `attempt`, since a kernel on a CPU may have damaged it.
fn conclude(runner: &mut Runner, variant: &Variant, mut attempt: Attempt) -> Result<Attempt> {
    let printed = runner.retire();
    // Without `printf`, whatever was printed is the driver's own chatter.
    let prints = Words::of(&variant.launch.source).prints() && !printed.is_empty();
    if prints && attempt.stage == Stage::Running {
        attempt::show_printed(&variant.name, &printed);
        attempt.notes.push("It calls printf, which takes time of its own.".into());
    }
    attempt.blame_kernel()
}

fn result(
    variant: &Variant,
    attempt: Attempt,
    events: Vec<Event>,
    bytes: Option<u64>,
) -> VariantResult {
    let mut result = VariantResult {
        name: variant.name.clone(),
        values: variant.values.clone(),
        notes: attempt.notes,
        ..VariantResult::default()
    };
    let mut is_idle = false;
    for event in events {
        match event {
            Event::Built { kernel, geometry, buffer_bytes, cached } => {
                result.kernel = Some(kernel);
                result.grid = Some(geometry);
                result.buffer_bytes = Some(buffer_bytes);
                result.useful_bytes = bytes.or(Some(buffer_bytes));
                result.cached = cached;
            }
            Event::Idle => is_idle = true,
            Event::Compared(_) if attempt.fault.is_some() => {}
            Event::Compared(Agreement::Same) => result.same_output = Some(true),
            Event::Compared(Agreement::Different(how)) => {
                result.same_output = Some(false);
                result.difference = Some(how);
            }
            Event::Compared(Agreement::Unknown(why)) => {
                result.notes.push(format!("Its output was not compared, since {why}."));
            }
            Event::Samples(samples_s) => {
                result.time_s = Some(timing::median(&samples_s));
                result.spread = Some(timing::spread(&samples_s));
                result.noisy = timing::is_noisy(&samples_s);
                result.samples_s = samples_s;
            }
        }
    }
    match (result.useful_bytes, result.time_s) {
        (_, Some(_)) if is_idle => result.notes.push(
            "It changed no buffer, so nothing shows that it moved any bytes, and it has no rate."
                .into(),
        ),
        (Some(bytes), Some(time_s)) => result.gb_per_s = Some(bytes as f64 / time_s / 1e9),
        _ => {}
    }
    result.fault = attempt.fault;
    result
}
