//! Whether two variants have left the same in their buffers, on a device or on the simulator.

use std::ops::Range;

use clcore::Result;
use clsim::image::Layout;
use serde::{Deserialize, Serialize};

use super::{
    binding::Array,
    compare::{is_near, show},
    element::{Element, MOST_FIELDS},
};

const EXPONENTS: usize = 1 << 11;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

#[derive(Serialize, Deserialize)]
pub enum Agreement {
    Same,
    /// Says how.
    Different(String),
    /// Says why.
    Unknown(String),
}

/// Makes its second argument what these elements hold.
pub type Read<'a> = Box<dyn Fn(Range<u64>, &mut Vec<u8>) -> Result<()> + 'a>;

/// A buffer or an image, after a launch.
pub struct Output<'a> {
    pub array: &'a Array,
    /// If it is an image.
    pub layout: Option<Layout>,
    pub read: Read<'a>,
}

/// The evidence that the kernel ran at all.
pub fn changed_anything(outputs: &[Output]) -> Result<bool> {
    let written = outputs.iter().filter(|own| own.array.is_writable);
    let pieces = written.flat_map(|own| own.array.pieces().map(move |piece| (own, piece)));
    let mut pieces = Vec::from_iter(pieces);
    // Every buffer's first piece comes before any second, so that a large input is not read whole.
    pieces.sort_by_key(|(_, piece)| piece.start);
    let [mut before, mut after] = [Vec::new(), Vec::new()];
    for (output, piece) in pieces {
        output.array.initial(piece.clone(), &mut before)?;
        (output.read)(piece, &mut after)?;
        if before != after {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Buffers are paired by name. Each of the `baseline`'s outputs needs a partner, while a buffer
/// that only the variant has is taken for its scratch space.
pub fn agreement(variant: &[Output], baseline: &[Output], tolerance: f64) -> Result<Agreement> {
    let mut doubt = None;
    let mut how = None;
    let mut compared = 0;
    for theirs in baseline {
        let name = &theirs.array.name;
        let Some(ours) = variant.iter().find(|ours| ours.array.name == *name) else {
            if theirs.array.is_writable {
                doubt = Some(format!("it has no buffer called {name}"));
            }
            continue;
        };
        let are_other_images = ours.layout.zip(theirs.layout).is_some_and(|(a, b)| a != b);
        if are_other_images || !ours.array.starts_like(theirs.array) {
            return Ok(Agreement::Unknown(format!("its {name} has another size, type or range")));
        }
        if how.is_none() && (ours.array.is_writable || theirs.array.is_writable) {
            how = difference(ours, theirs, tolerance)?;
            compared += 1;
        }
    }
    // An input under another name has other data, so a difference would prove nothing.
    let lacks_partner = |of: &[Output], among: &[Output]| {
        of.iter().any(|own| among.iter().all(|other| other.array.name != own.array.name))
    };
    let is_renamed = lacks_partner(variant, baseline) && lacks_partner(baseline, variant);
    Ok(match (how, doubt) {
        (Some(_), _) if is_renamed => Agreement::Unknown("its buffers have other names".into()),
        (Some(how), _) => Agreement::Different(how),
        (None, Some(why)) => Agreement::Unknown(why),
        (None, None) if compared == 0 => Agreement::Unknown("there is no output".into()),
        // An output that was saved from a program's loop may hold the answer already.
        (None, None) if !changed_anything(baseline)? => Agreement::Unknown(
            "the first variant changed no buffer, so doing nothing would agree with it; give its \
             outputs random data with --arg NAME=COUNT"
                .into(),
        ),
        (None, None) => Agreement::Same,
    })
}

/// The size of the floats in which two outputs differ at all, by field.
///
/// A sum near zero has the rounding errors of its terms, which are those of the sums around it. Equal
/// floats do not count, since neither kernel may have written them.
struct Sizes(Vec<Vec<u64>>);

impl Sizes {
    fn add(&mut self, element: &Element, a: &[u8], b: &[u8]) {
        for (field, counts) in element.fields.iter().zip(&mut self.0) {
            if field.scalar.is_float() && field.read(a) != field.read(b) {
                let [a, b] = [a, b].map(|own| field.scalar.float(field.read(own)).abs());
                counts.resize(EXPONENTS, 0);
                let size = if (a + b).is_finite() { a.min(b) } else { 0.0 };
                counts[(size.to_bits() >> FRACTION_BITS) as usize] += 1;
            }
        }
    }

    /// Each field's median, rounded down to a power of two.
    fn typical(&self) -> Vec<f64> {
        let median = |counts: &Vec<u64>| {
            let (all, mut so_far) = (counts.iter().sum::<u64>(), 0);
            let exponent = counts.iter().position(|count| {
                so_far += count;
                2 * so_far >= all
            });
            f64::from_bits((exponent.unwrap_or(0) as u64) << FRACTION_BITS)
        };
        self.0.iter().map(median).collect()
    }
}

/// The bytes of an element that must be equal, since it is not known what numbers they hold.
fn unknown_bytes(array: &Array) -> Vec<usize> {
    let Element { bytes, fields, .. } = &array.element;
    let mut is_unknown =
        vec![array.holds_union || fields.is_empty() || fields.len() >= MOST_FIELDS; *bytes];
    for field in fields.iter().filter(|_| !array.holds_union) {
        is_unknown[field.offset..][..field.scalar.bytes].fill(false);
    }
    (0..*bytes).filter(|&at| is_unknown[at]).collect()
}

/// Visits each pair of elements of `wider`'s type that are not equal to the bit, with their index.
fn unequal(
    pair: [&Output; 2],
    wider: &Array,
    mut visit: impl FnMut(u64, &[u8], &[u8]),
) -> Result<()> {
    let bytes = wider.element.bytes;
    let mut pieces = [Vec::new(), Vec::new()];
    for Range { start: first, end } in wider.pieces() {
        for (output, piece) in pair.iter().zip(&mut pieces) {
            let scale = (bytes / output.array.element.bytes) as u64;
            (output.read)(first * scale..end * scale, piece)?;
        }
        if pieces[0] != pieces[1] {
            let elements = (first..).zip(pieces[0].chunks(bytes).zip(pieces[1].chunks(bytes)));
            elements.filter(|(_, (a, b))| a != b).for_each(|(index, (a, b))| visit(index, a, b));
        }
    }
    Ok(())
}

/// Counts the elements that differ, and describes the first.
fn difference(ours: &Output, theirs: &Output, tolerance: f64) -> Result<Option<String>> {
    // The wider element is a whole number of the narrower, as a vector is of its lanes.
    let wider = if ours.array.element.bytes > theirs.array.element.bytes { ours } else { theirs };
    let (array, element) = (wider.array, &wider.array.element);
    let mut sizes = Sizes(vec![Vec::new(); element.fields.len()]);
    let mut are_equal = true;
    unequal([ours, theirs], array, |_, a, b| {
        are_equal = false;
        sizes.add(element, a, b);
    })?;
    if are_equal {
        return Ok(None);
    }
    let (typical, unknown) = (sizes.typical(), unknown_bytes(array));
    let (mut first, mut count) = (None, 0_u64);
    unequal([ours, theirs], array, |index, a, b| {
        let mut fields = element.fields.iter().zip(&typical);
        let field = fields.position(|(own, &size)| {
            !is_near(own.scalar, own.read(a), own.read(b), tolerance, size)
        });
        let byte = unknown.iter().find(|&&at| a[at] != b[at]);
        if field.is_none() && byte.is_none() {
            return;
        }
        count += 1;
        first.get_or_insert_with(|| {
            match (place(wider, index), byte.filter(|_| field.is_none())) {
                (place, Some(&at)) => {
                    format!("byte {at} of {place} is {} and not {}", a[at], b[at])
                }
                (place, None) => {
                    format!("{place} is {} and not {}", show(element, a), show(element, b))
                }
            }
        });
    })?;
    let has_margin =
        unknown.is_empty() && element.fields.iter().any(|field| field.scalar.is_float());
    let margin = if has_margin { format!(" by more than {tolerance:e}") } else { String::new() };
    Ok(first
        .map(|first| format!("{first}, and {count} of {} elements differ{margin}", array.count)))
}

/// A buffer's element by its index, or an image's texel by its coordinates.
fn place(output: &Output, index: u64) -> String {
    let name = &output.array.name;
    let Some(layout) = output.layout else { return format!("{name}[{index}]") };
    let [width, height, _] = layout.size;
    let at = [index % width, index / width % height, index / width / height];
    format!("{name} at ({})", at.map(|along| along.to_string())[..layout.shape.sizes()].join(", "))
}
