//! `memmodel trace`: how a kernel uses memory, line by line, and what faults it has.

mod baseline;
mod failure;
mod flags;
mod gpu;
mod growth;
mod kernel;
mod map;
#[cfg(test)]
mod measured;
mod program;
mod render;
mod report;
mod variants;

use clcore::{app::App, cli::Args};

use baseline::Baseline;
use failure::Failure;
use flags::Subject;
pub use flags::command;
pub use render::text;
pub use report::Report;

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    let request = flags::read(args)?;
    let baseline = Baseline::read(app, args)?;
    // An error here kept the run from finishing, through no fault of the kernel's.
    let (mut report, error) = match &request.subject {
        Subject::Files(all) => variants::trace(app, &request, all)?,
        Subject::Lab { lab, kernel } => kernel::of_lab(app, &request, lab, kernel)?,
        Subject::Program(own) => program::trace(app, &request, own)?,
    };
    let error = error.or(baseline.and_then(|baseline| baseline.judge(&mut report)));
    let failure = Failure::first_of(&report);
    report.passed = failure.is_none() && error.is_none();
    if let Some(failure) = failure {
        app.fail();
        if error.is_none() {
            app.suggest(failure.next_step(args, &request.subject));
        }
    }
    app.record(&report);
    let drawn =
        request.figure.as_ref().map_or(Ok(()), |file| file.replace(&render::svg::draw(&report)));
    let printed = app.print(&text(app.page(), &report));
    Ok(error.map_or(drawn.and(printed), Err)?)
}
