//! Sizing launches so that each stays far below a desktop watchdog's two seconds.

const FIRST_BYTES: u64 = 32 << 20;
const LEAST_BYTES: u64 = 4 << 20;
/// Until it is known that nothing has spilt, any launch may meet memory behind the slowest of
/// buses, one lane at 250 MB/s.
const CAUTIOUS_BYTES: u64 = 128 << 20;
const LONG_S: f64 = 0.25;
const GROWTH: u64 = 4;

/// The most that one launch covers, which follows the time that launches take.
#[derive(Clone, Copy)]
pub struct LaunchSize {
    pub bytes: u64,
    most_bytes: u64,
}

impl LaunchSize {
    pub const CAUTIOUS: Self = Self { bytes: FIRST_BYTES, most_bytes: CAUTIOUS_BYTES };

    /// For memory that is known to be all the device's own.
    pub fn unbounded(self) -> Self {
        Self { most_bytes: 1 << 30, ..self }
    }

    /// The size after launches of up to `largest_bytes` took `each_s` on average.
    pub fn after(self, largest_bytes: u64, each_s: f64) -> Self {
        let bytes = if each_s > LONG_S {
            let fitting = (largest_bytes as f64 * LONG_S / each_s) as u64;
            1 << fitting.max(LEAST_BYTES).ilog2()
        } else if largest_bytes == self.bytes && each_s * (GROWTH as f64) < LONG_S {
            self.most_bytes.min(self.bytes * GROWTH)
        } else {
            self.bytes
        };
        Self { bytes, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size after ten launches at this rate, none of which may take long.
    fn settle(mut size: LaunchSize, bytes_per_s: f64) -> LaunchSize {
        for _ in 0..10 {
            let each_s = size.bytes as f64 / bytes_per_s;
            assert!(each_s < 0.7, "{each_s} s at {bytes_per_s} B/s");
            size = size.after(size.bytes, each_s);
        }
        size
    }

    #[test]
    fn no_launch_is_long_on_a_slow_card_or_after_a_spill() {
        for rate in [50e6, 300e6, 2e9] {
            let size = settle(LaunchSize::CAUTIOUS.unbounded(), rate);
            assert!(size.bytes as f64 / rate <= LONG_S);
        }
        settle(settle(LaunchSize::CAUTIOUS, 3e12), 250e6);
    }

    #[test]
    fn a_fast_card_gets_large_launches() {
        assert_eq!(settle(LaunchSize::CAUTIOUS.unbounded(), 3e12).bytes, 1 << 30);
    }
}
