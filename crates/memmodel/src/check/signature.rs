//! Whether a kernel's parameters are those that the lab will pass.

use clcore::{AddressSpace, Parameter};

use crate::{
    labs::Lab,
    report::{Fault, Verdict},
};

const OTHER_TYPES: [&str; 7] = ["char", "short", "long", "half", "float", "double", "void"];

pub fn wrong_name(lab: &Lab, found: &[String]) -> Fault {
    let found =
        if found.is_empty() { "no kernel".into() } else { format!("only {}", found.join(", ")) };
    Fault::new(
        Verdict::WrongName,
        format!("Found {found}. Wanted __kernel void {}.", lab.signature()),
    )
}

pub fn check(lab: &Lab, found: &[Parameter]) -> Option<Fault> {
    let fits = found.len() == lab.parameters.len()
        && found.iter().zip(lab.parameters).all(|(own, wanted)| fits(own, wanted));
    let declared: Vec<_> = found.iter().map(declaration).collect();
    let message =
        format!("Found {}({}). Wanted {}.", lab.kernel, declared.join(", "), lab.signature());
    (!fits).then(|| Fault::new(Verdict::WrongSignature, message))
}

fn keyword(space: AddressSpace) -> &'static str {
    match space {
        AddressSpace::Global => "__global ",
        AddressSpace::Local => "__local ",
        AddressSpace::Constant => "__constant ",
        AddressSpace::Private => "",
    }
}

/// Names are free, and so are signedness, vectors of int, a typedef and leaving `const` off.
fn fits(own: &Parameter, wanted: &str) -> bool {
    let space = if own.space == AddressSpace::Private {
        !wanted.starts_with("__")
    } else {
        wanted.starts_with(keyword(own.space))
    };
    let writable = !own.is_const || wanted.contains("const") || own.space == AddressSpace::Private;
    let base = own
        .type_name
        .trim_start_matches("unsigned ")
        .trim_start_matches('u')
        .trim_end_matches(|c: char| !c.is_alphabetic());
    let one_int =
        own.space != AddressSpace::Private || !own.type_name.ends_with(['2', '3', '4', '8', '6']);
    space && writable && one_int && !OTHER_TYPES.contains(&base)
}

fn declaration(own: &Parameter) -> String {
    let constant = if own.is_const && own.space == AddressSpace::Global { "const " } else { "" };
    let type_name = own
        .type_name
        .strip_suffix('*')
        .map_or(format!("{} ", own.type_name), |base| format!("{} *", base.trim()));
    format!("{}{constant}{type_name}{}", keyword(own.space), own.name)
}
