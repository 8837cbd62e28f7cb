//! Errors for a mistyped word, with a guess at what was meant.

use std::ffi::OsStr;

use super::{Flag, Tool};
use crate::{Error, text::clean};

pub(super) fn unknown_flag(typed: &str, known: &[Flag]) -> Error {
    let guess = did_you_mean(typed, known.iter().map(|flag| flag.long));
    Error::Usage(clean(&format!("unknown flag {typed}{guess}")))
}

pub(super) fn unknown_command(tool: &Tool, typed: &OsStr) -> Error {
    let typed = typed.to_string_lossy();
    let own: Vec<_> = tool.commands.iter().map(|command| command.name).collect();
    let own = own.join(", ");
    let guess = did_you_mean(&typed, tool.all_commands().map(|command| command.name));
    Error::Usage(clean(&format!("unknown command '{typed}'; choose from {own}{guess}")))
}

/// The end of a message: the name nearest to `typed`, or nothing if none is near.
pub(super) fn did_you_mean<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    let typed = typed.trim_start_matches('-').to_lowercase();
    let length = typed.chars().count();
    let slips = |name: &&str| strsim::osa_distance(&typed, name.trim_start_matches('-'));
    // One slip is allowed in every three letters, and three letters may begin a longer name.
    let is_near = |name: &&str| {
        slips(name) <= length / 3
            || (length >= 3 && name.trim_start_matches('-').starts_with(&typed))
    };
    let nearest = names.filter(is_near).min_by_key(slips);
    nearest.map(|name| format!("; did you mean {name}?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn only_a_near_name_is_offered() {
        let guess = |typed| did_you_mean(typed, ["--strides", "--size", "--json"].into_iter());
        for typed in ["--stride", "--stirdes", "--str", "-strides", "--STRIDES"] {
            assert_eq!(guess(typed), "; did you mean --strides?", "{typed}");
        }
        for typed in ["-s", "--", "--bogus"] {
            assert_eq!(guess(typed), "", "{typed}");
        }
    }
}
