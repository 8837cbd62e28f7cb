//! Opening saved results. A later version's may hold sweeps that this one does not know.

use std::path::{Path, PathBuf};

use clcore::{Error, Result, app, text};
use serde_json::Value;

use crate::{App, check, report::Report, sweeps};

/// For `plot`: the results of all `paths`, which also become this run's entries.
pub fn merge(app: &mut App, paths: &[PathBuf]) -> Result<Vec<Report>> {
    let mut all = Vec::new();
    for path in paths {
        let saved = app.read_saved::<Value>(path)?;
        saved.results.iter().for_each(|entry| app.record_from(entry, saved.host()));
        let from_file =
            |report| Report { file: (paths.len() > 1).then(|| text::path(path)), ..report };
        all.extend(reports(saved.results, path)?.into_iter().map(from_file));
    }
    Ok(all)
}

/// Reads the entries of the file at `path`, and warns of the sweeps that it leaves out.
pub fn reports(entries: Vec<Value>, path: &Path) -> Result<Vec<Report>> {
    let path = text::path(path);
    if entries.iter().any(check::wrote) {
        return Err(Error::Usage(format!(
            "{path} holds a result of `check`, which has no sweeps; `fleet --svg` draws such \
             results, and `check --baseline` compares with one"
        )));
    }
    let is_verdict = |entry: &Value| {
        ["old_device", "share_of_median"].iter().any(|key| entry.get(key).is_some())
    };
    if entries.iter().any(is_verdict) {
        return Err(Error::Usage(format!(
            "{path} holds a verdict of `compare` or `fleet`, and no sweeps; name the files that it was made from"
        )));
    }
    let reports: Vec<_> = (entries.into_iter().map(report).collect::<serde_json::Result<_>>())
        .map_err(|error| Error::Input(text::clean(&format!("{path} is damaged: {error}"))))?;
    let left_out: indexmap::IndexSet<_> =
        reports.iter().flat_map(|report: &Report| &report.left_out).map(String::as_str).collect();
    if !left_out.is_empty() {
        let names = Vec::from_iter(left_out).join(", ");
        let warning = format!(
            "{path} has sweeps that this version does not know, which are left out: {names}; \
             upgrade stridebench to see them"
        );
        app::notice("warning", &text::clean(&warning));
    }
    Ok(reports)
}

fn report(mut entry: Value) -> serde_json::Result<Report> {
    let is_known = |name: &str| sweeps::find(name).is_some();
    let names = entry["sweeps"].as_object().into_iter().flat_map(|sweeps| sweeps.keys());
    let left_out = names.filter(|name| !is_known(name)).cloned().collect();
    // Their points and methods may have any shape, so they go before the rest is read.
    for key in ["sweeps", "methods"] {
        if let Some(Value::Object(by_sweep)) = entry.get_mut(key) {
            by_sweep.retain(|name, _| is_known(name));
        }
    }
    if let Some(Value::Array(findings)) = entry.get_mut("findings") {
        findings.retain(|finding| finding["sweep"].as_str().is_none_or(is_known));
    }
    Ok(Report { left_out, ..serde_json::from_value(entry)? })
}
