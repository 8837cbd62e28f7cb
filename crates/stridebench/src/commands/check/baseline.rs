//! An earlier run of `check`, to hold this one against.

use std::path::Path;

use clcore::{Error, Identity, Result, files::Saved, text, units};
use serde::Deserialize;

use super::report::Report;
use crate::model::{
    check::SavedCheck,
    saved::{TOOL, damaged},
};

pub struct Baseline {
    path: String,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    device: Identity,
    #[serde(flatten)]
    check: SavedCheck,
}

impl Baseline {
    /// Reads every entry, since `--device` names a real device here.
    pub fn read(path: &Path) -> Result<Self> {
        let checks = Saved::read(path, TOOL)?.results.into_iter().filter(SavedCheck::recognises);
        let entries: Vec<Entry> =
            serde_json::from_value(checks.collect()).map_err(|why| damaged(path, &why))?;
        let path = text::path(path);
        if entries.is_empty() {
            return Err(Error::Input(format!("{path} holds no result of `stridebench check`")));
        }
        Ok(Self { path, entries })
    }

    /// The figure of the same card, or else of another card of its model.
    pub fn gb_per_s(&self, report: &Report) -> Result<f64> {
        let device = &report.device;
        let likeness = |earlier: &Identity| {
            [
                earlier.is_same_card(device),
                earlier.board == device.board,
                earlier.platform == device.platform,
                earlier.id == device.id,
            ]
        };
        let refuse = |why: &str| {
            Error::Input(text::clean(&format!("{} {why} {}", self.path, device.full_name())))
        };
        let of_its_model = self.entries.iter().filter(|entry| entry.device.name == device.name);
        let closest = of_its_model.max_by_key(|entry| likeness(&entry.device));
        let check = &closest.ok_or_else(|| refuse("has no result for"))?.check;
        let earlier_bytes = check.cached_bytes();
        // An array that had to shrink into the caches makes the card busy, whatever the baseline.
        let array = report.array.filter(|array| !(array.shrunk && array.cached));
        if let Some(array) = array.filter(|array| array.cached_bytes() != earlier_bytes) {
            let [earlier, now] = [earlier_bytes, array.cached_bytes()].map(describe_array);
            return Err(Error::Input(format!(
                "{} was measured over {earlier}, and this run over {now}; give both the same --size",
                self.path
            )));
        }
        // The figure of a run that was busy or slow would let a slow card pass.
        let figure = check.gb_per_s.filter(|&rate| rate > 0.0 && check.healthy);
        figure.ok_or_else(|| refuse("has no healthy run of"))
    }
}

fn describe_array(cached_bytes: Option<u64>) -> String {
    match cached_bytes {
        Some(bytes) => format!("{}, which may fit in a cache", units::binary(bytes)),
        None => "an array beyond the caches".into(),
    }
}
