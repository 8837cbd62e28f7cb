//! `devinfo doctor`: gather facts about the chain from the loader to a running kernel, and say
//! where it breaks.

mod diagnose;
pub mod drivers;
mod facts;
pub mod render;
#[cfg(test)]
mod tests;

use clcore::{Result, app::App, worker::Settings};
use serde_json::json;

use crate::{report::Finding, survey::Survey};
use facts::Facts;

pub fn run(app: &mut App) -> Result<()> {
    let (facts, findings) = examine(app.settings())?;
    app.attach("loader", &facts.loader);
    app.attach(
        "platforms",
        &facts
            .platforms
            .iter()
            .map(|p| json!({ "name": p.name, "device_count": p.devices }))
            .collect::<Vec<_>>(),
    );
    app.attach("findings", &findings);
    facts.devices.iter().for_each(|(device, fault)| {
        app.record(&json!({ "device": device, "works": fault.is_none() }))
    });
    if !facts.a_device_works() {
        app.fail();
    }
    app.print(&render::report(&facts, &findings))
}

pub fn examine(mut settings: Settings) -> Result<(Facts, Vec<Finding>)> {
    // Every probe needs an environment of its own, and none may leave a compiled kernel behind.
    settings.in_process = false;
    let no_caches = [
        ("POCL_KERNEL_CACHE", "0"),
        ("CUDA_CACHE_DISABLE", "1"),
        ("MESA_SHADER_CACHE_DISABLE", "true"),
    ];
    settings.env.extend(no_caches.map(|(name, value)| (name.into(), Some(value.into()))));
    let facts = Facts::gather(&settings)?;
    let findings = diagnose::all(&facts);
    Ok((facts, findings))
}

/// What a plain listing has already shown to be wrong.
pub fn warnings(survey: &Survey) -> Vec<Finding> {
    let devices: Vec<_> =
        survey.runner.inventory().devices().map(|entry| &entry.identity).collect();
    let broken =
        survey.rescue.iter().flat_map(|(isolation, _)| diagnose::broken_drivers(isolation));
    broken.chain(diagnose::duplicates(&devices)).collect()
}
