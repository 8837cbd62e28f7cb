//! The result, which is also the JSON.

use std::{collections::BTreeMap, fmt};

use clcore::Identity;
use serde::{Deserialize, Serialize};

use crate::trace::report::Counts;

/// Any command's entry in a saved result. The JSON has no tag, so each is recognised by its keys.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "an entry has the keys of none of memmodel's commands")]
pub enum Entry {
    Lab(Report),
    Time(crate::time::report::Report),
    Trace(crate::trace::report::Report),
    Litmus(crate::litmus::report::Report),
}

/// What one command found about a lab, on one device.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub device: Identity,
    pub lab: String,
    pub passed: bool,
    #[serde(flatten)]
    pub detail: Detail,
}

/// What each command adds. The JSON has no tag, so a saved one is recognised by its keys.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Detail {
    Check {
        files: Vec<FileResult>,
    },
    Verify {
        starter: Box<FileResult>,
        reference: Box<FileResult>,
        solution: Option<Box<FileResult>>,
    },
    Run {
        elements: u64,
        variants: Vec<Variant>,
        notes: Vec<String>,
    },
    Explain {
        trace: Trace,
    },
    Demo {
        input: Vec<i32>,
        output: Vec<i32>,
        expected: Vec<i32>,
        fault: Option<Finding>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Unreadable,
    /// A student's folder has no kernel.
    Missing,
    BuildError,
    WrongName,
    WrongSignature,
    WrongResult,
    OutOfBounds,
    InputChanged,
    Race,
    DivergentBarrier,
    Uninitialised,
    /// Any other report of Oclgrind's.
    Undefined,
    /// The answer is right, but not by the lab's means.
    Incomplete,
    TooSlow,
    Crash,
    Timeout,
    /// The driver or Oclgrind failed before the file was judged.
    NotChecked,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A formatter is a serializer, so the text has the same name as the JSON.
        self.serialize(f)
    }
}

/// A verdict on a kernel, with its reasons. One that is called `fault` is never a pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub message: String,
    /// The likely cause, only where the evidence points to one.
    pub cause: Option<String>,
    /// Lines to show as they are: a build log, or a map of the wrong cells.
    pub evidence: String,
}

impl Finding {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), cause: None, evidence: String::new() }
    }
}

/// One answer, in `check`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileResult {
    pub path: String,
    pub passed: bool,
    #[serde(flatten)]
    pub finding: Finding,
    pub races_checked: bool,
    pub time_s: Option<f64>,
    /// The worked solution's time over this kernel's.
    pub speed: Option<f64>,
    pub notes: Vec<String>,
    /// Whose answer it is, in a class's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    /// Results that were saved before labs had points have none.
    #[serde(flatten)]
    pub marks: Option<Marks>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marks {
    /// `None` if the file was not judged.
    pub score: Option<f64>,
    pub max_score: f64,
    pub goals: Vec<GoalResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoalResult {
    pub name: String,
    /// `None` where it could not be measured.
    pub met: Option<bool>,
    /// The count that `measure` names: the first that missed its bound, or else the goal's first.
    pub measured: Option<f64>,
    pub measure: String,
    /// As in "at most 24000".
    pub wanted: String,
    /// What it is worth, and how much of that the answer got.
    pub points: f64,
    pub earned: f64,
    /// Why it was missed: the figures, the line and the hint.
    pub message: Option<String>,
}

impl FileResult {
    /// A result with nothing measured.
    pub fn new(path: &str, finding: Finding) -> Self {
        Self {
            path: path.into(),
            passed: finding.verdict == Verdict::Passed,
            finding,
            races_checked: false,
            time_s: None,
            speed: None,
            notes: Vec::new(),
            student: None,
            marks: None,
        }
    }
}

/// One version of a lab's kernel, in `run`. A wrong one has no time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub time_s: Option<f64>,
    pub samples_s: Vec<f64>,
    pub fault: Option<Finding>,
    /// Whether it has a race, so that its time is no yardstick.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub racy: bool,
    /// The tracer's counts for the lab's first case, if it could run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub totals: Option<BTreeMap<String, Counts>>,
}

/// What one work-item of the classic demo saw, and how large each space is on the device.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace {
    pub item: usize,
    pub group: i32,
    pub local_id: i32,
    pub input: i32,
    pub local_values: Vec<i32>,
    pub sum: i32,
    pub factor: i32,
    pub output: i32,
    pub global_bytes: u64,
    pub local_bytes: u64,
    pub constant_bytes: u64,
    /// What this kernel takes for each item; OpenCL has no query for the most there is.
    /// `None` if the driver does not say.
    pub private_bytes: Option<u64>,
}
