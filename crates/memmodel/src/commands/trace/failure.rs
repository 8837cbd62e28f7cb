//! What makes a trace fail, and what to do about it.

use clcore::cli::Args;

use super::{baseline::BASELINE, flags::Subject, report::Report};
use crate::{
    finding::Verdict,
    launch::next_step::{
        self, AFTER_A_BUILD_ERROR, AFTER_A_REFUSED_VARIANT, AFTER_DIFFERENT_OUTPUTS, quoted,
    },
};

pub enum Failure {
    Fault(Verdict),
    DifferentOutputs,
    Growth,
    Waste,
}

impl Failure {
    /// The one to mend first.
    pub fn first_of(report: &Report) -> Option<Self> {
        let has_grown = report.baseline.as_ref().is_some_and(|own| !own.grown.is_empty());
        (report.faults.first().map(|fault| Self::Fault(fault.verdict)))
            .or(report.fails_same.then_some(Self::DifferentOutputs))
            .or(has_grown.then_some(Self::Growth))
            .or(report.too_wasteful().next().map(|_| Self::Waste))
    }

    pub fn next_step(&self, args: &Args, subject: &Subject) -> String {
        match (self, subject) {
            (Self::Fault(Verdict::BuildError), _) => AFTER_A_BUILD_ERROR.into(),
            (Self::Fault(Verdict::NotChecked), _) => AFTER_A_REFUSED_VARIANT.into(),
            (Self::Fault(Verdict::Crash | Verdict::Timeout), Subject::Program(_)) => {
                next_step::after_a_failed_program(&next_step::same_program(args))
            }
            // In a lab the comment earns nothing.
            (Self::Fault(Verdict::Race), Subject::Files(_) | Subject::Program(_)) => {
                "mend the race, or accept it with `// memmodel: allow race` on one of its lines"
                    .into()
            }
            (Self::Fault(Verdict::OutOfBounds), Subject::Files(_)) => {
                "mend the index, or give the buffer its true size with `--arg NAME=COUNT`".into()
            }
            (Self::Fault(_), _) => {
                "mend the first fault, and trace again: it may hide others".into()
            }
            (Self::DifferentOutputs, _) => AFTER_DIFFERENT_OUTPUTS.into(),
            (Self::Growth, _) => format!(
                "undo the growth, or accept it: trace with `--json > {}` in place of --baseline",
                quoted(args.path(&BASELINE).unwrap_or_default())
            ),
            (Self::Waste, _) => "cut the waste on those lines, or raise --max-waste".into(),
        }
    }
}
