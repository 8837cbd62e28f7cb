//! What runs in the worker: everything that calls a driver.

mod ask;
mod decode;
mod trial;

use std::{error::Error as _, time::Duration};

use clcore::{
    Device, Error, Platform, Result, Session, Source,
    worker::{SHORT_TIMEOUT, Sink},
};
use serde::{Deserialize, Serialize};

use crate::report::{Abilities, Answers, KernelNeeds};

#[derive(Serialize, Deserialize)]
pub enum Job {
    DescribeDevice,
    Build(Source),
    /// Builds, runs and checks a trivial kernel.
    Trial,
    /// Needs no device.
    DescribePlatforms,
    /// Fails unless this driver library opens. Needs no device.
    Open(String),
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Abilities(Abilities),
    Answers(Answers),
    Log(String),
    Kernel(KernelNeeds),
}

impl clcore::worker::Job for Job {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        match self {
            Self::DescribeDevice => {
                sink.emit(Event::Answers(ask::device(device)));
                Ok(())
            }
            Self::Build(source) => build(device, source, sink),
            Self::Trial => trial::run(device, sink),
            Self::DescribePlatforms | Self::Open(_) => self.run_without_device(sink),
        }
    }

    fn run_without_device(&self, sink: &Sink<Event>) -> Result<()> {
        match self {
            Self::DescribePlatforms => {
                for platform in Platform::list()? {
                    sink.emit(Event::Answers(ask::platform(&platform)));
                }
                Ok(())
            }
            Self::Open(library) => open(library),
            Self::DescribeDevice | Self::Build(_) | Self::Trial => {
                Err(Error::Unsupported("this job needs a device".into()))
            }
        }
    }

    fn timeout(&self) -> Duration {
        SHORT_TIMEOUT
    }
}

fn build(device: &Device, source: &Source, sink: &Sink<Event>) -> Result<()> {
    let program = Session::open(device)?.build(source)?;
    sink.emit(Event::Log(program.log().into()));
    for name in program.kernel_names()? {
        let kernel = program.kernel(&name)?;
        sink.emit(Event::Kernel(KernelNeeds {
            name,
            max_group_size: kernel.resources().max_group_size,
            preferred_group_multiple: kernel.preferred_group_multiple(),
            local_bytes: kernel.local_bytes(),
            private_bytes: kernel.private_bytes(),
        }));
    }
    Ok(())
}

fn open(library: &str) -> Result<()> {
    // SAFETY: this runs the library's initialisers, as the loader would, and in a worker.
    let library = unsafe { libloading::Library::new(library) }.map_err(|error| {
        Error::Io(error.source().map_or(error.to_string(), ToString::to_string))
    })?;
    // Few drivers survive being unloaded.
    std::mem::forget(library);
    Ok(())
}
