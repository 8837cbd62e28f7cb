//! What the worker does for `devinfo`.

use std::{error::Error as _, time::Duration};

use clcore::{
    Device, DeviceEntry, Error, Grid, Platform, Resources, Result, Session, Source, random,
    worker::{Job, Runner, SHORT_TIMEOUT, Sink},
};
use serde::{Deserialize, Serialize};

use crate::{properties, report::Answers};

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// A device's properties, or without a device each platform's.
    Describe,
    Build(Source),
    Trial,
    /// Without a device: whether this driver library opens.
    Open(String),
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Answers(Answers),
    Log(String),
    Kernel(String, Resources),
}

impl Job for Order {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        match self {
            Self::Describe => sink.emit(Event::Answers(properties::of_device(device))),
            Self::Build(source) => {
                let program = Session::open(device)?.build(source)?;
                sink.emit(Event::Log(program.log().into()));
                for name in program.kernel_names()? {
                    sink.emit(Event::Kernel(name.clone(), program.kernel(&name)?.resources()));
                }
            }
            Self::Trial => trial(&Session::open(device)?)?,
            Self::Open(_) => self.run_without_device(sink)?,
        }
        Ok(())
    }

    fn run_without_device(&self, sink: &Sink<Event>) -> Result<()> {
        match self {
            // SAFETY: this runs the library's initialisers, as the loader would, and in a worker.
            Self::Open(library) => match unsafe { libloading::Library::new(library) } {
                // Few drivers survive being unloaded.
                Ok(library) => std::mem::forget(library),
                Err(error) => {
                    return Err(Error::Io(
                        error.source().map_or(error.to_string(), ToString::to_string),
                    ));
                }
            },
            _ => Platform::list()?
                .iter()
                .for_each(|platform| sink.emit(Event::Answers(properties::of_platform(platform)))),
        }
        Ok(())
    }

    fn timeout(&self) -> Duration {
        SHORT_TIMEOUT
    }
}

fn trial(session: &Session) -> Result<()> {
    let kernel = session.build(&clcore::embed!("trial.cl"))?.kernel("trial")?;
    let seed = random::fresh_seed();
    let input: Vec<_> = (0..256).map(|position| random::word(position, seed)).collect();
    let words = session.upload(&input)?;
    // SAFETY: each of 256 work-items touches its own word of 256.
    unsafe { session.launch(&kernel, &[&words], Grid::line(256, kernel.group_size(64)))? };
    let expected = (0..).zip(input).map(|(i, word)| word.wrapping_mul(3).wrapping_add(i));
    match expected
        .zip(session.download(&words)?)
        .filter(|(expected, actual)| expected != actual)
        .count()
    {
        0 => Ok(()),
        wrong => {
            Err(Error::WrongData(format!("a trivial kernel got {wrong} of 256 results wrong")))
        }
    }
}

/// The answers of one device, or with `None` of each platform.
pub fn describe(runner: &mut Runner<Order>, device: Option<&DeviceEntry>) -> Result<Vec<Answers>> {
    let mut all = Vec::new();
    let keep = |event| {
        if let Event::Answers(answers) = event {
            all.push(answers);
        }
        Ok(())
    };
    match device {
        Some(device) => runner.run(device, &Order::Describe, keep)?,
        None => runner.run_without_device(&Order::Describe, keep)?,
    }
    Ok(all)
}
