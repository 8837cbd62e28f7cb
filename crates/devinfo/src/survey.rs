//! Listing the devices, and where that crashes or hangs, listing all that can be saved.

use clcore::{
    Error, Identity, Result, Selector,
    app::{self, App},
    worker::{Runner, Settings},
};

use crate::{
    doctor::drivers::{self, Isolation, Subset},
    job::{self, Order},
    report::{Machine, PlatformReport, Report},
};

pub struct Survey {
    pub runner: Runner<Order>,
    /// Set if the drivers had to be parted. The folder must outlive the runner.
    pub rescue: Option<(Isolation, Subset)>,
}

/// Names the device, since only the first of several failures becomes the run's error.
pub fn warn_of(device: &Identity, error: Error) -> Error {
    app::notice("warning", &format!("{device} failed: {error}"));
    error
}

impl Survey {
    pub fn open(settings: Settings) -> Result<Self> {
        match Runner::start(settings.clone()) {
            Ok(runner) => Ok(Self { runner, rescue: None }),
            Err(failure @ (Error::Crashed(_) | Error::TimedOut(_))) => {
                let isolation = drivers::isolate(&settings, failure)?;
                let subset = Subset::of(isolation.kept())?;
                Ok(Self {
                    runner: Runner::start(subset.apply(&settings))?,
                    rescue: Some((isolation, subset)),
                })
            }
            Err(error) => Err(error),
        }
    }

    /// Adds the platforms and the selected devices to `machine`. A device that fails costs only
    /// its own entry; the first failure is returned.
    pub fn describe(&mut self, app: &App, default: Selector, machine: &mut Machine) -> Result<()> {
        let inventory = self.runner.inventory().clone();
        machine.loader.clone_from(&inventory.loader);
        let platforms =
            inventory.platforms.iter().zip(job::describe(&mut self.runner, None)?).enumerate();
        machine.platforms.extend(platforms.map(|(index, (platform, answers))| {
            let (name, library) = (platform.name.clone(), platform.library.clone());
            PlatformReport { index, name, library, device_count: platform.devices.len(), answers }
        }));
        let devices = match (app.select(&inventory, default), &self.rescue) {
            (Err(Error::NoDriver | Error::NoDevice(_)), Some((isolation, _))) => {
                return Err(isolation.failure.clone());
            }
            (devices, _) => devices?,
        };
        let usual = std::env::var("CL_DEVICE")
            .ok()
            .and_then(|text| text.parse().ok())
            .unwrap_or(Selector::Best);
        let picked = usual.select(&inventory).unwrap_or_default();
        let mut first = Ok(());
        for device in devices {
            match job::describe(&mut self.runner, Some(&device)) {
                Ok(mut answers) => machine.results.push(Report {
                    default: picked.iter().any(|pick| pick.index == device.index),
                    device: device.identity,
                    answers: answers.pop().unwrap_or_default(),
                    unmet: None,
                }),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => first = first.and(Err(warn_of(&device.identity, error))),
            }
        }
        first
    }
}
