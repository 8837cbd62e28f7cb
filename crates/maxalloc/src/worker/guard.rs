//! Keeping the host from swapping.

use clcore::{DeviceKind, Limits, host};
use serde::{Deserialize, Serialize};

/// What the host had free at the start, and how many devices draw on that.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Host {
    pub spare_bytes: u64,
    /// Whether the system said so. If not, the figure is a cautious guess that never falls.
    pub is_known: bool,
    /// The devices that run at the same time.
    pub devices: u64,
}

impl Host {
    pub fn now(devices: u64) -> Self {
        match host::available_bytes() {
            Some(spare_bytes) => Self { spare_bytes, is_known: true, devices },
            None => Self { spare_bytes: host::spare_bytes(), is_known: false, devices },
        }
    }
}

/// What a job may take from the host on one device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guard {
    /// The most that may be held, where watching the host cannot tell more.
    pub cap_bytes: Option<u64>,
    /// The host must keep this much free.
    floor_bytes: u64,
    /// The most that the host loses for each byte that this device takes. It is more than one beside
    /// other devices, which may see the same free memory and take from it at the same moment.
    cost_to_host: u64,
}

impl Guard {
    pub fn new(host: Host, limits: &Limits) -> Self {
        Self::for_device(host, limits.kind, limits.shares_host_memory, limits.global_bytes)
    }

    fn for_device(
        host: Host,
        kind: DeviceKind,
        shares_host_memory: bool,
        global_bytes: u64,
    ) -> Self {
        let share_bytes = host.spare_bytes / 4 * 3 / host.devices;
        let is_the_host = matches!(kind, DeviceKind::Cpu | DeviceKind::Simulator);
        let cap_bytes = match (shares_host_memory, host.is_known) {
            (true, false) => Some(share_bytes),
            (false, false) => Some(global_bytes.saturating_add(share_bytes)),
            // An integrated GPU may have memory set aside that the host does not count as its own.
            (_, true) => (shares_host_memory && is_the_host).then_some(share_bytes),
        };
        let has_lower_floor = match host.devices {
            // Under a cap the driver needs some memory too.
            1 => cap_bytes.is_some(),
            // A card must not be stopped by neighbours that have filled the host down to their floor.
            _ => !shares_host_memory,
        };
        let floor_bytes = host.spare_bytes / if has_lower_floor { 5 } else { 4 };
        let cost_to_host = if shares_host_memory { host.devices } else { 0 };
        Self { cap_bytes, floor_bytes, cost_to_host }
    }

    /// Whether `bytes` more may be taken now.
    pub fn allows(&self, bytes: u64) -> bool {
        self.allows_with(host::spare_bytes(), bytes)
    }

    fn allows_with(&self, spare_bytes: u64, bytes: u64) -> bool {
        // A card should take nothing from the host, but is watched because one that spills does.
        let taken_bytes = bytes.saturating_mul(self.cost_to_host);
        spare_bytes >= self.floor_bytes.saturating_add(taken_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GB: u64 = 1_000_000_000;

    /// The gigabytes that a GPU of 96 gets beside a host of 32, if the first `own` are not the host's.
    fn taken(is_known: bool, is_shared: bool, own: u64) -> u64 {
        let host = Host { spare_bytes: 32 * GB, is_known, devices: 1 };
        let guard = Guard::for_device(host, DeviceKind::Gpu, is_shared, 96 * GB);
        let spare = |held: u64| 32 - if is_known { held.saturating_sub(own) } else { 0 };
        let may_go_on = |&held: &u64| {
            guard.cap_bytes.is_none_or(|cap| held * GB < cap)
                && guard.allows_with(spare(held) * GB, GB)
        };
        (0..1000).take_while(may_go_on).count() as u64
    }

    #[test]
    fn a_carve_out_is_taken_whole_and_the_host_keeps_a_quarter() {
        assert_eq!(taken(true, true, 96), 96 + 24);
        assert_eq!(taken(true, true, 0), 24);
    }

    #[test]
    fn a_host_that_cannot_be_watched_sets_a_cap() {
        assert_eq!(taken(false, true, 0), 24);
        assert_eq!(taken(false, false, 96), 96 + 24);
    }

    /// The gigabytes that each device of 96 gets beside a host of 32, when all look at the host
    /// and then take one at the same moment. A device is its kind and whether it shares.
    fn taken_together(is_known: bool, devices: &[(DeviceKind, bool)]) -> Vec<u64> {
        let host = Host { spare_bytes: 32 * GB, is_known, devices: devices.len() as u64 };
        let mut held = vec![0; devices.len()];
        let mut spare = 32;
        for _ in 0..96 {
            let seen = if is_known { spare } else { 32 };
            for (held, &(kind, is_shared)) in held.iter_mut().zip(devices) {
                let guard = Guard::for_device(host, kind, is_shared, 96 * GB);
                if guard.cap_bytes.is_none_or(|cap| *held * GB < cap)
                    && guard.allows_with(seen * GB, GB)
                {
                    *held += 1;
                    spare -= u64::from(is_shared);
                }
            }
        }
        held
    }

    #[test]
    fn devices_together_take_no_more_than_one_and_a_card_is_not_cut() {
        let cpu = (DeviceKind::Cpu, true);
        let integrated = (DeviceKind::Gpu, true);
        let card = (DeviceKind::Gpu, false);
        for is_known in [true, false] {
            assert_eq!(taken_together(is_known, &[cpu, cpu]), [12, 12]);
            assert_eq!(taken_together(is_known, &[cpu, integrated, integrated]), [8, 8, 8]);
            assert_eq!(taken_together(is_known, &[card; 8]), [96; 8]);
        }
        assert_eq!(taken_together(true, &[integrated; 5]), [4; 5]);
        assert_eq!(taken_together(true, &[integrated, card]), [23, 96]);
    }
}
