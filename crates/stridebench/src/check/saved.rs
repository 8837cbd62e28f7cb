//! Saved results of `check`: knowing one, and showing it again.

use std::path::Path;

use clcore::{Error, Result, app, files::Saved, text};
use serde::Deserialize;
use serde_json::Value;

use super::{
    render::{self, Origin},
    report::{Array, Report},
};
use crate::{App, output::Outputs, render::View};

/// Whether a saved entry is a result of this command.
pub fn wrote(entry: &Value) -> bool {
    marks_a_check(&entry["healthy"])
}

/// The same from the entry's `healthy` alone, for a reader that does not keep whole entries.
pub fn marks_a_check(healthy: &Value) -> bool {
    !healthy.is_null()
}

/// [`Array::cached_bytes`] of an entry's `array`. An entry without one is taken to be of full size.
pub fn cached_bytes(array: &Value) -> Option<u64> {
    Array::deserialize(array).ok()?.cached_bytes()
}

pub fn show(app: &mut App, saved: Saved<Value>, path: &Path, outputs: &Outputs) -> Result<()> {
    let path = text::path(path);
    if outputs.figure.is_some() || outputs.view == View::Csv {
        let why = "`stridebench fleet` gives such results as CSV or as a figure";
        return Err(Error::Usage(format!("{path} holds a result of `check`; {why}")));
    }
    let (own, others): (Vec<_>, Vec<_>) = saved.results.into_iter().partition(wrote);
    if !others.is_empty() {
        app::notice("warning", &format!("{path} also holds sweeps, which are not shown"));
    }
    let reports: Vec<Report> = serde_json::from_value(own.into())
        .map_err(|error| Error::Input(text::clean(&format!("{path} is damaged: {error}"))))?;
    let key = |name: &str| saved.rest.get(name).and_then(Value::as_str);
    let origin = Origin {
        version: key("version").unwrap_or("?"),
        host: key("host").unwrap_or("?"),
        started_at: key("started_at"),
    };
    app.print(&match outputs.view {
        View::Summary(page) => render::verdicts(page, &origin, &reports),
        _ => render::text(app.page(), &origin, &reports),
    })
}
