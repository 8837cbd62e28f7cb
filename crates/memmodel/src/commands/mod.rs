//! The commands. Each owns its flags, jobs, events, report and text, and knows of no other.

mod check;
mod course;
mod demo;
mod litmus;
mod run;
mod show;
mod time;
mod trace;

use clcore::{
    app::App,
    cli::{Args, Table},
    text::Page,
};
use serde::{Deserialize, Serialize};

type Perform = fn(&mut App, &Args) -> eyre::Result<()>;

pub fn table() -> Table<Perform> {
    let about = "How does my OpenCL kernel use memory, and is it right?";
    let spaces = "What are the four memory spaces?";
    let own_kernel = "Why is my kernel slow, and is it right?";
    let learning = "How do I learn this, or mark a class?";
    let own_lab = "Can I set an exercise of my own?";
    let saved = "What did a saved run find?";
    Table::<Perform>::new("memmodel", env!("CARGO_PKG_VERSION"), about)
        .command(demo::perform, demo::command().answers(spaces))
        .command(demo::explain::perform, demo::explain::command().answers(spaces))
        .command(trace::perform, trace::command().answers(own_kernel))
        .command(time::perform, time::command().answers(own_kernel))
        .command(litmus::perform, litmus::command().answers(own_kernel))
        .command(course::list, course::list_command().answers(learning))
        .command(course::start, course::start_command().answers(learning))
        .command(check::perform, check::command().answers(learning))
        .command(run::perform, run::command().answers(learning))
        .command(course::solution, course::solution_command().answers(learning))
        .command(course::new, course::new_command().answers(own_lab))
        .command(check::verify::perform, check::verify::command().answers(own_lab))
        .command(|app, args| show::perform(app, args, entry_text), show::command().answers(saved))
}

/// Any command's entry in a saved result. The JSON has no tag, so each is recognised by its keys.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "an entry has the keys of none of memmodel's commands")]
enum Entry {
    Check(check::Report),
    Verify(Box<check::verify::Report>),
    Run(run::Report),
    Explain(demo::explain::Report),
    Demo(demo::Report),
    Time(time::Report),
    TimeProgram(time::program::Report),
    Trace(trace::Report),
    Litmus(litmus::Report),
}

fn entry_text(page: Page, entry: &Entry) -> String {
    match entry {
        Entry::Check(report) => check::text(page, report),
        Entry::Verify(report) => check::verify::text(page, report),
        Entry::Run(report) => run::text(page, report),
        Entry::Explain(report) => demo::explain::text(page, report),
        Entry::Demo(report) => demo::text(page, report),
        Entry::Time(report) => time::text(page, report),
        Entry::TimeProgram(report) => time::program::text(page, report),
        Entry::Trace(report) => trace::text(page, report),
        Entry::Litmus(report) => litmus::text(page, report),
    }
}
