//! The commands that show something on a device: the classic demo, `explain` and `run`.

use clcore::{
    DeviceEntry, Error, Result,
    app::{self, App},
    worker::{Progress, Runner},
};

use crate::{
    check::{
        grade,
        job::{Order, Task},
    },
    labs::{Lab, Step, spaces},
    render,
    report::{Detail, Report, Variant},
};

fn present(
    app: &mut App,
    device: &DeviceEntry,
    lab: &str,
    passed: bool,
    detail: Detail,
) -> Result<()> {
    let report = Report { device: device.identity.clone(), lab: lab.into(), passed, detail };
    if !passed {
        app.fail();
    }
    app.record(&report);
    app.print(&render::whole(&report))
}

/// `own_file` names the user's kernel, if it is not the built-in one.
pub fn classic(
    app: &mut App,
    runner: &mut Runner<Order>,
    device: &DeviceEntry,
    order: &Order,
    own_file: Option<&str>,
) -> Result<()> {
    let seen = grade::attempt(runner, device, order);
    let seen = match own_file {
        Some(name) => {
            seen.blame_kernel().inspect(|_| grade::show_printed(name, &runner.retire()))?
        }
        None => seen.blame_driver()?,
    };
    let Task::Demo(width) = order.task else { unreachable!("the order is a demo") };
    let input: Vec<_> = (1..=width as i32).collect();
    let (passed, expected) = (seen.fault.is_none(), spaces::expected(&input));
    present(
        app,
        device,
        &order.lab,
        passed,
        Detail::Demo { input, output: seen.output, expected, fault: seen.fault },
    )
}

pub fn explain(
    app: &mut App,
    runner: &mut Runner<Order>,
    device: &DeviceEntry,
    order: &Order,
) -> Result<()> {
    let seen = grade::attempt(runner, device, order).blame_driver()?;
    match (seen.trace, seen.fault) {
        (Some(trace), None) => present(app, device, &order.lab, true, Detail::Explain { trace }),
        (_, fault) => Err(Error::WrongData(format!(
            "the demo is wrong on this device. {}",
            fault.map(|f| f.message).unwrap_or_default()
        ))),
    }
}

pub fn compare(
    app: &mut App,
    runner: &mut Runner<Order>,
    device: &DeviceEntry,
    lab: &Lab,
) -> Result<()> {
    let (mut elements, mut variants, mut notes) = (0, Vec::new(), Vec::new());
    let progress = Progress::new(&app.settings());
    for Step(name, source) in lab.steps.iter().chain([&Step("solution", lab.solution)]) {
        progress.set(variants.len() as f64 / (lab.steps.len() + 1) as f64, name);
        let seen = grade::attempt(
            runner,
            device,
            &Order { lab: lab.name.into(), source: source(), task: Task::Time },
        )
        .blame_driver()?;
        elements = elements.max(seen.elements);
        variants.push(Variant {
            name: name.to_string(),
            time_s: seen.time_s(),
            samples_s: seen.samples_s,
            fault: seen.fault,
        });
        notes.extend(seen.notes);
    }
    drop(progress);
    // Each kernel has its own timer, and so repeats the same complaint.
    notes.truncate(1);
    notes.iter().for_each(|note| app::notice("warning", note));
    // A naive kernel may be wrong on purpose.
    let passed = variants.last().is_some_and(|solution| solution.fault.is_none());
    present(app, device, lab.name, passed, Detail::Run { elements, variants, notes })
}
