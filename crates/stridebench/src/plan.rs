//! What to measure, and how large to make it on a given device.

use clcore::{DeviceKind, Limits};
use serde::{Deserialize, Serialize};

use crate::{
    element::Element,
    report::{Operation, Sweep},
};

/// Sizes are multiples of the largest element, which is also the usual cache line.
const GRANULE_BYTES: u64 = 128;
pub const SMALLEST_BYTES: u64 = 4096;
const MAX_STRIDES: usize = 1024;
const MAX_STRIDE: u64 = 1 << 20;
/// The chase and the cache kernel count in 32 bits, which keeps address arithmetic out of a
/// latency or a first-level bandwidth.
const MAX_FOOTPRINT_BYTES: u64 = 8 << 30;
pub const CLASSIC_ELEMENTS: u64 = 1_000_000;
pub const CLASSIC_STRIDES: u64 = 32;
pub const CLASSIC_LAUNCHES: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub sweeps: Vec<Sweep>,
    pub strides: Vec<u64>,
    pub element: Element,
    pub operation: Operation,
    pub size_bytes: Option<u64>,
    pub classic: bool,
}

/// Reads `1,2,8-16`. The result is sorted, without repeats.
pub fn parse_strides(text: &str) -> Result<Vec<u64>, String> {
    let stride = |part: &str| {
        let number = part.trim().parse().ok().filter(|stride| (1..=MAX_STRIDE).contains(stride));
        number.ok_or(format!("'{part}' is not a stride from 1 to {MAX_STRIDE}"))
    };
    let mut strides = std::collections::BTreeSet::new();
    for part in text.split(',') {
        let (first, last) =
            part.split_once('-').filter(|(first, _)| !first.is_empty()).unwrap_or((part, part));
        let (first, last) = (stride(first)?, stride(last)?);
        if first > last {
            return Err(format!("the range {part} runs backwards"));
        }
        strides.extend((first..=last).take(MAX_STRIDES + 1));
        if strides.len() > MAX_STRIDES {
            return Err(format!("the limit is {MAX_STRIDES} strides"));
        }
    }
    Ok(strides.into_iter().collect())
}

/// The reported cache may be the wrong level by a factor of ten or more, hence the floor.
pub fn beyond_cache_bytes(limits: &Limits) -> u64 {
    limits.cache_bytes.saturating_mul(4).max(if limits.kind == DeviceKind::Cpu {
        128 << 20
    } else {
        256 << 20
    })
}

impl Request {
    /// The size that `sweep` would like: of each array, or its largest footprint or transfer.
    pub fn wanted_bytes(&self, sweep: Sweep, limits: &Limits) -> u64 {
        let beyond = beyond_cache_bytes(limits);
        // At stride 32, a walk of floats touches half of each array's cache lines.
        let strided = if self.operation.arrays() == 1 { 2 * beyond } else { beyond };
        let planned = match (sweep, limits.kind, limits.shares_host_memory) {
            _ if self.classic => return 4 * CLASSIC_ELEMENTS * CLASSIC_STRIDES,
            (_, DeviceKind::Simulator, _) => 8 << 10,
            (Sweep::Transfer, ..) => 64 << 20,
            (Sweep::Stride | Sweep::Offset, _, true) => strided,
            (_, _, true) => 2 * beyond,
            // On a card that moves terabytes a second, a launch must last a millisecond or so for
            // its start and end not to count. Smaller cards are slower in proportion.
            (Sweep::Stream, ..) => (limits.global_bytes / 8).min(4 << 30).max(beyond),
            (Sweep::Stride | Sweep::Offset, ..) => {
                (limits.global_bytes / 16).min(2 << 30).max(strided)
            }
            _ => 4 * beyond,
        };
        self.size_bytes.unwrap_or(planned)
    }

    /// The most that `sweep` may have, given what the host can spare.
    pub fn allowed_bytes(&self, sweep: Sweep, limits: &Limits, host_bytes: Option<u64>) -> u64 {
        let (arrays, most) = match sweep {
            Sweep::Cache | Sweep::Latency => (1, MAX_FOOTPRINT_BYTES),
            _ => (3, u64::MAX),
        };
        let uses_host = limits.shares_host_memory || sweep == Sweep::Transfer;
        let host = host_bytes.filter(|_| uses_host).unwrap_or(u64::MAX);
        (limits.global_bytes.min(host) / 4 * 3 / arrays).min(limits.max_buffer_bytes).min(most)
    }
}

pub fn whole_granules(bytes: u64) -> u64 {
    bytes / GRANULE_BYTES * GRANULE_BYTES
}

/// The bytes of cache that `count` elements of one array occupy, `pitch_bytes` apart.
pub fn touched_bytes(count: u64, element_bytes: u64, pitch_bytes: u64) -> u64 {
    count * pitch_bytes.min(element_bytes.max(64))
}

/// From 4 KiB to `most`, in `per_doubling` even steps.
pub fn footprints(most: u64, per_doubling: u64) -> Vec<u64> {
    let doublings = (0..40).map(|shift| SMALLEST_BYTES << shift);
    let all = doublings
        .flat_map(|base| (0..per_doubling).map(move |step| base + base / per_doubling * step));
    all.take_while(|&bytes| bytes <= most).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lists_and_ranges_combine() {
        assert_eq!(parse_strides("8-10, 1,2,9"), Ok(vec![1, 2, 8, 9, 10]));
        for (text, fault) in [
            ("0", "'0'"),
            ("-1", "'-1'"),
            ("1,,2", "''"),
            ("9-2", "backwards"),
            ("1-5000", "limit"),
        ] {
            assert!(parse_strides(text).unwrap_err().contains(fault), "{text}");
        }
    }

    #[test]
    fn footprints_rise_evenly_within_each_doubling() {
        assert_eq!(footprints(12 << 10, 4), [4096, 5120, 6144, 7168, 8192, 10240, 12288]);
    }

    proptest! {
        #![proptest_config(testkit::seeded())]

        #[test]
        fn a_list_reads_back(strides in prop::collection::btree_set(1..=MAX_STRIDE, 1..50)) {
            let text: Vec<_> = strides.iter().rev().map(u64::to_string).collect();
            prop_assert_eq!(parse_strides(&text.join(",")), Ok(Vec::from_iter(strides)));
        }

        #[test]
        fn whatever_is_accepted_is_within_the_limits(text in "[0-9, -]{0,24}") {
            let strides = parse_strides(&text).unwrap_or(vec![1]);
            prop_assert!(strides.len() <= MAX_STRIDES && strides[0] >= 1 && strides[strides.len() - 1] <= MAX_STRIDE);
        }
    }
}
