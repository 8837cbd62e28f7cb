//! One saved result, of `check` or of sweeps, boiled down to what a fleet is judged by.

use clcore::Identity;
use indexmap::IndexMap;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, json};

use crate::{
    model::{
        check::{Code, Problem, SavedCheck, Verdict},
        point::{GB_PER_S, Point, Unit},
        report::Method,
    },
    sweeps::{
        self, Scale, Sweep,
        transfer::{self, is_pinned},
    },
};

/// The name of the series that holds the bandwidth of `check`.
pub const BANDWIDTH: &str = "bandwidth";
/// The source of every series of `check`.
pub const CHECK: &str = "check";

/// An entry of any command.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a device's result")]
struct Keys {
    /// The parser skips them, so a check of any length takes no memory.
    #[serde(rename = "samples")]
    _samples: IgnoredAny,
    #[serde(rename = "card")]
    _card: IgnoredAny,
    device: Value,
    sweeps: Value,
    /// These are built twice over, so the large keys are named above.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(from = "Keys")]
pub struct Entry {
    pub device: Option<Identity>,
    pub host: Option<String>,
    pub started_at: Option<String>,
    pub has_error: bool,
    pub content: Content,
}

pub enum Content {
    Check(Result<Check, String>),
    Sweeps(Result<Vec<Series>, FailedSweeps>),
    /// A device failed before it had a result of either kind.
    Error(String),
    /// Such as the output of `compare`.
    Other,
}

/// A run of sweeps that gave no usable result.
pub struct FailedSweeps {
    pub why: String,
    /// The sweeps that it began, which a later run must repeat to clear it.
    pub begun: Vec<&'static str>,
}

/// A `check` that finished on an idle card, and found its data right.
pub struct Check {
    pub is_slow: bool,
    pub has_narrow_link: bool,
    /// Whether it held the speed against a rating or a baseline.
    pub has_yardstick: bool,
    /// What it had to say, in one line.
    pub problems: String,
    pub global_bytes: Option<u64>,
    pub series: Vec<Series>,
}

/// Figures that one fault would move together, and that are therefore judged as one.
pub struct Series {
    pub name: String,
    /// The sweep that it is a part of, or [`CHECK`].
    pub source: &'static str,
    /// Two series of one name are compared only if they agree in this.
    pub method: String,
    pub unit: Unit,
    pub is_transfer: bool,
    /// Empty if it has a `gap`.
    pub figures: Vec<Figure>,
    pub gap: Option<Gap>,
}

/// Why a series that a run set out to measure has no figures.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    Noisy,
    Busy,
    Skipped,
    /// It is a later version's sweep.
    Unknown,
}

impl Series {
    fn not_measured(name: &str, source: &'static str, gap: Gap) -> Self {
        Self {
            name: name.into(),
            source,
            method: String::new(),
            unit: GB_PER_S,
            is_transfer: false,
            figures: Vec::new(),
            gap: Some(gap),
        }
    }
}

pub struct Figure {
    /// Which of its series' points it is. Empty if the series has only one.
    pub point: String,
    /// Which way a transfer went. A fault may slow one way alone.
    pub direction: Option<String>,
    pub value: f64,
    pub spread: f64,
}

impl From<Keys> for Entry {
    fn from(keys: Keys) -> Self {
        let entry = Value::Object(keys.rest);
        let error = message_of(&entry["error"]);
        let has_error = error.is_some();
        let content = if SavedCheck::recognises(&entry) {
            let damaged = |why| format!("its check is damaged: {why}");
            let saved = SavedCheck::deserialize(&entry).map_err(damaged);
            Content::Check(saved.and_then(|saved| of_check(&saved, error)))
        } else if keys.sweeps.is_object() {
            let is_begun =
                |name: &&str| keys.sweeps.get(name).or(entry["skipped"].get(name)).is_some();
            let begun = sweeps::ALL.iter().map(|sweep| sweep.name).filter(is_begun).collect();
            let series = error.map_or_else(|| of_sweeps(&keys.sweeps, &entry), Err);
            Content::Sweeps(series.map_err(|why| FailedSweeps { why, begun }))
        } else {
            error.map_or(Content::Other, Content::Error)
        };
        Self {
            device: identity(&keys.device),
            host: entry["host"].as_str().map(Into::into),
            started_at: entry["started_at"].as_str().map(Into::into),
            has_error,
            content,
        }
    }
}

/// What the `error` of a document or an entry says, if there is one.
pub fn message_of(error: &Value) -> Option<String> {
    let message = error["message"].as_str().or(error.as_str()).unwrap_or("no reason is given");
    (!error.is_null()).then(|| format!("the run did not finish: {message}"))
}

/// Only the name is needed, so that a file can be written by hand.
fn identity(device: &Value) -> Option<Identity> {
    Identity::deserialize(device).ok().or_else(|| {
        let mut whole = json!({ "id": "", "platform": "", "type": "unknown", "driver": "" });
        whole.as_object_mut()?.extend(device.as_object()?.clone());
        Identity::deserialize(&whole).ok()
    })
}

pub fn of_check(saved: &SavedCheck, error: Option<String>) -> Result<Check, String> {
    let said = Vec::from_iter(saved.problems.iter().map(wording)).join("; ");
    let is_any_of = |verdicts: &[Verdict]| verdicts.iter().any(|&own| saved.has_verdict(own));
    let falls_short = is_any_of(&[Verdict::Slow, Verdict::Fades]);
    let is_failed = is_any_of(&[Verdict::Faulty, Verdict::Busy, Verdict::Unfinished])
        || !(saved.healthy || falls_short);
    let has_narrow_link = saved.has_problem(Code::NarrowLink);
    // A narrow link alone also gives the verdict `slow`, and is judged beside the other cards' links.
    let is_slow = saved.has_problem(Code::Slow)
        || saved.has_problem(Code::Fades)
        || falls_short && !has_narrow_link;
    let verdict = saved.verdict.as_deref().unwrap_or("not healthy");
    match error {
        _ if is_failed && !said.is_empty() => return Err(format!("{verdict}: {said}")),
        Some(error) => return Err(error),
        None if is_failed => return Err(format!("its check says that it is {verdict}")),
        None => {}
    }

    let figure = |point: &str, value: Option<f64>| {
        let value = value.filter(|value| *value > 0.0)?;
        let direction = (!point.is_empty()).then(|| point.into());
        Some(Figure { point: point.into(), direction, value, spread: 0.0 })
    };
    let method = match saved.cached_bytes() {
        Some(bytes) => format!("{CHECK} on {bytes} bytes"),
        None => CHECK.into(),
    };
    let series = |name: &str, is_transfer, figures| Series {
        name: name.into(),
        source: CHECK,
        method: method.clone(),
        unit: GB_PER_S,
        is_transfer,
        figures,
        gap: None,
    };
    let bandwidth = figure("", saved.gb_per_s);
    if bandwidth.is_none() && !falls_short {
        return Err("its check has no bandwidth above zero".into());
    }
    let transfers = [
        figure("to the device", saved.to_device_gb_per_s),
        figure("from the device", saved.from_device_gb_per_s),
    ];
    let mut series = vec![
        series(BANDWIDTH, false, bandwidth.into_iter().collect()),
        series("transfers", true, transfers.into_iter().flatten().collect()),
    ];
    series.retain(|series| !series.figures.is_empty());
    Ok(Check {
        is_slow,
        has_narrow_link,
        has_yardstick: !saved.has_verdict(Verdict::Sound),
        problems: said,
        global_bytes: saved.global_bytes.filter(|bytes| *bytes > 0),
        series,
    })
}

fn wording(problem: &Problem) -> &str {
    if problem.message.is_empty() { &problem.code } else { problem.message.trim_end_matches('.') }
}

fn of_sweeps(sweeps: &Value, entry: &Value) -> Result<Vec<Series>, String> {
    let mut series = Vec::new();
    let mut measured = 0;
    let mut busy = 0;
    for sweep in sweeps::ALL {
        let Some(points) = sweeps.get(sweep.name) else { continue };
        let damaged = |error| format!("its {} sweep is damaged: {error}", sweep.name);
        let points = Vec::<Point>::deserialize(points).map_err(damaged)?;
        if points.is_empty() {
            continue;
        }
        let method = Method::deserialize(&entry["methods"][sweep.name]).map_err(damaged)?;
        measured += 1;
        busy += usize::from(method.busy);
        series.extend(of_sweep(sweep, &method, &points)?);
    }
    for name in keys_of(sweeps).filter(|name| sweeps::find(name).is_none()) {
        series.push(Series::not_measured(name, "", Gap::Unknown));
    }
    for part in keys_of(&entry["skipped"]) {
        let sweep = part.split(' ').next().and_then(sweeps::find);
        series.extend(sweep.map(|sweep| Series::not_measured(part, sweep.name, Gap::Skipped)));
    }
    match measured {
        0 => Err("its run measured no sweep that this version knows".into()),
        _ if busy == measured => Err("busy: another program was using it during the run".into()),
        _ => Ok(series),
    }
}

fn keys_of(object: &Value) -> impl Iterator<Item = &String> {
    object.as_object().into_iter().flat_map(Map::keys)
}

fn of_sweep(sweep: &Sweep, method: &Method, points: &[Point]) -> Result<Vec<Series>, String> {
    let is_transfer = transfer::is_transfer(sweep);
    let mut stretches: IndexMap<String, Vec<&Point>> = IndexMap::new();
    if is_transfer {
        stretches.insert(sweep.name.into(), over_the_link(sweep, points));
    } else {
        for point in points {
            stretches.entry(stretch_of(sweep, method, point)).or_default().push(point);
        }
    }
    let is_busy = method.busy;
    let method = method.describe(points.iter().any(|point| point.cached));
    let mut series = Vec::new();
    for (name, all) in stretches {
        // Copies are timed on the host, and always vary.
        let is_quiet =
            |point: &Point| if is_transfer { point.spread <= 0.25 } else { !point.noisy };
        let quiet: Vec<_> = all.iter().filter(|point| is_quiet(point)).collect();
        // The few quiet points of a restless run are as likely to be chance.
        if is_busy || quiet.is_empty() || 2 * quiet.len() < all.len() {
            let gap = if is_busy { Gap::Busy } else { Gap::Noisy };
            series.push(Series {
                method: method.clone(),
                ..Series::not_measured(&name, sweep.name, gap)
            });
            continue;
        }
        let unit = sweep.unit_of(quiet[0]);
        let figure = |point: &&Point| Figure {
            point: point.labels(sweep.axes.varies).join(" "),
            direction: is_transfer.then(|| point.labels(sweep.axes.curves).join(" ")),
            value: point.figure(unit),
            spread: point.spread,
        };
        let figures: Vec<_> = quiet.into_iter().map(figure).collect();
        if !figures.iter().all(|figure| figure.value > 0.0) {
            return Err(format!("its result is damaged: a figure of {name} is not above zero"));
        }
        series.push(Series {
            name,
            source: sweep.name,
            method: method.clone(),
            unit,
            is_transfer,
            figures,
            gap: None,
        });
    }
    Ok(series)
}

/// The name of the series that `point` belongs to. That is its curve, except that a bar stands
/// alone, and that a curve over sizes is cut where the caches end: slow memory moves only its tail.
fn stretch_of(sweep: &Sweep, method: &Method, point: &Point) -> String {
    let axes = &sweep.axes;
    let stands_alone = axes.scale == Scale::Names || (sweep.aside)(point).is_some();
    let mut words = point.labels(if stands_alone { axes.varies } else { axes.curves });
    words.insert(0, sweep.name.into());
    let is_far = point.number(axes.x).is_some_and(|bytes| bytes >= method.beyond_cache_bytes);
    if axes.scale == Scale::Sizes && is_far && !stands_alone {
        words.push("beyond the caches".into());
    }
    words.join(" ")
}

/// The largest pinned copies. Small ones are bound by latency and others by the host's own copying,
/// so they say little about the card's link, and differ much between healthy machines.
fn over_the_link<'a>(sweep: &Sweep, points: &'a [Point]) -> Vec<&'a Point> {
    let size = |point: &Point| point.number(sweep.axes.x);
    let has_pinned = points.iter().any(is_pinned);
    let largest = points.iter().filter_map(size).max().unwrap_or(0);
    let is_large = |point: &Point| size(point).is_some_and(|bytes| bytes >= largest / 4);
    points.iter().filter(|point| is_large(point) && (is_pinned(point) || !has_pinned)).collect()
}
