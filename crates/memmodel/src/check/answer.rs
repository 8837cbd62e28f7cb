//! One file to judge. It is read when its turn comes, so that a whole class takes no more memory
//! than one answer.

use std::path::{Path, PathBuf};

use clcore::{Result, Source};

pub struct Answer {
    path: PathBuf,
    /// What was read from a pipe, which cannot be read again.
    kept: Option<Result<Source>>,
}

impl Answer {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), kept: (!path.is_file()).then(|| Source::read(path)) }
    }

    pub fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    pub fn read(&self) -> Result<Source> {
        self.kept.clone().unwrap_or_else(|| Source::read(&self.path))
    }
}
