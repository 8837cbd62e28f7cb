//! One case on the device: poisoned outputs, guard bands round every buffer, and the comparison.

use std::ops::Range;

use clcore::{Buffer, Kernel, KernelArg, Launched, Result, Session, random};

use super::{Judged, Stop, diagnose::Comparison};
use crate::{
    labs::{Argument, Case, Lab},
    report::{Finding, Verdict},
    words::Words,
};

/// On each side. A stray access that leaps further is for Oclgrind, or the worker's crash, to show.
const GUARD_BYTES: u64 = 64 << 10;
const CELL_BYTES: u64 = size_of::<i32>() as u64;

/// A stray write explains wrong cells, and wrong cells matter more than the means.
const GRAVEST_FIRST: [Verdict; 4] =
    [Verdict::OutOfBounds, Verdict::InputChanged, Verdict::WrongResult, Verdict::Incomplete];

#[derive(Clone, Copy, PartialEq)]
pub enum Guards {
    /// Each buffer lies between two bands of random cells, which must not change.
    Around,
    /// Only the band behind it, for a driver that cannot make a buffer of part of another.
    Behind,
    /// Each buffer has its exact size, so that Oclgrind sees every stray access.
    None,
}

pub struct Harness<'a> {
    session: &'a Session,
    case: &'a Case,
    /// One for each of the case's arguments.
    slots: Vec<Slot>,
    /// How often the kernel has run since the outputs were poisoned.
    launches: i32,
}

enum Slot {
    Buffer(GuardedBuffer),
    Number(u32),
}

struct GuardedBuffer {
    whole: Buffer,
    /// The part between the guard bands, if there are two.
    window: Option<Buffer>,
    /// The cells of `whole` that belong to the kernel.
    inside: Range<usize>,
    /// What `whole` held before the first launch.
    before: Vec<i32>,
}

/// What the launches left behind.
pub struct Outcome {
    /// The contents of each buffer that the kernel should write.
    pub outputs: Vec<Vec<i32>>,
    pub fault: Option<Finding>,
}

impl Outcome {
    pub fn judge(self) -> Judged {
        self.fault.map_or(Ok(()), |fault| Err(Stop::Fault(fault)))
    }
}

impl<'a> Harness<'a> {
    pub fn new(session: &'a Session, case: &'a Case, guards: Guards) -> Result<Self> {
        let slots = case.arguments.iter().map(|argument| Slot::new(session, argument, guards));
        Ok(Self { session, case, slots: slots.collect::<Result<_>>()?, launches: 0 })
    }

    /// # Safety
    ///
    /// The kernel may be anyone's, and do anything. The process must be one that can be lost.
    pub unsafe fn launch(&mut self, kernel: &Kernel) -> Result<Launched> {
        self.launches += 1;
        let arguments: Vec<_> = self.slots.iter().map(Slot::kernel_argument).collect();
        // SAFETY: passed on to the caller.
        unsafe { self.session.launch(kernel, &arguments, self.case.grid) }
    }

    /// Resets the outputs, so that what a warm-up wrote cannot pass for later launches' work.
    pub fn poison_again(&mut self) -> Result<()> {
        self.launches = 0;
        for (argument, slot) in self.case.arguments.iter().zip(&self.slots) {
            match slot {
                Slot::Buffer(buffer) if argument.is_written() => {
                    self.session.write_as(&buffer.whole, 0, &buffer.before)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads every buffer back, and finds the gravest fault.
    pub fn inspect(&self, lab: &Lab, words: &Words) -> Result<Outcome> {
        self.session.finish()?;
        let label = match self.launches {
            ..=1 => self.case.label.clone(),
            launches => format!("{} and {launches} launches", self.case.label),
        };
        let mut outputs = Vec::new();
        let mut faults = Vec::new();
        for (index, (argument, slot)) in self.case.arguments.iter().zip(&self.slots).enumerate() {
            let Slot::Buffer(buffer) = slot else { continue };
            let after = self.session.download_as::<i32>(&buffer.whole)?;
            let readback =
                Readback { name: lab.parameter_name(index), label: &label, buffer, after: &after };
            faults.extend(readback.stray_write());
            faults.extend(self.wrong_contents(argument, &readback, words));
            if argument.is_written() {
                outputs.push(readback.actual().to_vec());
            }
        }
        let rank = |fault: &Finding| GRAVEST_FIRST.iter().position(|&grave| grave == fault.verdict);
        Ok(Outcome { outputs, fault: faults.into_iter().min_by_key(rank) })
    }

    fn wrong_contents(
        &self,
        argument: &Argument,
        readback: &Readback,
        words: &Words,
    ) -> Option<Finding> {
        let compare = |expected: &[i32], poison: Option<&[i32]>| {
            let comparison = Comparison {
                name: readback.name,
                case: readback.label,
                layout: self.case.layout,
                expected,
                actual: readback.actual(),
                poison,
            };
            comparison.fault(words)
        };
        match argument {
            Argument::Input(_) => readback.changed_input(),
            Argument::Output(expected) => compare(expected, Some(readback.initial())),
            Argument::Counters(per_launch) => {
                let total = |count: &i32| count.wrapping_mul(self.launches);
                compare(&per_launch.iter().map(total).collect::<Vec<_>>(), None)
            }
            Argument::Judged { complaint, .. } => complaint(readback.actual()).map(|why| {
                Finding::new(Verdict::Incomplete, format!("The answer is right, but {why}."))
            }),
            Argument::Number(_) => None,
        }
    }
}

impl Slot {
    fn new(session: &Session, argument: &Argument, guards: Guards) -> Result<Self> {
        let length = match argument {
            Argument::Number(number) => return Ok(Self::Number(*number as u32)),
            Argument::Input(cells) | Argument::Output(cells) | Argument::Counters(cells) => {
                cells.len()
            }
            Argument::Judged { length, .. } => *length,
        };
        let guard_bytes = match guards {
            Guards::Around => GUARD_BYTES.next_multiple_of(session.limits().alignment_bytes),
            Guards::Behind => GUARD_BYTES,
            Guards::None => 0,
        };
        let guard_cells = (guard_bytes / CELL_BYTES) as usize;
        let start = if guards == Guards::Around { guard_cells } else { 0 };
        let inside = start..start + length;

        // Random cells serve both as the guard bands and as an output's poison.
        let seed = random::fresh_seed();
        let whole_length = (inside.end + guard_cells) as u64;
        let mut before: Vec<_> =
            (0..whole_length).map(|at| random::word(at, seed) as i32).collect();
        match argument {
            Argument::Input(cells) => before[inside.clone()].copy_from_slice(cells),
            Argument::Counters(_) => before[inside.clone()].fill(0),
            Argument::Output(_) | Argument::Judged { .. } | Argument::Number(_) => {}
        }

        let whole = session.upload_as(&before)?;
        let window = match guards {
            Guards::Around => Some(whole.window(guard_bytes, CELL_BYTES * length as u64)?),
            Guards::Behind | Guards::None => None,
        };
        Ok(Self::Buffer(GuardedBuffer { whole, window, inside, before }))
    }

    fn kernel_argument(&self) -> &dyn KernelArg {
        match self {
            Self::Buffer(buffer) => buffer.window.as_ref().unwrap_or(&buffer.whole),
            Self::Number(number) => number,
        }
    }
}

/// One buffer after the launches, with the names that a message about it needs.
struct Readback<'a> {
    name: &'a str,
    label: &'a str,
    buffer: &'a GuardedBuffer,
    /// All of it, with the guard bands.
    after: &'a [i32],
}

impl Readback<'_> {
    fn initial(&self) -> &[i32] {
        &self.buffer.before[self.buffer.inside.clone()]
    }

    fn actual(&self) -> &[i32] {
        &self.after[self.buffer.inside.clone()]
    }

    /// Names the changed guard cell that is nearest the buffer's end, or else its start.
    fn stray_write(&self) -> Option<Finding> {
        let Self { name, label, buffer, after } = self;
        let past_the_end = buffer.inside.end..after.len();
        let before_the_start = (0..buffer.inside.start).rev();
        let at = past_the_end.chain(before_the_start).find(|&at| after[at] != buffer.before[at])?;
        let cell = at as i64 - buffer.inside.start as i64;
        let length = buffer.inside.len();
        let message =
            format!("With {label}, it wrote {name}[{cell}], outside the buffer's {length} cells.");
        Some(Finding::new(Verdict::OutOfBounds, message))
    }

    fn changed_input(&self) -> Option<Finding> {
        let Self { name, label, .. } = self;
        let at = self.initial().iter().zip(self.actual()).position(|(was, is)| was != is)?;
        let message = format!(
            "With {label}, it changed its input: {name}[{at}] was {} and is {}.",
            self.initial()[at],
            self.actual()[at]
        );
        Some(Finding::new(Verdict::InputChanged, message))
    }
}
