//! Timing answers on a device. Only one that is right and safe gets there, and it keeps its score.

use clcore::{
    DeviceEntry, Error, Result,
    worker::{Launcher, Runner},
};

use super::report::FileResult;
use crate::{
    finding::{Finding, Verdict},
    lab::{Author, Candidate, Lab, worker::timing::TimeLargeCase},
    launch::{Launch, attempt::Attempt},
};

/// Whether answers are timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Off,
    /// If there is a device that works.
    IfPossible,
    /// `min_speed` is the least share of the worked solution's speed that passes.
    Required {
        min_speed: Option<f64>,
    },
}

pub struct Stopwatch<'a> {
    lab: &'a Lab,
    launcher: Launcher,
    device: &'a DeviceEntry,
    min_speed: Option<f64>,
    solution_s: Option<f64>,
}

impl<'a> Stopwatch<'a> {
    /// Times the lab's own answer first, which also shows whether the device can be trusted.
    pub fn new(
        lab: &'a Lab,
        launcher: Launcher,
        device: &'a DeviceEntry,
        timing: Timing,
        runner: &mut Runner,
    ) -> Result<Self> {
        let min_speed = if let Timing::Required { min_speed } = timing { min_speed } else { None };
        let mut stopwatch = Self { lab, launcher, device, min_speed, solution_s: None };
        let own = lab.solution.as_ref().unwrap_or(&lab.exercise.reference.source);
        let (attempt, time_s) = stopwatch.attempt(runner, &lab.exercise.own(own));
        match attempt.blame_driver().map(|attempt| attempt.fault) {
            Ok(None) => stopwatch.solution_s = time_s.filter(|_| lab.solution.is_some()),
            Ok(Some(Finding { message, .. })) | Err(Error::WrongData(message)) => {
                return Err(Error::Cannot {
                    what: format!(
                        "the lab's own kernel fails on this device, so nothing can be timed. {message}"
                    ),
                    hint: "add --no-timing, or run `maxalloc test` on the device".into(),
                });
            }
            Err(error) => return Err(error),
        }
        Ok(stopwatch)
    }

    fn attempt(&self, runner: &mut Runner, kernel: &Launch) -> (Attempt, Option<f64>) {
        let job = TimeLargeCase(Candidate::new(&self.lab.exercise, kernel.clone(), Author::Lab));
        let mut time_s = None;
        let attempt = Attempt::run(runner, self.device, job, |times| time_s = times.median_s());
        // The worker ends, so that no file can spoil the next.
        runner.retire();
        (attempt, time_s)
    }

    /// Adds the time of `kernel` to its `result`. It is an error if `--min-speed` cannot be judged.
    pub fn add_time(&self, kernel: &Launch, result: &mut FileResult) -> Result<()> {
        let attempt = self.launcher.start().and_then(|mut runner| {
            let (attempt, time_s) = self.attempt(&mut runner, kernel);
            result.time_s = time_s;
            attempt.blame_kernel()
        });
        let trouble = match attempt {
            Ok(Attempt { fault, notes, .. }) => {
                result.notes.extend(notes);
                fault.map(|fault| {
                    format!(
                        "It was not timed, since the device disagrees with the simulator. {}",
                        fault.message
                    )
                })
            }
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => Some(format!("It was not timed: {error}.")),
        };
        result.speed =
            self.solution_s.zip(result.time_s).map(|(solution_s, own_s)| solution_s / own_s);
        match (self.min_speed.filter(|_| result.passed), trouble) {
            (Some(_), Some(what)) => {
                return Err(Error::Cannot {
                    what,
                    hint: "without --min-speed it is marked all the same".into(),
                });
            }
            (Some(wanted), None) if result.speed.is_none_or(|speed| speed < wanted) => {
                let message = format!(
                    "The answer is right, but --min-speed asks for {:.0}% of the worked solution's speed.",
                    100.0 * wanted
                );
                (result.passed, result.finding) = (false, Finding::new(Verdict::TooSlow, message));
            }
            (_, trouble) => result.notes.extend(trouble),
        }
        Ok(())
    }
}
