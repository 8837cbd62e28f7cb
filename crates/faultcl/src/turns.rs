//! A device that is shared with another program.
//!
//! | rule | effect |
//! |---|---|
//! | `turns OWN OTHER` | a launch that lasts over `OWN` microseconds also waits `OTHER` for each such turn |
//!
//! Events do not show the wait, so it is seen only with the host's clock, as under `timer zero`.

use std::time::{Duration, Instant};

use crate::{
    call::{Call, beneath},
    rules::rule,
};

/// A first launch includes compiling, which must not earn minutes of waiting.
const MOST_TURNS: u32 = 20;

pub fn intercept(call: &Call) -> Option<usize> {
    let rule = rule("turns").filter(|_| call.name == "clEnqueueNDRangeKernel")?.fire();
    let [own, other] = [1, 2].map(|index| Duration::from_micros(rule.number(index) as u64));
    let start = Instant::now();
    let code = call.pass();
    beneath("clFinish", &[call.args[0]]);
    let turns = start.elapsed().div_duration_f64(own) as u32;
    std::thread::sleep(other * turns.min(MOST_TURNS));
    Some(code)
}
