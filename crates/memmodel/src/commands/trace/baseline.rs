//! `--baseline`: whether a kernel has become slower than in a saved trace.

use std::path::Path;

use clcore::{
    Error, Result,
    app::App,
    cli::{Args, Flag},
    text, units,
};

use super::{
    growth::{Compared, growths},
    report::Report,
};

pub const BASELINE: Flag =
    Flag::value("--baseline", "FILE", "exit 1 if slower than this saved trace");
const MAX_GROWTH: Flag = Flag::value("--max-growth", "10%", "by more than this");
pub const FLAGS: [Flag; 2] = [BASELINE, MAX_GROWTH];

const USUAL_GROWTH: f64 = 0.1;

/// A saved trace, and how far a new one may exceed it.
pub struct Baseline {
    file: String,
    saved: Report,
    max_growth: f64,
}

impl Baseline {
    pub fn read(app: &App, args: &Args) -> Result<Option<Self>> {
        let max_growth = args.value(&MAX_GROWTH, units::parse_percent)?;
        let Some(path) = args.path(&BASELINE) else {
            let lacking = || Error::Usage("--max-growth needs a --baseline".into());
            return max_growth.map_or(Ok(None), |_| Err(lacking()));
        };
        let saved = saved_trace(app, &path)?;
        Ok(Some(Self {
            file: text::path(&path),
            saved,
            max_growth: max_growth.unwrap_or(USUAL_GROWTH),
        }))
    }

    /// Adds its verdict to `report`. The error says what could not be held against it.
    pub fn judge(&self, report: &mut Report) -> Option<Error> {
        let cannot = |what: String| Error::Cannot {
            what: text::clean(&what),
            hint: format!("if that is meant, save {} again with --json", self.file),
        };
        let gpu = |report: &Report| {
            report.kernels.iter().find_map(|own| Some(own.predicted.as_ref()?.gpu.clone()))
        };
        if report.model != self.saved.model
            || gpu(report).zip(gpu(&self.saved)).is_some_and(|(a, b)| a != b)
        {
            return Some(cannot("the baseline is for another GPU".into()));
        }
        let [then, now] = [&self.saved, &*report].map(|own| &own.device.driver);
        if then != now {
            let note = format!(
                "The baseline is from {then} and this trace from {now}, which may differ by itself."
            );
            report.notes.push(text::clean(&note));
        }
        let mut unpaired: Vec<_> = self.saved.kernels.iter().collect();
        let mut compared = Compared { max_growth: self.max_growth, kernels: 0, grown: Vec::new() };
        let mut doubt = None;
        for now in &report.kernels {
            let Some(at) = unpaired.iter().position(|before| before.label() == now.label()) else {
                doubt = doubt.or(Some(format!("the baseline has no kernel {}", now.label())));
                continue;
            };
            let before = unpaired.remove(at);
            if before.predicted.is_some() && now.predicted.is_none() {
                doubt = doubt
                    .or(Some(format!("{} has a time in the baseline, and none now", now.label())));
            }
            compared.kernels += 1;
            compared.grown.extend(growths(before, now, self.max_growth));
        }
        if !unpaired.is_empty() {
            let names = Vec::from_iter(unpaired.iter().map(|own| own.label())).join(", ");
            report.notes.push(text::clean(&format!(
                "These are in the baseline, and were not traced: {names}."
            )));
        }
        report.baseline = Some(compared);
        doubt.map(cannot)
    }
}

fn saved_trace(app: &App, path: &Path) -> Result<Report> {
    let saved = app.read_saved::<serde_json::Value>(path)?;
    let traces =
        saved.results.into_iter().filter_map(|entry| serde_json::from_value::<Report>(entry).ok());
    traces.into_iter().find(|trace| !trace.kernels.is_empty()).ok_or_else(|| {
        Error::Input(format!(
            "{} holds no traced kernel; save one with `memmodel trace --json`",
            text::path(path)
        ))
    })
}
