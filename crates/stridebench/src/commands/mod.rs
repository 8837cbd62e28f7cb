//! The commands. Each owns its flags, job, events, report and text, and knows no other.

mod check;
mod compare;
mod fleet;
mod measure;
mod plot;
mod show;

use clcore::{
    app::App,
    cli::{Args, Table},
};

use crate::model::saved::{Kind, TOOL};
use show::Reader;

const READERS: &[Reader] = &[
    Reader {
        kind: Kind::Check,
        command: "check",
        instead: "`stridebench fleet` gives it as CSV or as a figure",
        text: check::saved_text,
    },
    Reader {
        kind: Kind::Compare,
        command: "compare",
        instead: "`plot` draws the files that were compared",
        text: |saved, _, page| compare::saved_text(saved, page),
    },
    Reader {
        kind: Kind::Fleet,
        command: "fleet",
        instead: "give that flag to `fleet`",
        text: |saved, _, page| fleet::saved_text(saved, page),
    },
];

type Perform = fn(&mut App, &Args) -> eyre::Result<()>;

pub fn table() -> Table<Perform> {
    let mut table = Table::<Perform>::new(
        TOOL,
        env!("CARGO_PKG_VERSION"),
        "How fast is an OpenCL device's memory, for which access pattern?",
    );
    for command in measure::commands() {
        table = table.command(measure::run, command);
    }
    let health = "Is this card healthy, and as fast as it was?";
    let saved = "What did a saved run find?";
    table
        .command(|app, args| Ok(check::run(app, args)?), check::command().answers(health))
        .command(|app, args| Ok(compare::run(app, args)?), compare::command().answers(health))
        .command(|app, args| Ok(fleet::run(app, args)?), fleet::command().answers(health))
        .command(|app, args| Ok(show::run(app, args, READERS)?), show::command().answers(saved))
        .command(plot::run, plot::command().answers(saved))
}
