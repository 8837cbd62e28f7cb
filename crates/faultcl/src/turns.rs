//! A device that is shared with another program, or that slows down as it gets hot.
//!
//! | rule | effect |
//! |---|---|
//! | `turns OWN OTHER` | a launch that lasts over `OWN` microseconds also waits `OTHER` for each such turn |
//! | `fades LAUNCHES MS` | a launch waits 2 ms; from `MS` after that launch on, it waits 8 |
//!
//! Events do not show the wait, so it is seen only with the host's clock, as under `timer zero`.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use crate::{
    call::{Call, beneath},
    rules::rule,
};

/// A first launch includes compiling, which must not earn minutes of waiting.
const MOST_TURNS: u32 = 20;

pub fn intercept(call: &Call) -> Option<usize> {
    if call.name != "clEnqueueNDRangeKernel" {
        return None;
    }
    fade();
    let rule = rule("turns")?.fire();
    let [own, other] = [1, 2].map(|index| Duration::from_micros(rule.number(index) as u64));
    let start = Instant::now();
    let code = call.pass();
    beneath("clFinish", &[call.args[0]]);
    let turns = start.elapsed().div_duration_f64(own) as u32;
    std::thread::sleep(other * turns.min(MOST_TURNS));
    Some(code)
}

/// Counting launches first keeps the time spent compiling out of it.
fn fade() {
    static LAUNCHES: AtomicUsize = AtomicUsize::new(0);
    static WARMING_SINCE: OnceLock<Instant> = OnceLock::new();
    let Some(rule) = rule("fades") else { return };
    let is_hot = LAUNCHES.fetch_add(1, Ordering::Relaxed) >= rule.number(1)
        && WARMING_SINCE.get_or_init(Instant::now).elapsed().as_millis() > rule.number(2) as u128;
    if is_hot {
        rule.fire();
    }
    std::thread::sleep(Duration::from_millis(if is_hot { 8 } else { 2 }));
}
