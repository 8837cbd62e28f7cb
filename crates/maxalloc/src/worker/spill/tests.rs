//! Simulated drivers, on simulated machines that are quiet or busy.

use clcore::random;

use super::*;

const PARTS: usize = 32;
const PART_BYTES: u64 = 8 << 20;
const FAST_S: f64 = 1e-3;

#[derive(Clone, Copy)]
enum Victim {
    Oldest,
    Lowest,
    Random,
}

struct Simulated {
    on_host: Vec<usize>,
    /// How many parts the device has room for, if it pages.
    room: usize,
    victim: Victim,
    resident: Vec<usize>,
    /// The percentage of reads that load delays.
    noise: u32,
    seed: u32,
    draws: u64,
}

impl Simulated {
    fn new(noise: u32, seed: u32) -> Self {
        let victim = Victim::Oldest;
        Self { on_host: vec![], room: PARTS, victim, resident: vec![], noise, seed, draws: 0 }
    }

    fn draw(&mut self, below: u32) -> u32 {
        self.draws += 1;
        random::word(self.draws, self.seed) % below
    }

    fn misses(&mut self, part: usize) -> bool {
        if self.resident.contains(&part) {
            return false;
        }
        if self.resident.len() == self.room {
            let place = match self.victim {
                Victim::Oldest => 0,
                Victim::Lowest => (0..self.room).min_by_key(|&n| self.resident[n]).unwrap(),
                Victim::Random => self.draw(self.room as u32) as usize,
            };
            self.resident.remove(place);
        }
        self.resident.push(part);
        true
    }

    fn spilt_parts(mut self) -> usize {
        let mut pace = Pace::new(false);
        pace.note(PART_BYTES, FAST_S);
        let mut pass = || (0..PARTS).map(|part| self.time(part).unwrap()).collect::<Vec<_>>();
        // The first pass is the filling.
        pass();
        let times_s = pass();
        (find(&mut self, pace, &times_s, Extent::All).unwrap() / PART_BYTES) as usize
    }
}

impl Reader for Simulated {
    fn bytes(&self, _: usize) -> u64 {
        PART_BYTES
    }

    fn time(&mut self, part: usize) -> Result<f64> {
        let is_slow = self.on_host.contains(&part) || self.misses(part);
        Ok(self.time_control(part)? + if is_slow { 10.0 * FAST_S } else { 0.0 })
    }

    fn time_control(&mut self, _: usize) -> Result<f64> {
        let delay = if self.draw(100) < self.noise { 4 + self.draw(30) } else { 0 };
        Ok(FAST_S * f64::from(1 + delay))
    }
}

#[test]
fn load_is_no_spill_however_heavy() {
    for noise in [0, 10, 30, 50, 70, 90, 100] {
        for seed in 0..200 {
            assert_eq!(Simulated::new(noise, seed).spilt_parts(), 0, "{noise}%, seed {seed}");
        }
    }
}

#[test]
fn parts_on_the_host_are_counted_wherever_they_lie() {
    for on_host in [vec![0], vec![13], vec![30, 31], (0..20).collect(), (0..PARTS).collect()] {
        for noise in [0, 20] {
            let device = Simulated { on_host: on_host.clone(), ..Simulated::new(noise, 1) };
            assert_eq!(device.spilt_parts(), on_host.len(), "{noise}%");
        }
    }
}

#[test]
fn paging_is_measured_whatever_is_evicted() {
    let cases = [(Victim::Oldest, 20), (Victim::Lowest, 20), (Victim::Random, 0)];
    for (victim, noise) in cases {
        for room in [1, 16, 31] {
            let device = Simulated { room, victim, ..Simulated::new(noise, 1) };
            assert_eq!(device.spilt_parts(), PARTS - room, "{noise}%, room for {room}");
        }
    }
}

#[test]
fn memory_that_is_slower_than_a_cache_has_not_spilt() {
    let mut pace = Pace::new(false);
    pace.note(2_000_000_000, 1e-3);
    assert!(!pace.is_slow(288_000_000, 1e-3));
    assert!(pace.is_slow(25_000_000, 1e-3));
}
