//! Time that leaves out what the process spent stopped.

use std::{
    sync::{LazyLock, Mutex},
    thread,
    time::{Duration, Instant},
};

const TICK: Duration = Duration::from_millis(50);
/// No signal announces SIGSTOP, so a stop is known by the gap that it leaves between two ticks.
const SHORTEST_STOP: Duration = Duration::from_millis(500);

/// Measures how long the process has run. A stop of over half a second, by SIGSTOP or Ctrl-Z, is
/// left out. It is for durations that a user asks for, and is no timer for kernels.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    started: Duration,
}

impl Stopwatch {
    /// Starts from zero.
    pub fn start() -> Self {
        Self { started: running_time() }
    }

    /// The running time since the start.
    pub fn elapsed(&self) -> Duration {
        running_time() - self.started
    }
}

struct Clock {
    last_tick: Instant,
    running: Duration,
}

impl Clock {
    fn tick(&mut self, now: Instant) -> Duration {
        let gap = now - self.last_tick;
        self.last_tick = now;
        if gap < SHORTEST_STOP {
            self.running += gap;
        }
        self.running
    }
}

fn running_time() -> Duration {
    static CLOCK: LazyLock<Mutex<Clock>> = LazyLock::new(|| {
        thread::spawn(|| {
            loop {
                thread::sleep(TICK);
                running_time();
            }
        });
        Mutex::new(Clock { last_tick: Instant::now(), running: Duration::ZERO })
    });
    CLOCK.lock().expect("a tick does not panic").tick(Instant::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_of_six_seconds_is_left_out() {
        let start = Instant::now();
        let mut clock = Clock { last_tick: start, running: Duration::ZERO };
        let readings = [50, 100, 6100, 6150]
            .map(|millis| clock.tick(start + Duration::from_millis(millis)).as_millis());
        assert_eq!(readings, [50, 100, 100, 150]);
    }
}
