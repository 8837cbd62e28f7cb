//! A tool as a process: its output going wrong, signals, and a second copy of it.

use std::fs;

use super::Subject;
use crate::Driver;

impl Subject {
    pub fn copes_with_bad_output(&self) {
        for flags in ["", "--json"] {
            let closed = self.run(flags).closed_pipe().go();
            closed.exits(0).ensure(!closed.stderr.contains("error"), "a closed pipe must be quiet");
            let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
            self.run(flags).stdout(full).go().exits(3).complains("No space left");
        }
        // PoCL needs a cache folder; the tools themselves need no home.
        let homeless =
            self.run("--json").env("HOME", "/proc/none").env("XDG_CACHE_HOME", "/proc/none");
        self.succeeds(&homeless.drivers(&[Driver::Pocl, Driver::Oclgrind]).go());
    }

    pub fn ends_cleanly_on_signals(&self) {
        let stuck = || self.run("--json").faults(&format!("hang {} 1", self.late_call)).start();
        for signal in ["INT", "TERM"] {
            let interrupted = stuck().signal_after("fired", "hang", signal).finish();
            assert_eq!(interrupted.exits(130).json()["error"]["message"], "interrupted");
        }
        assert_eq!(stuck().signal_after("fired", "hang", "KILL").finish().code, None);
    }

    pub fn runs_twice_at_once(&self) {
        let runs = [self.run("--json").start(), self.run("--json").start()];
        runs.into_iter().for_each(|mut running| self.succeeds(&running.finish()));
    }
}
