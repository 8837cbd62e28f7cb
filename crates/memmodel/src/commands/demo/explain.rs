//! `memmodel explain`: what one work-item of the classic demo sees on its way.

use clcore::{
    Error, Result,
    app::App,
    cli::{Args, Command},
    text::{self, Page},
};
use serde::{Deserialize, Serialize};

use super::{
    diagram,
    kernel::{ITEMS, LAB},
    worker::{ItemRecord, WatchItem},
};
use crate::{
    lab,
    launch::{attempt::Attempt, job::InWorker},
    render,
};

/// It is near its group's end, so that the wrap-around shows.
const DEFAULT_ITEM: usize = 126;

pub type Report = lab::Report<Explanation>;

#[derive(Serialize, Deserialize)]
pub struct Explanation {
    trace: ItemRecord,
}

pub fn command() -> Command {
    Command::new("explain", "follow one work-item through the four spaces")
        .operands("[ITEM]")
        .examples(&["memmodel explain 127"])
        .job::<InWorker<WatchItem>>()
}

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    let item = item(args)?;
    Ok(app.for_each_device(|app, runner, device| {
        let mut recorded = None;
        let attempt =
            Attempt::run(runner, device, WatchItem(item), |record| recorded = Some(record));
        match (recorded, attempt.blame_driver()?.fault) {
            (Some(trace), None) => {
                app.suggest(format!(
                    "`memmodel start {LAB}` begins the lab that writes this kernel"
                ));
                Report::new(&device.identity, LAB, true, Explanation { trace }).present(app, text)
            }
            (_, fault) => Err(Error::WrongData(format!(
                "the demo is wrong on this device. {}",
                fault.map(|fault| fault.message).unwrap_or_default()
            ))),
        }
    })?)
}

pub fn text(page: Page, report: &Report) -> String {
    render::using(page, &report.device) + &diagram::draw(page, &report.detail.trace)
}

fn item(args: &Args) -> Result<usize> {
    let Some(word) = args.operands().first() else { return Ok(DEFAULT_ITEM) };
    let word = word.to_string_lossy();
    match word.parse() {
        Ok(item) if item < ITEMS => Ok(item),
        _ => Err(Error::Usage(format!(
            "ITEM '{}': expected a number from 0 to {}",
            text::clean(&word),
            ITEMS - 1
        ))),
    }
}
