//! `devinfo diff`: two devices or saved results, property by property.

mod ignore;

use std::{collections::HashSet, ffi::OsStr, path::Path};

use clcore::{
    Error, Identity, Result, Selector,
    app::App,
    cli::{Args, Command, Flag},
    files::{self, Pair},
    text::{self, Page},
};
use serde::Serialize;
use serde_json::Value;

use crate::{
    properties::{self, Kind, items, raw, readable},
    report::{Answers, Machine, position},
    survey::{self, Survey, drivers},
};
use ignore::Ignored;

/// How a driver's refusal ends when it does not know the query.
const UNKNOWN_QUERY: &str = "CL_INVALID_VALUE (-30)";

#[derive(Default)]
struct Side {
    devices: Vec<Described>,
    /// Whether it is of a saved run that ended early, and so may lack devices.
    is_cut_short: bool,
    /// The first failure of a live device.
    failure: Option<Error>,
}

struct Described {
    device: Identity,
    /// The error says why it gave none.
    answers: std::result::Result<Answers, String>,
}

/// One device, on the sides that have it. It is also the JSON entry.
#[derive(Serialize)]
#[serde(untagged)]
enum Pairing<'a> {
    Both {
        device: &'a Identity,
        other_device: &'a Identity,
        differences: Vec<Difference>,
        not_compared: Vec<Gap<'a>>,
    },
    One {
        device: &'a Identity,
        only_in: &'static str,
    },
}

/// What could not be compared, with the error of each side that failed.
#[derive(Serialize)]
struct Gap<'a> {
    /// `None` for the whole device.
    name: Option<&'a str>,
    a: Option<&'a String>,
    b: Option<&'a String>,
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

impl Gap<'_> {
    /// Drivers list extensions whose queries they do not know, as NVIDIA's does for semaphores.
    /// Two that both say so have given the same answer.
    fn is_a_shared_refusal(&self) -> bool {
        let row = self.name.and_then(properties::row);
        let is_unknown = |why: Option<&String>| why.is_some_and(|why| why.ends_with(UNKNOWN_QUERY));
        row.is_some_and(|row| row.is_of_an_extension()) && is_unknown(self.a) && is_unknown(self.b)
    }
}

impl Pairing<'_> {
    fn is_known_to_agree(&self) -> bool {
        match self {
            Self::Both { differences, not_compared, .. } => {
                differences.is_empty() && not_compared.iter().all(Gap::is_a_shared_refusal)
            }
            Self::One { .. } => false,
        }
    }
}

const IGNORE: Flag =
    Flag::value("--ignore", "NAME", "leave out a property, or 'identity'; repeatable").repeatable();

pub fn command() -> Command {
    survey::with_jobs(Command::new("diff", "what differs between two devices or saved results"))
        .operands("A B")
        .flags(&[IGNORE])
        .examples(&[
            "devinfo diff gpu cpu",
            "devinfo diff before.json after.json",
            "devinfo diff node1.json node2.json --ignore identity",
        ])
}

/// Each side is a file or a device selector.
pub fn run(app: &mut App, args: &Args) -> eyre::Result<()> {
    let ignored = &Ignored::new(&args.values(&IGNORE, ignore::parse)?.concat());
    let a = &args.operands()[0];
    let b = &args.operands()[1];
    // Files first, so that a bad one is refused before any driver is loaded.
    let saved_a = read_if_file(app, a)?;
    let saved_b = read_if_file(app, b)?;
    let mut survey = None;
    let a = saved_a.map_or_else(|| ask(app, &mut survey, a), Ok)?;
    let b = saved_b.map_or_else(|| ask(app, &mut survey, b), Ok)?;
    let pairings = pair(&a.devices, &b.devices, ignored);
    app.attach("ignored", &ignored.names());
    pairings.iter().for_each(|pairing| app.record(pairing));
    let is_whole = !pairings.is_empty() && !a.is_cut_short && !b.is_cut_short;
    if !is_whole || !pairings.iter().all(Pairing::is_known_to_agree) {
        app.fail();
        app.suggest(next_step(&pairings, ignored));
    }
    let shown = app.print(&render(app.page(), &pairings, ignored));
    Ok(a.failure.or(b.failure).map_or(shown, Err)?)
}

/// For sides that are not known to agree.
fn next_step(pairings: &[Pairing], ignored: &Ignored) -> String {
    let differences = pairings.iter().flat_map(|pairing| match pairing {
        Pairing::Both { differences, .. } => differences.as_slice(),
        Pairing::One { .. } => &[],
    });
    let names = Vec::from_iter(differences.map(|difference| difference.name.as_str()));
    let is_alone = |side: &str| {
        pairings.iter().any(|own| matches!(own, Pairing::One { only_in, .. } if *only_in == side))
    };
    let may_be_other_cards =
        (is_alone("A") && is_alone("B")) || names.iter().any(|name| ignore::is_identity(name));
    if names.contains(&"CL_DEVICE_NAME") {
        "these are different models, whose speed `stridebench check -d all` shows".into()
    } else if may_be_other_cards && !ignored.covers_identity() {
        "to compare different cards of one model, add `--ignore identity`".into()
    } else if is_alone("A") || is_alone("B") {
        "`devinfo doctor` finds why a device is missing, on the machine that lacks it".into()
    } else if let Some(row) = names.iter().find_map(|name| properties::row(name)) {
        format!("leave out a difference that you expect, as with `--ignore {}`", row.name)
    } else {
        "`devinfo doctor` tests the driver that did not answer; then compare again".into()
    }
}

fn read_if_file(app: &App, word: &OsStr) -> Result<Option<Side>> {
    let path = Path::new(word);
    let looks_like_a_file =
        path.components().count() > 1 || path.extension().is_some_and(|ending| ending == "json");
    if !looks_like_a_file && !path.is_file() {
        return Ok(None);
    }
    let Machine { results, silent, is_cut_short, .. } = Machine::from_saved(app.read_saved(path)?)?;
    let answered =
        results.into_iter().map(|own| Described { device: own.device, answers: Ok(own.answers) });
    let silent =
        silent.into_iter().map(|own| Described { device: own.device, answers: Err(own.error) });
    let mut devices: Vec<_> = answered.chain(silent).collect();
    // Twins with neither UUID nor address are paired by their order.
    devices.sort_by_cached_key(|described| position(&described.device));
    Ok(Some(Side { devices, is_cut_short, failure: None }))
}

/// The live devices that `word` selects. The survey is opened by the first side that needs it.
fn ask(app: &App, survey: &mut Option<Survey>, word: &OsStr) -> Result<Side> {
    let word = word.to_string_lossy();
    let selector: Selector =
        word.parse().map_err(|why| Error::Usage(text::clean(&format!("'{word}': {why}"))))?;
    let survey = match survey {
        Some(survey) => survey,
        None => survey.insert(Survey::open(&app.launcher())?),
    };
    let inventory = survey.runner.inventory().clone();
    let mut side = Side::default();
    for entry in selector.select(&inventory)? {
        let answers = drivers::probe(survey.answers_of(entry))?.map_err(|error| {
            let message = error.to_string();
            side.failure.get_or_insert(error);
            message
        });
        side.devices.push(Described { device: entry.identity.clone(), answers });
    }
    Ok(side)
}

fn pair<'a>(a: &'a [Described], b: &'a [Described], ignored: &Ignored) -> Vec<Pairing<'a>> {
    let identities = |side: &[Described], other_side: &[Described]| {
        let others = Vec::from_iter(other_side.iter().map(|other| &other.device));
        Vec::from_iter(side.iter().map(|own| ignored.for_pairing(&own.device, &others)))
    };
    let pairing = |pair| match pair {
        Pair::Both(in_a, in_b) => compare(&a[in_a], &b[in_b], ignored),
        Pair::OnlyFirst(in_a) => Pairing::One { device: &a[in_a].device, only_in: "A" },
        Pair::OnlySecond(in_b) => Pairing::One { device: &b[in_b].device, only_in: "B" },
    };
    let pairs = files::pair(&Vec::from_iter(&identities(a, b)), &Vec::from_iter(&identities(b, a)));
    pairs.into_iter().map(pairing).collect()
}

fn compare<'a>(a: &'a Described, b: &'a Described, ignored: &Ignored) -> Pairing<'a> {
    let (differences, not_compared) = match (&a.answers, &b.answers) {
        (Ok(a), Ok(b)) => (differences(a, b, ignored), gaps(a, b, ignored)),
        (a, b) => (Vec::new(), vec![Gap { name: None, a: a.as_ref().err(), b: b.as_ref().err() }]),
    };
    Pairing::Both { device: &a.device, other_device: &b.device, differences, not_compared }
}

fn gaps<'a>(a: &'a Answers, b: &'a Answers, ignored: &Ignored) -> Vec<Gap<'a>> {
    let only_in_b = b.failed.keys().filter(|name| !a.failed.contains_key(*name));
    let names = a.failed.keys().chain(only_in_b).filter(|name| !ignored.leaves_out(name));
    names
        .map(|name| Gap { name: Some(name), a: a.failed.get(name), b: b.failed.get(name) })
        .collect()
}

fn differences(a: &Answers, b: &Answers, ignored: &Ignored) -> Vec<Difference> {
    let only_in_b = b.properties.keys().filter(|name| !a.properties.contains_key(*name));
    let names = a.properties.keys().chain(only_in_b);
    let value = |side: &Answers, name: &str| side.properties.get(name).cloned().unwrap_or_default();
    names
        .filter(|name| !ignored.leaves_out(name))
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
    let other: HashSet<_> = items(other).into_iter().collect();
    items(list).into_iter().filter(|item| !other.contains(item)).collect()
}

fn render(page: Page, pairings: &[Pairing], ignored: &Ignored) -> String {
    if pairings.is_empty() {
        return "Neither side has a device.\n".into();
    }
    let mut out = String::new();
    for pairing in pairings {
        match pairing {
            Pairing::Both { device, other_device, differences, not_compared } => {
                out += &format!("A: {device}\nB: {other_device}\n");
                out.extend(differences.iter().map(render_difference));
                if not_compared.iter().all(|gap| gap.name.is_some()) {
                    out += &format!("Properties that differ: {}\n", differences.len());
                }
                out.extend(not_compared.iter().map(render_gap));
            }
            Pairing::One { device, only_in } => out += &format!("Only in {only_in}: {device}\n"),
        }
    }
    if !ignored.names().is_empty() {
        out += &format!("Ignored: {}\n", ignored.names().join(", "));
    }
    page.fold(&out)
}

fn render_gap(gap: &Gap) -> String {
    let name = text::clean(gap.name.unwrap_or("every property"));
    if gap.is_a_shared_refusal() {
        return format!("Neither driver knows {name}\n");
    }
    let errors = [("A", gap.a), ("B", gap.b)]
        .into_iter()
        .filter_map(|(side, error)| Some(text::block(&format!("    {side}: "), error?)));
    format!("Not compared: {name}\n{}", errors.collect::<String>())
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
