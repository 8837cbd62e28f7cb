//! Giving each of a kernel's parameters its argument.

use std::ops::Range;

use bytemuck::allocation::try_zeroed_vec;
use clcore::{AddressSpace, Error, RawArg, Result};
use clsim::image::{Layout, Sampler};

use super::{
    Geometry, Launch, Parameter,
    argument::Value,
    contents::{Contents, Interval, Matrix},
    declared,
    description::usage,
    element::{Element, Field, parse_integer},
    image, npy, sampler, spanning,
    words::Words,
};

/// Beyond any device, and small enough that sums of sizes cannot overflow.
const MOST_BYTES: u64 = 1 << 52;
/// Data passes through the host in pieces of about this size, however large a buffer is.
const PIECE_BYTES: u64 = 16 << 20;

pub enum Binding {
    Array(Array),
    Image { layout: Layout, texels: Array },
    Sampler(Sampler),
    Raw(RawArg),
}

impl Binding {
    /// The data of a buffer or an image.
    pub fn array(&self) -> Option<&Array> {
        match self {
            Self::Array(array) | Self::Image { texels: array, .. } => Some(array),
            Self::Sampler(_) | Self::Raw(_) => None,
        }
    }

    pub fn layout(&self) -> Option<Layout> {
        match self {
            Self::Image { layout, .. } => Some(*layout),
            _ => None,
        }
    }
}

/// What a global or constant pointer points to, or an image's texels, row after row.
pub struct Array {
    pub name: String,
    /// The parameter's, as in `int*`.
    pub type_name: String,
    pub element: Element,
    pub count: u64,
    pub is_constant: bool,
    /// Whether its declaration lets the kernel write it.
    pub is_writable: bool,
    /// Whether its type has a union, whose bytes may hold any of several things.
    pub holds_union: bool,
    /// The buffer that its random integers span, since they index it.
    pub spans: Option<String>,
    pub(super) contents: Contents,
}

impl Array {
    pub(super) fn of(
        parameter: &Parameter,
        element: Element,
        count: u64,
        contents: Contents,
    ) -> Self {
        Self {
            name: parameter.name.clone(),
            type_name: parameter.type_name.clone(),
            element,
            count,
            is_constant: parameter.space == AddressSpace::Constant,
            is_writable: parameter.is_writable(),
            holds_union: false,
            spans: None,
            contents,
        }
    }

    /// All that it holds before a launch.
    pub fn initial_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = try_zeroed_vec(self.bytes() as usize).map_err(|()| Error::Cannot {
            what: format!("there is not enough memory for {}", self.name),
            hint: "give a smaller count with --arg, or a smaller grid".into(),
        })?;
        self.contents.fill(&self.element, 0, &mut bytes)?;
        Ok(bytes)
    }

    /// Makes `bytes` what these `elements` hold before a launch.
    pub fn initial(&self, elements: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.resize((elements.end - elements.start) as usize * self.element.bytes, 0);
        self.contents.fill(&self.element, elements.start, bytes)
    }

    /// Ranges of elements that cover it, each small enough to hold on the host.
    pub fn pieces(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        let (count, step) = (self.count, PIECE_BYTES.div_ceil(self.element.bytes as u64));
        (0..count).step_by(step as usize).map(move |first| first..count.min(first + step))
    }

    pub fn bytes(&self) -> u64 {
        self.count * self.element.bytes as u64
    }

    /// Whether the two get the same data from the same argument. A vector may stand for its lanes.
    pub fn starts_like(&self, other: &Self) -> bool {
        let is_alike = match (self.element.lane(), other.element.lane()) {
            (Some(ours), Some(theirs)) => ours.is_like(theirs),
            _ => self.element == other.element,
        };
        let wider = self.element.bytes.max(other.element.bytes);
        let nests = [self, other].iter().all(|array| wider.is_multiple_of(array.element.bytes));
        let draws_alike = self.contents.first_interval() == other.contents.first_interval();
        is_alike && nests && draws_alike && self.bytes() == other.bytes()
    }
}

/// The error for an `--arg` whose `name` is not among `known`.
pub fn unknown_argument(name: &str, known: &[String]) -> Error {
    let choice = match known {
        [] => "there are none".into(),
        names => format!("choose from {}", names.join(", ")),
    };
    usage(format!("--arg {name}: no parameter has that name; {choice}"))
}

/// `elements` has the type of each of `parameters`. That of an image or a sampler is not looked at.
pub fn bind(
    launch: &Launch,
    parameters: &[Parameter],
    elements: Vec<Element>,
    geometry: &Geometry,
) -> Result<Vec<Binding>> {
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
    if let Some(stray) = launch.arguments.iter().find(|given| !names.contains(&given.name)) {
        return Err(unknown_argument(&stray.name, &names));
    }
    let value_of = |parameter: &Parameter| {
        launch.arguments.iter().find(|given| given.name == parameter.name).map(|given| &given.value)
    };
    require_values(parameters.iter().filter(|parameter| value_of(parameter).is_none()))?;

    let bind_one = |(parameter, element): (&Parameter, Element)| {
        let Parameter { name, type_name, .. } = parameter;
        binding(launch, geometry, parameter, element, value_of(parameter))
            .map_err(|why| usage(format!("--arg {name} ({type_name}): {why}")))
    };
    let mut bindings: Vec<_> =
        parameters.iter().zip(elements).map(bind_one).collect::<Result<_>>()?;
    let words = Words::of(&launch.source);
    let mut buffers = Vec::new();
    for binding in &mut bindings {
        if let Binding::Array(array) = binding {
            array.holds_union = declared::holds_union(&words, &array.type_name);
            buffers.push(array);
        }
    }
    if launch.spans_indices {
        spanning::span_tables(launch, &words, &mut buffers)?;
    }
    Ok(bindings)
}

/// Names at once all of the parameters that were `left_out` and have no default.
fn require_values<'a>(left_out: impl Iterator<Item = &'a Parameter>) -> Result<()> {
    let mut declarations = Vec::new();
    let mut flags = Vec::new();
    for Parameter { name, type_name, space, .. } in left_out.filter(|own| own.needs_value()) {
        let (keyword, placeholder) = match space {
            AddressSpace::Local => ("__local ", "COUNT"),
            _ => ("", "VALUE"),
        };
        declarations.push(format!("{keyword}{type_name} {name}"));
        flags.push(format!("--arg {name}={placeholder}"));
    }
    if flags.is_empty() {
        return Ok(());
    }
    Err(usage(format!(
        "there is no value for {}; add {}",
        declarations.join(", "),
        flags.join(" ")
    )))
}

type Bound<T> = std::result::Result<T, String>;

fn binding(
    launch: &Launch,
    geometry: &Geometry,
    parameter: &Parameter,
    element: Element,
    value: Option<&Value>,
) -> Bound<Binding> {
    if let Some(shape) = parameter.image_shape() {
        let (layout, contents) = image::settle(launch, geometry, &parameter.name, shape, value)?;
        if layout.bytes() > MOST_BYTES {
            return Err("no device holds so large an image".into());
        }
        let count = layout.size.iter().product();
        let texels = Array::of(parameter, image::texel(layout.format), count, contents);
        return Ok(Binding::Image { layout, texels });
    }
    if parameter.is_sampler() {
        return sampler::settle(value).map(Binding::Sampler);
    }
    let one_for_each_item = Value::Numbers(vec![geometry.items_from_zero().to_string()]);
    let value = value.unwrap_or(&one_for_each_item);
    match parameter.space {
        AddressSpace::Private => by_value(&element, value).map(RawArg::Bytes).map(Binding::Raw),
        AddressSpace::Local => local(&element, value).map(Binding::Raw),
        _ => {
            let (count, contents) = contents(&parameter.name, &element, value, launch.seed)?;
            Ok(Binding::Array(Array::of(parameter, element, count, contents)))
        }
    }
}

/// Why `value` does not suit `parameter`, whose type is `element`, in the kernel of `launch`.
pub fn check_value(
    launch: &Launch,
    parameter: &Parameter,
    element: &Element,
    value: &Value,
) -> Bound<()> {
    let one_item = Geometry::line(1, 1);
    binding(launch, &one_item, parameter, element.clone(), Some(value)).map(drop)
}

fn by_value(element: &Element, value: &Value) -> Bound<Vec<u8>> {
    let mut bytes = vec![0; element.bytes];
    let fields = element.fields.len();
    match value {
        Value::File(file) => match npy::count_of(file, element)? {
            1 => file.read(0, &mut bytes).map_err(|error| error.to_string())?,
            count => return Err(format!("it takes one element, and the file holds {count}")),
        },
        _ if fields == 0 => return Err("its members are unknown; give it as @FILE.npy".into()),
        Value::Numbers(numbers) if [1, fields].contains(&numbers.len()) => {
            for (field, number) in element.fields.iter().zip(numbers.iter().cycle()) {
                field.write(&mut bytes, field.scalar.parse(number)?);
            }
        }
        _ if fields == 1 => return Err("it takes one number".into()),
        _ => return Err(format!("it takes {fields} numbers with commas between, or one for all")),
    }
    Ok(bytes)
}

fn local(element: &Element, value: &Value) -> Bound<RawArg> {
    match value {
        Value::Numbers(numbers) => {
            let bytes = count(element, &numbers.join(","))? * element.bytes as u64;
            Ok(RawArg::Local(usize::try_from(bytes).unwrap_or(usize::MAX)))
        }
        _ => Err("local memory starts without data, so it takes only a count of elements".into()),
    }
}

/// The count of elements, and their data.
fn contents(name: &str, element: &Element, value: &Value, seed: u32) -> Bound<(u64, Contents)> {
    let random = |intervals| Contents::random(name, seed, intervals);
    let fields = element.fields.iter();
    Ok(match value {
        Value::File(file) => (npy::count_of(file, element)?, Contents::File(file.clone())),
        Value::Formatted { .. } => {
            return Err("only an image has a format; expected COUNT or COUNT:LOW..HIGH".into());
        }
        Value::Counting(count) => (*count, Contents::Counting),
        Value::Numbers(numbers) => {
            let intervals = fields.map(|field| Interval::harmless(field.scalar)).collect();
            (count(element, &numbers.join(","))?, random(intervals))
        }
        Value::Random { count: given, low, high } => {
            let interval = |field: &Field| Interval::parse(field.scalar, low, high);
            (count(element, given)?, random(fields.map(interval).collect::<Bound<_>>()?))
        }
        &Value::Transposed { ref of, row_length } => {
            match contents(&of.name, element, &of.value, seed)? {
                (count, Contents::Random { seed, intervals, transposed: None })
                    if count.is_multiple_of(row_length) =>
                {
                    let transposed = Some(Matrix { rows: count / row_length, row_length });
                    (count, Contents::Random { seed, intervals, transposed })
                }
                _ => {
                    return Err(format!(
                        "{} must be random data, in whole rows of {row_length}",
                        of.name
                    ));
                }
            }
        }
    })
}

fn count(element: &Element, text: &str) -> Bound<u64> {
    let most = MOST_BYTES / element.bytes as u64;
    match parse_integer(text) {
        Some(count) if count > most.into() => Err(format!("no device holds {count} elements")),
        Some(count @ 1..) => Ok(count as u64),
        _ => Err(format!("a pointer takes its count of elements, at least 1, and not '{text}'")),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use clcore::Source;

    use super::*;
    use crate::launch::Argument;

    fn first_bytes(type_name: &str, element: &str, value: &str) -> Vec<u8> {
        let arguments = vec![Argument::parse("in", value, Path::new("")).unwrap()];
        let launch = Launch { arguments, ..Launch::of(Source::default()) };
        let space = AddressSpace::Global;
        let parameter =
            Parameter { name: "in".into(), type_name: type_name.into(), space, is_const: true };
        let geometry = Geometry::of(&launch, None, 1).unwrap();
        let bindings =
            bind(&launch, &[parameter], vec![Element::named(element).unwrap()], &geometry);
        bindings.unwrap()[0].array().unwrap().initial_bytes().unwrap()
    }

    #[test]
    fn an_image_starts_as_a_buffer_of_its_name_does() {
        let image = first_bytes("image2d_t", "void", "3x2");
        assert_eq!(image.len(), 96);
        assert_eq!(image, first_bytes("float*", "float", "24"));
        assert_eq!(first_bytes("image1d_t", "void", "2:uchar2:7..8"), [7; 4]);
    }
}
