//! From what was measured to a verdict, with what explains it.

#[cfg(test)]
mod tests;

use clcore::{
    DeviceKind, Error, Result,
    timing::{is_noisy, median, quantile},
    units::{self, significant},
};

use super::{
    account,
    limit::{self, Limit, steady_share},
    report::{Report, rates},
};
use crate::model::{
    check::{Code, Problem, Verdict},
    wording::count,
};

/// A stretch of the load is a tenth of its samples, and at least this many.
pub const SHORTEST_STRETCH: usize = 3;
/// A stretch also lasts this long, or a third of a brief load, so that a hiccup cannot fill it.
const SHORTEST_STRETCH_S: f64 = 2.0;
/// Programs that keep a card working for less of the time, as a desktop does, explain no shortfall.
const TELLING_BUSY_PERCENT: u32 = 25;

/// What the user chose about the load.
#[derive(Clone, Copy, Default)]
pub struct Load {
    /// Over a duration, a card can fade.
    pub has_duration: bool,
    /// Who gives a size accepts that a cache may help.
    pub has_size: bool,
}

pub fn conclude(report: &mut Report, limit: Option<Limit>, load: Load, outcome: &Result<()>) {
    report.required_gb_per_s = limit.as_ref().map(|limit| limit.gb_per_s);
    if let Err(Error::WrongData(why)) = outcome {
        // Once any data was wrong, the earlier figures are in doubt too.
        report.samples.clear();
        report.to_device_gb_per_s = None;
        report.from_device_gb_per_s = None;
        report.problems.push(Problem::new(Code::WrongData, why.clone()));
    }
    report.gb_per_s = report.median_gb_per_s();
    report.problems.extend(account::memory_errors(&report.card));
    let is_faulty = !report.problems.is_empty();

    let floor = limit::floor(report);
    let least = limit.as_ref().or(floor.as_ref());
    let fading = load.has_duration.then(|| fading(report, least)).flatten();
    let unsteady = least.filter(|_| fading.is_none()).and_then(|least| unsteady(report, least));
    let slowness = least.filter(|_| unsteady.is_none()).and_then(|least| slowness(report, least));
    let shortfall = fading.or(slowness);
    let busy = other_work(report, shortfall.is_some() || unsteady.is_some());
    let cached = (limit.is_some() && shortfall.is_none()).then(|| cached(report, load)).flatten();
    let doubt = unsteady.or(cached);
    let narrow_link = account::narrow_link(report);
    report.verdict = match &shortfall {
        _ if is_faulty => Verdict::Faulty,
        _ if outcome.is_err() => Verdict::Unfinished,
        _ if busy.is_some() => Verdict::Busy,
        Some(shortfall) if shortfall.is(Code::Fades) => Verdict::Fades,
        Some(_) => Verdict::Slow,
        None if narrow_link.is_some() => Verdict::Slow,
        None if doubt.is_some() => Verdict::Unfinished,
        None if limit.is_some() => Verdict::Healthy,
        None => Verdict::Sound,
    };
    report.healthy = matches!(report.verdict, Verdict::Healthy | Verdict::Sound);

    // A figure from a busy device, or from a run that was cut short, is no evidence of slowness.
    let is_evidence = busy.is_none() && outcome.is_ok();
    let of_speed = shortfall.or(doubt).filter(|_| is_evidence);
    let falls_short = of_speed.is_some();
    report.problems.extend(of_speed.into_iter().chain(busy).chain(narrow_link));
    match account::throttling(report) {
        Some(message) if falls_short => {
            report.problems.push(Problem::new(Code::Throttled, message))
        }
        harmless => report.notes.extend(harmless),
    }
    report.notes.extend(remarks(report));
    report.notes.extend(account::remarks(report));
}

fn slowness(report: &Report, limit: &Limit) -> Option<Problem> {
    let rate = report.gb_per_s.filter(|&rate| rate < limit.gb_per_s)?;
    Some(Problem::new(
        Code::Slow,
        format!("it reads at {} GB/s, below {}", significant(rate), limit.origin),
    ))
}

/// Noisy samples on both sides of the limit show neither that it is met nor that it is missed.
fn unsteady(report: &Report, limit: &Limit) -> Option<Problem> {
    let rates = rates(&report.samples);
    let low = quantile(&rates, 0.25);
    let high = quantile(&rates, 0.75);
    (is_noisy(&rates) && low < limit.gb_per_s && limit.gb_per_s <= high).then(|| {
        let [low, high] = [low, high].map(significant);
        let message =
            format!("its speed swings from {low} to {high} GB/s, across {}", limit.origin);
        Problem::new(Code::Unsteady, message)
    })
}

/// A cache can lift a slow memory over its limit. A baseline was read from an array of the same size.
fn cached(report: &Report, load: Load) -> Option<Problem> {
    if load.has_size || report.baseline_gb_per_s.is_some() {
        return None;
    }
    let size = units::binary(report.array?.cached_bytes()?);
    let message = format!("there was room to read only {size}, which may fit in a cache");
    Some(Problem::new(Code::Cached, message))
}

/// Holds the slowest stretch of the load against the first.
fn fading(report: &Report, limit: Option<&Limit>) -> Option<Problem> {
    let rates = rates(&report.samples);
    let early = report.samples.iter().take_while(|sample| sample.at_s < SHORTEST_STRETCH_S).count();
    let length = (rates.len() / 10).max(early.min(rates.len() / 3)).max(SHORTEST_STRETCH);
    let (first, later) = rates.split_at_checked(length)?;
    let stretches = later.windows(length).zip(&report.samples[length..]);
    // In the shortest stretch a quartile lies between samples, and two slow moments would move it.
    let tail = if length == SHORTEST_STRETCH { 0.0 } else { 0.25 };
    // By the upper quartile, or a stretch that only begins to fall could tie with one that has.
    let upper = |stretch| quantile(stretch, 1.0 - tail);
    let (slowest, start) = stretches.min_by(|a, b| upper(a.0).total_cmp(&upper(b.0)))?;
    // The quartiles that lie nearest each other, so that noise alone cannot pass for a fall.
    let (before, after) = (quantile(first, tail), upper(slowest));
    let crossed = limit.filter(|limit| after < limit.gb_per_s && limit.gb_per_s <= before);
    if after >= steady_share(report.device.kind) * before && crossed.is_none() {
        return None;
    }
    let [from, to] = [first, slowest].map(|stretch| significant(median(stretch)));
    let below = crossed.map(|limit| format!(", below {}", limit.origin)).unwrap_or_default();
    let after_s = start.at_s;
    Some(Problem::new(
        Code::Fades,
        format!("it fell from {from} to {to} GB/s after {after_s:.1} s{below}"),
    ))
}

fn other_work(report: &Report, falls_short: bool) -> Option<Problem> {
    let others = report.card.other_programs.unwrap_or(0);
    let were_working = report.card.busy_percent.is_none_or(|busy| busy >= TELLING_BUSY_PERCENT);
    // A CPU always has other work, which matters only if it may be why the figure is low.
    let matters = falls_short || report.device.kind != DeviceKind::Cpu;
    let message = if report.seemed_busy && matters {
        "another program is taking turns on the device".into()
    } else if others > 0 && were_working && falls_short {
        format!("the device is also open in {}", count(others as usize, "other program"))
    } else if report.array.is_some_and(|array| array.shrunk && array.cached) {
        "too little of its memory is free to measure beyond the caches".into()
    } else {
        return None;
    };
    Some(Problem::new(Code::Busy, message))
}

fn remarks(report: &Report) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(array) = report.array.filter(|array| array.cached) {
        let size = units::binary(array.bytes);
        remarks
            .push(format!("an array of {size} may fit in a cache, so the figure may be too high"));
    }
    if report.seemed_busy && report.healthy {
        remarks.push("other programs were running, so the figure may be too low".into());
    }
    remarks
}
