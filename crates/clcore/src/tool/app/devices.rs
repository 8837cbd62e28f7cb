//! Choosing the devices of a run, and the one loop over them.

use std::io::{self, IsTerminal};

use super::{App, notice, to_stderr};
use crate::{
    DeviceEntry, Error, Inventory, Result, Selector,
    opencl::select,
    text,
    worker::{self, Job, Launcher, Runner},
};

impl<J> App<J> {
    /// The devices that `--device` or `$CL_DEVICE` name, or else `default` does.
    pub fn select(&self, inventory: &Inventory, default: Selector) -> Result<Vec<DeviceEntry>> {
        for platform in &inventory.platforms {
            if let Some(error) = &platform.error {
                notice("warning", &text::clean(&format!("{}: {error}", platform.name)));
            }
        }
        for problem in &inventory.problems {
            notice("warning", &text::clean(problem));
        }
        let selector = match self.selector.clone().unwrap_or(default) {
            Selector::Ask if inventory.devices().next().is_some() => prompt(inventory)?,
            selector => selector,
        };
        match selector.select(inventory) {
            Err(Error::Usage(why)) if self.selector_is_inherited => {
                Err(Error::Usage(format!("CL_DEVICE is set, and {why}")))
            }
            found => Ok(found?.into_iter().cloned().collect()),
        }
    }

    /// Calls `work` for each of `devices`. One device's failure does not stop the others; the
    /// first is returned.
    pub fn for_each_of(
        &mut self,
        devices: &[DeviceEntry],
        mut work: impl FnMut(&mut Self, &DeviceEntry) -> Result<()>,
    ) -> Result<()> {
        let mut first_failure = Ok(());
        for device in devices {
            match work(self, device) {
                Err(stop @ (Error::Interrupted | Error::PipeClosed | Error::Io(_))) => {
                    return Err(stop);
                }
                Err(error) => {
                    if devices.len() > 1 {
                        notice("warning", &format!("{} failed: {error}", device.identity));
                    }
                    first_failure = first_failure.and(Err(error));
                }
                Ok(()) => {}
            }
        }
        first_failure
    }

    fn for_each_selected<K: Job>(
        &mut self,
        mut work: impl FnMut(&mut Self, &mut Runner<K>, &DeviceEntry) -> Result<()>,
    ) -> Result<()> {
        let mut runner = Launcher::new(self.settings()).start()?;
        let devices = self.select(runner.inventory(), Selector::Best)?;
        self.for_each_of(&devices, |app, device| work(app, &mut runner, device))
    }
}

impl<J: Job> App<J> {
    /// What starts this tool's workers, as the common flags ask.
    ///
    /// ```
    /// # use clcore::{Result, app::App, worker::{Job, Runner}};
    /// fn start<Mine: Job>(app: &App<Mine>) -> Result<Runner<Mine>> {
    ///     app.launcher().start()
    /// }
    /// ```
    ///
    /// A runner for another type of job does not compile:
    ///
    /// ```compile_fail,E0308
    /// # use clcore::{Result, app::App, worker::{Job, Runner}};
    /// fn start<Mine: Job, Other: Job>(app: &App<Mine>) -> Result<Runner<Other>> {
    ///     app.launcher().start()
    /// }
    /// ```
    pub fn launcher(&self) -> Launcher<J> {
        Launcher::new(self.settings())
    }

    /// Starts a worker and calls `work` for each selected device, the best by default, as
    /// [`App::for_each_of`] does.
    pub fn for_each_device(
        &mut self,
        work: impl FnMut(&mut Self, &mut Runner<J>, &DeviceEntry) -> Result<()>,
    ) -> Result<()> {
        self.for_each_selected(work)
    }
}

impl App {
    /// The same for an app that does not know its type of job.
    pub fn for_each_device<J: Job>(
        &mut self,
        work: impl FnMut(&mut Self, &mut Runner<J>, &DeviceEntry) -> Result<()>,
    ) -> Result<()> {
        self.for_each_selected(work)
    }
}

fn prompt(inventory: &Inventory) -> Result<Selector> {
    to_stderr(&format!("{}\nWhich device? ", select::menu(inventory)));
    // On a thread, since a blocked read does not notice Ctrl-C.
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next().and_then(io::Result::ok)));
    let answer = worker::wait(&receiver, None)?.flatten();
    // Only an answer typed at the terminal has ended the prompt's line.
    let was_echoed = answer.is_some() && io::stdin().is_terminal();
    if !was_echoed && io::stderr().is_terminal() {
        to_stderr("\n");
    }
    let refuse = |why| Error::Usage(format!("--device ask: no device was chosen: {why}"));
    answer.unwrap_or_default().parse().map_err(refuse)
}
