//! The cards that the files tell of, each with its latest results.

use std::{collections::BTreeSet, path::Path};

use clcore::Identity;

use super::entry::{Check, Series};

pub struct Fleet {
    /// In the order of their hosts.
    pub cards: Vec<Card>,
    pub failed_nodes: Vec<FailedNode>,
    /// The nodes that list nothing but a processor, even if `--device` leaves that out.
    pub bare_nodes: BTreeSet<String>,
    /// Whether any of `cards` is more than a processor.
    pub has_accelerators: bool,
    /// How many results had figures that a later one replaced.
    pub superseded: usize,
}

impl Fleet {
    /// The name of a `model` for a person: with its boards, since one chip may be sold on several.
    pub fn full_name_of(&self, model: &str) -> String {
        let devices = self.cards.iter().map(|card| &card.device).filter(|own| own.name == model);
        let boards: BTreeSet<_> = devices.filter_map(|device| device.board.as_deref()).collect();
        if boards.is_empty() {
            return model.into();
        }
        format!("{model} [{}]", Vec::from_iter(boards).join(", "))
    }

    /// Whether a failure explains why `host` shows fewer cards than it should.
    pub fn broke_off(&self, host: &str) -> bool {
        let cards: Vec<_> = self.cards.iter().filter(|card| card.host == host).collect();
        // With a file for each card, a file's name is the host's and then a number.
        let is_numbered = |stem: &str| {
            stem.strip_prefix(host)
                .is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphanumeric()))
        };
        let files: BTreeSet<_> = cards.iter().map(|card| Path::new(&card.file)).collect();
        let has_a_file_each = !files.is_empty()
            && files.len() == cards.len()
            && files.iter().all(|file| is_numbered(&stem_of(file)));
        let is_its_own =
            |node: &FailedNode| node.host == host || has_a_file_each && is_numbered(&node.host);
        self.failed_nodes.iter().any(is_its_own) || cards.iter().any(|card| card.ended_its_run)
    }
}

pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

pub struct Card {
    pub host: String,
    pub device: Identity,
    /// Where its failure, or else its latest result, was read.
    pub file: String,
    pub failure: Option<String>,
    /// Whether its failure is that a later run of its host no longer had it.
    pub is_missing: bool,
    /// Whether its latest run ended with it, in an error, and may have left other cards out.
    pub ended_its_run: bool,
    pub check: Option<Check>,
    pub sweeps: Vec<Series>,
}

impl Card {
    /// What it can be judged by, which is nothing once it has failed.
    pub fn series(&self) -> impl Iterator<Item = &Series> {
        let all = self.check.iter().flat_map(|check| &check.series).chain(&self.sweeps);
        all.filter(|_| self.failure.is_none())
    }

    pub fn global_bytes(&self) -> Option<u64> {
        self.check.as_ref()?.global_bytes
    }
}

/// A failure that no single card accounts for.
pub struct FailedNode {
    pub host: String,
    pub file: String,
    pub why: String,
    /// `None` for a file that could not be read, which no later run makes good.
    pub started_at: Option<String>,
}
