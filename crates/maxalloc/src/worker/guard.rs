//! Keeping the host from swapping.

use clcore::{DeviceKind, Limits, host};

/// What the host had free at the start.
#[derive(Clone, Copy)]
pub struct Host {
    pub spare_bytes: u64,
    /// Whether the system said so. If not, the figure is a cautious guess that never falls.
    pub is_known: bool,
}

impl Host {
    pub fn now() -> Self {
        match host::available_bytes() {
            Some(spare_bytes) => Self { spare_bytes, is_known: true },
            None => Self { spare_bytes: host::spare_bytes(), is_known: false },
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
    shares_host_memory: bool,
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
        let share_bytes = host.spare_bytes / 4 * 3;
        let is_the_host = matches!(kind, DeviceKind::Cpu | DeviceKind::Simulator);
        let cap_bytes = match (shares_host_memory, host.is_known) {
            (true, false) => Some(share_bytes),
            (false, false) => Some(global_bytes.saturating_add(share_bytes)),
            // An integrated GPU may have memory set aside that the host does not count as its own.
            (_, true) => (shares_host_memory && is_the_host).then_some(share_bytes),
        };
        // Under a cap the floor is a little lower, since the driver needs some memory too.
        let floor_bytes = host.spare_bytes / if cap_bytes.is_some() { 5 } else { 4 };
        Self { cap_bytes, floor_bytes, shares_host_memory }
    }

    /// Whether `bytes` more may be taken now.
    pub fn allows(&self, bytes: u64) -> bool {
        self.allows_with(host::spare_bytes(), bytes)
    }

    fn allows_with(&self, spare_bytes: u64, bytes: u64) -> bool {
        // A card should take nothing from the host, but is watched because one that spills does.
        let taken_bytes = if self.shares_host_memory { bytes } else { 0 };
        spare_bytes >= self.floor_bytes.saturating_add(taken_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GB: u64 = 1_000_000_000;

    /// The gigabytes that a GPU of 96 gets beside a host of 32, if the first `own` are not the host's.
    fn taken(is_known: bool, is_shared: bool, own: u64) -> u64 {
        let host = Host { spare_bytes: 32 * GB, is_known };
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
}
