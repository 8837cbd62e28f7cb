//! The result, which is also the JSON.

use clcore::{Error, Identity};
use serde::{Deserialize, Serialize};

/// How many wrong words are described one by one.
pub const LISTED_ERRORS: usize = 8;

/// What a driver and a desktop may usually hold of a card: up to 2 GiB, though no more than a third
/// of a small card, and up to 15% of a large one.
fn usually_held_bytes(global_bytes: u64) -> u64 {
    (global_bytes / 3).min(2 << 30).max(global_bytes / 100 * 15)
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub device: Identity,
    #[serde(flatten)]
    pub figures: Figures,
}

/// How a device's run ended, for what is said of all the devices together.
pub struct Ending {
    pub device: Identity,
    /// It has none if it failed before the job began.
    pub figures: Option<Figures>,
    /// Whether it did all that was asked, with no wrong data.
    pub has_passed: bool,
    pub has_error: bool,
}

impl Ending {
    pub fn test_verdict(&self) -> Verdict {
        self.figures.as_ref().and_then(Figures::test_verdict).unwrap_or(Verdict::Incomplete)
    }
}

/// Everything measured so far. The worker sends it after each step, so the last one survives it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Figures {
    pub reported_global_bytes: u64,
    pub reported_max_buffer_bytes: u64,
    /// The most that the tool would have taken.
    pub cap_bytes: u64,
    pub allocated_bytes: u64,
    pub accessed_bytes: u64,
    pub verified_bytes: u64,
    pub largest_buffer_bytes: Option<u64>,
    /// Whether a larger one was not tried, to keep the host from swapping.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub largest_buffer_limited_by_host: bool,
    pub error_count: u64,
    pub stopped_by: Option<Stop>,
    pub seed: u32,
    /// The driver's last refusal while the total was sought.
    pub refusal: Option<String>,
    /// After a spill, how much of what was held is in the device's own memory.
    pub spill_from_bytes: Option<u64>,
    /// The smallest single buffer that was given, but not from the device's own memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spilt_buffer_bytes: Option<u64>,
    pub required_bytes: Option<u64>,
    pub held_bytes: Option<u64>,
    pub errors: Vec<WrongWord>,
    /// How often each bit of a word was wrong, from bit 0.
    pub flipped_bits: [u64; 32],
    pub test: Option<TestFigures>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Driver,
    DeviceSize,
    Maxmem,
    HostMemory,
    Slowdown,
    Crash,
    Timeout,
    Interrupt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrongWord {
    /// The pattern or the search that found it.
    pub during: String,
    pub buffer: usize,
    pub offset_bytes: u64,
    pub expected: u32,
    pub actual: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestFigures {
    /// Complete passes.
    pub passes: u64,
    pub patterns: Vec<PatternFigures>,
    /// Written and read.
    pub moved_bytes: u64,
    /// Without the rests.
    pub time_s: f64,
    pub gb_per_s: f64,
    /// How long each rest of bit fade was to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fade_s: Option<f64>,
    /// The measured length of the rests that were completed, together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rested_s: Option<f64>,
    pub injected: Option<WrongWord>,
    /// The parent decides it. Results of the first release have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patterns_not_run: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    /// No wrong data was found, but not everything asked for was run.
    Incomplete,
}

impl TestFigures {
    /// The patterns that never ran to their end.
    pub fn unfinished_patterns(&self) -> Vec<String> {
        let unfinished = self.patterns.iter().filter(|pattern| pattern.runs == 0);
        unfinished.map(|pattern| pattern.name.clone()).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatternFigures {
    pub name: String,
    pub runs: u64,
    pub error_count: u64,
}

impl Figures {
    /// Notes the error that ended the job, where it explains why no more was taken.
    pub fn end_with(&mut self, error: &Error) {
        self.stopped_by = match error {
            Error::Crashed(_) => Some(Stop::Crash),
            Error::TimedOut(_) => Some(Stop::Timeout),
            Error::Interrupted => Some(Stop::Interrupt),
            // An error after the filling says nothing about how much fits.
            Error::Call { .. } => self.stopped_by.or(Some(Stop::Driver)),
            _ => self.stopped_by,
        };
    }

    /// Gives a memory test its verdict, from how the job ended.
    pub fn judge_test(&mut self, outcome: &clcore::Result<()>) {
        let verdict = match outcome {
            Err(Error::WrongData(_)) => Some(Verdict::Failed),
            _ => self.verdict_from_figures(outcome.is_err()),
        };
        let Some(test) = &mut self.test else { return };
        test.patterns_not_run = test.unfinished_patterns();
        test.verdict = verdict;
    }

    /// Gives a result of the first release, which has no verdict, the one that its figures show.
    pub fn judge_old_test(&mut self, run_had_error: bool) {
        let verdict = self.verdict_from_figures(run_had_error || self.was_cut_short());
        if let Some(test) = &mut self.test {
            test.verdict = test.verdict.or(verdict);
        }
    }

    pub fn test_verdict(&self) -> Option<Verdict> {
        self.test.as_ref()?.verdict
    }

    fn verdict_from_figures(&self, was_cut_short: bool) -> Option<Verdict> {
        let test = self.test.as_ref()?;
        Some(if self.error_count > 0 || self.falls_short() {
            Verdict::Failed
        } else if was_cut_short
            || self.leaves_too_much_untested()
            || !test.unfinished_patterns().is_empty()
        {
            Verdict::Incomplete
        } else if test.injected.is_some() {
            // The checker has missed a fault that is known to be there.
            Verdict::Failed
        } else {
            Verdict::Passed
        })
    }

    pub fn was_cut_short(&self) -> bool {
        matches!(self.stopped_by, Some(Stop::Crash | Stop::Timeout | Stop::Interrupt))
    }

    /// What was verified, less what is likely in the host's memory and not the device's.
    pub fn usable_bytes(&self) -> u64 {
        self.verified_bytes.min(self.spill_from_bytes.unwrap_or(u64::MAX))
    }

    /// Whether a memory test got less than it was to cover, for a reason that the user did not give.
    pub fn leaves_too_much_untested(&self) -> bool {
        self.test.is_some() && self.required_bytes.is_none() && self.lacks_more_than_usual()
    }

    /// Whether more was refused than a driver, a desktop or the system usually holds.
    pub fn lacks_more_than_usual(&self) -> bool {
        let global_bytes = self.reported_global_bytes;
        let enough_bytes = match self.stopped_by {
            Some(Stop::Driver | Stop::Slowdown) => {
                self.cap_bytes.min(global_bytes - usually_held_bytes(global_bytes))
            }
            // The system itself lives in that memory.
            Some(Stop::HostMemory) => global_bytes / 2,
            _ => return false,
        };
        self.usable_bytes() < enough_bytes
    }

    pub fn falls_short(&self) -> bool {
        self.required_bytes.is_some_and(|required| self.usable_bytes() < required)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A test that got `tested` of `reported` megabytes, with no cap and no error.
    fn verdict(reported: u64, tested: u64, stop: Stop) -> Verdict {
        let mut figures = Figures {
            reported_global_bytes: reported * 1_000_000,
            cap_bytes: reported * 1_000_000,
            verified_bytes: tested * 1_000_000,
            stopped_by: Some(stop),
            test: Some(TestFigures::default()),
            ..Figures::default()
        };
        figures.judge_test(&Ok(()));
        figures.test_verdict().unwrap()
    }

    #[test]
    fn a_pass_leaves_out_only_what_a_driver_and_a_desktop_hold() {
        for (reported, tested) in [(85_017, 84_461), (24_000, 21_000), (8000, 6000), (2000, 1400)] {
            assert_eq!(verdict(reported, tested, Stop::Driver), Verdict::Passed, "{reported}");
        }
        for (reported, tested) in [(85_017, 70_000), (8000, 5000), (2000, 500)] {
            for stop in [Stop::Driver, Stop::Slowdown] {
                assert_eq!(verdict(reported, tested, stop), Verdict::Incomplete, "{reported}");
            }
        }
        assert_eq!(verdict(32_000, 20_000, Stop::HostMemory), Verdict::Passed);
        assert_eq!(verdict(32_000, 4000, Stop::HostMemory), Verdict::Incomplete);
        assert_eq!(verdict(32_000, 10, Stop::Maxmem), Verdict::Passed);
    }
}
