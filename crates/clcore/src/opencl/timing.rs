//! Timing kernels by the device's clock, for as long as the host's clock agrees with it.

use std::time::Instant;

use crate::{Launched, Result, Session};

/// The cross-check runs for this long, so that starting and waiting are a small part of it.
const CROSS_CHECK_S: f64 = 0.02;
const MAX_CROSS_CHECK_LAUNCHES: usize = 2048;
/// A busy host can spoil one comparison; a broken clock spoils them all.
const CROSS_CHECK_TRIES: usize = 4;
/// In launches shorter than this, the gaps between them may rightly outweigh the kernels.
const LONG_LAUNCH_S: f64 = 200e-6;

/// Times launches. It begins with the device's events, and changes for good to the host's clock
/// if they read zero, run backwards or disagree with it.
#[derive(Debug, Default)]
pub struct Timer {
    cross_checked: bool,
    fault: Option<String>,
}

/// Launches queued back to back, as both clocks saw them.
struct Batch {
    host_s: f64,
    /// From the first start to the last end.
    span_s: f64,
    samples_s: Vec<f64>,
}

impl Timer {
    /// Why the host's clock is in use, if it is.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// The seconds that each of `count` launches takes. `launch` queues one; the first use of a
    /// timer calls it more often, for the cross-check.
    pub fn samples(
        &mut self,
        session: &Session,
        count: usize,
        mut launch: impl FnMut() -> Result<Launched>,
    ) -> Result<Vec<f64>> {
        if !self.cross_checked {
            self.fault = cross_check(session, &mut launch)?;
            self.cross_checked = true;
        }
        if self.fault.is_none() {
            match run_batch(session, count, &mut launch)? {
                Ok(batch) => return Ok(batch.samples_s),
                Err(fault) => self.fault = Some(fault),
            }
        }
        session.finish()?;
        let on_host = |_| {
            let start = Instant::now();
            launch()?;
            session.finish()?;
            Ok(start.elapsed().as_secs_f64())
        };
        (0..count).map(on_host).collect()
    }
}

/// The inner error is a fault of the device's clock.
fn run_batch(
    session: &Session,
    count: usize,
    launch: &mut impl FnMut() -> Result<Launched>,
) -> Result<std::result::Result<Batch, String>> {
    session.finish()?;
    let start = Instant::now();
    let launches = (0..count.max(1)).map(|_| launch()).collect::<Result<Vec<_>>>()?;
    session.finish()?;
    let host_s = start.elapsed().as_secs_f64();
    let spans: Result<Vec<_>> = launches.iter().map(Launched::span_ns).collect();
    Ok(spans.map_err(|error| error.to_string()).and_then(|spans| plausible_batch(&spans, host_s)))
}

/// Refuses readings that no sound clock could give.
fn plausible_batch(spans: &[(u64, u64)], host_s: f64) -> std::result::Result<Batch, String> {
    if let Some((start, end)) = spans.iter().find(|(start, end)| end <= start) {
        return Err(format!(
            "the device's timer {}",
            if start == end { "reads zero" } else { "runs backwards" }
        ));
    }
    let seconds = |start: u64, end: u64| end.saturating_sub(start) as f64 * 1e-9;
    let samples_s: Vec<_> = spans.iter().map(|&(start, end)| seconds(start, end)).collect();
    let device_s: f64 = samples_s.iter().sum();
    // Kernels that run one after another cannot take longer than the wait for them.
    if device_s > 1.05 * host_s + 2e-6 * spans.len() as f64 {
        return Err(disagreement(device_s, host_s));
    }
    Ok(Batch { host_s, span_s: seconds(spans[0].0, spans[spans.len() - 1].1), samples_s })
}

fn disagreement(device_s: f64, host_s: f64) -> String {
    format!("the device's timer counted {device_s:.3e} s while the host's counted {host_s:.3e} s")
}

/// Holds the device's clock against the host's, and returns its fault if it has one.
fn cross_check(
    session: &Session,
    launch: &mut impl FnMut() -> Result<Launched>,
) -> Result<Option<String>> {
    // The first launch may include compiling, which only the host would count.
    launch()?;
    let mut count = 1;
    let mut tries = 0;
    loop {
        let batch = match run_batch(session, count, launch)? {
            Ok(batch) => batch,
            Err(fault) => return Ok(Some(fault)),
        };
        if batch.host_s < CROSS_CHECK_S && count < MAX_CROSS_CHECK_LAUNCHES {
            count *= 2;
            continue;
        }
        let long = batch.host_s / count as f64 > LONG_LAUNCH_S;
        let device_s = if long { batch.samples_s.iter().sum() } else { batch.span_s };
        if (0.8..1.05).contains(&(device_s / batch.host_s)) {
            return Ok(None);
        }
        tries += 1;
        if tries == CROSS_CHECK_TRIES {
            return Ok(Some(disagreement(device_s, batch.host_s)));
        }
    }
}

/// The value that a share `q` of `samples` lies below, interpolated; NaN if there are none.
pub fn quantile(samples: &[f64], q: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let place = q.clamp(0.0, 1.0) * last as f64;
    let low = sorted[place.floor() as usize];
    let high = sorted[place.ceil() as usize];
    low + (high - low) * place.fract()
}

/// The middle of `samples`; NaN if there are none.
pub fn median(samples: &[f64]) -> f64 {
    quantile(samples, 0.5)
}

/// The interquartile range of `samples`, as a share of their median.
pub fn spread(samples: &[f64]) -> f64 {
    (quantile(samples, 0.75) - quantile(samples, 0.25)) / median(samples)
}

/// Whether `samples` are spread so widely that their median should be marked.
pub fn is_noisy(samples: &[f64]) -> bool {
    spread(samples) > 0.05
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(median(&[9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(&[4.0, 1.0, 2.0, 3.0]), 2.5);
        assert_eq!(quantile(&[1.0, 2.0, 3.0, 4.0, 5.0], 0.75), 4.0);
    }

    #[test]
    fn impossible_readings_are_faults() {
        let fault = |spans: &[(u64, u64)]| plausible_batch(spans, 1e-3).err().unwrap_or_default();
        assert!(fault(&[(5, 5)]).contains("zero"));
        assert!(fault(&[(9, 5)]).contains("backwards"));
        assert!(fault(&[(0, 42_000_000)]).contains("4.200e-2 s"));
        assert_eq!(fault(&[(0, 900_000)]), "");
    }
}
