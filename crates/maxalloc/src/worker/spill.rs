//! Telling memory that has spilt to the host from a machine that is only busy.

use clcore::{Result, timing::median};

/// A bus is ten or more times slower than a device's own memory; remote NUMA nodes, about twice.
const SLOWER_BY: f64 = 4.0;
/// So many chunks in a row must be slow.
const PERSISTS_FOR: usize = 3;
/// The normal time is taken from the first chunks.
const BASELINE: usize = 16;
const RETRIES: usize = 3;

/// The first of the slow chunks, given the seconds that each chunk of one size took to read.
///
/// A suspicion is put to the test by `retime`, which reads a chunk again. Load on the machine
/// slows the first chunk as much as the suspects; a spill does not.
pub fn find(
    times_s: &[f64],
    mut retime: impl FnMut(usize) -> Result<f64>,
) -> Result<Option<usize>> {
    let first_suspect = times_s.len().saturating_sub(PERSISTS_FOR);
    // It takes two earlier chunks to say what is normal.
    if first_suspect < 2 {
        return Ok(None);
    }
    let normal = median(&times_s[..first_suspect.min(BASELINE)]);
    let slow = times_s.iter().rev().take_while(|&&time| time > SLOWER_BY * normal).count();
    if slow < PERSISTS_FOR {
        return Ok(None);
    }
    let mut control = f64::MAX;
    let mut suspect = f64::MAX;
    for _ in 0..RETRIES {
        for index in first_suspect..times_s.len() {
            control = control.min(retime(0)?);
            suspect = suspect.min(retime(index)?);
        }
    }
    Ok((suspect > SLOWER_BY * control).then_some(times_s.len() - slow))
}

#[cfg(test)]
mod tests {
    use super::find;

    const FALL: [f64; 8] = [1.0, 1.1, 0.9, 1.0, 1.0, 20.0, 22.0, 19.0];

    #[test]
    fn a_fall_that_lasts_is_a_spill() {
        assert_eq!(find(&FALL, |index| Ok(FALL[index])), Ok(Some(5)));
    }

    #[test]
    fn load_is_not_a_spill_whether_it_lasts_or_passes() {
        assert_eq!(find(&FALL, |_| Ok(20.0)), Ok(None));
        assert_eq!(find(&FALL, |_| Ok(1.0)), Ok(None));
    }

    #[test]
    fn spikes_raise_no_suspicion() {
        assert_eq!(find(&[1.0, 1.0, 30.0, 1.0, 30.0, 30.0], |_| unreachable!()), Ok(None));
    }
}
