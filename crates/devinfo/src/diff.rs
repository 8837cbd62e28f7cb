//! `devinfo diff`: two devices or saved results, property by property.

use std::{ffi::OsStr, path::Path};

use clcore::{Error, Identity, Result, Selector, app::App, text};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    job,
    properties::{self, Kind, items, raw, readable},
    report::{Answers, Machine},
    survey::Survey,
};

/// These change from one moment to the next. A LUID lasts until a restart, and where it is not
/// valid, drivers answer with leftover bytes.
const VOLATILE: [&str; 3] = [
    "CL_DEVICE_LUID_KHR",
    "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD",
    "CL_DEVICE_PROFILING_TIMER_OFFSET_AMD",
];

type Side = Vec<(Identity, Answers)>;

#[derive(Serialize)]
struct Difference {
    name: String,
    /// Null where that side lacks the property.
    a: Value,
    b: Value,
    #[serde(flatten)]
    change: Option<Change>,
}

/// For a list, what B has and A lacks, and the reverse.
#[derive(Serialize)]
struct Change {
    added: Vec<String>,
    removed: Vec<String>,
}

pub fn run(app: &mut App, a: &OsStr, b: &OsStr) -> Result<()> {
    // Files first, so that a bad one is refused before any driver is loaded.
    let saved = [read_if_file(app, a)?, read_if_file(app, b)?];
    let mut survey = None;
    let mut side =
        |saved: Option<Side>, word| saved.map_or_else(|| ask(app, &mut survey, word), Ok);
    let [saved_a, saved_b] = saved;
    let (a, b) = (side(saved_a, a)?, side(saved_b, b)?);

    let mut out = String::new();
    for index in 0..a.len().max(b.len()) {
        let (differs, entry) = match (a.get(index), b.get(index)) {
            (Some((a, of_a)), Some((b, of_b))) => {
                let differences = differences(of_a, of_b);
                out += &format!("A: {a}\nB: {b}\n");
                out.extend(differences.iter().map(render));
                out += &format!("Properties that differ: {}\n", differences.len());
                (
                    !differences.is_empty(),
                    json!({ "device": a, "other_device": b, "differences": differences }),
                )
            }
            (Some((device, _)), None) | (None, Some((device, _))) => {
                let side = if index < a.len() { "A" } else { "B" };
                out += &format!("Only in {side}: {device}\n");
                (true, json!({ "device": device, "only_in": side }))
            }
            (None, None) => unreachable!("the index is below one length"),
        };
        app.record(&entry);
        if differs {
            app.fail();
        }
    }
    app.print(if out.is_empty() { "Neither side has a device.\n" } else { &out })
}

fn read_if_file(app: &App, word: &OsStr) -> Result<Option<Side>> {
    let path = Path::new(word);
    if !(path.is_file()
        || path.components().count() > 1
        || path.extension().is_some_and(|ending| ending == "json"))
    {
        return Ok(None);
    }
    let machine = Machine::from_saved(app.read_saved(path)?)?;
    Ok(Some(machine.results.into_iter().map(|report| (report.device, report.answers)).collect()))
}

fn ask(app: &App, survey: &mut Option<Survey>, word: &OsStr) -> Result<Side> {
    let word = word.to_string_lossy();
    let selector: Selector =
        word.parse().map_err(|why| Error::Usage(text::clean(&format!("'{word}': {why}"))))?;
    let Survey { runner, .. } = match survey {
        Some(survey) => survey,
        None => survey.insert(Survey::open(app.settings())?),
    };
    let inventory = runner.inventory().clone();
    let describe = |device: &clcore::DeviceEntry| {
        Ok((
            device.identity.clone(),
            job::describe(runner, Some(device))?.pop().unwrap_or_default(),
        ))
    };
    selector.select(&inventory)?.into_iter().map(describe).collect()
}

fn differences(a: &Answers, b: &Answers) -> Vec<Difference> {
    let names = a
        .properties
        .keys()
        .chain(b.properties.keys().filter(|name| !a.properties.contains_key(*name)));
    let difference = |name: &String| {
        let [a, b] = [a, b].map(|side| side.properties.get(name).cloned().unwrap_or_default());
        let ordered = properties::row(name).is_some_and(|row| matches!(row.kind, Kind::Numbers(_)));
        let only_in = |one, other| {
            items(one).into_iter().filter(|item| !items(other).contains(item)).collect()
        };
        let change = (a.is_array() && b.is_array() && !ordered)
            .then(|| Change { added: only_in(&b, &a), removed: only_in(&a, &b) });
        let differs =
            change.as_ref().map_or(a != b, |change| change.added.len() + change.removed.len() > 0);
        differs.then(|| Difference { name: name.clone(), a, b, change })
    };
    names.filter(|name| !VOLATILE.contains(&name.as_str())).filter_map(difference).collect()
}

fn render(Difference { name, a, b, change }: &Difference) -> String {
    let lines: Vec<_> = match change {
        Some(Change { added, removed }) => added
            .iter()
            .map(|item| format!("+ {item}"))
            .chain(removed.iter().map(|item| format!("- {item}")))
            .collect(),
        None => {
            // Two sizes may round to the same text.
            let show = if readable(name, a) == readable(name, b) { raw } else { readable };
            let side = |label, value: &Value| {
                format!(
                    "{label}: {}",
                    if value.is_null() { "not reported".into() } else { show(name, value) }
                )
            };
            vec![side("A", a), side("B", b)]
        }
    };
    format!("  {}\n{}", text::clean(name), text::block("    ", &lines.join("\n")))
}
