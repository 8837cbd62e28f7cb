//! Behaviour that all four tools share, written once and run against each.

#![allow(missing_docs, reason = "each public method is a test, named after what it shows")]

mod command_line;
mod completions;
mod docs;
mod drivers;
mod failed_calls;
mod outcomes;
mod process;
mod saved;

use serde_json::Value;

use crate::{Outcome, Run};

const CL_DEVICE_NAME: u32 = 0x102B;

/// A tool, and a short run of its main job.
pub struct Subject {
    /// Its name.
    pub name: &'static str,
    /// The path of its binary.
    pub binary: &'static str,
    /// The arguments of the short run.
    pub short_run: &'static str,
    /// An OpenCL call that the short run makes after listing the devices.
    pub late_call: &'static str,
    /// Whether the short run's first JSON result is right.
    pub is_right: fn(&Value) -> bool,
}

/// Makes a test of each shared behaviour, for the given [`Subject`].
#[macro_export]
macro_rules! shared_tests {
    ($subject:expr) => {
        $crate::shared_tests!($subject;
            works_on_every_driver, help_needs_no_loader, says_which_link_is_missing, refuses_bad_flags,
            selects_devices, survives_a_broken_driver, survives_any_failed_call, tolerates_odd_answers,
            keeps_names_as_text, copes_with_bad_output, ends_cleanly_on_signals, runs_twice_at_once,
            opens_saved_results, completes_in_bash, has_a_manual_page,
            guesses_what_was_meant, fits_a_narrow_terminal, keeps_each_devices_outcome,
            waits_for_a_slow_driver, reports_the_error_before_a_hang, ends_cleanly_while_reading,
            outlives_a_stop_and_nohup, outlives_its_binary, selects_among_saved_devices,
            folds_what_the_driver_prints);

        #[test]
        #[ignore = "slow: run with scripts/test -- --ignored"]
        fn runs_its_documented_commands() {
            $subject.runs_its_documented_commands();
        }
    };
    ($subject:expr; $($test:ident),*) => {
        $(#[test]
        fn $test() {
            $subject.$test();
        })*
    };
}

impl Subject {
    fn run(&self, extra: &str) -> Run {
        Run::new(self.binary, &format!("{} {extra}", self.short_run))
    }

    #[track_caller]
    fn succeeds(&self, outcome: &Outcome) {
        outcome.exits(0).ensure((self.is_right)(&outcome.result()), "the result is wrong");
    }

    /// Runs the tool with `args` alone, where OpenCL cannot be loaded.
    fn ask(&self, args: &str) -> Outcome {
        Self::without_loader(Run::new(self.binary, args)).go()
    }

    /// The left column of the part of a help text that follows `heading`.
    fn help_rows(help: &str, heading: &str) -> Vec<String> {
        let (_, rest) = help.split_once(&format!("{heading}:\n")).unwrap();
        let rows = rest.lines().take_while(|line| !line.is_empty());
        rows.map(|row| row.trim().split("  ").next().unwrap().to_string()).collect()
    }

    /// The name of every command in the help, the built-in ones too.
    fn commands(&self) -> Vec<String> {
        let mut rows = Self::help_rows(&self.ask("--help").stdout, "default)");
        let builtins = rows.pop().unwrap();
        rows.extend(builtins.split(", ").map(String::from));
        rows.iter().map(|row| row.split(' ').next().unwrap().into()).collect()
    }

    /// The flags in the help of `command`, each with the name of its value if it has one.
    fn flags(&self, command: &str) -> Vec<(String, Option<String>)> {
        let flag = |row: &String| {
            let mut words = row.split(' ').skip_while(|word| !word.starts_with("--"));
            (words.next().unwrap().into(), words.next().map(String::from))
        };
        Self::help_rows(&self.ask(&format!("{command} -h")).stdout, "Flags")
            .iter()
            .map(flag)
            .collect()
    }

    /// A file that is no library, ahead of the real one.
    fn without_loader(run: Run) -> Run {
        let folder = run.path("");
        run.file("libOpenCL.so.1", "not a library").env("LD_LIBRARY_PATH", folder)
    }
}
