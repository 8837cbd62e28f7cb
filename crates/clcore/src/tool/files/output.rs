//! Writing a file whole, or not at all.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use crate::{Error, Result, system, text, tool::signals};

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
        if system::is_special(path) {
            return Err(refuse(&"it is not an ordinary file"));
        }
        // With `>> log`, /dev/stdout is an ordinary file, and replacing it would wipe the log.
        if system::is_open_here(path) {
            return Err(refuse(&"it is open as one of this run's streams; name another file"));
        }
        let _no_stray_draft = signals::postpone();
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
        let _no_stray_draft = signals::postpone();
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

#[cfg(all(test, unix))]
mod tests {
    use std::os::fd::AsRawFd;

    use super::*;

    #[test]
    fn a_log_that_a_stream_is_appended_to_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let stream = File::options().create(true).append(true).open(&log).unwrap();
        for path in [Path::new(&format!("/dev/fd/{}", stream.as_raw_fd())), &log] {
            let refusal = Output::prepare(path).unwrap_err();
            assert!(refusal.to_string().contains("one of this run's streams"), "{refusal}");
        }
        drop(stream);
        Output::prepare(&log).unwrap().replace("new").unwrap();
        assert_eq!(std::fs::read_to_string(&log).unwrap(), "new");
    }
}
