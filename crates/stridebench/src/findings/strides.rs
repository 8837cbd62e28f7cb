//! What strides and offsets cost, and the fetch size that follows.

use clcore::{timing::median, units::significant};
use serde_json::json;

use super::{Finding, at, too_noisy};
use crate::{
    element::Element,
    report::{Method, Point, Sweep},
};

/// Doubling the stride halves the bandwidth, give or take, while elements still share a fetch.
const HALVES: f64 = 1.75;

pub fn costs(points: &[Point]) -> Option<Finding> {
    let dense = at(points, 1)?.gb_per_s;
    let slowdowns: Vec<_> =
        [2, 8, 32].into_iter().filter_map(|s| Some((s, dense / at(points, s)?.gb_per_s))).collect();
    let phrases: Vec<_> = slowdowns
        .iter()
        .map(|(stride, by)| format!("{:.1}% at stride {stride}", 100.0 / by))
        .collect();
    let values =
        slowdowns.iter().map(|(stride, by)| (format!("slowdown_at_{stride}"), json!(by))).collect();
    let message = format!(
        "Of stride 1's useful bandwidth, what is left is {}{}.",
        phrases.join(", "),
        caveat(points)
    );
    (!slowdowns.is_empty()).then(|| match too_noisy(points) {
        true => Finding::unclear(Sweep::Stride, "The cost of a stride", "the curve is noisy"),
        false => {
            Finding::new(Sweep::Stride, "stride_cost", message, serde_json::Value::Object(values))
        }
    })
}

fn caveat(points: &[Point]) -> &'static str {
    if points.iter().any(|point| point.cached) { ", but a cache may have helped" } else { "" }
}

pub fn granularity(points: &[Point], method: &Method) -> Finding {
    let unclear = |why| Finding::unclear(Sweep::Stride, "The fetch granularity", why);
    let doublings: Vec<_> =
        (0..).map_while(|shift| at(points, 1 << shift).filter(|point| !point.cached)).collect();
    let falls: Vec<_> =
        doublings.windows(2).map(|pair| pair[0].gb_per_s / pair[1].gb_per_s).collect();
    // The first doubling is no guide: it also starts the reading of partly written sectors.
    let knee = falls
        .iter()
        .rposition(|&fall| fall >= HALVES)
        .map(|last| last + 1)
        .filter(|&knee| knee >= 2);
    match (knee, method.element.parse::<Element>()) {
        _ if falls.len() < 3 => {
            unclear("it needs strides 1, 2, 4, 8 and on, over arrays beyond the caches")
        }
        _ if too_noisy(points) => unclear("the curve is noisy"),
        (Some(knee), _) if knee == falls.len() => {
            unclear("bandwidth still halves at the largest stride")
        }
        (Some(knee), _) if falls[knee] * (1.0 + uncertainty(points, &falls[1..knee])) >= HALVES => {
            unclear("the bend in the curve is within its noise")
        }
        (Some(knee), Ok(element)) if falls[..knee].iter().all(|&fall| fall > 1.2) => {
            let (stride, next) = (1u64 << knee, falls[knee]);
            let bytes = stride * element.bytes();
            let message = format!(
                "This kernel's data moves {bytes} bytes at a time: bandwidth halves with each doubling up to \
                 stride {stride}, and the next doubling costs only {next:.2} times."
            );
            Finding::new(
                Sweep::Stride,
                "fetch_granularity",
                message,
                json!({ "size_bytes": bytes, "stride": stride }),
            )
        }
        _ => unclear("bandwidth does not halve steadily as the stride doubles"),
    }
}

/// How far off the ratio of two points may be, judged by their samples and by how far each point
/// lies from the line between its neighbours. A machine's speed drifts between points too. Where
/// strides have no neighbours, that drift shows in `halvings`, which should each be 2.
fn uncertainty(points: &[Point], halvings: &[f64]) -> f64 {
    let in_a_row = points
        .windows(3)
        .filter(|three| three[0].setting.stride.map(|first| first + 2) == three[2].setting.stride)
        .skip(2);
    let kinks: Vec<_> = in_a_row
        .map(|three| {
            (three[1].gb_per_s / (three[0].gb_per_s * three[2].gb_per_s).sqrt() - 1.0).abs()
        })
        .collect();
    let misses: Vec<_> = halvings.iter().map(|fall| (fall / 2.0 - 1.0).abs()).collect();
    // Too few points give NaN, which `max` drops.
    median(&points.iter().map(|point| point.spread).collect::<Vec<_>>())
        + (4.0 * median(&kinks)).max(2.0 * median(&misses)).max(0.0)
}

pub fn misalignment(points: &[Point]) -> Finding {
    let rate = |keep: fn(u64) -> bool| {
        median(
            &points
                .iter()
                .filter(|p| p.setting.offset.is_some_and(keep))
                .map(|p| p.gb_per_s)
                .collect::<Vec<_>>(),
        )
    };
    let (aligned, odd) = (rate(|offset| offset % 32 == 0), rate(|offset| offset % 2 == 1));
    if too_noisy(points) || odd.is_nan() {
        return Finding::unclear(
            Sweep::Offset,
            "The cost of misalignment",
            "the curve is noisy or too short",
        );
    }
    // Odd offsets are all alike to the hardware, so their scatter is the noise between points.
    let odd_points =
        points.iter().filter(|point| point.setting.offset.is_some_and(|offset| offset % 2 == 1));
    let scatter = odd_points.map(|point| (point.gb_per_s / odd - 1.0).abs()).fold(0.005, f64::max);
    let (loss, [aligned_text, odd_text]) = (1.0 - odd / aligned, [aligned, odd].map(significant));
    // There are only two aligned points, so one lucky one must not decide.
    let both_agree = [0, 32]
        .iter()
        .filter_map(|&offset| at(points, offset))
        .all(|point| 1.0 - odd / point.gb_per_s > scatter);
    let effect = if both_agree {
        format!("costs {:.1}%", 100.0 * loss)
    } else {
        "costs nothing clear".into()
    };
    let message = format!(
        "A misaligned start {effect}: {odd_text} GB/s at odd offsets, {aligned_text} aligned{}.",
        caveat(points)
    );
    let values = json!({ "loss": loss, "aligned_gb_per_s": aligned, "misaligned_gb_per_s": odd });
    Finding::new(Sweep::Offset, "misalignment", message, values)
}
