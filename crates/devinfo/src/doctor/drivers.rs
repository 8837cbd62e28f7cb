//! The installed drivers, and trying them apart.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
};

use clcore::{Error, Inventory, Result, worker::Launcher};
use tempfile::TempDir;

use crate::worker::Job;

pub const SYSTEM_FOLDER: &str = "/etc/OpenCL/vendors";

#[derive(Clone, Debug)]
pub struct Driver {
    /// `None` for a library that a variable names directly.
    pub file: Option<PathBuf>,
    pub library: String,
    pub alone: Alone,
}

/// What a driver does when it is the only one.
#[derive(Clone, Debug, PartialEq)]
pub enum Alone {
    Lists { platforms: usize, devices: usize },
    DoesNotLoad(String),
    Breaks(String),
}

/// The outcome of parting the drivers after the listing failed.
#[derive(Clone, Debug)]
pub struct Isolation {
    pub failure: Error,
    pub drivers: Vec<Driver>,
    /// Drivers, by index, that work alone but not beside those kept.
    pub conflicting: Vec<usize>,
}

/// A temporary vendors folder that holds only some drivers.
pub struct Subset(TempDir);

impl Driver {
    pub fn name(&self) -> String {
        self.file
            .as_ref()
            .map_or(self.library.clone(), |file| format!("{} ({})", file.display(), self.library))
    }

    pub fn works_alone(&self) -> bool {
        matches!(self.alone, Alone::Lists { .. })
    }

    pub fn platform_count(&self) -> usize {
        if let Alone::Lists { platforms, .. } = self.alone { platforms } else { 0 }
    }

    pub fn device_count(&self) -> usize {
        if let Alone::Lists { devices, .. } = self.alone { devices } else { 0 }
    }
}

impl Isolation {
    pub fn kept(&self) -> impl Iterator<Item = &str> {
        let sound =
            |(n, driver): &(usize, &Driver)| driver.works_alone() && !self.conflicting.contains(n);
        self.drivers.iter().enumerate().filter(sound).map(|(_, driver)| driver.library.as_str())
    }
}

impl Subset {
    pub fn of<'a>(libraries: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let folder = tempfile::tempdir().and_then(|folder| {
            let write = |(n, library)| {
                fs::write(folder.path().join(format!("{n}.icd")), format!("{library}\n"))
            };
            libraries.into_iter().enumerate().try_for_each(write).map(|()| folder)
        });
        folder.map(Self).map_err(|error| {
            Error::Io(format!("cannot make a temporary folder to test the drivers in: {error}"))
        })
    }

    pub fn apply(&self, launcher: &Launcher<Job>) -> Launcher<Job> {
        let mut launcher = launcher.clone();
        // Some loaders join the folder and a file's name with no separator.
        launcher.settings.env.extend([
            ("OCL_ICD_VENDORS".into(), Some(self.0.path().join("").into())),
            ("OCL_ICD_FILENAMES".into(), None),
        ]);
        launcher
    }
}

/// Sorts a probe's errors. The outer one, Ctrl-C or a failure of the host, ends the examination.
/// The inner one is the driver's, which is what the probe is looking for.
pub fn probe<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(stop @ (Error::Interrupted | Error::Io(_))) => Err(stop),
        other => Ok(other),
    }
}

/// Lists the devices with only these drivers installed. The errors are sorted as by [`probe`].
pub fn list_with<'a>(
    launcher: &Launcher<Job>,
    libraries: impl IntoIterator<Item = &'a str>,
) -> Result<Result<Inventory>> {
    let subset = Subset::of(libraries)?;
    probe(subset.apply(launcher).start().map(|mut runner| {
        // What a driver prints during a probe is not shown.
        runner.retire();
        runner.inventory().clone()
    }))
}

/// The system's reason, if `library` does not open.
pub fn load_error(launcher: &Launcher<Job>, library: &str) -> Result<Option<String>> {
    let no_drivers = Subset::of([])?;
    let mut runner = no_drivers.apply(launcher).start()?;
    match runner.run_without_device(&Job::Open(library.into()), |_| Ok(())) {
        Err(Error::Interrupted) => Err(Error::Interrupted),
        outcome => Ok(outcome.err().map(|error| error.to_string())),
    }
}

/// Whether the loader obeys `OCL_ICD_FILENAMES`. Only some do, and none can be asked, so its file is
/// searched for the variable's name.
pub fn reads_filenames(loader: Option<&str>) -> bool {
    let name = b"OCL_ICD_FILENAMES";
    loader
        .and_then(|path| fs::read(path).ok())
        .is_some_and(|bytes| bytes.windows(name.len()).any(|window| window == name))
}

fn first_line(file: &Path) -> String {
    let mut bytes = Vec::new();
    // An unreadable file names no library, and is reported so.
    let _ = fs::File::open(file).and_then(|file| file.take(4096).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).split('\n').next().unwrap_or_default().into()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|ending| ending == "icd")).collect();
    files.sort();
    files
}

/// A driver that the loader would use, not yet tried.
struct Configured {
    file: Option<PathBuf>,
    library: String,
}

/// Follows the loaders' own rules for their variables.
fn configured(reads_filenames: bool) -> Vec<Configured> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual_folder = variable("OPENCL_VENDOR_PATH").unwrap_or(SYSTEM_FOLDER.into());
    let mut files = Vec::new();
    let mut libraries = Vec::new();
    match variable("OCL_ICD_VENDORS") {
        None => files = files_in(&usual_folder),
        Some(path) if path.extension().is_some_and(|ending| ending == "icd") => {
            files.extend([usual_folder.join(&path), path].into_iter().find(|file| file.is_file()));
        }
        Some(path) if !path.is_dir() && path.to_string_lossy().contains(".so") => {
            libraries.push(path)
        }
        Some(folder) => files = files_in(&folder),
    }
    if let Some(list) = variable("OCL_ICD_FILENAMES").filter(|_| reads_filenames) {
        libraries.extend(env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()));
    }
    let named_directly =
        libraries.iter().map(|path| Configured { file: None, library: path.display().to_string() });
    let from_files =
        files.into_iter().map(|file| Configured { library: first_line(&file), file: Some(file) });
    named_directly.chain(from_files).collect()
}

fn try_alone(launcher: &Launcher<Job>, library: &str) -> Result<Alone> {
    if library.is_empty() {
        return Ok(Alone::DoesNotLoad("the file is empty or unreadable".into()));
    }
    let found = match list_with(launcher, [library])? {
        Ok(found) => found,
        Err(failure) => return Ok(Alone::Breaks(failure.to_string())),
    };
    // The loader silently passes over a library that does not open.
    if found.platforms.is_empty()
        && let Some(reason) = load_error(launcher, library)?
    {
        return Ok(Alone::DoesNotLoad(reason));
    }
    Ok(Alone::Lists { platforms: found.platforms.len(), devices: found.devices().count() })
}

/// Every configured driver, each tried in a worker of its own.
pub fn try_each(launcher: &Launcher<Job>, loader: Option<&str>) -> Result<Vec<Driver>> {
    let tried = |Configured { file, library }| {
        Ok(Driver { alone: try_alone(launcher, &library)?, file, library })
    };
    configured(reads_filenames(loader)).into_iter().map(tried).collect()
}

/// Finds out which drivers are to blame for `failure`, with which the listing of all ended.
pub fn isolate(launcher: &Launcher<Job>, failure: Error) -> Result<Isolation> {
    let Ok(bare) = list_with(launcher, [])? else { return Err(failure) };
    let drivers = try_each(launcher, bare.loader.as_deref())?;
    // Add the sound drivers back one at a time, those with the most devices first.
    let mut candidates: Vec<_> = (0..drivers.len()).filter(|&n| drivers[n].works_alone()).collect();
    candidates.sort_by_key(|&n| std::cmp::Reverse(drivers[n].device_count()));
    let mut kept = Vec::new();
    let mut conflicting = Vec::new();
    for n in candidates {
        kept.push(drivers[n].library.as_str());
        if kept.len() > 1 && list_with(launcher, kept.clone())?.is_err() {
            kept.pop();
            conflicting.push(n);
        }
    }
    Ok(Isolation { failure, drivers, conflicting })
}
