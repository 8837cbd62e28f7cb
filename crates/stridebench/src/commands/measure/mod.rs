//! The commands that run sweeps: one for each sweep, and `all`.

mod live;
mod next_step;
mod worker;

use clcore::{
    app::App,
    cli::{Args, Command},
};
use eyre::WrapErr;

use next_step::Cause;
use worker::Job;

use crate::{
    flags::{CSV, SIZE, SUMMARY, SVG},
    model::plan,
    render::output::Outputs,
    sweeps::{self, Sweep},
};

pub fn commands() -> impl Iterator<Item = Command> {
    let each = sweeps::ALL.iter().map(|sweep| {
        Command::new(sweep.name, sweep.about)
            .answers(sweep.question)
            .operands(sweep.input.operands.unwrap_or_default())
            .flags(sweep.input.flags)
            .flags(sweep.input.solo_flags)
            .flags(if sweep.input.operands.is_none() { &[SIZE] } else { &[] })
            .examples(sweep.examples)
    });
    let all = Command::new("all", "the whole map: every sweep but pattern");
    let all = all.answers(sweeps::HOW_FAST).examples(&[
        "stridebench all --summary",
        "stridebench all --json --svg map.svg > map.json",
    ]);
    let all =
        sweeps::of_the_map().fold(all, |all, sweep| all.flags(sweep.input.flags)).flags(&[SIZE]);
    each.chain([all]).map(|command| command.flags(&[SUMMARY, CSV, SVG]).job::<Job>())
}

pub fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    let chosen = sweeps::find(args.command())
        .map_or_else(|| sweeps::of_the_map().collect(), |sweep| vec![sweep]);
    let options = |sweep: &&Sweep| Ok((sweep.name.into(), (sweep.input.read)(args)?));
    let job = Job {
        sweeps: chosen.iter().map(options).collect::<clcore::Result<_>>()?,
        size_bytes: args.value(&SIZE, plan::parse_size)?,
    };
    let outputs = Outputs::read(args, app.page())?;
    let mut reports = Vec::new();
    let measured = live::run(app, &job, &outputs, &mut reports);
    // What was measured before a failure is saved too.
    let saved = outputs.save(app, &reports);
    measured?;
    saved.wrap_err("saving the results")?;
    let found = Vec::from_iter(reports.iter().map(|own| (&own.device, Some(Cause::of(own)))));
    app.suggest_by_cause(&found, Cause::next_step);
    Ok(())
}
