//! Starts a program with the library inside it, and waits for its end.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs, io,
    path::Path,
    process::{Command, ExitStatus},
    thread,
    time::{Duration, Instant},
};

use clcore::{Error, Result, text, worker};
use tempfile::TempDir;

use super::family::Family;

/// It is empty where `build.rs` cannot make it.
static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/shim.so"));

/// A program that is ready to start.
pub struct Program {
    command: Command,
    folder: TempDir,
}

/// A program that has ended.
pub struct Run {
    /// `None` if it was ended early, as by Ctrl-C or SIGTERM to this process.
    pub status: Option<ExitStatus>,
    pub wall_time: Duration,
    /// How many of the processes that it started are still running.
    pub left_running: usize,
    folder: TempDir,
}

impl Program {
    /// `words` are its name and its arguments.
    pub fn new(words: &[OsString]) -> Result<Self> {
        if LIBRARY.is_empty() {
            return Err(Error::Cannot {
                what: "`-- PROGRAM` works only on Linux".into(),
                hint: "give the kernel's file instead, or run both under WSL or in a container"
                    .into(),
            });
        }
        require(&words[0])?;
        worker::take_over_interrupts();
        let cannot_write = |error| Error::Io(format!("cannot write a temporary file: {error}"));
        let folder = private_folder().map_err(cannot_write)?;
        let library = folder.path().join("libmemmodel.so");
        fs::write(&library, LIBRARY).map_err(cannot_write)?;

        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdout(io::stderr());
        let path = folder.path().to_owned();
        let mut program = Self { command, folder };
        program.env("MEMMODEL_RUN", path);
        program.env("MEMMODEL_DRIVERS", env::var_os("OCL_ICD_FILENAMES").unwrap_or_default());
        // Each loader obeys at least one of these, and still finds its drivers as it always does.
        for list in ["OPENCL_LAYERS", "OCL_ICD_FILENAMES"] {
            let mut value = env::var_os(list).unwrap_or_default();
            if !value.is_empty() {
                value.push(":");
            }
            value.push(&library);
            program.env(list, value);
        }
        Ok(program)
    }

    /// Sets a variable of its environment, which is how the library is told what to do.
    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.command.env(name, value);
    }

    pub fn run(self) -> Result<Run> {
        self.run_until(|_| false)
    }

    /// Ends it early if `is_over`, which is given the run's folder every few milliseconds.
    pub fn run_until(mut self, mut is_over: impl FnMut(&Path) -> bool) -> Result<Run> {
        let name = text::path(Path::new(self.command.get_program()));
        let cannot_run = |error| Error::Input(format!("cannot run {name}: {error}"));
        let family = Family::start();
        let start = Instant::now();
        let mut child = self.command.spawn().map_err(cannot_run)?;
        let status = loop {
            let status = child.try_wait().map_err(cannot_run)?;
            if worker::is_interrupted() || status.is_none() && is_over(self.folder.path()) {
                family.end();
                child.wait().map_err(cannot_run)?;
                break None;
            } else if status.is_some() {
                break status;
            }
            family.reap(child.id());
            thread::sleep(Duration::from_millis(10));
        };
        let wall_time = start.elapsed();
        Ok(Run { status, wall_time, left_running: family.living().len(), folder: self.folder })
    }
}

impl Run {
    /// Where its processes left what they recorded. It is removed with `self`.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

/// The program's data may be put there, so other users may not look in.
fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("memmodel-").tempdir()
}

fn require(name: &OsStr) -> Result<()> {
    let path = Path::new(name);
    let is_bare = path.components().count() == 1;
    let found = if is_bare { which::which(name).is_ok() } else { path.is_file() };
    if found {
        return Ok(());
    }
    let name = text::path(path);
    let cure =
        if path.is_file() { format!("; write ./{name} for the file here") } else { String::new() };
    Err(Error::Input(format!("there is no program called {name}{cure}")))
}
