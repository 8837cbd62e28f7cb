//! What one launch did to its buffers, and whether two variants did the same.

use clcore::Result;
use serde::{Deserialize, Serialize};

use crate::launch::{
    element::{Element, Scalar},
    worker::{Filled, Loaded},
};

#[derive(Serialize, Deserialize)]
pub enum Likeness {
    Same,
    /// Says how.
    Different(String),
    /// Says why.
    Unknown(String),
}

/// The evidence that the kernel ran at all.
pub fn changed_anything(loaded: &Loaded) -> Result<bool> {
    let written = loaded.buffers().iter().filter(|buffer| buffer.array.is_writable);
    // Every buffer's first piece comes before any second, so that a large input is not read whole.
    let pieces = written.flat_map(|buffer| buffer.pieces().map(move |piece| (buffer, piece)));
    let mut pieces: Vec<_> = pieces.collect();
    pieces.sort_by_key(|(_, piece)| piece.start);
    let mut before = Vec::new();
    let mut after = Vec::new();
    for (buffer, piece) in pieces {
        buffer.initial(piece.clone(), &mut before)?;
        buffer.read(piece, &mut after)?;
        if before != after {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Buffers are paired by name. Each of the `baseline`'s outputs needs a partner, while a buffer
/// that only the variant has is taken for its scratch space.
pub fn outputs(variant: &Loaded, baseline: &Loaded, tolerance: f64) -> Result<Likeness> {
    let mut doubt = None;
    let mut difference = None;
    let mut compared = 0;
    for theirs in baseline.buffers() {
        let name = &theirs.array.name;
        let Some(ours) = variant.buffers().iter().find(|ours| ours.array.name == *name) else {
            if theirs.array.is_writable {
                doubt = Some(format!("it has no buffer called {name}"));
            }
            continue;
        };
        if !ours.array.starts_like(theirs.array) {
            return Ok(Likeness::Unknown(format!("its {name} has another size or type")));
        }
        if difference.is_none() && (ours.array.is_writable || theirs.array.is_writable) {
            difference = buffer_difference(ours, theirs, tolerance)?;
            compared += 1;
        }
    }
    // An input under another name has other data, so a difference would prove nothing.
    let lacks_partner = |of: &Loaded, among: &Loaded| {
        let names: Vec<_> = among.buffers().iter().map(|other| &other.array.name).collect();
        of.buffers().iter().any(|own| !names.contains(&&own.array.name))
    };
    let is_renamed = lacks_partner(variant, baseline) && lacks_partner(baseline, variant);
    Ok(match (difference, doubt) {
        (Some(_), _) if is_renamed => Likeness::Unknown("its buffers have other names".into()),
        (Some(how), _) => Likeness::Different(how),
        (None, Some(why)) => Likeness::Unknown(why),
        (None, None) if compared == 0 => Likeness::Unknown("there is no output".into()),
        (None, None) => Likeness::Same,
    })
}

/// Counts the elements that differ, and describes the first.
fn buffer_difference(ours: &Filled, theirs: &Filled, tolerance: f64) -> Result<Option<String>> {
    // The wider element is a whole number of the narrower, as a vector is of its lanes.
    let wider = if ours.array.element.bytes > theirs.array.element.bytes { ours } else { theirs };
    let array = wider.array;
    let element_bytes = array.element.bytes;
    let mut actual = Vec::new();
    let mut expected = Vec::new();
    let mut first = None;
    let mut count = 0_u64;
    for piece in wider.pieces() {
        let in_units_of = |buffer: &Filled| {
            let scale = (element_bytes / buffer.array.element.bytes) as u64;
            piece.start * scale..piece.end * scale
        };
        ours.read(in_units_of(ours), &mut actual)?;
        theirs.read(in_units_of(theirs), &mut expected)?;
        if actual == expected {
            continue;
        }
        let pairs = actual.chunks(element_bytes).zip(expected.chunks(element_bytes));
        for (index, (actual, expected)) in (piece.start..).zip(pairs) {
            if !agree(&array.element, actual, expected, tolerance) {
                count += 1;
                first.get_or_insert_with(|| {
                    let [actual, expected] =
                        [actual, expected].map(|one| show(&array.element, one));
                    format!("{}[{index}] is {actual} and not {expected}", array.name)
                });
            }
        }
    }
    let has_floats = array.element.fields.iter().any(|field| field.scalar.is_float());
    let margin = if has_floats { format!(" by more than {tolerance:e}") } else { String::new() };
    Ok(first
        .map(|first| format!("{first}, and {count} of {} elements differ{margin}", array.count)))
}

/// Padding does not count, unless nothing else is known of the element.
fn agree(element: &Element, a: &[u8], b: &[u8], tolerance: f64) -> bool {
    if element.fields.is_empty() {
        return a == b;
    }
    let mut fields = element.fields.iter();
    fields.all(|field| is_near(field.scalar, field.read(a), field.read(b), tolerance))
}

fn is_near(scalar: Scalar, a: u64, b: u64, tolerance: f64) -> bool {
    if a == b || !scalar.is_float() {
        return a == b;
    }
    let [a, b] = [a, b].map(|bits| scalar.float(bits));
    let gap = (a - b).abs();
    (a.is_nan() && b.is_nan()) || (gap.is_finite() && gap <= tolerance * a.abs().max(b.abs()))
}

fn show(element: &Element, bytes: &[u8]) -> String {
    const MOST_SHOWN: usize = 16;
    let fields = element.fields.iter().take(MOST_SHOWN);
    let numbers: Vec<_> = fields.map(|field| field.scalar.show(field.read(bytes))).collect();
    match element.fields.len() {
        0 => format!("{:02x?}", &bytes[..bytes.len().min(MOST_SHOWN)]),
        1 => numbers.concat(),
        2..=MOST_SHOWN => format!("({})", numbers.join(", ")),
        _ => format!("({}, ...)", numbers.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_finite_floats_get_the_tolerance() {
        let float = Element::named("float").unwrap().fields[0].scalar;
        let near = |a: f32, b: f32| is_near(float, a.to_bits().into(), b.to_bits().into(), 1e-3);
        assert!(near(1000.0, 1000.9) && near(0.0, -0.0) && near(f32::NAN, -f32::NAN));
        assert!(!near(1000.0, 1001.1) && !near(1.0, f32::INFINITY) && !near(1.0, f32::NAN));
        assert!(!is_near(Element::named("int").unwrap().fields[0].scalar, 100_000, 100_001, 1e-3));
    }
}
