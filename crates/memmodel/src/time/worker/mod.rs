//! `time` on the device.

mod compare;
mod copy;

use clcore::{Error, Launched, Result, Session, timing::Timer, worker::Sink};
use serde::{Deserialize, Serialize};

use super::report::CopyMethod;
use crate::{
    launch::{
        Geometry, Launch,
        worker::{self, Built, Guards, Loaded},
    },
    worker::{Event, Judged, Stage, Stop},
};
pub use compare::Likeness;

/// The time for a device to reach its working clock, and then for the samples.
const WARM_UP_S: f64 = 0.05;
const SAMPLING_S: f64 = 0.25;
const FEWEST_SAMPLES: usize = 5;
const MOST_SAMPLES: usize = 101;

#[derive(Serialize, Deserialize)]
pub enum Task {
    ListParameters(Box<Launch>),
    /// Times `launch`, after holding its output against that of `baseline`.
    Time {
        launch: Box<Launch>,
        baseline: Option<Box<Launch>>,
        tolerance: f64,
    },
    Copy,
}

#[derive(Serialize, Deserialize)]
pub enum Learnt {
    Parameters(Vec<String>),
    Launch {
        kernel: String,
        geometry: Geometry,
        buffer_bytes: u64,
        cached: bool,
    },
    /// A launch left every buffer as it was.
    Idle,
    Compared(Likeness),
    Samples(Vec<f64>),
    Copy(CopyMethod),
}

pub fn perform(session: &Session, sink: &Sink<Event>, task: &Task) -> Judged {
    let learnt = match task {
        Task::ListParameters(launch) => {
            Learnt::Parameters(worker::parameter_names(session, sink, launch)?)
        }
        Task::Time { launch, baseline, tolerance } => {
            Learnt::Samples(time(session, sink, launch, baseline.as_deref(), *tolerance)?)
        }
        Task::Copy => match copy::measure(session, sink) {
            Err(error) if is_lack_of_means(&error) => {
                sink.emit(Event::Note(format!("No copy was measured: {error}.")));
                return Ok(());
            }
            copy => Learnt::Copy(copy?),
        },
    };
    sink.emit(Event::Learnt(learnt));
    Ok(())
}

fn time(
    session: &Session,
    sink: &Sink<Event>,
    launch: &Launch,
    baseline: Option<&Launch>,
    tolerance: f64,
) -> Judged<Vec<f64>> {
    sink.progress(0.0, "building");
    let built = Built::new(session, sink, launch)?;
    sink.emit(Event::Learnt(Learnt::Launch {
        kernel: built.name.clone(),
        geometry: built.geometry.clone(),
        buffer_bytes: built.buffer_bytes(),
        cached: built.buffer_bytes() < session.limits().beyond_cache_bytes(),
    }));
    sink.progress(0.2, "filling buffers");
    let mut loaded = built.load(Guards::Around)?;
    sink.progress(0.4, "running");
    loaded.run_once()?;
    if !compare::changed_anything(&loaded)? {
        sink.emit(Event::Learnt(Learnt::Idle));
    }
    if let Some(baseline) = baseline {
        sink.progress(0.5, "comparing outputs");
        let room_bytes = worker::room_bytes(session, built.buffer_bytes());
        let likeness = match run_beside(session, sink, &loaded, baseline, room_bytes, tolerance) {
            Err(Stop::Error(error)) if is_lack_of_means(&error) => {
                Likeness::Unknown("two variants' buffers do not fit on the device at once".into())
            }
            // The fault is not this variant's.
            Err(Stop::Fault(_)) => {
                Likeness::Unknown("the first variant failed a second run".into())
            }
            likeness => likeness?,
        };
        sink.emit(Event::Learnt(Learnt::Compared(likeness)));
    }

    sink.progress(0.7, "timing");
    sink.emit(Event::Reached(Stage::Running));
    let mut timer = Timer::default();
    let count = warm_up(session, &mut timer, || loaded.launch())?;
    let samples_s = timer.samples(session, count, || loaded.launch())?;
    loaded.check_guards()?;
    remark_on(&timer, sink, "It");
    Ok(samples_s)
}

/// Runs `baseline` once on buffers of its own, and compares them with those of `loaded`.
fn run_beside(
    session: &Session,
    sink: &Sink<Event>,
    loaded: &Loaded,
    baseline: &Launch,
    room_bytes: u64,
    tolerance: f64,
) -> Judged<Likeness> {
    let built = Built::new(session, sink, baseline)?;
    if built.buffer_bytes() > room_bytes {
        return Err(Error::Unsupported("there is no room".into()).into());
    }
    let mut first = built.load(Guards::Around)?;
    first.run_once()?;
    Ok(compare::outputs(loaded, &first, tolerance)?)
}

fn is_lack_of_means(error: &Error) -> bool {
    matches!(error, Error::Unsupported(_)) || error.is_about_size()
}

/// Keeps the device busy for a moment, and returns how many samples to take.
fn warm_up(
    session: &Session,
    timer: &mut Timer,
    mut launch: impl FnMut() -> Result<Launched>,
) -> Result<usize> {
    let launch_s = timer.samples(session, 1, &mut launch)?[0];
    let launches_in = |time_s: f64| ((time_s / launch_s) as usize).min(MOST_SAMPLES);
    if launches_in(WARM_UP_S) > 1 {
        timer.samples(session, launches_in(WARM_UP_S), &mut launch)?;
    }
    Ok(launches_in(SAMPLING_S).max(FEWEST_SAMPLES))
}

fn remark_on(timer: &Timer, sink: &Sink<Event>, subject: &str) {
    if let Some(why) = timer.fault() {
        sink.emit(Event::Note(format!("{subject} was timed on the host, since {why}.")));
    }
    if timer.is_contended() {
        sink.emit(Event::Note(format!("{subject} seemed to share the device with other work.")));
    }
}
