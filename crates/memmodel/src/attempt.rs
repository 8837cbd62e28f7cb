//! The parent's view of one job: what the worker said, and whose fault it is if it did not end well.

use clcore::{DeviceEntry, Error, Result, app, text, timing::median};

use crate::{
    Runner,
    labs::WhichCase,
    report::{Finding, Trace, Verdict},
    time::worker::Learnt,
    worker::{Event, Job, Stage},
};

const MOST_PRINTED_LINES: usize = 40;

/// All that a worker said about one kernel.
#[derive(Default)]
pub struct Attempt {
    /// The last stage that the worker announced.
    pub stage: Stage,
    pub case: Option<WhichCase>,
    pub group_size: Option<u64>,
    /// Why the walk that the kernel recorded is not coalesced.
    pub strided: Option<String>,
    pub fault: Option<Finding>,
    /// What ended the job early, until one of the `blame` methods has dealt with it.
    pub error: Option<Error>,
    pub output: Vec<i32>,
    pub trace: Option<Trace>,
    /// The size of the case that was timed.
    pub elements: u64,
    pub samples_s: Vec<f64>,
    /// What `time` found out, in order.
    pub learnt: Vec<Learnt>,
    pub too_large: bool,
    pub notes: Vec<String>,
}

impl Attempt {
    pub fn run(runner: &mut Runner, device: &DeviceEntry, job: &Job) -> Self {
        let mut attempt = Self::default();
        let ending = runner.run(device, job, |event| {
            attempt.absorb(event);
            Ok(())
        });
        attempt.error = ending.err();
        attempt
    }

    fn absorb(&mut self, event: Event) {
        match event {
            Event::Reached(stage) => self.stage = stage,
            Event::Began(case) => self.case = Some(case),
            Event::GroupSize(size) => self.group_size = Some(size),
            Event::Strided(why) => self.strided = Some(why),
            Event::Output(output) => self.output = output,
            Event::Traced(trace) => self.trace = Some(trace),
            Event::Failed(fault) => self.fault = Some(fault),
            Event::Timed { elements, samples_s } => {
                self.elements = elements;
                self.samples_s = samples_s;
            }
            Event::Learnt(learnt) => self.learnt.push(learnt),
            Event::Litmus(_) => unreachable!("`litmus` follows its own job"),
            Event::TooLarge => self.too_large = true,
            Event::Note(note) if self.notes.contains(&note) => {}
            Event::Note(note) => self.notes.push(note),
        }
    }

    /// For a user's kernel: turns the errors that it can cause into its fault, and returns the rest.
    pub fn blame_kernel(mut self) -> Result<Self> {
        match self.error.take() {
            None => {}
            Some(Error::TimedOut(seconds)) if self.stage == Stage::Timing => {
                let note =
                    format!("Its speed was not measured: a large case took over {seconds} s.");
                self.notes.push(note);
            }
            Some(error) => self.fault = Some(kernels_fault(&error, self.stage).ok_or(error)?),
        }
        Ok(self)
    }

    /// For one of our own kernels, whose errors are the driver's.
    pub fn blame_driver(self) -> Result<Self> {
        if let Some(error) = self.error {
            return Err(error);
        }
        match self.fault {
            Some(Finding { verdict: Verdict::BuildError, evidence, .. }) => {
                Err(Error::Build { file: "a built-in kernel".into(), log: evidence })
            }
            _ => Ok(self),
        }
    }

    pub fn time_s(&self) -> Option<f64> {
        (!self.samples_s.is_empty()).then(|| median(&self.samples_s))
    }
}

/// Whether a person or the system ended the worker, in a way that no kernel does.
pub fn is_from_outside(error: &Error) -> bool {
    // Windows has no signals. The last is how clcore words the exit codes that stand for them.
    let signs =
        ["SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGXCPU", "ended from outside"];
    matches!(error, Error::Crashed(how) if signs.iter().any(|sign| how.contains(sign)))
}

/// `None` if no kernel can cause `error` at that stage.
fn kernels_fault(error: &Error, stage: Stage) -> Option<Finding> {
    Some(match (error, stage) {
        _ if is_from_outside(error) => return None,
        (Error::TimedOut(seconds), Stage::Building) => {
            Finding::new(Verdict::Timeout, format!("It did not build in {seconds} s."))
        }
        (Error::TimedOut(seconds), Stage::Running) => Finding::new(
            Verdict::Timeout,
            format!(
                "It did not end in {seconds} s. Look for an endless loop, or a barrier that not \
                 every item reaches."
            ),
        ),
        (Error::Crashed(how), Stage::Building) => {
            Finding::new(Verdict::Crash, format!("It crashed the compiler ({how})."))
        }
        (Error::Crashed(how), Stage::Running | Stage::Timing) => Finding::new(
            Verdict::Crash,
            format!("It crashed ({how}). Look for an index far outside a buffer."),
        ),
        (Error::Call { .. }, Stage::Running | Stage::Timing) => {
            Finding::new(Verdict::Crash, format!("The device gave up on it: {error}."))
        }
        _ => return None,
    })
}

/// Shows what the kernel in `file` printed. It goes to standard error, where it spoils no output.
pub fn show_printed(file: &str, printed: &str) {
    let mut lines: Vec<_> = printed.lines().collect();
    if lines.len() > MOST_PRINTED_LINES {
        lines.truncate(MOST_PRINTED_LINES);
        lines.push("[the rest is left out]");
    }
    if !lines.is_empty() {
        app::notice("note", &format!("{} printed:\n{}", text::clean(file), lines.join("\n")));
    }
}
