//! Many cards' saved results, held against each other.
//!
//! `files` finds and parses the documents, `entry` boils each result down to a few figures, and
//! `roster` keeps the latest of each card. `judge` then names the outliers, with the help of
//! `speed` and `census`.

mod census;
mod entry;
mod figure;
mod files;
mod judge;
mod render;
mod roster;
mod speed;

use clcore::{
    Error, Result, Selector, app,
    cli::{Args, Command, Flag, JSON},
};

use crate::{
    App,
    cli::{self, CSV, SVG},
    compare,
};
use roster::Roster;

/// The common flag. `fleet` reads it itself, because it selects many cards from every file.
const DEVICE: Flag = Flag::value("--device", "SEL", "");

pub fn command() -> Command {
    Command::new("fleet", "name the outliers in files or folders of results")
        .operands("FILE...")
        .flags(&[compare::TOLERANCE, CSV, SVG])
        .examples(&["stridebench fleet results/", "stridebench fleet node*.json --svg fleet.svg"])
}

pub fn run(app: &mut App, args: &Args) -> Result<()> {
    args.exclusive(&CSV, &[JSON])?;
    let tolerance = compare::tolerance(args)?;
    let selector = args.value(&DEVICE, parse_selector)?.unwrap_or(Selector::All);
    let picture = cli::figure(args)?;

    let mut roster = Roster::new(selector);
    for path in files::find(args.operands())? {
        roster.add_file(&path);
    }
    if roster.selected_nothing() {
        return Err(Error::Usage("--device matches no device in these files".into()));
    }
    let fleet = roster.close();
    if fleet.superseded > 0 {
        let repeats = render::count(fleet.superseded, "result");
        let note =
            format!("only a card's latest figures count, which leaves out those of {repeats}");
        app::notice("note", &note);
    }

    let verdict = judge::judge(&fleet, tolerance);
    if !verdict.outliers.is_empty() {
        app.fail();
    }
    if let Some(file) = picture {
        file.replace(&figure::draw(&verdict)?)?;
    }
    if args.has(&JSON) {
        render::record(app, &verdict);
        return Ok(());
    }
    let text =
        if args.has(&CSV) { render::csv(&verdict) } else { render::text(&verdict, app.page()) };
    app.print(&text)
}

fn parse_selector(text: &str) -> std::result::Result<Selector, String> {
    match text.parse()? {
        Selector::Best | Selector::Ask => {
            Err("fleet selects from every file; give a name, gpu, cpu, an index or an address"
                .into())
        }
        selector => Ok(selector),
    }
}
