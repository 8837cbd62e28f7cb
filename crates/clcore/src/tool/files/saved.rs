//! Reading saved results.

use std::path::Path;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, error::Category};

use crate::{Error, Identity, Result, text};

/// The version of the JSON documents. It changes only with a migration in [`Document::read`].
pub(crate) const SCHEMA: u64 = 1;
const MAX_SAVED_BYTES: u64 = 64_000_000;

/// A tool's `--json` output, read back. `R` is one entry of its `results`.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Saved<R> {
    /// One entry for each device that has a result, even a partial one.
    pub results: Vec<R>,
    /// The devices that failed before they had any.
    #[serde(skip)]
    pub unfinished: Vec<Unfinished>,
    /// Every other key of the document.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl<R> Saved<R> {
    /// Why the saved run did not finish, if it did not.
    pub fn error(&self) -> Option<&str> {
        error_in(&self.rest)
    }

    /// The machine that saved it. An entry of a merged file has a `host` of its own.
    pub fn host(&self) -> Option<&str> {
        self.rest.get("host")?.as_str()
    }
}

fn error_in(keys: &Map<String, Value>) -> Option<&str> {
    keys.get("error")?["message"].as_str()
}

/// A saved entry that has an error and no result. It serializes as it was saved.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Unfinished {
    /// The device.
    #[serde(skip)]
    pub device: Identity,
    /// The message of its error.
    #[serde(skip)]
    pub error: String,
    /// Its index among the document's entries.
    #[serde(skip)]
    pub(crate) place: usize,
    entry: Value,
}

impl Unfinished {
    fn of(entry: &Value, place: usize) -> Option<Self> {
        let keys = entry.as_object()?;
        if keys.keys().any(|key| !["device", "error", "host"].contains(&key.as_str())) {
            return None;
        }
        let device = Identity::deserialize(&entry["device"]).ok()?;
        Some(Self { device, error: error_in(keys)?.into(), place, entry: entry.clone() })
    }
}

/// A saved result whose entries are still plain JSON.
pub(crate) struct Document {
    pub entries: Vec<Value>,
    rest: Map<String, Value>,
}

fn bad_file(path: &Path, why: &str) -> Error {
    Error::Input(format!("{} {}", text::path(path), text::clean(why)))
}

impl Document {
    pub fn read(path: &Path, tool: &str) -> Result<Self> {
        Self::parse(&text::read_file(path, MAX_SAVED_BYTES)?, tool)
            .map_err(|why| bad_file(path, &why))
    }

    pub fn error(&self) -> Option<&str> {
        error_in(&self.rest)
    }

    /// `path` names the file in an error.
    pub fn into_saved<R: DeserializeOwned>(self, path: &Path) -> Result<Saved<R>> {
        let damaged = |error| bad_file(path, &format!("is damaged: {error}"));
        let mut saved = Saved { results: Vec::new(), unfinished: Vec::new(), rest: self.rest };
        for (place, entry) in self.entries.into_iter().enumerate() {
            match Unfinished::of(&entry, place) {
                Some(unfinished) => saved.unfinished.push(unfinished),
                None => saved.results.push(R::deserialize(entry).map_err(damaged)?),
            }
        }
        Ok(saved)
    }

    fn split(document: Value) -> Option<Self> {
        let Value::Object(mut rest) = document else { return None };
        let Value::Array(entries) = rest.shift_remove("results")? else { return None };
        Some(Self { entries, rest })
    }

    fn parse(text: &str, tool: &str) -> std::result::Result<Self, String> {
        let format = Format::of(tool);
        if text.trim().is_empty() {
            return Err("is empty".into());
        }
        let document: Value = serde_json::from_str(text).map_err(|error| format.explain(&error))?;
        format.accept(document["tool"].as_str(), document["schema"].as_u64())?;
        Self::split(document).ok_or("is damaged: it has no list of `results`".into())
    }
}

/// What makes a file a tool's saved result, for a tool that parses its files itself. Its complaints
/// are in words that follow the file's name.
#[derive(Clone, Copy, Debug)]
pub struct Format<'a> {
    tool: &'a str,
}

impl<'a> Format<'a> {
    /// The format of what `tool --json` prints.
    pub const fn of(tool: &'a str) -> Self {
        Self { tool }
    }

    /// Checks a document's keys `tool` and `schema`.
    pub fn accept(
        self,
        writer: Option<&str>,
        schema: Option<u64>,
    ) -> std::result::Result<(), String> {
        let tool = self.tool;
        match (writer, schema) {
            (Some(other), Some(_)) if other != tool => {
                Err(format!("{}: {other} wrote it", self.foreign()))
            }
            (Some(_), Some(SCHEMA)) => Ok(()),
            (Some(_), Some(schema)) if schema > SCHEMA => Err(format!(
                "has a newer schema ({schema}) than this {tool} reads ({SCHEMA}); upgrade {tool}"
            )),
            _ => Err(self.foreign()),
        }
    }

    /// Says why a file could not be parsed.
    pub fn explain(self, error: &serde_json::Error) -> String {
        match error.classify() {
            Category::Eof => format!("is truncated: it ends early, at line {}", error.line()),
            Category::Io => format!("cannot be read: {error}"),
            Category::Syntax => format!("{}: it is not JSON ({error})", self.foreign()),
            Category::Data => format!("{}: {error}", self.foreign()),
        }
    }

    fn foreign(self) -> String {
        format!("is not a result saved with `{} --json`", self.tool)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const GOOD: &str = r#"{"schema": 1, "tool": "maxalloc", "host": "lab", "results": [7, 8]}"#;

    fn parse(text: &str) -> std::result::Result<Vec<u8>, String> {
        let saved = Document::parse(text, "maxalloc")?.into_saved(Path::new("saved.json"));
        saved.map(|saved| saved.results).map_err(|error| error.to_string())
    }

    #[test]
    fn each_kind_of_bad_file_is_named() {
        assert_eq!(parse(GOOD), Ok(vec![7, 8]));
        let faults = [
            (GOOD.replace("maxalloc", "devinfo"), "devinfo wrote it"),
            (GOOD.replace(": 1", ": 2"), "newer schema (2)"),
            (GOOD.replace('7', "\"x\""), "damaged"),
            ("[1, 2]".into(), "is not a result"),
            ("# stride time".into(), "not JSON"),
            (String::new(), "empty"),
        ];
        for (text, fault) in faults {
            assert!(parse(&text).unwrap_err().contains(fault), "{text}");
        }
    }

    proptest! {
        #![proptest_config(testkit::seeded())]

        #[test]
        fn every_prefix_is_truncated(length in 1..GOOD.len()) {
            prop_assert!(parse(&GOOD[..length]).unwrap_err().contains("truncated"));
        }

        #[test]
        fn a_stray_letter_never_changes_the_figures(place in 0..GOOD.len(), letter in "[a-df-z{}\"]") {
            let mut text = GOOD.to_string();
            text.insert_str(place, &letter);
            prop_assert!(parse(&text).map_or(true, |results| results == [7, 8]));
        }
    }
}
