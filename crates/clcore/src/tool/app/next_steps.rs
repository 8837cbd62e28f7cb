//! Next steps that are about some of a run's devices.

use super::App;
use crate::{DeviceKind, Identity};

impl<J> App<J> {
    /// Suggests one step for each cause, however many devices share it. `found` has every device of
    /// the run, with `None` for one that needs no step. `step` is also given the flag with which a
    /// command selects such a device, as in ` -d 1:0`, which is empty where the default will do.
    pub fn suggest_by_cause<Cause: PartialEq>(
        &mut self,
        found: &[(&Identity, Option<Cause>)],
        step: impl Fn(&Cause, &str) -> String,
    ) {
        for cause in found.iter().filter_map(|(_, cause)| cause.as_ref()) {
            let sharing = found.iter().filter(|(_, own)| own.as_ref() == Some(cause));
            let devices = Vec::from_iter(sharing.map(|(device, _)| *device));
            if devices.len() == found.len() {
                let flag = flag_for_all(&devices, self.selector.is_some());
                self.suggest(step(cause, &flag));
            } else {
                let ids = Vec::from_iter(devices.iter().map(|device| device.id.as_str()));
                let step = step(cause, &format!(" -d {}", ids[0]));
                self.suggest(format!("for {}, {step}", ids.join(" and ")));
            }
        }
    }
}

/// The flag that selects all the `devices` of a run again.
fn flag_for_all(devices: &[&Identity], were_named: bool) -> String {
    match devices {
        [_] if !were_named => String::new(),
        [only] => format!(" -d {}", only.id),
        _ if devices.iter().all(|device| device.kind == DeviceKind::Gpu) => " -d all:gpu".into(),
        _ => " -d all".into(),
    }
}
