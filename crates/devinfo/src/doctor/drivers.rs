//! The installed drivers, and trying them apart.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
};

use clcore::{
    Error, Inventory, Result,
    worker::{Runner, Settings},
};
use tempfile::TempDir;

use crate::job::Order;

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

    pub fn count(&self) -> (usize, usize) {
        if let Alone::Lists { platforms, devices } = self.alone {
            (platforms, devices)
        } else {
            (0, 0)
        }
    }
}

impl Isolation {
    pub fn kept(&self) -> impl Iterator<Item = &str> {
        let sound = |(n, driver): &(usize, &Driver)| {
            matches!(driver.alone, Alone::Lists { .. }) && !self.conflicting.contains(n)
        };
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

    pub fn apply(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        // Some loaders join the folder and a file's name with no separator.
        settings.env.extend([
            ("OCL_ICD_VENDORS".into(), Some(self.0.path().join("").into())),
            ("OCL_ICD_FILENAMES".into(), None),
        ]);
        settings
    }
}

/// Keeps Ctrl-C and the host's own failures apart from the failure that a probe is looking for.
pub fn probe<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(stop @ (Error::Interrupted | Error::Io(_))) => Err(stop),
        other => Ok(other),
    }
}

pub fn list_with<'a>(
    settings: &Settings,
    libraries: impl IntoIterator<Item = &'a str>,
) -> Result<Result<Inventory>> {
    let subset = Subset::of(libraries)?;
    probe(Runner::<Order>::start(subset.apply(settings)).map(|mut runner| {
        runner.retire();
        runner.inventory().clone()
    }))
}

/// The system's reason, if `library` does not open.
pub fn load_error(settings: &Settings, library: &str) -> Result<Option<String>> {
    let none = Subset::of([])?;
    match Runner::start(none.apply(settings))?
        .run_without_device(&Order::Open(library.into()), |_| Ok(()))
    {
        Err(Error::Interrupted) => Err(Error::Interrupted),
        outcome => Ok(outcome.err().map(|error| error.to_string())),
    }
}

/// Only the Khronos loader and recent ones like it know this variable, and they hold its name.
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

/// The driver files and libraries that the loader would use.
fn configured(reads_filenames: bool) -> Vec<(Option<PathBuf>, String)> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = variable("OPENCL_VENDOR_PATH").unwrap_or(SYSTEM_FOLDER.into());
    let (files, direct) = match variable("OCL_ICD_VENDORS") {
        None => (files_in(&usual), None),
        Some(path) if path.extension().is_some_and(|ending| ending == "icd") => (
            [usual.join(&path), path].into_iter().filter(|file| file.is_file()).take(1).collect(),
            None,
        ),
        Some(path) if !path.is_dir() && path.to_string_lossy().contains(".so") => {
            (Vec::new(), Some(path))
        }
        Some(folder) => (files_in(&folder), None),
    };
    let listed = variable("OCL_ICD_FILENAMES").filter(|_| reads_filenames).unwrap_or_default();
    let direct = direct
        .into_iter()
        .chain(env::split_paths(&listed))
        .map(|path| (None, path.display().to_string()));
    let from_files = files.into_iter().map(|file| (Some(file.clone()), first_line(&file)));
    direct.filter(|(_, library)| !library.is_empty()).chain(from_files).collect()
}

/// Every configured driver, each tried in a worker of its own.
pub fn try_each(settings: &Settings, loader: Option<&str>) -> Result<Vec<Driver>> {
    let try_alone = |(file, library): (Option<PathBuf>, String)| {
        let alone = match list_with(settings, [library.as_str()])? {
            _ if library.is_empty() => Alone::DoesNotLoad("the file is empty or unreadable".into()),
            Err(failure) => Alone::Breaks(failure.to_string()),
            Ok(found) if found.platforms.is_empty() => load_error(settings, &library)?
                .map_or(Alone::Lists { platforms: 0, devices: 0 }, Alone::DoesNotLoad),
            Ok(found) => {
                Alone::Lists { platforms: found.platforms.len(), devices: found.devices().count() }
            }
        };
        Ok(Driver { file, library, alone })
    };
    configured(reads_filenames(loader)).into_iter().map(try_alone).collect()
}

pub fn isolate(settings: &Settings, failure: Error) -> Result<Isolation> {
    let Ok(bare) = list_with(settings, [])? else { return Err(failure) };
    let drivers = try_each(settings, bare.loader.as_deref())?;
    // Add the sound drivers back one at a time, those with the most devices first.
    let mut order: Vec<_> =
        (0..drivers.len()).filter(|&n| matches!(drivers[n].alone, Alone::Lists { .. })).collect();
    order.sort_by_key(|&n| std::cmp::Reverse(drivers[n].count().1));
    let (mut kept, mut conflicting) = (Vec::new(), Vec::new());
    for n in order {
        kept.push(drivers[n].library.as_str());
        if kept.len() > 1 && list_with(settings, kept.clone())?.is_err() {
            kept.pop();
            conflicting.push(n);
        }
    }
    Ok(Isolation { failure, drivers, conflicting })
}
