//! What a check leaves open, and what its owner should do next.

use clcore::DeviceKind;

use super::report::{HEAT, POWER_LIMIT, POWER_SUPPLY, Report};
use crate::model::check::{Code, Verdict};

/// A card takes minutes to reach the temperature at which it stays.
const WARM_AFTER_S: f64 = 120.0;

/// What the verdict must not be taken to cover. Empty if it does not speak for the device at all.
pub fn unchecked(report: &Report) -> Vec<String> {
    let Some(array) = report.array else { return Vec::new() };
    if matches!(report.verdict, Verdict::Faulty | Verdict::Busy | Verdict::Unfinished) {
        return Vec::new();
    }
    let is_gpu = report.device.kind == DeviceKind::Gpu;
    let knows_slot = report.card.link.is_some_and(|link| !link.slot_unknown);
    let is_judged = report.required_gb_per_s.is_some() || report.has(Code::Slow);
    let others = [
        (!is_judged, "whether the speed is normal"),
        (!has_warmed_up(report), "the speed when hot"),
        (is_gpu && report.card.uncorrected_errors.is_none(), "error counters"),
        (is_gpu && !knows_slot, "lost PCIe lanes"),
        (true, "the cores' arithmetic"),
    ];
    let others = others.into_iter().filter(|(is_open, _)| *is_open).map(|(_, what)| what.into());
    unread_memory(array.bytes, report.global_bytes).into_iter().chain(others).collect()
}

fn unread_memory(read_bytes: u64, global_bytes: u64) -> Option<String> {
    let unread_bytes = global_bytes.checked_sub(read_bytes).filter(|&bytes| bytes > 0)?;
    Some(match 100.0 * unread_bytes as f64 / global_bytes as f64 {
        99.0.. => "over 99% of the memory".into(),
        percent => format!("{percent:.0}% of the memory"),
    })
}

fn has_warmed_up(report: &Report) -> bool {
    report.samples.last().is_some_and(|last| last.at_s >= WARM_AFTER_S)
}

/// The finding that decides what to do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    BeyondRepair,
    AwaitsReset,
    WrongData,
    MemoryErrors,
    NarrowLink,
    Heat,
    PowerLimit,
    PowerSupply,
    LowClocks,
    FadesUnexplained,
    SmallArray,
    SlowProcessor,
    SlowUnexplained,
    /// The card has a data sheet, which the tool does not know.
    NoRating,
    /// A processor or a slice of a card has no rating to look up.
    NoBaseline,
    PassedCold,
    PassedWarm,
}

impl Cause {
    /// `None` for a run that ends in an error, whose hint is the next step.
    pub fn of(report: &Report, has_size: bool) -> Option<Self> {
        let card = &report.card;
        let is_processor = report.device.kind == DeviceKind::Cpu;
        let is_small = has_size && report.array.is_some_and(|array| array.cached);
        Some(match report.verdict {
            Verdict::Busy | Verdict::Unfinished => return None,
            Verdict::Faulty if card.remapping_failed == Some(true) => Self::BeyondRepair,
            Verdict::Faulty if card.remapping_pending == Some(true) => Self::AwaitsReset,
            Verdict::Faulty if !report.has(Code::MemoryErrors) => Self::WrongData,
            Verdict::Faulty => Self::MemoryErrors,
            // Lost lanes do not slow the card's own memory, so throttling comes first.
            Verdict::Slow | Verdict::Fades if report.has(Code::Throttled) => throttling(report),
            Verdict::Slow | Verdict::Fades if report.has(Code::NarrowLink) => Self::NarrowLink,
            Verdict::Slow | Verdict::Fades if is_processor => Self::SlowProcessor,
            Verdict::Fades => Self::FadesUnexplained,
            Verdict::Slow | Verdict::Healthy if is_small => Self::SmallArray,
            Verdict::Slow => Self::SlowUnexplained,
            Verdict::Sound if is_processor || card.partitioned => Self::NoBaseline,
            Verdict::Sound => Self::NoRating,
            Verdict::Healthy if has_warmed_up(report) => Self::PassedWarm,
            Verdict::Healthy => Self::PassedCold,
        })
    }

    /// `device` is the flag that selects the device, or nothing.
    pub fn next_step(&self, device: &str) -> String {
        let memory_test = format!("`maxalloc test{device}`");
        match self {
            Self::BeyondRepair => "have the card replaced, since it cannot mend its memory".into(),
            Self::AwaitsReset => "reset the card or reboot, and check again".into(),
            Self::WrongData => {
                format!(
                    "undo any overclock, and run {memory_test}; if it passes, suspect the driver"
                )
            }
            Self::MemoryErrors => format!(
                "reboot, run {memory_test} and check again; if errors return, have the card replaced"
            ),
            Self::NarrowLink => "switch off, reseat the card and any riser, and check again".into(),
            Self::Heat => "clean the card's fans or give it more air, and check again".into(),
            Self::PowerLimit => {
                "`nvidia-smi -q -d POWER` shows whether the power limit is below its default".into()
            }
            Self::PowerSupply => "look at the card's power cables and their supply".into(),
            Self::LowClocks => {
                "`nvidia-smi -q -d CLOCK,PERFORMANCE` shows what holds the clocks down".into()
            }
            Self::FadesUnexplained => {
                "heat is the usual cause, so look at the card's fans and its temperature".into()
            }
            Self::SmallArray => {
                "check again without --size, since a small array does not show the memory's speed"
                    .into()
            }
            Self::SlowProcessor => {
                "close other programs, turn off power saving, and check again".into()
            }
            Self::SlowUnexplained => {
                "no cause was found, so undo any limit on clocks or power; if \
                                      it stays slow, try another driver or machine"
                    .into()
            }
            Self::NoRating => format!(
                "{memory_test} tests all the memory; to judge the speed, check again with --rated \
                 and the data sheet's GB/s"
            ),
            Self::NoBaseline => format!(
                "{memory_test} tests all the memory; to judge the speed later, save a check with \
                 --json and give it to --baseline"
            ),
            Self::PassedCold => format!(
                "{memory_test} tests all the memory, and a check with --duration 10m the speed \
                 when hot"
            ),
            Self::PassedWarm => format!("{memory_test} tests all the memory"),
        }
    }
}

/// A hot card often reaches its power limit too, so heat comes first.
fn throttling(report: &Report) -> Cause {
    let reasons = || report.samples.iter().flat_map(|sample| &sample.throttled_by);
    let causes =
        [(HEAT, Cause::Heat), (POWER_SUPPLY, Cause::PowerSupply), (POWER_LIMIT, Cause::PowerLimit)];
    let given = causes.into_iter().find(|(reason, _)| reasons().any(|own| own == reason));
    given.map_or(Cause::LowClocks, |(_, cause)| cause)
}
