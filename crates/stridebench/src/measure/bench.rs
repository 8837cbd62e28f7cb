//! What every sweep needs: the device, the timer, and a way to take samples that are known to
//! have run.

use std::cell::{Cell, RefCell};

use clcore::{DeviceKind, Error, Launched, Result, Session, timing::Timer, worker::Sink};

use super::{Event, tally::Tally};
use crate::report::{Method, Point, Sweep};

/// The time to spend on one point's samples, within the bounds on their number.
const SAMPLING_S: f64 = 0.015;
const FEWEST_SAMPLES: usize = 5;
const MOST_SAMPLES: usize = 15;

pub struct Bench<'a> {
    pub session: Session,
    pub tally: Tally,
    sink: &'a Sink<Event>,
    timer: RefCell<Timer>,
    sweep: Sweep,
    share_done: Cell<f64>,
}

/// Timed launches, and what they added up.
pub struct Samples {
    pub times_s: Vec<f64>,
    launches: u32,
    pub total: u32,
}

impl Samples {
    /// Fails unless each launch added `expected` to the total.
    pub fn require_each(&self, expected: u32) -> Result<()> {
        require_total(self.total, expected.wrapping_mul(self.launches))
    }
}

pub fn require_total(total: u32, expected: u32) -> Result<()> {
    match total == expected {
        true => Ok(()),
        false => Err(Error::WrongData(format!(
            "wrong data: a kernel's checksum is {total:#x}, not {expected:#x}"
        ))),
    }
}

pub fn did_nothing() -> Error {
    Error::WrongData("the driver reported success, but a kernel did nothing".into())
}

impl<'a> Bench<'a> {
    pub fn new(session: Session, sink: &'a Sink<Event>) -> Result<Self> {
        let tally = Tally::new(&session)?;
        Ok(Self {
            session,
            tally,
            sink,
            timer: RefCell::default(),
            sweep: Sweep::Stride,
            share_done: Cell::new(0.0),
        })
    }

    pub fn is(&self, kind: DeviceKind) -> bool {
        self.session.limits().kind == kind
    }

    pub fn begin(&mut self, sweep: Sweep, method: Method) {
        self.sweep = sweep;
        self.sink.emit(Event::Begun(sweep, method));
        self.share_done.set(0.0);
        self.show_progress();
    }

    pub fn note(&self, note: String) {
        self.sink.emit(Event::Note(note));
    }

    /// Reports a verified point, one of `planned`.
    pub fn emit(&self, point: Point, planned: usize) {
        self.sink.emit(Event::Measured(self.sweep, point));
        self.share_done.set(self.share_done.get() + 1.0 / planned as f64);
        self.show_progress();
    }

    pub fn show_progress(&self) {
        self.sink.progress(self.share_done.get(), &self.sweep.to_string());
    }

    pub fn use_host_clock(&self) {
        self.sink.emit(Event::HostClock);
    }

    /// The times of `count` launches whose results nobody checks, for planning only.
    pub fn rehearse(
        &self,
        count: usize,
        launch: impl FnMut() -> Result<Launched>,
    ) -> Result<Vec<f64>> {
        let mut timer = self.timer.borrow_mut();
        let trusted = timer.fault().is_none();
        let times_s = timer.samples(&self.session, count, launch);
        if let Some(fault) = timer.fault().filter(|_| trusted) {
            self.use_host_clock();
            self.note(format!("{fault}, so the host's clock is used from here on"));
        }
        self.show_progress();
        times_s
    }

    /// Times a kernel that takes about `expected_s`, and makes sure that every launch ran.
    pub fn sample(
        &self,
        expected_s: f64,
        mut launch: impl FnMut() -> Result<Launched>,
    ) -> Result<Samples> {
        let count = match self.is(DeviceKind::Simulator) {
            true => 1,
            false => ((SAMPLING_S / expected_s) as usize).clamp(FEWEST_SAMPLES, MOST_SAMPLES) | 1,
        };
        self.tally.reset(&self.session)?;
        let mut launches = 0u32;
        let times_s = self.rehearse(count, || launch().inspect(|_| launches += 1))?;
        // An even multiple of a checksum would lose its top bit.
        if launches.is_multiple_of(2) {
            launch()?;
            launches += 1;
        }
        let reading = self.tally.read(&self.session)?;
        if reading.launches != launches {
            return Err(did_nothing());
        }
        Ok(Samples { times_s, launches, total: reading.total })
    }

    /// How long a launch should last where the sweep can choose: long enough that starting it
    /// counts for a few parts in a thousand at most.
    pub fn launch_target_s(&self) -> f64 {
        if self.is(DeviceKind::Cpu) { 0.015 } else { 0.003 }
    }
}
