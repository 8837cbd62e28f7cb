//! `memmodel litmus`: which reorderings of memory a device shows, and which fence stops them.

mod advice;
mod catalogue;
mod flags;
mod meeting;
mod outcome;
mod promise;
mod render;
mod report;
mod worker;

use clcore::{Error, app::App, cli::Args};

use crate::launch::next_step;
pub use flags::command;
pub use render::text;
use report::Histogram;
pub use report::Report;
use worker::Event;

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    let job = flags::read(args)?;
    Ok(app.for_each_device(|app, runner, device| {
        let mut report = Report {
            device: device.identity.clone(),
            passed: false,
            scopes: Vec::new(),
            tests: Vec::new(),
            notes: Vec::new(),
        };
        let mut ending = runner.run(device, &job, |event| {
            take(&mut report, event);
            Ok(())
        });
        // If one launch has lost instances, the earlier counts are in doubt too.
        if report.tests.is_empty() || matches!(ending, Err(Error::WrongData(_))) {
            return ending;
        }
        let broken = report.tests.iter().find(|cell| cell.breaks_a_promise());
        if let Some(cell) = broken {
            app.fail();
            app.suggest(how_to_report(cell, &next_step::same_device(app, &report.device)));
        } else if let Some(cell) = meeting::shortfall(&report) {
            ending = ending.and(Err(untested(&report, cell)));
        }
        report.passed = ending.is_ok() && broken.is_none();
        app.record(&report);
        let shown = app.print(&text(app.page(), &report));
        ending.and(shown)
    })?)
}

/// `device` is the flag that chooses the same one again.
fn how_to_report(cell: &Histogram, device: &str) -> String {
    let only = format!("{} --scope {} --fence {}", cell.name, cell.scope.name(), cell.fence.name());
    let again = next_step::command(&["litmus", &only, device, "--json"]);
    format!("update the driver, and if that does not help, send its makers the output of {again}")
}

/// The error for a run whose parties hardly met in `cell`.
fn untested(report: &Report, cell: &Histogram) -> Error {
    let hint = match meeting::takes_turns(report, cell) {
        true => "on a CPU, test between work-groups, with --scope device",
        false => {
            "the parties need two idle cores or units; close other programs, and add --duration 30"
        }
    };
    Error::Cannot { what: "these runs do not test the device".into(), hint: hint.into() }
}

fn take(report: &mut Report, event: Event) {
    match event {
        Event::Note(note) => report.notes.push(note),
        Event::Compiled(dialect) => report.scopes.push(dialect),
        Event::Counted { cell, test, fence, scope, counts, time_s } => {
            if cell == report.tests.len() {
                let test = catalogue::find(&test).expect("the worker has the same tests");
                let dialect = report.scopes.iter().find(|dialect| dialect.scope == scope);
                report.tests.push(Histogram::new(
                    test,
                    fence,
                    dialect.expect("it is compiled first"),
                ));
            }
            report.tests[cell].add(&counts, time_s);
        }
    }
}
