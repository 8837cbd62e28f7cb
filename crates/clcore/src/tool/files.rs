//! Reading saved results, and writing files whole.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Error, Result, text};

/// The version of the JSON documents. It changes only with a migration in [`Saved::read`].
pub(crate) const SCHEMA: u64 = 1;
const MAX_SAVED_BYTES: u64 = 64_000_000;

/// A tool's `--json` output, read back. `R` is one entry of its `results`.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Saved<R> {
    /// One entry for each device.
    pub results: Vec<R>,
    /// Every other key of the document.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl<R: DeserializeOwned> Saved<R> {
    pub(crate) fn read(path: &Path, tool: &str) -> Result<Self> {
        Self::parse(&text::read_file(path, MAX_SAVED_BYTES)?, tool)
            .map_err(|why| Error::Input(format!("{} {}", text::path(path), text::clean(&why))))
    }

    /// Why the saved run did not finish, if it did not.
    pub fn error(&self) -> Option<&str> {
        self.rest.get("error")?["message"].as_str()
    }

    fn parse(text: &str, tool: &str) -> std::result::Result<Self, String> {
        let foreign = format!("is not a result saved with `{tool} --json`");
        if text.trim().is_empty() {
            return Err("is empty".into());
        }
        let document: Value = serde_json::from_str(text).map_err(|error| {
            if error.is_eof() {
                format!("is truncated: it ends early, at line {}", error.line())
            } else {
                format!("{foreign}: it is not JSON ({error})")
            }
        })?;
        match (document["tool"].as_str(), document["schema"].as_u64()) {
            (Some(other), Some(_)) if other != tool => Err(format!("{foreign}: {other} wrote it")),
            (Some(_), Some(SCHEMA)) => {
                Self::deserialize(document).map_err(|e| format!("is damaged: {e}"))
            }
            (Some(_), Some(schema)) if schema > SCHEMA => Err(format!(
                "has a newer schema ({schema}) than this {tool} reads ({SCHEMA}); upgrade {tool}"
            )),
            _ => Err(foreign),
        }
    }
}

/// A file that appears whole or not at all.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Checks that `path` can be written, so that a long run is not wasted.
    pub fn prepare(path: &Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| {
            Error::Usage(format!("cannot write {}: {why}", text::path(path)))
        };
        // Renaming over a link or a device would replace it.
        let output = Self { path: path.canonicalize().unwrap_or(path.into()) };
        if path.exists() && !path.is_file() {
            return Err(refuse(&"it is not an ordinary file"));
        }
        output.draft().map_err(|error| refuse(&error.kind()))?;
        Ok(output)
    }

    /// Writes the file, in place of any that is there.
    pub fn replace(&self, contents: &str) -> Result<()> {
        self.write(contents, |draft| draft.persist(&self.path))
    }

    /// Writes the file, unless there is one already.
    pub fn create(&self, contents: &str) -> Result<()> {
        self.write(contents, |draft| draft.persist_noclobber(&self.path))
    }

    fn draft(&self) -> std::io::Result<tempfile::NamedTempFile> {
        // `tempfile` would let only the owner read it. `File` gives the usual permissions.
        tempfile::Builder::new()
            .make_in(self.path.parent().unwrap_or(Path::new(".")), |path| File::create_new(path))
    }

    fn write(
        &self,
        contents: &str,
        publish: impl FnOnce(
            tempfile::NamedTempFile,
        ) -> std::result::Result<File, tempfile::PersistError>,
    ) -> Result<()> {
        let path = text::path(&self.path);
        let written = self.draft().and_then(|mut draft| {
            draft.as_file_mut().write_all(contents.as_bytes())?;
            draft.as_file().sync_all()?;
            Ok(publish(draft)?)
        });
        written.map(drop).map_err(|error| match error.kind() {
            std::io::ErrorKind::AlreadyExists => Error::Input(format!(
                "{path} exists already, and is left as it is; move it away first"
            )),
            _ => Error::Io(format!("cannot write {path}: {error}")),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const GOOD: &str = r#"{"schema": 1, "tool": "maxalloc", "host": "lab", "results": [7, 8]}"#;

    fn parse(text: &str) -> std::result::Result<Vec<u8>, String> {
        Saved::parse(text, "maxalloc").map(|saved| saved.results)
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
