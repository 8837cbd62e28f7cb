//! Many cards' saved results, held against each other.
//!
//! `files` finds the results, `entry` boils each down to a few figures, `machines` tells whose they
//! are, and `builder` keeps the latest of each card. `judge` names the outliers, `coverage` the cards
//! that could not be judged, and `summary` makes the report that is printed or saved.

mod advice;
mod builder;
mod cards;
mod coverage;
mod entry;
mod files;
mod judge;
mod machines;
mod presence;
mod render;
mod report;
mod short_nodes;
#[cfg(test)]
mod simulation;
mod speed;
mod summary;
mod svg;
mod usual;

use clcore::{
    Error, Result, Selector,
    app::{self, App},
    cli::{Args, Command, Flag, JSON},
    files::{FileKind, Saved},
    text::Page,
};
use serde_json::Value;

use crate::{
    flags::{self, CSV, TOLERANCE},
    model::{saved, wording::count},
};
use builder::FleetBuilder;
use report::Report;

const SVG: Flag = Flag::output("--svg", FileKind::VerdictFigure, "draw a figure");

pub fn command() -> Command {
    Command::new("fleet", "name the outliers in files or folders of results")
        .operands("FILE...")
        .flags(&[TOLERANCE, CSV, SVG])
        .examples(&["stridebench fleet results/", "stridebench fleet node*.json --svg fleet.svg"])
}

pub fn run(app: &mut App, args: &Args) -> Result<()> {
    args.exclusive(&CSV, &[JSON])?;
    let tolerance = flags::tolerance(args)?;
    let selector = selector(app)?;
    let figure = args.output(&SVG)?;

    let mut builder = FleetBuilder::new(selector);
    for path in files::find(args.operands())? {
        builder.add_file(&path);
    }
    let fleet = builder.build()?;
    if fleet.superseded > 0 {
        let repeats = count(fleet.superseded, "result");
        let note =
            format!("only a card's latest figures count, which leaves out those of {repeats}");
        app::notice("note", &note);
    }

    let models = judge::models(&fleet, tolerance);
    let report = summary::report(&fleet, &models);
    let outcome = conclude(app, &report);
    if let Some(file) = figure {
        file.replace(&svg::draw(&report, &models)?)?;
    }
    if args.has(&JSON) {
        let results = summary::card_reports(&fleet, &models);
        // A large fleet's JSON can then take the place of its figures in memory.
        drop(models);
        drop(fleet);
        saved::record(app, &Report { results, ..report });
        return outcome;
    }
    let text =
        if args.has(&CSV) { render::csv(&report) } else { render::text(&report, app.page()) };
    outcome.and(app.print(&text))
}

/// An outlier outranks a card that could not be judged.
fn conclude(app: &mut App, report: &Report) -> Result<()> {
    if !report.outliers.is_empty() {
        app.fail();
        advice::next_steps(&report.outliers).into_iter().for_each(|step| app.suggest(step));
    } else if !report.unclear.is_empty() {
        return Err(Error::Cannot {
            what: format!("{} could not be judged in full", count(report.unclear.len(), "card")),
            hint: "measure again as on the other cards, while idle; a card with no like needs \
                   `check --rated` or `--baseline`"
                .into(),
        });
    }
    Ok(())
}

/// A verdict that `--json` saved, as the run printed it.
pub fn saved_text(saved: Saved<Value>, page: Page) -> serde_json::Result<String> {
    Ok(render::text(&saved::report(saved)?, page))
}

fn selector(app: &App) -> Result<Selector> {
    match app.selector() {
        Some(Selector::Best | Selector::Ask) => Err(Error::Usage(
            "fleet selects from every file; give --device a name, gpu, cpu, an index or an address"
                .into(),
        )),
        given => Ok(given.cloned().unwrap_or(Selector::All)),
    }
}
