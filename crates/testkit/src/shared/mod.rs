//! What each of the four tools has to get right for itself, written once and run against each.

#![allow(missing_docs, reason = "most of its methods are tests, named after what they show")]

mod command_line;
mod completions;
mod docs;
mod drivers;
mod failed_calls;
mod outcomes;
mod saved;

use serde_json::Value;

use crate::{Outcome, Run};

pub const CL_DEVICE_NAME: u32 = 0x102B;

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
            works_on_every_driver, help_needs_no_loader, has_a_manual_page, completes_in_bash,
            survives_any_failed_call, keeps_names_as_text, keeps_each_devices_outcome,
            passes_on_how_it_ended, opens_saved_results);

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

/// A file that is no library, ahead of the real one.
pub fn without_loader(run: Run) -> Run {
    let folder = run.path("");
    run.file("libOpenCL.so.1", "not a library").env("LD_LIBRARY_PATH", folder)
}

impl Subject {
    pub fn run(&self, extra: &str) -> Run {
        Run::new(self.binary, &format!("{} {extra}", self.short_run))
    }

    #[track_caller]
    pub fn succeeds(&self, outcome: &Outcome) {
        outcome.exits(0).ensure((self.is_right)(&outcome.result()), "the result is wrong");
    }

    /// Runs the tool with `args` alone, where OpenCL cannot be loaded.
    pub fn ask(&self, args: &str) -> Outcome {
        without_loader(Run::new(self.binary, args)).go()
    }

    /// The left column of the part of a help text that follows `heading`.
    fn help_rows(help: &str, heading: &str) -> Vec<String> {
        let (_, rest) = help.split_once(&format!("{heading}:\n")).unwrap();
        let rows = rest.lines().take_while(|line| !line.is_empty());
        rows.map(|row| row.trim().split("  ").next().unwrap().to_string()).collect()
    }

    /// The name of every command in the help, the built-in ones too.
    fn commands(&self) -> Vec<String> {
        let help = self.ask("--help").stdout.clone();
        let listed = help.split("\n\n").nth(1).unwrap().lines();
        let mut rows: Vec<_> =
            listed.filter_map(|row| row.strip_prefix("  ")).map(String::from).collect();
        let builtins = rows.pop().unwrap();
        rows.extend(builtins.split(", ").map(String::from));
        rows.iter().map(|row| row.split(' ').next().unwrap().into()).collect()
    }

    /// The flags in the help of `command`, each with the name of its value if it has one.
    fn flags(&self, command: &str) -> Vec<(String, Option<String>)> {
        let flag = |row: &str| {
            let mut words = row.split(' ').skip_while(|word| !word.starts_with("--"));
            (words.next().unwrap().into(), words.next().map(String::from))
        };
        Self::help_rows(&self.ask(&format!("{command} -h")).stdout, "Flags")
            .iter()
            // In a long help, the lesser flags share a row.
            .flat_map(|row| row.split("; "))
            .map(flag)
            .collect()
    }
}
