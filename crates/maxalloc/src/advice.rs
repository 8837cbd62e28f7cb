//! What to do after a run.

use crate::{
    report::{Ending, Figures, Stop, Verdict},
    worker::{Job, Task},
};

/// A card takes minutes to reach the temperature at which it stays.
const WARM_AFTER_S: f64 = 120.0;

/// The finding that decides what to do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    WrongData,
    FailedPatterns { seed: u32 },
    CaughtInjection,
    IdleKernel,
    CapTooLow,
    DeviceTooSmall,
    HostIsFull,
    OthersHoldIt,
    SlightlyShort,
    TooBrief,
    Measured,
    PassedInPart,
    PassedCold,
    PassedWarm,
}

impl Cause {
    /// `None` after a hold that went well, and where an error's hint is the next step.
    pub fn of(job: &Job, ending: &Ending) -> Option<Self> {
        let figures = ending.figures.as_ref()?;
        let test = figures.test.as_ref();
        let injected = test.and_then(|test| test.injected.as_ref());
        let has_only_injected = figures.error_count == 1 && figures.errors.first() == injected;
        Some(match job.task {
            Task::Test(_) if has_only_injected => Self::CaughtInjection,
            Task::Test(_) if figures.error_count > 0 => Self::FailedPatterns { seed: figures.seed },
            _ if figures.error_count > 0 => Self::WrongData,
            _ if figures.falls_short() && !ending.has_error => shortage(figures),
            _ if figures.test_verdict() == Some(Verdict::Failed) && !figures.falls_short() => {
                Self::IdleKernel
            }
            _ if ending.has_error => return None,
            Task::Hold(_) => return None,
            _ if !ending.has_passed => Self::TooBrief,
            _ if figures.lacks_more_than_usual() => shortage(figures),
            Task::Measure => Self::Measured,
            _ if job.maxmem.is_some() && figures.stopped_by == Some(Stop::Maxmem) => {
                Self::PassedInPart
            }
            _ if test?.time_s < WARM_AFTER_S => Self::PassedCold,
            Task::Test(_) => Self::PassedWarm,
        })
    }

    /// `device` is the flag that selects the device, or nothing.
    pub fn next_step(&self, device: &str) -> String {
        let test = format!("maxalloc test{device}");
        let check = format!("`stridebench check{device}`");
        match self {
            Self::WrongData => {
                format!("undo any overclock, and run `{test}` to learn whether the fault stays")
            }
            Self::FailedPatterns { seed } => format!(
                "undo any overclock, and test again with --seed {seed}; if errors return, have \
                 the hardware replaced"
            ),
            Self::CaughtInjection => {
                "the one error is the injected one, so test again without --inject".into()
            }
            Self::IdleKernel => {
                format!("`devinfo doctor{device}` tests the driver, which is the likely cause")
            }
            Self::CapTooLow => "raise --maxmem, which keeps the run below --at-least".into(),
            Self::DeviceTooSmall => {
                "ask for less, or choose a larger device from `devinfo --list`".into()
            }
            Self::HostIsFull => "free some of the host's memory, and run this again".into(),
            Self::OthersHoldIt => {
                "end the programs that hold the rest of the memory, and run this again".into()
            }
            Self::SlightlyShort => {
                "ask for a little less, or close other programs; a driver keeps some memory".into()
            }
            Self::TooBrief => "give a longer --duration, or none for one whole pass".into(),
            Self::Measured => {
                format!("`{test}` tests this memory for faults, and {check} its speed")
            }
            Self::PassedInPart => format!("`{test}`, without --maxmem, tests the rest too"),
            Self::PassedCold => {
                format!("`{test} --duration 10m` tests the memory when hot, and {check} its speed")
            }
            Self::PassedWarm => format!("{check} judges the memory's speed"),
        }
    }
}

/// Why less was to be had than was wanted.
fn shortage(figures: &Figures) -> Cause {
    match figures.stopped_by {
        _ if figures.required_bytes > Some(figures.reported_global_bytes) => Cause::DeviceTooSmall,
        Some(Stop::Maxmem) => Cause::CapTooLow,
        Some(Stop::HostMemory) => Cause::HostIsFull,
        Some(Stop::Driver | Stop::Slowdown) if figures.lacks_more_than_usual() => {
            Cause::OthersHoldIt
        }
        _ => Cause::SlightlyShort,
    }
}
