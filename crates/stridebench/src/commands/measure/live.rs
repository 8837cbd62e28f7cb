//! The parent's side of measuring: from the worker's events to reports, printed as they grow.

use clcore::{
    DeviceEntry, Error, Result,
    app::{self, App},
    text,
    worker::Runner,
};

use super::worker::{Event, Job};
use crate::{
    bench,
    model::report::{Clock, Method, Report},
    render::{View, output::Outputs},
    sweeps::{self, Sweep},
};

const BUSY: &str = "the device seems busy with other work, so its figures are rough and may be \
                    too low; for findings, stop that work and run this again";

/// Measures each selected device. `reports` gets one for each, also if it did not finish.
pub fn run(app: &mut App, job: &Job, outputs: &Outputs, reports: &mut Vec<Report>) -> Result<()> {
    let view = outputs.view;
    app.for_each_device(|app, runner, device| {
        let preface =
            if reports.is_empty() { view.preface(runner.inventory()) } else { view.gap().into() };
        app.print(&(preface + &view.head(&device.identity)))?;
        let mut recorder = Recorder {
            job,
            view,
            report: Report::new(device.identity.clone()),
            running: None,
            lacks_a_part: false,
            busy: false,
            said_busy: false,
        };
        let outcome = recorder.follow(app, runner, device);
        app.record(&recorder.report);
        reports.push(recorder.report);
        outcome
    })
}

struct Recorder<'a> {
    job: &'a Job,
    view: View,
    report: Report,
    /// The sweep that has begun and not ended.
    running: Option<&'static Sweep>,
    /// Whether a sweep ran and left out some of what was asked for.
    lacks_a_part: bool,
    /// Whether the device seemed busy when it was last looked at.
    busy: bool,
    said_busy: bool,
}

impl Recorder<'_> {
    fn follow(&mut self, app: &mut App, runner: &mut Runner, device: &DeviceEntry) -> Result<()> {
        let outcome = runner.run(device, self.job, |event| app.print(&self.take(event)));
        let mut text = String::new();
        match (self.running, &outcome) {
            // Once any data was wrong, the sweep's earlier points are in doubt too.
            (Some(sweep), Err(Error::WrongData(_))) => {
                self.report.withdraw(sweep.name);
                self.report.skipped.insert(sweep.name.into(), "it gave wrong data".into());
            }
            (Some(sweep), _) => text = self.conclude_sweep(sweep),
            (None, _) => {}
        }
        let measured: Vec<_> = self.report.sweeps.keys().map(String::as_str).collect();
        self.report.findings = sweeps::findings(&self.report, &measured);
        let printed = app.print(&(text + &self.view.close(&self.report)));
        outcome?;
        match self.report.skipped.first() {
            Some((sweep, reason)) if self.report.sweeps.is_empty() => Err(Error::Unsupported(
                format!("nothing was measured: {sweep} is skipped: {reason}"),
            )),
            _ if self.lacks_a_part => {
                let parts = Vec::from_iter(self.report.skipped.keys().map(String::as_str));
                Err(Error::Cannot {
                    what: text::clean(&format!("not measured: {}", parts.join(", "))),
                    hint: "the warnings above say why; the other figures stand".into(),
                })
            }
            _ => printed,
        }
    }

    /// Adds `event` to the report, and returns what to print for it.
    fn take(&mut self, event: Event) -> String {
        match event {
            Event::Begun { name, method } => self.begin(name, method),
            Event::Sweep(sweeps::Event::Measured(point)) => {
                self.report.sweeps.last_mut().expect("a sweep has begun").1.push(point);
            }
            Event::Sweep(sweeps::Event::Skipped { part, reason }) => {
                self.lacks_a_part = true;
                self.skip(part, reason);
            }
            Event::Bench(bench::Event::HostClock) => {
                self.report.timer = Clock::Host;
                if let Some(method) = self.running_method() {
                    method.timer = Clock::Host;
                }
            }
            Event::Bench(bench::Event::Busy(busy)) => {
                self.busy = busy;
                if let Some(method) = self.running_method() {
                    method.busy |= busy;
                }
                if busy && !std::mem::replace(&mut self.said_busy, true) {
                    self.note(BUSY.into());
                }
            }
            Event::Bench(bench::Event::Note(note)) => self.note(note),
            Event::Failed { name, reason } if !self.report.points(&name).is_empty() => {
                self.note(format!("{name} is cut short: {reason}"));
                return self.take(Event::Ended);
            }
            Event::Failed { name, reason } | Event::Skipped { name, reason } => {
                self.running = None;
                self.report.withdraw(&name);
                self.skip(name, reason);
            }
            // Only now is the sweep verified to its end, and fit to print.
            Event::Ended => {
                return self
                    .running
                    .take()
                    .map(|sweep| self.conclude_sweep(sweep))
                    .unwrap_or_default();
            }
        }
        String::new()
    }

    fn begin(&mut self, name: String, mut method: Method) {
        if self.job.sweeps.len() == 1 && method.timer == Clock::Host {
            self.report.timer = Clock::Host;
        }
        if self.report.timer == Clock::Host {
            method.timer = Clock::Host;
        }
        method.busy = self.busy;
        self.running = sweeps::find(&name);
        self.report.methods.insert(name.clone(), method);
        self.report.sweeps.insert(name, Vec::new());
    }

    fn running_method(&mut self) -> Option<&mut Method> {
        self.report.methods.get_mut(self.running?.name)
    }

    fn note(&mut self, note: String) {
        app::notice("warning", &note);
        self.report.notes.push(note);
    }

    fn skip(&mut self, what: String, reason: String) {
        app::notice("warning", &format!("{what} is skipped: {reason}"));
        self.report.skipped.insert(what, reason);
    }

    fn conclude_sweep(&mut self, sweep: &Sweep) -> String {
        let planned: Vec<_> = self.job.sweeps.keys().map(String::as_str).collect();
        self.report.findings = sweeps::findings(&self.report, &planned);
        self.view.sweep(&self.report, sweep)
    }
}
