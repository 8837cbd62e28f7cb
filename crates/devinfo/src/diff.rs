//! `devinfo diff`: two devices or saved results, property by property.

use std::{ffi::OsStr, path::Path};

use clcore::{
    Error, Identity, Result, Selector,
    app::App,
    text::{self, Page},
};
use serde::Serialize;
use serde_json::Value;

use crate::{
    properties::{self, Kind, items, raw, readable},
    report::{Answers, Machine},
    survey::Survey,
    worker::Job,
};

/// These change from one moment to the next. A LUID lasts until a restart, and where it is not
/// valid, drivers answer with leftover bytes.
const VOLATILE: [&str; 3] = [
    "CL_DEVICE_LUID_KHR",
    "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD",
    "CL_DEVICE_PROFILING_TIMER_OFFSET_AMD",
];

struct Described {
    device: Identity,
    answers: Answers,
}

/// The devices at one position of the two sides. It is also the JSON entry.
#[derive(Serialize)]
#[serde(untagged)]
enum Pairing<'a> {
    Both { device: &'a Identity, other_device: &'a Identity, differences: Vec<Difference> },
    One { device: &'a Identity, only_in: &'static str },
}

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

impl Pairing<'_> {
    fn differs(&self) -> bool {
        match self {
            Self::Both { differences, .. } => !differences.is_empty(),
            Self::One { .. } => true,
        }
    }
}

pub fn run(app: &mut App<Job>, a: &OsStr, b: &OsStr) -> Result<()> {
    // Files first, so that a bad one is refused before any driver is loaded.
    let saved_a = read_if_file(app, a)?;
    let saved_b = read_if_file(app, b)?;
    let mut survey = None;
    let a = saved_a.map_or_else(|| ask(app, &mut survey, a), Ok)?;
    let b = saved_b.map_or_else(|| ask(app, &mut survey, b), Ok)?;
    let pairings = pair(&a, &b);
    for pairing in &pairings {
        app.record(pairing);
        if pairing.differs() {
            app.fail();
        }
    }
    app.print(&render(app.page(), &pairings))
}

fn read_if_file(app: &App<Job>, word: &OsStr) -> Result<Option<Vec<Described>>> {
    let path = Path::new(word);
    let looks_like_a_file =
        path.components().count() > 1 || path.extension().is_some_and(|ending| ending == "json");
    if !looks_like_a_file && !path.is_file() {
        return Ok(None);
    }
    let reports = Machine::from_saved(app.read_saved(path)?)?.results.into_iter();
    Ok(Some(
        reports
            .map(|report| Described { device: report.device, answers: report.answers })
            .collect(),
    ))
}

/// The live devices that `word` selects. The survey is opened by the first side that needs it.
fn ask(app: &App<Job>, survey: &mut Option<Survey>, word: &OsStr) -> Result<Vec<Described>> {
    let word = word.to_string_lossy();
    let selector: Selector =
        word.parse().map_err(|why| Error::Usage(text::clean(&format!("'{word}': {why}"))))?;
    let survey = match survey {
        Some(survey) => survey,
        None => survey.insert(Survey::open(&app.launcher())?),
    };
    let inventory = survey.runner.inventory().clone();
    let describe = |entry: &clcore::DeviceEntry| {
        Ok(Described { device: entry.identity.clone(), answers: survey.answers_of(entry)? })
    };
    selector.select(&inventory)?.into_iter().map(describe).collect()
}

fn pair<'a>(a: &'a [Described], b: &'a [Described]) -> Vec<Pairing<'a>> {
    let at = |index: usize| match (a.get(index), b.get(index)) {
        (Some(a), Some(b)) => Some(Pairing::Both {
            device: &a.device,
            other_device: &b.device,
            differences: differences(&a.answers, &b.answers),
        }),
        (Some(a), None) => Some(Pairing::One { device: &a.device, only_in: "A" }),
        (None, Some(b)) => Some(Pairing::One { device: &b.device, only_in: "B" }),
        (None, None) => None,
    };
    (0..).map_while(at).collect()
}

fn differences(a: &Answers, b: &Answers) -> Vec<Difference> {
    let only_in_b = b.properties.keys().filter(|name| !a.properties.contains_key(*name));
    let names = a.properties.keys().chain(only_in_b);
    let value = |side: &Answers, name: &str| side.properties.get(name).cloned().unwrap_or_default();
    names
        .filter(|name| !VOLATILE.contains(&name.as_str()))
        .filter_map(|name| difference(name, value(a, name), value(b, name)))
        .collect()
}

fn difference(name: &str, a: Value, b: Value) -> Option<Difference> {
    // In a list of numbers, such as the work-item sizes, the position matters. Other lists are sets.
    let ordered = properties::row(name).is_some_and(|row| matches!(row.kind, Kind::Numbers(_)));
    let change = (a.is_array() && b.is_array() && !ordered)
        .then(|| Change { added: items_not_in(&b, &a), removed: items_not_in(&a, &b) });
    let differs = match &change {
        Some(Change { added, removed }) => !added.is_empty() || !removed.is_empty(),
        None => a != b,
    };
    differs.then(|| Difference { name: name.into(), a, b, change })
}

fn items_not_in(list: &Value, other: &Value) -> Vec<String> {
    let other = items(other);
    items(list).into_iter().filter(|item| !other.contains(item)).collect()
}

fn render(page: Page, pairings: &[Pairing]) -> String {
    if pairings.is_empty() {
        return "Neither side has a device.\n".into();
    }
    let mut out = String::new();
    for pairing in pairings {
        match pairing {
            Pairing::Both { device, other_device, differences } => {
                out += &format!("A: {device}\nB: {other_device}\n");
                out.extend(differences.iter().map(render_difference));
                out += &format!("Properties that differ: {}\n", differences.len());
            }
            Pairing::One { device, only_in } => out += &format!("Only in {only_in}: {device}\n"),
        }
    }
    page.fold(&out)
}

fn render_difference(Difference { name, a, b, change }: &Difference) -> String {
    let lines: Vec<_> = match change {
        Some(Change { added, removed }) => {
            let added = added.iter().map(|item| format!("+ {item}"));
            let removed = removed.iter().map(|item| format!("- {item}"));
            added.chain(removed).collect()
        }
        None => {
            // Two sizes may round to the same text.
            let format = if readable(name, a) == readable(name, b) { raw } else { readable };
            let shown = |value: &Value| {
                if value.is_null() { "not reported".into() } else { format(name, value) }
            };
            vec![format!("A: {}", shown(a)), format!("B: {}", shown(b))]
        }
    };
    format!("  {}\n{}", text::clean(name), text::block("    ", &lines.join("\n")))
}
