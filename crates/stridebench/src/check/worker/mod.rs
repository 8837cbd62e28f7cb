//! The worker's side of `check`: transfers, a steady load, and the card's own account of itself.

mod nvml;
mod sysfs;

use std::time::Duration;

use clcore::{
    DeviceKind, Error, Result,
    timing::median,
    units::{self, significant},
    worker::{Sink, Stopwatch},
};
use serde::{Deserialize, Serialize};

use nvml::Nvml;

use super::{
    report::{Array, Card, Sample},
    yardstick::steady_share,
};
use crate::{
    element::{Element, Scalar},
    operation::Operation,
    plan::{self, Buffers},
    sweeps::{stream, transfer},
    worker::{Bench, Event, Probe, SMALLEST_RETRY_BYTES, arrays::Auditor, shapes, walk::Workspace},
};

/// Long enough for a card to leave its idle clocks.
const SHORT_LOAD_S: f64 = 0.3;
const SHORTEST_SAMPLE_S: f64 = 0.05;
const FEWEST_SAMPLES: usize = 3;
/// However long the load lasts, so that a result stays small.
const MOST_SAMPLES: f64 = 100.0;
/// A link reaches its full rate well below this size.
const TRANSFER_BYTES: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub duration: Option<Duration>,
    pub size_bytes: Option<u64>,
    /// This device's share of what the host can spare.
    pub host_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Reading {
    /// Sent again whenever it may have changed.
    Card(Card),
    /// In GB/s, to the device and back.
    Transfers([f64; 2]),
    Array(Array),
    Sample(Sample),
}

struct Examination<'a> {
    order: &'a Order,
    sink: &'a Sink<Event>,
    nvml: Option<Nvml>,
    probe: Option<Probe>,
}

impl Order {
    pub fn run(&self, mut bench: Bench, sink: &Sink<Event>) -> Result<()> {
        bench.set_progress(0.0, "starting".into());
        let device = sink.identity().expect("the job has a device");
        let nvml = Nvml::open(device);
        let mut card = nvml.as_ref().map(Nvml::card).unwrap_or_default();
        sink.emit(Event::Check(Reading::Card(card.clone())));
        let exam = Examination { order: self, sink, nvml, probe: Probe::new(&bench)? };
        exam.look_for_other_work(&bench)?;

        exam.transfer(&mut bench)?;
        // An idle card slows its link down, so now is the time to look at it.
        card.link = exam.nvml.as_ref().and_then(Nvml::link);
        card.link = card.link.or_else(|| sysfs::link(device.pci.as_deref()?));
        exam.emit(Reading::Card(card.clone()));

        let loaded = exam.load_largest_array(&mut bench);
        // The load may have added to the count of errors, above all if it failed.
        if let Some(nvml) = &exam.nvml {
            exam.emit(Reading::Card(Card { link: card.link, ..nvml.card() }));
        }
        loaded.and_then(|()| exam.look_for_other_work(&bench))
    }
}

impl Examination<'_> {
    fn emit(&self, reading: Reading) {
        self.sink.emit(Event::Check(reading));
    }

    fn look_for_other_work(&self, bench: &Bench) -> Result<()> {
        if let Some(probe) = &self.probe {
            self.sink.emit(Event::Busy(probe.finds_busy(bench)?));
        }
        Ok(())
    }

    /// The size that `buffers` get on this device.
    fn size(&self, bench: &Bench, buffers: Buffers) -> u64 {
        let limits = bench.session.limits();
        let wanted = buffers.chosen_bytes(limits, self.order.size_bytes);
        let allowed = buffers.allowed_bytes(limits, self.order.host_bytes);
        plan::whole_granules(wanted.min(allowed)).max(plan::SMALLEST_BYTES)
    }

    fn transfer(&self, bench: &mut Bench) -> Result<()> {
        bench.set_progress(0.0, "transfers".into());
        let buffers = Buffers {
            wanted_bytes: TRANSFER_BYTES,
            count: 2,
            most_bytes: TRANSFER_BYTES,
            on_host: true,
        };
        let auditor = Auditor::new(bench, Scalar::Int)?;
        match transfer::pinned_gb_per_s(bench, &auditor, self.size(bench, buffers)) {
            Ok(rates) => self.emit(Reading::Transfers(rates)),
            // Some working drivers cannot copy into pinned memory.
            Err(error @ Error::Call { .. }) => {
                bench.note(format!("pinned transfers were not measured: {error}"));
                drop(auditor);
                bench.session.recover()?;
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Halves the array whenever the driver refuses it.
    fn load_largest_array(&self, bench: &mut Bench) -> Result<()> {
        let wanted_bytes = stream::array_bytes(bench.session.limits());
        let buffers = Buffers { wanted_bytes, count: 1, most_bytes: u64::MAX, on_host: false };
        let first_bytes = self.size(bench, buffers);
        let mut bytes = first_bytes;
        loop {
            let refusal = match Workspace::to_read(Auditor::new(bench, Scalar::Int)?, bench, bytes)
            {
                Ok(space) => {
                    let cached = bytes < bench.session.limits().beyond_cache_bytes();
                    self.emit(Reading::Array(Array { bytes, cached, shrunk: bytes < first_bytes }));
                    return self.load(bench, &space);
                }
                Err(refusal) => refusal,
            };
            if !refusal.is_about_size() || bytes / 2 < SMALLEST_RETRY_BYTES {
                return Err(refusal);
            }
            bench.note(format!("an array of {} was refused: {refusal}", units::binary(bytes)));
            bytes = plan::whole_granules(bytes / 2);
            bench.session.recover()?;
        }
    }

    /// Reads the array over and over, and checks the sum of every batch.
    fn load(&self, bench: &Bench, space: &Workspace) -> Result<()> {
        let walk = space.walk(Operation::Read, Element::INT, 1, 0);
        let launch = |variant: &shapes::Variant| space.launch_variant(variant, &walk);
        let variants = space.variants(&walk, &stream::STREAMING)?;
        let (variant, expected_s) = shapes::trial(bench, &variants, launch)?;
        let total = space.expected_total(&walk)?;

        let load_s = self.order.duration.map_or(SHORT_LOAD_S, |duration| duration.as_secs_f64());
        let sample_s = (load_s / MOST_SAMPLES).max(SHORTEST_SAMPLE_S);
        let fewest = if bench.is(DeviceKind::Simulator) { 1 } else { FEWEST_SAMPLES };
        let stopwatch = Stopwatch::start();
        let mut rates = Vec::new();
        let mut times_s = Vec::new();
        let mut began_s = 0.0;
        while began_s < load_s || rates.len() < fewest {
            let batch = bench.sample(expected_s, || launch(variant))?;
            batch.require_each(total)?;
            times_s.push(median(&batch.times_s));
            let at_s = stopwatch.elapsed().as_secs_f64();
            let latest = space.point(&walk, batch.times_s).gb_per_s;
            bench.set_progress(at_s / load_s, format!("reading at {} GB/s", significant(latest)));
            if at_s < (began_s + sample_s).min(load_s) {
                continue;
            }
            let gb_per_s = space.point(&walk, std::mem::take(&mut times_s)).gb_per_s;
            let state = self.nvml.as_ref().map(Nvml::state).unwrap_or_default();
            self.emit(Reading::Sample(Sample { at_s, gb_per_s, ..state }));
            rates.push(gb_per_s);
            // A program that comes and goes during the load must not pass for a fade.
            let at_first = median(&rates[..rates.len().min(FEWEST_SAMPLES)]);
            if gb_per_s < steady_share(bench.session.limits().kind) * at_first {
                self.look_for_other_work(bench)?;
            }
            began_s = at_s;
        }
        Ok(())
    }
}
