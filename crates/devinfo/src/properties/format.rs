//! From a typed value to text: as `clinfo --raw` writes it, or for people.

use clcore::{text::clean, units};
use serde_json::Value;

use super::{Kind, row, version_in};

fn kind_of(name: &str) -> Kind {
    // A file from a later version may hold properties that this table lacks.
    row(name).map_or(Kind::Text, |row| row.kind)
}

fn plain(value: &Value) -> String {
    match (value.as_str(), value["name"].as_str(), value["version"].as_str()) {
        (Some(text), ..) => clean(text),
        (_, Some(name), Some(version)) => clean(&format!("{name} {version}")),
        _ => clean(&value.to_string()),
    }
}

/// A list's items as text; anything else is one item.
pub fn items(value: &Value) -> Vec<String> {
    value.as_array().map_or_else(|| vec![plain(value)], |items| items.iter().map(plain).collect())
}

/// C's `%#x`, which writes zero bare.
fn hex(number: u64) -> String {
    if number == 0 { "0".into() } else { format!("{number:#x}") }
}

/// A version as the bits of a `cl_version`.
fn packed(version: &Value) -> String {
    let parts = version_in(&plain(version)).unwrap_or_default();
    hex(parts.iter().zip([22, 12, 0]).fold(0, |all, (part, shift)| all | part << shift))
}

pub fn raw(name: &str, value: &Value) -> String {
    match (kind_of(name), value) {
        (_, Value::Bool(set)) => if *set { "CL_TRUE" } else { "CL_FALSE" }.into(),
        (Kind::Hex(_), _) => value.as_u64().map_or_else(|| plain(value), hex),
        (Kind::Version, _) => packed(value),
        (Kind::NamedVersions, Value::Array(all)) => all
            .iter()
            .map(|item| format!("{}:{}", plain(&item["name"]), packed(&item["version"])))
            .collect::<Vec<_>>()
            .join(" "),
        (Kind::Pci | Kind::AmdTopology, _) => format!("PCI-E, {}", plain(value)),
        (Kind::Words(separator), _) => items(value).join(&separator.to_string()),
        (Kind::Bits(..) | Kind::LooseBits(_) | Kind::Enums(..) | Kind::Flags(_), _) => {
            items(value).join(" | ")
        }
        _ => items(value).join(" "),
    }
}

/// `CL_QUEUE_PROFILING_ENABLE` as "profiling enable".
fn spoken(constant: &str) -> String {
    let prefixes = ["CL_DEVICE_TYPE_", "CL_DEVICE_", "CL_QUEUE_", "CL_FP_", "CL_EXEC_", "CL_"];
    prefixes
        .iter()
        .find_map(|prefix| constant.strip_prefix(prefix))
        .unwrap_or(constant)
        .to_lowercase()
        .replace('_', " ")
}

pub fn readable(name: &str, value: &Value) -> String {
    let text = match (kind_of(name), value, value.as_u64()) {
        (_, Value::Bool(set), _) => if *set { "yes" } else { "no" }.into(),
        (Kind::Bytes(_), _, Some(bytes @ units::MB..)) => {
            format!("{} ({})", units::binary(bytes), units::decimal(bytes))
        }
        (Kind::Bytes(_), _, Some(bytes)) => units::binary(bytes),
        (Kind::Number(_, unit), _, Some(number)) => format!("{number} {unit}").trim_end().into(),
        (Kind::Hex(_), _, Some(number)) => hex(number),
        (Kind::Bits(..) | Kind::LooseBits(_) | Kind::Enum(_) | Kind::Enums(..), ..) => {
            items(value).iter().map(|item| spoken(item)).collect::<Vec<_>>().join(", ")
        }
        (Kind::AmdFreeMemory, Value::Array(sizes), _) => {
            let sizes = sizes.iter().filter_map(Value::as_u64).zip(["in all", "in one block"]);
            let part =
                |(kib, how): (u64, _)| format!("{} {how}", units::binary(kib.saturating_mul(1024)));
            sizes.map(part).collect::<Vec<_>>().join(", ")
        }
        (Kind::Words(_), ..) => items(value).join(" "),
        _ => items(value).join(", "),
    };
    if text.is_empty() { "none".into() } else { text }
}
