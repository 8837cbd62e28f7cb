//! The buffers held on a real device, and the figures that follow from them.

use std::time::Instant;

use clcore::{Error, Result, host, units, worker::Sink};

use super::{
    Event,
    pattern::{Fill, Kind, Step},
    search::{Attempt, Memory, Refusal},
    spill,
    sweeper::{Chunk, Slice, Sweeper},
    tally::Faults,
};
use crate::report::Figures;

/// In a smaller chunk the time to read is mostly the time to launch.
const SMALLEST_TIMED_CHUNK: u64 = 4 << 20;

pub struct Pool<'a> {
    pub chunks: Vec<Chunk>,
    pub sweeper: Sweeper,
    pub figures: Figures,
    pub sink: &'a Sink<Event>,
    /// How many of the chunks are written.
    filled: usize,
    /// The host must keep this much free.
    host_floor_bytes: u64,
    /// Changes whenever the pool is emptied, so that old contents cannot pass for new.
    fill: Fill,
    read_times_s: Vec<f64>,
    /// Wrong data seen while timing, in case the final check does not see it again.
    early_faults: Option<Faults>,
}

/// Any code from the driver is a refusal: there is no agreement on which means "full".
fn refusal<T>(result: Result<T>) -> Result<std::result::Result<T, Refusal>> {
    match result {
        Err(error @ Error::Call { .. }) => Ok(Err(Refusal::Driver(error))),
        other => other.map(Ok),
    }
}

fn end_of(chunks: &[Chunk]) -> u64 {
    chunks.last().map_or(0, |chunk| chunk.origin_bytes + chunk.buffer.bytes())
}

impl<'a> Pool<'a> {
    pub fn new(
        sweeper: Sweeper,
        figures: Figures,
        host_floor_bytes: u64,
        sink: &'a Sink<Event>,
    ) -> Self {
        let fill = Fill::new(figures.seed);
        Self {
            chunks: Vec::new(),
            sweeper,
            figures,
            sink,
            filled: 0,
            host_floor_bytes,
            fill,
            read_times_s: Vec::new(),
            early_faults: None,
        }
    }

    /// Sends the figures to the parent, where they outlive a crash.
    pub fn publish(&self) {
        self.sink.emit(self.figures.clone());
    }

    pub fn held_bytes(&self) -> u64 {
        end_of(&self.chunks[..self.filled])
    }

    pub fn empty(&mut self) -> Result<()> {
        self.filled = 0;
        self.read_times_s.clear();
        self.fill.parameter = clcore::random::word(1, self.fill.parameter);
        self.drop_unfilled()
    }

    /// Reads back every chunk, now that all are written. Returns the bytes of the sound ones.
    pub fn verify(&mut self, during: &str) -> Result<u64> {
        let errors_before = self.figures.error_count;
        let mut sound = 0;
        for index in 0..self.filled {
            let chunk = &self.chunks[index];
            let share = chunk.origin_bytes as f64 / self.held_bytes() as f64;
            let found = self.check(index, || self.sink.progress(share, "reading back"))?;
            if found.is_empty() {
                sound += chunk.buffer.bytes();
            }
            for faults in found {
                faults.add_to(&mut self.figures, during);
            }
        }
        if let Some(faults) =
            self.early_faults.take().filter(|_| self.figures.error_count == errors_before)
        {
            faults.add_to(&mut self.figures, during);
        }
        Ok(sound)
    }

    /// Whether one buffer of this size can be created, written and read back right.
    pub fn holds_one(&mut self, bytes: u64) -> Result<bool> {
        self.empty()?;
        self.sink.progress(0.0, &format!("trying one buffer of {}", units::decimal(bytes)));
        Ok(self.add_chunk(bytes)?.is_ok()
            && self.write_next()?.is_ok()
            && self.verify("the largest buffer")? == bytes)
    }

    /// The faults in one chunk; empty if it is sound.
    fn check(&self, index: usize, before_each_batch: impl Fn()) -> Result<Vec<Faults>> {
        let mut found = Vec::new();
        for batch in self.sweeper.batches(&self.chunks[index..=index], false) {
            before_each_batch();
            found.push(self.sweeper.run(&batch, &Step::check(Kind::Random, self.fill))?);
        }
        found.retain(|faults| faults.count > 0);
        Ok(found)
    }

    fn time_reading(&mut self, index: usize) -> Result<f64> {
        let start = Instant::now();
        let found = self.check(index, || ())?;
        self.early_faults = self.early_faults.take().or(found.into_iter().next());
        Ok(start.elapsed().as_secs_f64())
    }

    fn add_chunk(&mut self, bytes: u64) -> Attempt {
        let index = self.chunks.len();
        let origin_bytes = end_of(&self.chunks);
        let created = refusal(self.sweeper.session.buffer(bytes))?;
        Ok(created.map(|buffer| self.chunks.push(Chunk { buffer, index, origin_bytes })))
    }

    fn write_next(&mut self) -> Attempt {
        let chunk = &self.chunks[self.filled..=self.filled];
        let shared = self.sweeper.session.limits().shares_host_memory;
        let mut written = chunk[0].origin_bytes;
        for batch in self.sweeper.batches(chunk, false) {
            // A discrete device should take nothing from the host, but a driver that spills does,
            // so it is watched after every launch.
            for slices in batch.chunks(if shared { batch.len() } else { 1 }) {
                let bytes: u64 = slices.iter().map(Slice::bytes).sum();
                let needed = self.host_floor_bytes + if shared { bytes } else { 0 };
                if host::available_bytes().is_some_and(|available| available < needed) {
                    return Ok(Err(Refusal::HostMemory));
                }
                if let Err(refused) =
                    refusal(self.sweeper.run(slices, &Step::write(Kind::Random, self.fill)))?
                {
                    return Ok(Err(refused));
                }
                written += bytes;
                let share = written as f64 / self.figures.cap_bytes as f64;
                self.sink.progress(share, &format!("filled {}", units::decimal(written)));
            }
        }
        self.filled += 1;
        Ok(Ok(()))
    }
}

impl Memory for Pool<'_> {
    fn create(&mut self, bytes: u64) -> Attempt {
        let attempt = self.add_chunk(bytes)?;
        self.figures.allocated_bytes = self.figures.allocated_bytes.max(end_of(&self.chunks));
        self.publish();
        Ok(attempt)
    }

    fn fill_next(&mut self) -> Attempt {
        let attempt = self.write_next()?;
        self.figures.accessed_bytes = self.held_bytes();
        self.publish();
        Ok(attempt)
    }

    fn drop_unfilled(&mut self) -> Result<()> {
        // The queue first: it may be broken, or still hold commands on these buffers.
        self.sweeper.session.recover()?;
        self.chunks.truncate(self.filled);
        Ok(())
    }

    fn has_spilled(&mut self) -> Result<bool> {
        let newest = self.filled - 1;
        let bytes = self.chunks[newest].buffer.bytes();
        if bytes < SMALLEST_TIMED_CHUNK || bytes != self.chunks[0].buffer.bytes() {
            return Ok(false);
        }
        let time_s = self.time_reading(newest)?;
        let mut times_s = std::mem::take(&mut self.read_times_s);
        times_s.push(time_s);
        let first_slow = spill::find(&times_s, |index| self.time_reading(index))?;
        self.read_times_s = times_s;
        self.figures.spill_from_bytes = first_slow.map(|index| self.chunks[index].origin_bytes);
        Ok(first_slow.is_some())
    }
}
