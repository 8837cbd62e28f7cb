//! `memmodel time`: a user's kernels on the real device, beside a copy measured in the same run.

pub mod flags;
pub mod render;
pub mod report;
pub mod worker;

use clcore::{DeviceEntry, Error, Result, text, timing};

use crate::{
    App, Runner,
    attempt::{self, Attempt},
    launch::{self, Launch},
    words::Words,
    worker::{Job, Stage},
};
use report::{BytesFrom, Report, Variant};
use worker::{Learnt, Likeness, Task};

pub struct Request {
    pub contenders: Vec<Contender>,
    /// What one launch moves, if not the size of its buffers.
    pub bytes: Option<u64>,
    pub tolerance: f64,
}

/// A variant that is still to be measured.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    pub launch: Launch,
}

pub fn time_kernels(app: &mut App, request: &Request) -> Result<()> {
    app.for_each_device(|app, runner, device| {
        let mut report = Report::new(device.identity.clone(), request.tolerance);
        if request.bytes.is_some() {
            report.bytes_from = BytesFrom::Flag;
        }
        let ending = measure(runner, device, request, &mut report);
        if report.variants.is_empty() {
            return ending;
        }
        let any_faulty = report.variants.iter().any(|variant| variant.fault.is_some());
        if any_faulty {
            app.fail();
        }
        report.passed = ending.is_ok() && !any_faulty;
        app.record(&report);
        let shown = app.print(&render::report(app.page(), &report));
        ending.and(shown)
    })
}

/// Adds to `report` as it goes, so that an error keeps what came before it.
fn measure(
    runner: &mut Runner,
    device: &DeviceEntry,
    request: &Request,
    report: &mut Report,
) -> Result<()> {
    let contenders = match request.contenders.as_slice() {
        [only] => vec![only.clone()],
        several => share_out_arguments(runner, device, several)?,
    };
    // The first variant that runs soundly is the one that the others are held against.
    let mut baseline: Option<usize> = None;
    for (at, contender) in contenders.iter().enumerate() {
        let task = Task::Time {
            launch: Box::new(contender.launch.clone()),
            baseline: baseline.map(|at| Box::new(contenders[at].launch.clone())),
            tolerance: request.tolerance,
        };
        let attempt = run_alone(runner, device, contender, task)?;
        let variant = variant(&contender.name, attempt, request.bytes);
        match baseline {
            None if variant.time_s.is_some() => baseline = Some(at),
            Some(at) if variant.same_output.is_some() => {
                report.variants[at].same_output = Some(true);
            }
            _ => {}
        }
        report.variants.push(variant);
    }
    if baseline.is_some() {
        let attempt = Attempt::run(runner, device, &Job::Measure(Task::Copy)).blame_driver()?;
        report.notes = attempt.notes;
        for learnt in attempt.learnt {
            if let Learnt::Copy(copy) = learnt {
                report.set_copy(copy);
            }
        }
    }
    Ok(())
}

/// Leaves each variant the arguments that it has a parameter for. One that none takes is an error.
fn share_out_arguments(
    runner: &mut Runner,
    device: &DeviceEntry,
    contenders: &[Contender],
) -> Result<Vec<Contender>> {
    let mut shared = contenders.to_vec();
    let given = &contenders[0].launch.arguments;
    if given.is_empty() {
        return Ok(shared);
    }
    let mut known = Vec::new();
    let mut all_built = true;
    for contender in &mut shared {
        let job = Job::Measure(Task::ListParameters(Box::new(contender.launch.clone())));
        let attempt = Attempt::run(runner, device, &job).blame_kernel();
        let Some(Learnt::Parameters(names)) = attempt.map_err(named(contender))?.learnt.pop()
        else {
            all_built = false;
            continue;
        };
        contender.launch.arguments.retain(|argument| names.contains(&argument.name));
        known.extend(names);
    }
    known.sort_unstable();
    known.dedup();
    match given.iter().find(|argument| !known.contains(&argument.name)) {
        Some(stray) if all_built => Err(launch::unknown_argument(&stray.name, &known)),
        _ => Ok(shared),
    }
}

/// Ends the worker afterwards, since a kernel on a CPU may have damaged it.
fn run_alone(
    runner: &mut Runner,
    device: &DeviceEntry,
    contender: &Contender,
    task: Task,
) -> Result<Attempt> {
    let mut attempt = Attempt::run(runner, device, &Job::Measure(task));
    let printed = runner.retire();
    // Without `printf`, whatever was printed is the driver's own chatter.
    let prints = Words::of(&contender.launch.source).prints() && !printed.is_empty();
    if prints && attempt.stage == Stage::Running {
        attempt::show_printed(&contender.name, &printed);
        attempt.notes.push("It calls printf, which takes time of its own.".into());
    }
    attempt.blame_kernel().map_err(named(contender))
}

/// Makes an error about a launch say which variant it is about.
fn named(contender: &Contender) -> impl Fn(Error) -> Error + use<> {
    let name = text::clean(&contender.name);
    move |error| match error {
        Error::Usage(why) => Error::Usage(format!("{name}: {why}")),
        Error::Input(why) => Error::Input(format!("{name}: {why}")),
        Error::Unsupported(why) => Error::Unsupported(format!("{name}: {why}")),
        error => error,
    }
}

fn variant(name: &str, attempt: Attempt, bytes: Option<u64>) -> Variant {
    let mut variant = Variant { name: name.into(), notes: attempt.notes, ..Variant::default() };
    let mut is_idle = false;
    for learnt in attempt.learnt {
        match learnt {
            Learnt::Launch { kernel, geometry, buffer_bytes, cached } => {
                variant.kernel = Some(kernel);
                variant.grid = Some(geometry);
                variant.buffer_bytes = Some(buffer_bytes);
                variant.useful_bytes = bytes.or(Some(buffer_bytes));
                variant.cached = cached;
            }
            Learnt::Idle => is_idle = true,
            Learnt::Compared(_) if attempt.fault.is_some() => {}
            Learnt::Compared(Likeness::Same) => variant.same_output = Some(true),
            Learnt::Compared(Likeness::Different(how)) => {
                variant.same_output = Some(false);
                variant.difference = Some(how);
            }
            Learnt::Compared(Likeness::Unknown(why)) => {
                variant.notes.push(format!("Its output was not compared, since {why}."));
            }
            Learnt::Samples(samples_s) => {
                variant.time_s = Some(timing::median(&samples_s));
                variant.spread = Some(timing::spread(&samples_s));
                variant.noisy = timing::is_noisy(&samples_s);
                variant.samples_s = samples_s;
            }
            Learnt::Parameters(_) | Learnt::Copy(_) => {}
        }
    }
    match (variant.useful_bytes, variant.time_s) {
        (_, Some(_)) if is_idle => variant.notes.push(
            "It changed no buffer, so nothing shows that it moved any bytes, and it has no rate."
                .into(),
        ),
        (Some(bytes), Some(time_s)) => variant.gb_per_s = Some(bytes as f64 / time_s / 1e9),
        _ => {}
    }
    variant.fault = attempt.fault;
    variant
}
