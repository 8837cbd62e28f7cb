//! The commands that the docs show.

use std::{env, fs, path::Path};

use super::Subject;
use crate::{Run, repository};

/// The text of every `sh` block in the README and the docs.
fn shell_blocks() -> Vec<String> {
    let mut pages = vec![repository("README.md")];
    for folder in ["docs", "docs/labs"] {
        pages.extend(fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path()));
    }
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    let mut blocks = Vec::new();
    for page in pages {
        for after_fence in fs::read_to_string(page).unwrap().split("```sh\n").skip(1) {
            blocks.push(after_fence.split("```").next().unwrap().to_string());
        }
    }
    blocks
}

/// `line`, followed by a check of its exit code.
fn checked(line: &str) -> String {
    let (command, remark) = line.split_once(" # ").unwrap_or((line, ""));
    let code = remark.strip_prefix("exit ").map_or("0", |rest| &rest[..1]);
    format!("{command}\n[ $? = {code} ] || exit 99\n")
}

impl Subject {
    /// Runs each `sh` block of the docs that uses only this tool. A line that is meant to fail
    /// ends in `# exit N`. Blocks that take minutes or need a GPU are marked `console`.
    pub fn runs_its_documented_commands(&self) {
        let folder = Path::new(self.binary).parent().unwrap();
        let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
        let mut blocks = shell_blocks();
        blocks.retain(|block| block.lines().all(|line| line.starts_with(self.name)));
        assert!(!blocks.is_empty(), "the docs show no commands for {}", self.name);
        for block in blocks {
            let script: String = block.lines().map(checked).collect();
            let run = Run::new("sh", "-xc").arg(script).env("PATH", &path);
            run.env("POCL_MEMORY_LIMIT", "1").go().exits(0);
        }
    }
}
