//! Telling memory that has spilt to the host from a machine that is only busy.
//!
//! Some drivers leave a buffer on the host, where it is always slow. Others page buffers in and
//! out, so that each is slow when its turn comes and fast just afterwards. Noise only ever adds
//! time, so one fast read clears a suspect, while it takes many fast reads of a control, in between
//! the suspect's slow ones, to convict it. Load slows both alike.

use clcore::Result;

/// A bus is ten or more times slower than a device's own memory; remote NUMA nodes, about twice.
const SLOWER_BY: f64 = 4.0;
/// A shorter read is mostly the time to launch it.
const SHORTEST_SLOW_S: f64 = 200e-6;
/// The reads of a control that must beat a suspect's best. By chance, each is a toss of a coin.
const PROOF: usize = 20;
/// As many, once a spill is certain and only its size is in question.
const FURTHER_PROOF: usize = 10;
/// A trial is given up after this many reads, if few of them have been evidence.
const PATIENCE: usize = 12;
const MOST_PASSES: usize = 48;

/// The memory that is held, cut into parts that can be timed.
pub trait Reader {
    fn bytes(&self, part: usize) -> u64;
    /// The seconds that reading the part takes.
    fn time(&mut self, part: usize) -> Result<f64>;
    /// The seconds that reading as much from memory that is likely the device's own takes.
    fn time_control(&mut self, part: usize) -> Result<f64>;
}

/// How fast the device's own memory has been seen to be.
#[derive(Clone, Copy)]
pub struct Pace {
    best_bytes_per_s: f64,
    /// Nothing that has spilt is this fast, however much faster a cache may be.
    spilt_bytes_per_s: f64,
}

impl Pace {
    pub fn new(shares_host_memory: bool) -> Self {
        // A card spills over its bus. Memory that is the host's already can only go to swap.
        let spilt_bytes_per_s = if shares_host_memory { 10e9 } else { 100e9 };
        Self { best_bytes_per_s: 0.0, spilt_bytes_per_s }
    }

    pub fn note(&mut self, bytes: u64, time_s: f64) {
        self.best_bytes_per_s = self.best_bytes_per_s.max(bytes as f64 / time_s);
    }

    pub fn is_slow(&self, bytes: u64, time_s: f64) -> bool {
        let rate = bytes as f64 / time_s;
        time_s > SHORTEST_SLOW_S
            && rate < self.spilt_bytes_per_s
            && rate * SLOWER_BY < self.best_bytes_per_s
    }
}

/// The reads of one suspect and of its control.
#[derive(Clone)]
struct Trial {
    best_s: f64,
    controls_s: Vec<f64>,
}

impl Trial {
    const NEW: Self = Self { best_s: f64::MAX, controls_s: Vec::new() };

    fn evidence(&self) -> usize {
        self.controls_s.iter().filter(|&&control| SLOWER_BY * control < self.best_s).count()
    }

    fn is_hopeless(&self) -> bool {
        self.controls_s.len() >= PATIENCE && 8 * self.evidence() < self.controls_s.len()
    }
}

/// The best time of a part that is not slow for good, or `None` for one that is.
fn retime(reader: &mut impl Reader, pace: Pace, part: usize, proof: usize) -> Result<Option<f64>> {
    let mut trial = Trial::NEW;
    while trial.evidence() < proof {
        // Each is read twice, since the first read may have to page it in.
        for _ in 0..2 {
            trial.best_s = trial.best_s.min(reader.time(part)?);
            if !pace.is_slow(reader.bytes(part), trial.best_s) || trial.is_hopeless() {
                return Ok(Some(trial.best_s));
            }
        }
        for _ in 0..2 {
            trial.controls_s.push(reader.time_control(part)?);
        }
    }
    Ok(None)
}

/// Whether the part is slow however often it is read.
pub fn stays_slow(reader: &mut impl Reader, pace: Pace, part: usize) -> Result<bool> {
    Ok(retime(reader, pace, part, PROOF)?.is_none())
}

/// Whether `parts` push each other out of the device when they are read in turn. Each one's control
/// is a second read of itself.
fn are_paged(reader: &mut impl Reader, pace: Pace, parts: &[usize]) -> Result<bool> {
    let mut trials = vec![Trial::NEW; parts.len()];
    let mut slow_first = 0;
    let mut slow_second = 0;
    for _ in 0..MOST_PASSES {
        let mut missed = false;
        for (&part, trial) in parts.iter().zip(&mut trials) {
            let bytes = reader.bytes(part);
            let first_s = reader.time(part)?;
            let second_s = reader.time(part)?;
            let is_far_slower = |a, b| pace.is_slow(bytes, a) && a > SLOWER_BY * b;
            missed |= pace.is_slow(bytes, first_s);
            slow_first += usize::from(is_far_slower(first_s, second_s));
            slow_second += usize::from(is_far_slower(second_s, first_s));
            trial.best_s = trial.best_s.min(first_s);
            trial.controls_s.push(second_s);
        }
        // Whatever the driver evicts, what does not fit misses at least once in every pass.
        if !missed {
            return Ok(false);
        }
        let evidence: Vec<usize> = (parts.iter().zip(&trials))
            .filter(|&(&part, trial)| pace.is_slow(reader.bytes(part), trial.best_s))
            .filter(|(_, trial)| !trial.is_hopeless())
            .map(|(_, trial)| trial.evidence())
            .collect();
        let one_always_misses = evidence.iter().any(|&reads| reads >= PROOF);
        let most_always_miss = evidence.iter().sum::<usize>() >= PROOF + 2 * parts.len();
        // Misses that move about can only be told from noise where there is none.
        let passes = trials[0].controls_s.len();
        let only_first_reads_miss = passes >= PROOF && slow_first >= passes && slow_second == 0;
        if one_always_misses || most_always_miss || only_first_reads_miss {
            return Ok(true);
        }
        if evidence.is_empty() && (slow_second > 0 || slow_first < passes) {
            return Ok(false);
        }
    }
    Ok(false)
}

/// How much [`find`] is to learn.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    All,
    /// Only whether there is a spill.
    Any,
}

/// The bytes that are not in the device's own memory, given what each part took in one pass over all.
pub fn find(reader: &mut impl Reader, pace: Pace, times_s: &[f64], extent: Extent) -> Result<u64> {
    let mut spilt_bytes = 0;
    let mut others = Vec::new();
    let mut may_be_paged = false;
    for (part, &time_s) in times_s.iter().enumerate() {
        if pace.is_slow(reader.bytes(part), time_s) {
            let proof = if spilt_bytes == 0 { PROOF } else { FURTHER_PROOF };
            let Some(best_s) = retime(reader, pace, part, proof)? else {
                spilt_bytes += reader.bytes(part);
                if extent == Extent::Any {
                    return Ok(spilt_bytes);
                }
                continue;
            };
            may_be_paged |= time_s > SLOWER_BY * best_s;
        }
        others.push(part);
    }
    if !may_be_paged || !are_paged(reader, pace, &others)? {
        return Ok(spilt_bytes);
    }
    // Drivers evict the oldest first, so the newest are the ones to try.
    let newest = |count: usize| &others[others.len() - count..];
    let mut fitting = 0;
    let mut too_many = others.len();
    while extent == Extent::All && too_many - fitting > 1 {
        let count = fitting.midpoint(too_many);
        // The first pass finds what the last trial left on the device, and so proves nothing.
        newest(count).iter().try_for_each(|&part| reader.time(part).map(drop))?;
        if are_paged(reader, pace, newest(count))? { too_many = count } else { fitting = count }
    }
    Ok(spilt_bytes
        + others[..others.len() - fitting].iter().map(|&part| reader.bytes(part)).sum::<u64>())
}

#[cfg(test)]
mod tests;
