//! Showing a verdict that `fleet --json` saved.

use clcore::{
    files::Saved,
    text::{self, Page},
    units::decimal,
};
use serde_json::Value;

use super::render::{self, Line};
use crate::wording::count;

/// `None` if another command saved the document.
pub fn text(saved: &Saved<Value>, page: Page) -> Option<String> {
    let list = |key| saved.rest.get(key)?.as_array();
    let outliers = Vec::from_iter(list("outliers")?.iter().map(line));
    let models: String = list("models")?.iter().map(model_line).collect();
    let cards = count(saved.results.len(), "card");
    let tally = format!("{} among {cards}.", count(outliers.len(), "outlier"));
    Some(render::assemble(page, &models, &outliers, &tally))
}

fn word(value: &Value) -> String {
    text::clean(value.as_str().unwrap_or("-"))
}

fn line(outlier: &Value) -> Line {
    let device = &outlier["device"];
    Line {
        host: word(&outlier["host"]),
        address: word(device.get("pci").unwrap_or(&device["id"])),
        code: word(&outlier["code"]),
        message: word(&outlier["message"]),
    }
}

fn model_line(model: &Value) -> String {
    let counted = |key: &str, noun| count(model[key].as_u64().unwrap_or(0) as usize, noun);
    let mut facts = vec![format!("{} on {}", counted("cards", "card"), counted("nodes", "node"))];
    facts.extend(model["global_bytes"].as_u64().map(decimal));
    facts.push(format!("driver {}", word(&model["driver"])));
    format!("{}: {}\n", word(&model["name"]), facts.join(", "))
}
