//! The labs. Each is a folder with a `lab.toml` and its kernels: a teacher's, or one that is embedded.

pub mod built_in;
mod exercise;
mod goal;
mod manifest;

use std::{ffi::OsStr, path::Path};

use clcore::{Error, Result, Source, text};

pub use exercise::{Case, Exercise, WhichCase};
pub use goal::{Bound, Goal, Measure};

pub const MANIFEST: &str = "lab.toml";

pub struct Lab {
    pub name: String,
    pub teaches: String,
    /// What names it on a command line: its name if it is built in, and otherwise its folder.
    pub handle: String,
    /// What a right and safe answer earns, apart from the goals.
    pub points: f64,
    pub goals: Vec<Goal>,
    pub exercise: Exercise,
    pub starter: Source,
    /// A teacher may keep it private.
    pub solution: Option<Source>,
    /// What `run` shows before the solution, the most naive first.
    pub steps: Vec<Step>,
}

/// A kernel on the way to the solution.
#[derive(Clone)]
pub struct Step {
    pub name: String,
    pub source: Source,
    /// Whether it has a race on purpose.
    pub racy: bool,
}

/// Where a lab's files are.
enum Home<'a> {
    BuiltIn(&'static built_in::Folder),
    Folder(&'a Path),
}

impl Home<'_> {
    /// `None` if there is no such file.
    fn read(&self, file: &str) -> Result<Option<Source>> {
        match self {
            Self::BuiltIn(folder) => Ok(folder.read(file)),
            Self::Folder(folder) => {
                let path = folder.join(file);
                path.symlink_metadata().is_ok().then(|| Source::read(&path)).transpose()
            }
        }
    }

    fn path(&self, file: &str) -> String {
        match self {
            Self::BuiltIn(folder) => format!("{}/{file}", folder.name),
            Self::Folder(folder) => text::path(&folder.join(file)),
        }
    }
}

/// A built-in lab, or else a folder. `./reduce` is a folder, where `reduce` is the built-in lab.
pub fn find(word: &OsStr) -> Result<Lab> {
    let path = Path::new(word);
    match built_in::ALL.iter().find(|folder| word == folder.name) {
        Some(folder) => manifest::load(&Home::BuiltIn(folder)),
        None if path.is_dir() => manifest::load(&Home::Folder(path)),
        None if word == "litmus" => Err(Error::Usage(
            "the handout on fences has no kernel to write; run `memmodel litmus`".into(),
        )),
        None => Err(Error::Usage(format!(
            "there is no lab '{}'; give a folder that has a {MANIFEST}, or one of {}",
            text::path(path),
            built_in::ALL.map(|folder| folder.name).join(", ")
        ))),
    }
}

/// Whether `word`, which might also name a kernel's file, names a lab.
pub fn is_lab(word: &OsStr) -> bool {
    let path = Path::new(word);
    path.is_dir() || (!path.exists() && built_in::ALL.iter().any(|folder| word == folder.name))
}

/// A lab's name is also that of the file which `start` writes.
pub fn check_name(name: &str) -> std::result::Result<(), &'static str> {
    let is_word = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
    is_word
        .then_some(())
        .ok_or("a lab's name starts with a letter or a digit, and may also have - _ . and spaces")
}

impl Lab {
    pub fn max_score(&self) -> f64 {
        self.points + self.goals.iter().map(|goal| goal.points).sum::<f64>()
    }

    pub fn require_solution(&self) -> Result<&Source> {
        let private = format!("the lab {} has no solution.cl", text::clean(&self.handle));
        self.solution.as_ref().ok_or(Error::Input(private))
    }
}
