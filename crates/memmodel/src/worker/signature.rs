//! Whether a kernel's name and parameters are those that the lab will use.

use clcore::{AddressSpace, Parameter};

use super::{Judged, Stop};
use crate::{
    labs::Lab,
    report::{Finding, Verdict},
};

/// A type of any other name is `int`, or a typedef that we cannot see through.
const NOT_INT: [&str; 7] = ["char", "short", "long", "half", "float", "double", "void"];
const VECTOR_LENGTHS: [&str; 5] = ["2", "3", "4", "8", "16"];

pub fn check_name(lab: &Lab, kernels: &[String]) -> Judged {
    if kernels.iter().any(|name| name == lab.kernel) {
        return Ok(());
    }
    let found = match kernels {
        [] => "no kernel".into(),
        others => format!("only {}", others.join(", ")),
    };
    Err(wrong_name(lab, &found))
}

pub fn wrong_name(lab: &Lab, found: &str) -> Stop {
    let message = format!("Found {found}. Wanted __kernel void {}.", lab.signature());
    Stop::Fault(Finding::new(Verdict::WrongName, message))
}

pub fn check_count(lab: &Lab, count: usize) -> Judged {
    if count == lab.parameters.len() {
        return Ok(());
    }
    let message = format!("Its number of parameters is {count}. Wanted {}.", lab.signature());
    Err(Stop::Fault(Finding::new(Verdict::WrongSignature, message)))
}

pub fn check(lab: &Lab, parameters: &[Parameter]) -> Judged {
    let all_fit = parameters.len() == lab.parameters.len()
        && parameters.iter().zip(lab.parameters).all(|(found, wanted)| fits(found, wanted));
    if all_fit {
        return Ok(());
    }
    let declared: Vec<_> = parameters.iter().map(declaration).collect();
    let message =
        format!("Found {}({}). Wanted {}.", lab.kernel, declared.join(", "), lab.signature());
    Err(Stop::Fault(Finding::new(Verdict::WrongSignature, message)))
}

fn keyword(space: AddressSpace) -> &'static str {
    match space {
        AddressSpace::Global => "__global ",
        AddressSpace::Local => "__local ",
        AddressSpace::Constant => "__constant ",
        AddressSpace::Private => "",
    }
}

/// Whether `found` can stand for the declaration `wanted`. Names are free, and so are signedness,
/// a pointer to vectors of int, a typedef and leaving `const` off.
fn fits(found: &Parameter, wanted: &str) -> bool {
    let element_type = found
        .type_name
        .trim_start_matches("unsigned ")
        .trim_start_matches('u')
        .trim_end_matches(|c: char| !c.is_alphabetic());
    if NOT_INT.contains(&element_type) {
        return false;
    }
    if found.space == AddressSpace::Private {
        let wants_a_pointer = wanted.contains('*');
        let is_vector = VECTOR_LENGTHS.iter().any(|length| found.type_name.ends_with(length));
        return !wants_a_pointer && !is_vector;
    }
    let is_only_read = wanted.split(' ').any(|word| word == "const" || word == "__constant");
    wanted.starts_with(keyword(found.space)) && (is_only_read || !found.is_const)
}

fn declaration(parameter: &Parameter) -> String {
    let Parameter { name, type_name, space, is_const, .. } = parameter;
    let qualifier = if *is_const && *space == AddressSpace::Global { "const " } else { "" };
    let typed_name = match type_name.strip_suffix('*') {
        Some(pointee) => format!("{} *{name}", pointee.trim()),
        None => format!("{type_name} {name}"),
    };
    format!("{}{qualifier}{typed_name}", keyword(*space))
}
