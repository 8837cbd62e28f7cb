//! What a run printed, and assertions that show all of it when they fail.

use serde_json::Value;

/// A finished run.
#[derive(Debug)]
pub struct Outcome {
    /// The command line and the faults.
    pub label: String,
    /// The exit code; `None` after a signal.
    pub code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
    /// The lines of `faultcl`'s log.
    pub fired: Vec<String>,
}

impl Outcome {
    /// Fails the test with `complaint` and the whole run, unless `holds`.
    #[track_caller]
    pub fn ensure(&self, holds: bool, complaint: &str) -> &Self {
        let Self { label, code, stdout, stderr, .. } = self;
        assert!(
            holds,
            "{complaint}\n$ {label}\nexit {code:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}"
        );
        self
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        self.ensure(self.code == Some(code), &format!("expected exit {code}"))
    }

    /// Asserts that standard output holds `text`, wherever its lines were wrapped.
    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        let unwrapped = self
            .stdout
            .split_whitespace()
            .filter(|word| *word != "#")
            .collect::<Vec<_>>()
            .join(" ");
        self.ensure(
            self.stdout.contains(text) || unwrapped.contains(text),
            &format!("expected {text:?} on stdout"),
        )
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn complains(&self, text: &str) -> &Self {
        self.ensure(self.stderr.contains(text), &format!("expected {text:?} on stderr"))
    }

    /// Asserts that a piped run ends with next steps, of which one holds `text`.
    #[track_caller]
    pub fn suggests(&self, text: &str) -> &Self {
        let mut steps = self.stderr.lines().rev().map_while(|line| line.strip_prefix("next: "));
        self.ensure(steps.any(|step| step.contains(text)), &format!("expected the step {text:?}"))
    }

    /// Asserts that a terminal of `columns` would break no line, unless it is a single word.
    #[track_caller]
    pub fn fits(&self, columns: u16) -> &Self {
        let mut lines = self.stdout.lines().chain(self.stderr.lines());
        let too_long =
            lines.find(|line| line.chars().count() > columns.into() && line.trim().contains(' '));
        self.ensure(too_long.is_none(), &format!("wider than {columns} columns: {too_long:?}"))
    }

    /// Standard output, which must be one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        let document = serde_json::from_str(&self.stdout);
        self.ensure(document.is_ok(), "expected one JSON document");
        document.unwrap()
    }

    /// The document's first result.
    #[track_caller]
    pub fn result(&self) -> Value {
        self.json()["results"][0].clone()
    }
}
