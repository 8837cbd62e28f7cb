//! `devinfo kernel`: build a user's file on each selected device.

use clcore::{Error, Identity, Resources, Result, Selector, Source, app::App, text, units};
use serde::Serialize;

use crate::{
    doctor,
    job::{Event, Order},
    survey::{self, Survey},
};

#[derive(Serialize)]
struct Built {
    device: Identity,
    built: bool,
    log: String,
    kernels: Vec<Kernel>,
}

#[derive(Serialize)]
struct Kernel {
    name: String,
    #[serde(flatten)]
    resources: Resources,
}

pub fn run(app: &mut App, source: Source) -> Result<()> {
    let mut survey = Survey::open(app.settings())?;
    doctor::warnings(&survey)
        .iter()
        .for_each(|finding| clcore::app::notice("warning", &finding.message));
    let (job, mut first) = (Order::Build(source), Ok(()));
    for device in app.select(survey.runner.inventory(), Selector::All)? {
        let mut result = Built {
            device: device.identity.clone(),
            built: true,
            log: String::new(),
            kernels: Vec::new(),
        };
        let outcome = survey.runner.run(&device, &job, |event| {
            match event {
                Event::Log(log) => result.log = log,
                Event::Kernel(name, resources) => result.kernels.push(Kernel { name, resources }),
                Event::Answers(_) => {}
            }
            Ok(())
        });
        match outcome {
            Ok(()) => {}
            Err(Error::Build { log, .. }) => {
                (result.built, result.log) = (false, log);
                app.fail();
            }
            Err(Error::Interrupted) => return outcome,
            Err(error) => {
                first = first.and(Err(survey::warn_of(&device.identity, error)));
                continue;
            }
        }
        app.record(&result);
        app.print(&render(&result))?;
    }
    first
}

fn render(Built { device, built, log, kernels }: &Built) -> String {
    let verdict = text::verdict(if *built { "builds" } else { "does not build" }, *built);
    let mut out = format!("{device}: {verdict}\n{}", text::block("  ", log));
    if *built {
        out += &format!(
            "  {:<24}{:>12}{:>10}{:>11}{:>11}\n",
            "kernel", "group limit", "multiple", "local", "private"
        );
    }
    for Kernel { name, resources } in kernels {
        let [local, private] = [resources.local_bytes, resources.private_bytes].map(units::binary);
        let (name, limit, multiple) =
            (text::clean(name), resources.max_group_size, resources.preferred_group_multiple);
        out += &format!("  {name:<24}{limit:>12}{multiple:>10}{local:>11}{private:>11}\n");
    }
    out
}
