//! One case on the device: poisoned outputs, guard bands round every buffer, and the comparison.

use clcore::{Buffer, Kernel, KernelArg, Launched, Result, Session, random};

use super::{diagnose::Comparison, words::Words};
use crate::{
    labs::{Argument, Case, Lab},
    report::{Fault, Verdict},
};

/// On each side. A stray access that leaps further is for Oclgrind, or the worker's crash, to show.
const GUARD_BYTES: u64 = 64 << 10;

struct Guarded {
    /// What the kernel is given, if that is not the whole.
    window: Option<Buffer>,
    whole: Buffer,
    before: Vec<i32>,
}

enum Slot {
    Buffer(Guarded),
    Number(u32),
}

pub struct Harness<'a> {
    session: &'a Session,
    case: &'a Case,
    slots: Vec<Slot>,
    guard_words: usize,
    launches: i32,
}

/// What the launches left behind.
pub struct Outcome {
    /// The contents of each buffer that the kernel should write.
    pub outputs: Vec<Vec<i32>>,
    pub fault: Option<Fault>,
}

impl<'a> Harness<'a> {
    /// Without `guards`, buffers have their exact size, so that Oclgrind sees every stray access.
    pub fn new(session: &'a Session, case: &'a Case, guards: bool) -> Result<Self> {
        let guard_bytes =
            if guards { GUARD_BYTES.next_multiple_of(session.limits().alignment_bytes) } else { 0 };
        let guard_words = guard_bytes as usize / 4;
        let slot = |argument: &Argument| {
            let length = match argument {
                Argument::Number(number) => return Ok(Slot::Number(*number as u32)),
                Argument::Input(cells) | Argument::Output(cells) | Argument::Counters(cells) => {
                    cells.len()
                }
                Argument::Judged(length, _) => *length,
            };
            let seed = random::fresh_seed();
            let mut before: Vec<_> = (0..(length + 2 * guard_words) as u64)
                .map(|at| random::word(at, seed) as i32)
                .collect();
            match (argument, &mut before[guard_words..guard_words + length]) {
                (Argument::Input(cells), inside) => inside.copy_from_slice(cells),
                (Argument::Counters(_), inside) => inside.fill(0),
                _ => {}
            }
            let whole = session.upload(bytemuck::cast_slice(&before))?;
            let window =
                guards.then(|| whole.window(guard_bytes, 4 * length as u64)).transpose()?;
            Ok(Slot::Buffer(Guarded { window, whole, before }))
        };
        Ok(Self {
            session,
            case,
            slots: case.arguments.iter().map(slot).collect::<Result<_>>()?,
            guard_words,
            launches: 0,
        })
    }

    /// # Safety
    ///
    /// The kernel may be anyone's, and do anything. The process must be one that can be lost.
    pub unsafe fn launch(&mut self, kernel: &Kernel) -> Result<Launched> {
        self.launches += 1;
        let arguments: Vec<&dyn KernelArg> = (self.slots.iter())
            .map(|slot| match slot {
                Slot::Buffer(buffer) => {
                    buffer.window.as_ref().unwrap_or(&buffer.whole) as &dyn KernelArg
                }
                Slot::Number(number) => number,
            })
            .collect();
        // SAFETY: passed on to the caller.
        unsafe { self.session.launch(kernel, &arguments, self.case.grid) }
    }

    /// Resets the outputs, so that what a warm-up wrote cannot pass for later launches' work.
    pub fn poison_again(&mut self) -> Result<()> {
        self.launches = 0;
        self.case.arguments.iter().zip(&self.slots).try_for_each(|pair| match pair {
            (Argument::Input(_), _) | (_, Slot::Number(_)) => Ok(()),
            (_, Slot::Buffer(buffer)) => {
                self.session.write(&buffer.whole, 0, bytemuck::cast_slice(&buffer.before))
            }
        })
    }

    pub fn inspect(&self, lab: &Lab, words: &Words) -> Result<Outcome> {
        self.session.finish()?;
        let repeats = if self.launches > 1 {
            format!(" and {} launches", self.launches)
        } else {
            String::new()
        };
        let (mut outputs, mut faults, case) =
            (Vec::new(), Vec::new(), &format!("{}{repeats}", self.case.label));
        for (index, (argument, slot)) in self.case.arguments.iter().zip(&self.slots).enumerate() {
            let Slot::Buffer(Guarded { whole, before, .. }) = slot else { continue };
            let after: Vec<_> =
                self.session.download(whole)?.into_iter().map(|word| word as i32).collect();
            let (name, inside) =
                (lab.parameter_name(index), self.guard_words..after.len() - self.guard_words);
            let changed = |at: &usize| after[*at] != before[*at];
            if let Some(at) = (inside.end..after.len()).chain((0..inside.start).rev()).find(changed)
            {
                let (cell, length) = (at as i64 - inside.start as i64, inside.len());
                faults.push(Fault::new(
                    Verdict::OutOfBounds,
                    format!(
                        "With {case}, it wrote {name}[{cell}], outside the buffer's {length} cells."
                    ),
                ));
            }
            let (actual, poison) = (&after[inside.clone()], &before[inside]);
            let compare = |expected, poison| {
                Comparison { name, case, layout: self.case.layout, expected, actual, poison }
                    .fault(words)
            };
            let totals: Vec<i32>;
            faults.extend(match argument {
                Argument::Input(cells) => {
                    cells.iter().zip(actual).position(|(was, is)| was != is).map(|at| {
                        let message = format!(
                            "With {case}, it changed its input: {name}[{at}] was {} and is {}.",
                            cells[at], actual[at]
                        );
                        Fault::new(Verdict::InputChanged, message)
                    })
                }
                Argument::Output(expected) => compare(expected, Some(poison)),
                Argument::Counters(each) => {
                    totals = each.iter().map(|count| count.wrapping_mul(self.launches)).collect();
                    compare(&totals, None)
                }
                Argument::Judged(_, judge) => judge(actual).map(|why| {
                    Fault::new(Verdict::Incomplete, format!("The answer is right, but {why}."))
                }),
                Argument::Number(_) => None,
            });
            if !matches!(argument, Argument::Input(_)) {
                outputs.push(actual.to_vec());
            }
        }
        // The gravest first: a stray write explains wrong cells, and they matter more than style.
        let order = [
            Verdict::OutOfBounds,
            Verdict::InputChanged,
            Verdict::WrongResult,
            Verdict::Incomplete,
        ];
        let fault = faults
            .into_iter()
            .min_by_key(|fault| order.iter().position(|&verdict| verdict == fault.verdict));
        Ok(Outcome { outputs, fault })
    }
}
