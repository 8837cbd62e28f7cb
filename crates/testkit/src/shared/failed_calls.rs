//! Failing one OpenCL call after another. The tool must name the failure, or still be right.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::Outcome;

/// How many runs may pass without a call of some function before its fault counts as unfired.
const MAX_RUNS_WITHOUT_THE_CALL: usize = 10;

/// For each function, the most calls that any one process of the run made. Faults count by process
/// too, so this is the last call that a fault can reach.
fn call_counts(outcome: &Outcome) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for line in outcome.fired.iter().filter_map(|line| line.strip_prefix("called ")) {
        let (function, number) = line.split_once(' ').unwrap();
        let most: &mut usize = counts.entry(function.to_string()).or_default();
        *most = (*most).max(number.parse().unwrap());
    }
    counts
}

/// Which of `count` calls to fail: the first and the last, or as many as `CALLS` says, evenly
/// spread. A command that runs for a set time makes thousands of the same call.
fn chosen_calls(count: usize) -> BTreeSet<usize> {
    let wanted = std::env::var("CALLS").map_or(2, |text| text.parse().expect("CALLS is a number"));
    let gaps = wanted.min(count).max(2) - 1;
    (0..=gaps).map(|step| 1 + step * (count - 1) / gaps).collect()
}

/// Whom a tool may blame for a call that fails.
#[derive(Clone, Copy, PartialEq)]
enum Blame {
    Driver,
    /// A user's kernel can make a launch fail, so the tool may report that as the kernel's fault.
    DriverOrKernel,
    /// Even with no failed call, a busy machine can make the run end with this complaint.
    DriverOrLoad(&'static str),
}

impl Blame {
    fn excuses(self, outcome: &Outcome) -> bool {
        matches!(self, Self::DriverOrLoad(complaint) if outcome.stderr.contains(complaint))
    }
}

impl Subject {
    pub fn survives_any_failed_call(&self) {
        self.fail_calls(Blame::Driver);
    }

    pub fn survives_any_failed_call_with_a_users_kernel(&self) {
        self.fail_calls(Blame::DriverOrKernel);
    }

    /// For a command that may give a whole result, and still exit 3 with this `complaint`.
    pub fn survives_any_failed_call_or_complains(&self, complaint: &'static str) {
        self.fail_calls(Blame::DriverOrLoad(complaint));
    }

    fn finishes(&self, outcome: &Outcome, blame: Blame) {
        if blame.excuses(outcome) {
            outcome.exits(3).ensure((self.is_right)(&outcome.result()), "the result is wrong");
        } else {
            self.succeeds(outcome);
        }
    }

    fn fail_calls(&self, blame: Blame) {
        let unharmed = self.run("--json").faults("trace-counts").go();
        self.finishes(&unharmed, blame);
        let counts = call_counts(&unharmed);
        assert!(counts.contains_key(self.late_call), "the trace lacks {}", self.late_call);
        let mut fired = 0;
        for (function, count) in counts {
            for number in chosen_calls(count) {
                self.fail_call(&function, number, blame);
                fired += 1;
            }
        }
        println!("{} {}: {fired} faults were planned, and each fired", self.name, self.short_run);
    }

    /// Returns only once the fault has fired. How often a tool launches depends on timing, so a
    /// run may end before call `number`. The fault then moves to that run's last such call.
    fn fail_call(&self, function: &str, mut number: usize, blame: Blame) {
        // A code that OpenCL defines takes turns with one that it does not.
        let code = if number % 2 == 1 { -5 } else { -4242 };
        let mut runs_without_the_call = 0;
        loop {
            let rule = format!("error {function} {number} {code}");
            let mut outcome = self.run("--json").fault_if_reached(&rule).go();
            let calls = call_counts(&outcome).get(function).copied().unwrap_or(0);
            outcome.fired.retain(|line| *line == rule);
            if !outcome.fired.is_empty() {
                return self.is_right_or_names_the_call(&outcome, function, code, blame);
            }
            outcome.ensure(calls < number, "the call was made, and its fault never fired");
            self.finishes(&outcome, blame);
            if calls > 0 {
                number = calls;
            } else {
                runs_without_the_call += 1;
                let may_retry = runs_without_the_call < MAX_RUNS_WITHOUT_THE_CALL;
                outcome.ensure(may_retry, "the call never came again, so its fault never fired");
            }
        }
    }

    fn is_right_or_names_the_call(
        &self,
        outcome: &Outcome,
        function: &str,
        code: i32,
        blame: Blame,
    ) {
        if outcome.code == Some(0) || blame.excuses(outcome) {
            return self.finishes(outcome, blame);
        }
        if outcome.code == Some(1) && blame == Blame::DriverOrKernel {
            outcome.prints(function).prints(&format!("({code})"));
            return;
        }
        outcome.exits(3).complains(function).complains(&format!("({code})"));
        outcome
            .ensure(outcome.json()["error"]["hint"].is_string(), "the error must be in the JSON");
    }
}
