//! One case on the device: the reference's output, the kernel's, and the comparison.

use clcore::{Error, Result};

use super::CompiledCandidate;
use crate::{
    finding::{Finding, Verdict},
    lab::{
        Case,
        diagnose::{self, Comparison, Layout},
    },
    launch::{
        job::{Judged, LaunchEvent, Stage, Stop},
        worker::{Built, Filled, Guards, Loaded},
    },
};

/// What a launch must leave in one buffer.
pub enum Expected {
    Output(Vec<u8>),
    /// An input must stay as it was.
    Unchanged,
    /// The reference uses it for scratch space, and so may any answer.
    Anything,
}

pub struct Trial<'a> {
    compiled: &'a CompiledCandidate<'a>,
    case: &'a Case,
    guards: Guards,
    pub built: Built<'a>,
    /// One for each buffer.
    expected: Vec<Expected>,
}

impl<'a> Trial<'a> {
    /// Runs the reference, to learn what is expected.
    pub fn new(
        compiled: &'a CompiledCandidate<'a>,
        case: &'a Case,
        guards: Guards,
    ) -> Result<Self> {
        let expected = run_reference(compiled, case, guards)?;
        Self::expecting(compiled, case, guards, expected)
    }

    pub fn expecting(
        compiled: &'a CompiledCandidate<'a>,
        case: &'a Case,
        guards: Guards,
        expected: Vec<Expected>,
    ) -> Result<Self> {
        Ok(Self { compiled, case, guards, built: compiled.on(case)?, expected })
    }

    /// Launches the kernel once, on buffers of its own.
    pub fn launch(&self) -> Result<Loaded<'_>> {
        let loaded = load(self.compiled, &self.built, self.guards)?;
        self.compiled.sink.emit(LaunchEvent::Reached(Stage::Running));
        loaded.launch()?;
        self.compiled.session.finish()?;
        Ok(loaded)
    }

    /// Gives back their first contents to the buffers that a launch changes.
    pub fn reset(&self, loaded: &Loaded) -> Result<()> {
        let mut buffers = loaded.buffers().iter().zip(&self.expected);
        buffers.try_for_each(|(buffer, expected)| match expected {
            Expected::Unchanged => Ok(()),
            _ => buffer.reset(),
        })
    }

    /// Reads every buffer back. A stray write explains wrong cells, and so comes before them.
    pub fn judge(&self, loaded: &Loaded) -> Judged {
        let label = self.compiled.label(self.case);
        let buffers = || loaded.buffers().iter().zip(&self.expected);
        let mut faults = Vec::new();
        for (buffer, _) in buffers() {
            faults.extend(stray_write(buffer, &label)?);
        }
        for (buffer, expected) in buffers() {
            faults.extend(match expected {
                Expected::Unchanged => changed_input(buffer, &label)?,
                Expected::Output(expected) => self.wrong_cells(buffer, expected, &label)?,
                Expected::Anything => None,
            });
        }
        let gravest = faults.into_iter().min_by_key(|fault| fault.verdict == Verdict::WrongResult);
        gravest.map_or(Ok(()), |fault| Err(Stop::Fault(fault)))
    }

    fn wrong_cells(
        &self,
        buffer: &Filled,
        expected: &[u8],
        label: &str,
    ) -> Result<Option<Finding>> {
        let actual = contents(buffer)?;
        let element = &buffer.array.element;
        let tolerance = self.compiled.candidate.exercise.tolerance;
        if actual == expected {
            return Ok(None);
        }
        let mut initial = Vec::new();
        buffer.array.initial(0..buffer.array.count, &mut initial)?;
        let comparison = Comparison {
            name: &buffer.array.name,
            case: label,
            layout: Layout::guess(&self.built.geometry, self.case.row_length, buffer.array.count),
            element,
            tolerance,
            expected,
            actual: &actual,
            initial: &initial,
        };
        Ok(comparison.fault())
    }
}

pub fn contents(buffer: &Filled) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    buffer.read(0..buffer.array.count, &mut bytes)?;
    Ok(bytes)
}

/// The same, for a buffer of `int`.
pub fn integers(buffer: &Filled) -> Result<Vec<i32>> {
    Ok(contents(buffer)?.as_chunks().0.iter().copied().map(i32::from_le_bytes).collect())
}

fn load<'a>(
    compiled: &CompiledCandidate,
    built: &'a Built<'a>,
    guards: Guards,
) -> Result<Loaded<'a>> {
    // A buffer that cannot be made is not the kernel's doing.
    Loaded::new(built, guards)
        .inspect_err(|_| compiled.sink.emit(LaunchEvent::Reached(Stage::Opening)))
}

/// A crash in here, once the kernel has run, stays the kernel's: it may have spoilt the worker.
fn run_reference(
    compiled: &CompiledCandidate,
    case: &Case,
    guards: Guards,
) -> Result<Vec<Expected>> {
    let exercise = &compiled.candidate.exercise;
    let label = compiled.label(case);
    let outcome = || {
        let built = compiled.reference_on(case)?;
        let loaded = load(compiled, &built, guards)?;
        loaded.launch()?;
        compiled.session.finish()?;
        let mut expected = Vec::new();
        let mut wrote = false;
        for buffer in loaded.buffers() {
            if let Some(fault) = stray_write(buffer, &label)? {
                let what = format!("reference.cl fails on this case. {}", fault.message);
                return Err(exercise.mistake(case.line, &what));
            }
            let has_changed = buffer.array.is_writable && buffer.first_changed()?.is_some();
            expected.push(if exercise.is_output(&buffer.array.name) {
                wrote |= has_changed;
                Expected::Output(contents(buffer)?)
            } else if has_changed {
                Expected::Anything
            } else {
                Expected::Unchanged
            });
        }
        // A device that runs no kernel would make every answer agree with the reference. A case of
        // one element may well leave its output as it was, so the first case stands for those.
        if !wrote && case.geometry.items() >= exercise.cases[0].geometry.items() {
            return Err(Error::WrongData(format!(
                "With {label}, reference.cl wrote to no output."
            )));
        }
        Ok(expected)
    };
    outcome().inspect_err(|_| compiled.sink.emit(LaunchEvent::Reached(Stage::Opening)))
}

fn stray_write(buffer: &Filled, label: &str) -> Result<Option<Finding>> {
    let (name, count) = (&buffer.array.name, buffer.array.count);
    Ok(buffer.stray_write()?.map(|cell| {
        let message =
            format!("With {label}, it wrote {name}[{cell}], outside the buffer's {count} cells.");
        Finding::new(Verdict::OutOfBounds, message)
    }))
}

fn changed_input(buffer: &Filled, label: &str) -> Result<Option<Finding>> {
    let Some(at) = buffer.first_changed()? else { return Ok(None) };
    let [mut was, mut is] = [Vec::new(), Vec::new()];
    buffer.array.initial(at..at + 1, &mut was)?;
    buffer.read(at..at + 1, &mut is)?;
    Ok(Some(diagnose::changed_input(
        label,
        &buffer.array.name,
        &buffer.array.element,
        at,
        [&was, &is],
    )))
}
