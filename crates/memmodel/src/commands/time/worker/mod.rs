//! `time` on the device.

mod copy;

use clcore::{Error, Session, timing::Timer, worker::Sink};
use serde::{Deserialize, Serialize};

pub use crate::launch::outputs::Agreement;
use crate::launch::{
    Dump, Geometry, Launch,
    job::{Judged, KernelJob, LaunchEvent, Stage, Stop},
    outputs::{agreement, changed_anything},
    variants::Turn,
    worker::{self, Built, Guards, Loaded, sampling},
};
pub use copy::TimeCopy;

/// The time to spend on samples.
const SAMPLING_S: f64 = 0.25;

/// Reports the names that the kernel would take with `--arg`.
#[derive(Serialize, Deserialize)]
pub struct ListParameters(pub Launch);

impl KernelJob for ListParameters {
    type Event = Vec<String>;

    fn run(&self, session: &Session, sink: &Sink<LaunchEvent>, own: &Sink<Vec<String>>) -> Judged {
        own.emit(worker::parameter_names(session, sink, &self.0)?);
        Ok(())
    }
}

/// Times `launch`, after holding its output against that of `baseline`.
#[derive(Serialize, Deserialize)]
pub struct TimeVariant {
    pub launch: Launch,
    pub baseline: Option<Launch>,
    pub tolerance: f64,
    /// For what the first launch leaves.
    pub dump: Option<Dump>,
    pub turn: Turn,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Built {
        kernel: String,
        geometry: Geometry,
        buffer_bytes: u64,
        cached: bool,
    },
    /// A launch left every buffer as it was.
    Idle,
    Compared(Agreement),
    Samples(Vec<f64>),
}

impl KernelJob for TimeVariant {
    type Event = Event;

    fn run(&self, session: &Session, sink: &Sink<LaunchEvent>, own: &Sink<Event>) -> Judged {
        let progress = |share, doing| {
            let (share, doing) = self.turn.progress(share, doing);
            sink.progress(share, &doing);
        };
        progress(0.0, "building");
        let built = Built::new(session, sink, &self.launch)?;
        let files = self.dump.as_ref().map(|dump| dump.prepare(&self.launch, &built.bindings));
        let files = files.transpose()?;
        own.emit(Event::Built {
            kernel: built.name.clone(),
            geometry: built.geometry.clone(),
            buffer_bytes: built.buffer_bytes(),
            cached: built.buffer_bytes() < session.limits().beyond_cache_bytes(),
        });
        for array in built.bindings.iter().filter_map(|binding| binding.array()) {
            if let Some(table) = &array.spans {
                let note = format!("The random indices in {} span all of {table}.", array.name);
                sink.emit(LaunchEvent::Note(note));
            }
        }
        progress(0.2, "filling buffers");
        let mut loaded = built.load(Guards::Around)?;
        progress(0.4, "running");
        loaded.run_once()?;
        if !changed_anything(&loaded.outputs())? {
            own.emit(Event::Idle);
        }
        if let Some(files) = files {
            progress(0.45, "writing buffers");
            loaded.dump(&files)?;
        }
        if let Some(baseline) = &self.baseline {
            progress(0.5, "comparing outputs");
            let held_bytes = built.buffer_bytes();
            let agreement =
                match run_beside(session, sink, &loaded, baseline, held_bytes, self.tolerance) {
                    Err(Stop::Error(error)) if is_lack_of_means(&error) => Agreement::Unknown(
                        "two variants' buffers do not fit on the device at once".into(),
                    ),
                    // The fault is not this variant's.
                    Err(Stop::Fault(_)) => {
                        Agreement::Unknown("the first variant failed a second run".into())
                    }
                    agreement => agreement?,
                };
            own.emit(Event::Compared(agreement));
        }

        progress(0.7, "timing");
        sink.emit(LaunchEvent::Reached(Stage::Running));
        let mut timer = Timer::default();
        let count = sampling::warm_up(session, &mut timer, SAMPLING_S, || loaded.launch())?;
        let samples_s = timer.samples(session, count, || loaded.launch())?;
        loaded.check_guards()?;
        remark_on(&timer, sink, "It");
        own.emit(Event::Samples(samples_s));
        Ok(())
    }
}

/// Runs `baseline` once on buffers of its own, and compares them with those of `loaded`.
fn run_beside(
    session: &Session,
    sink: &Sink<LaunchEvent>,
    loaded: &Loaded,
    baseline: &Launch,
    held_bytes: u64,
    tolerance: f64,
) -> Judged<Agreement> {
    let built = Built::new(session, sink, baseline)?;
    if built.buffer_bytes() > worker::room_bytes(session, held_bytes, built.buffer_bytes())? {
        return Err(Error::Unsupported("there is no room".into()).into());
    }
    let mut first = built.load(Guards::Around)?;
    first.run_once()?;
    Ok(agreement(&loaded.outputs(), &first.outputs(), tolerance)?)
}

fn is_lack_of_means(error: &Error) -> bool {
    matches!(error, Error::Unsupported(_)) || error.is_about_size()
}

fn remark_on(timer: &Timer, sink: &Sink<LaunchEvent>, subject: &str) {
    sampling::note_host_clock(timer, sink, subject);
    if timer.is_contended() {
        sink.emit(LaunchEvent::Note(format!(
            "{subject} seemed to share the device with other work."
        )));
    }
}
