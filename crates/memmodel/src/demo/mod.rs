//! The classic demo, and `explain`, which follows one of its work-items.

pub mod diagram;
pub mod render;
pub mod worker;

use clcore::{DeviceEntry, Error, Result, Source, app};

use crate::{
    App,
    attempt::{self, Attempt},
    labs::spaces,
    present,
    report::{Detail, Report},
    worker::Job,
};

/// How many work-items the demo has, unless `--width` says otherwise.
pub const ITEMS: usize = 256;

pub struct Request {
    pub source: Source,
    pub width: usize,
    /// What to call the user's part of `source`, if there is one.
    pub user_code: Option<String>,
}

pub fn classic(app: &mut App, request: &Request) -> Result<()> {
    let job = Job::Demo { source: request.source.clone(), width: request.width };
    app.for_each_device(|app, runner, device| {
        let mut attempt = Attempt::run(runner, device, &job);
        if let Some(name) = &request.user_code {
            attempt = attempt.blame_kernel()?;
            attempt::show_printed(name, &runner.retire());
        } else {
            attempt = attempt.blame_driver()?;
        }
        attempt.notes.iter().for_each(|note| app::notice("warning", note));
        let passed = attempt.fault.is_none();
        let input = input(request.width);
        let expected = spaces::expected(&input);
        let detail = Detail::Demo { input, output: attempt.output, expected, fault: attempt.fault };
        present(app, &report(device, passed, detail))
    })
}

pub fn explain(app: &mut App, item: usize) -> Result<()> {
    app.for_each_device(|app, runner, device| {
        let attempt = Attempt::run(runner, device, &Job::Explain { item }).blame_driver()?;
        match (attempt.trace, attempt.fault) {
            (Some(trace), None) => present(app, &report(device, true, Detail::Explain { trace })),
            (_, fault) => Err(Error::WrongData(format!(
                "the demo is wrong on this device. {}",
                fault.map(|fault| fault.message).unwrap_or_default()
            ))),
        }
    })
}

/// The demo runs on the numbers from 1, so that a person can follow its sums.
fn input(width: usize) -> Vec<i32> {
    (1..=width as i32).collect()
}

fn report(device: &DeviceEntry, passed: bool, detail: Detail) -> Report {
    Report { device: device.identity.clone(), lab: spaces::LAB.name.into(), passed, detail }
}
