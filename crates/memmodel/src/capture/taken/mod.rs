//! The launches that the library has taken from a program, as it left them in the runner's folder.
//!
//! `shim/taking` writes what is read here. `recipe` turns a launch's program into a source,
//! `arguments` its data into the simulator's, and `save` both into a launch file.

mod arguments;
mod groups;
mod recipe;
mod save;
mod taker;

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use clcore::{Error, Result};
use serde::{Deserialize, de::DeserializeOwned};

pub use recipe::{Program, Programs};
pub use save::Saver;
pub use taker::{Ending, Taker};

/// Why a kernel or a launch cannot be traced, as a clause.
pub type OrWhyNot<T> = std::result::Result<T, String>;

/// All that a run has left.
#[derive(Default)]
pub struct Taken {
    /// In the order of their first launches.
    pub kernels: Vec<Kernel>,
    pub refusals: Vec<Refusal>,
    /// Whether the program was too large for every launch to be kept.
    pub is_past_budget: bool,
}

/// The launches of one kernel in groups of one shape.
#[derive(Deserialize)]
pub struct Kernel {
    pub name: String,
    /// The file that says what its program was built from.
    recipe: String,
    /// It is empty where the program left it to the driver.
    local: Vec<u64>,
    pub device: Device,
    #[serde(skip)]
    pub launches: u64,
    /// Of the slowest.
    #[serde(skip)]
    pub longest_ns: u64,
    /// Whether one had started and not ended, when its process did.
    #[serde(skip)]
    pub is_running: bool,
    /// Those whose data is there, in their order.
    #[serde(skip)]
    pub kept: Vec<Launch>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Device {
    pub name: String,
    pub is_cpu: bool,
    pub poses_as_gpu: bool,
    /// Its times say nothing where they differ by less.
    pub noise_ns: u64,
}

/// Something that the driver or the library would not do for a kernel.
#[derive(Deserialize)]
pub struct Refusal {
    /// It is empty for a whole source.
    pub kernel: String,
    recipe: String,
    pub stage: Stage,
    pub status: i32,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Stage {
    Build,
    Create,
    Launch,
    /// The program has asked for the function that puts a launch into a command buffer.
    Record,
    /// The launch ran, but the driver did not give its data.
    Read,
    /// The same, where there was no room for it.
    Room,
    /// The same, for one kernel too many.
    Count,
}

#[derive(Deserialize)]
pub struct Launch {
    /// Its kernel's number within its process.
    kernel: usize,
    pub global: Vec<u64>,
    offset: Vec<u64>,
    arguments: Vec<arguments::Given>,
    #[serde(skip)]
    data: PathBuf,
    #[serde(skip)]
    pub has_ended: bool,
    #[serde(skip)]
    pub time_ns: u64,
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::Io(format!("cannot read the program's launches: {error}"))
}

/// A line that is cut short is left out: the process died as it wrote that.
fn lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        text => text.map_err(unreadable)?,
    };
    let whole = text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    whole.map(|line| serde_json::from_slice(line).map_err(unreadable)).collect()
}

/// The next numbers of a file.
fn words<const N: usize>(file: &mut File) -> Result<[u64; N]> {
    let mut words = [0; N];
    file.read_exact(bytemuck::cast_slice_mut(&mut words)).map_err(unreadable)?;
    Ok(words)
}

/// The files in `folder` that are called `START` and a number, in the order of those.
fn numbered(folder: &Path, start: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        if let Some(Ok(number)) = name.strip_prefix(start).map(str::parse::<u64>) {
            found.push((number, path));
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(_, path)| path).collect())
}

impl Taken {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut taken = Self::default();
        for process in numbered(folder, "process-")? {
            taken.add_process(&process)?;
        }
        Ok(taken)
    }

    fn add_process(&mut self, folder: &Path) -> Result<()> {
        self.refusals.extend(lines(&folder.join("refusals"))?);
        let mut kernels: Vec<Kernel> = lines(&folder.join("kernels"))?;
        if kernels.is_empty() {
            return Ok(());
        }
        let mut tally = File::open(folder.join("tally")).map_err(unreadable)?;
        let [_process, is_past_budget] = words(&mut tally)?;
        self.is_past_budget |= is_past_budget != 0;
        for kernel in &mut kernels {
            let [launches, longest_ns, started, ended] = words(&mut tally)?;
            (kernel.launches, kernel.longest_ns) = (launches, longest_ns);
            kernel.is_running = started > ended;
        }
        for path in numbered(folder, "launch-")? {
            let Some(launch) = lines::<Launch>(&path)?.pop() else { continue };
            let data = path.with_extension("data");
            let [is_read, time_ns] = words(&mut File::open(&data).map_err(unreadable)?)?;
            if let Some(kernel) = kernels.get_mut(launch.kernel).filter(|_| is_read != 0) {
                kernel.kept.push(Launch { data, has_ended: true, time_ns, ..launch });
            }
        }
        for mut kernel in kernels {
            if let Some(last) = kernel.kept.last_mut() {
                last.has_ended = last.time_ns > 0 || !kernel.is_running;
            }
            // A kernel may end the process before the call that launched it returns.
            kernel.launches = kernel.launches.max(kernel.kept.len() as u64);
            if kernel.launches > 0 {
                self.add(kernel);
            }
        }
        Ok(())
    }

    /// Several processes may launch the same kernel.
    fn add(&mut self, new: Kernel) {
        let is_same = |own: &&mut Kernel| {
            (&own.name, &own.recipe, &own.local) == (&new.name, &new.recipe, &new.local)
                && own.device == new.device
        };
        match self.kernels.iter_mut().find(is_same) {
            Some(known) => {
                known.launches += new.launches;
                known.longest_ns = known.longest_ns.max(new.longest_ns);
                known.is_running |= new.is_running;
                known.kept.extend(new.kept);
            }
            None => self.kernels.push(new),
        }
    }
}

impl Kernel {
    pub fn leaves_groups_to_driver(&self) -> bool {
        self.local.is_empty()
    }

    /// The shape of `launch`'s groups, in a kernel that may have a `required` one.
    pub fn local_of(&self, launch: &Launch, required: Option<[u64; 3]>) -> Vec<u64> {
        match required {
            _ if !self.local.is_empty() => self.local.clone(),
            Some(required) => required[..launch.global.len()].into(),
            None => groups::as_a_gpu_picks(&launch.global),
        }
    }
}
