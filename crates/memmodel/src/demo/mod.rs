//! The classic demo, and `explain`, which follows one of its work-items.

pub mod diagram;
pub mod render;
pub mod worker;

use clcore::{DeviceEntry, Error, Result, app};

use crate::{
    App,
    attempt::{self, Attempt},
    labs::{self, Lab},
    launch::Launch,
    present,
    report::{Detail, Report},
    worker::{Author, Entrant, Job},
};

/// How many work-items the demo has, unless `--width` says otherwise.
pub const ITEMS: usize = 256;
pub const GROUP: usize = 64;
const FACTORS: [i32; 4] = [1, -1, 2, -2];
const LAB: &str = "spaces";

pub struct Request {
    /// Only its source and its folders count.
    pub kernel: Launch,
    pub width: usize,
    /// What to call the user's part of the kernel, if there is one.
    pub user_code: Option<String>,
}

pub fn classic(app: &mut App, request: &Request) -> Result<()> {
    let entrant = Entrant::new(&lab().exercise, request.kernel.clone(), Author::Student);
    let job = Job::Demo { entrant, width: request.width };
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
        let expected = expected(&input);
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

/// The demo is held against the host, so that it also shows up a faulty device.
fn expected(input: &[i32]) -> Vec<i32> {
    let cell = |i: usize| {
        let group = i / GROUP;
        let sum: i32 = (0..4).map(|k| input[group * GROUP + (i + k) % GROUP]).sum();
        sum * FACTORS[group % FACTORS.len()]
    };
    (0..input.len()).map(cell).collect()
}

/// The lab whose solution is the demo.
pub fn lab() -> Lab {
    labs::find(LAB.as_ref()).expect("it is built in")
}

fn report(device: &DeviceEntry, passed: bool, detail: Detail) -> Report {
    Report { device: device.identity.clone(), lab: LAB.into(), passed, detail }
}
