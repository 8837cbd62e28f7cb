//! `devinfo doctor`: gather facts about the chain from the loader to a running kernel, and say
//! where it breaks.

mod diagnose;
pub mod drivers;
mod facts;
pub mod render;
#[cfg(test)]
mod tests;

use clcore::{Result, Selector, app::App, worker::Settings};
use serde_json::json;

use crate::{report::Finding, survey::Survey};
use facts::Facts;

pub fn run(app: &mut App) -> Result<()> {
    let (mut facts, findings) = examine(app.settings())?;
    // The whole chain is examined, since it may be why a selector matches nothing. Only the
    // verdict is about the selected devices.
    let selected = (!facts.devices.is_empty()).then(|| app.select(&facts.inventory, Selector::All));
    if let Some(Ok(selected)) = &selected {
        facts.devices.retain(|(device, _)| selected.iter().any(|own| own.identity.id == device.id));
    }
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
    selected.transpose().and(app.print(&render::report(&facts, &findings)))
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
