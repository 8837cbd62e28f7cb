//! A process's folder of launches: what it holds, and the counts for each kernel and group shape.
//!
//! `kernels` has a line of JSON for each of those, and `tally` a row of words, after a header with
//! the process's id and whether it is past the budget. `refusals` has a line for each failure.

use std::{
    collections::{HashMap, HashSet},
    fs, io,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Instant,
};

use super::{
    Launch,
    choice::{Choice, Chooser, Cost, History},
    is_wanted, json,
    kernels::Kernel,
    lock,
    mapping::Mapping,
    pose,
    programs::Recipe,
    settings,
    snapshot::Files,
};
use crate::{
    cl::{self, Handle},
    timing::queues,
};

const MOST_KERNELS: usize = 4096;
const HEADER_WORDS: usize = 2;
const ROW_WORDS: usize = 4;
pub const LAUNCHES: usize = 0;
const LONGEST_NS: usize = 1;
pub const STARTED: usize = 2;
pub const ENDED: usize = 3;

#[derive(PartialEq, Eq, Hash)]
struct Key {
    recipe: u64,
    name: Arc<str>,
    local: Vec<usize>,
    device: usize,
}

struct Entry {
    is_cpu: bool,
    history: History,
    /// Those that have ended. Past the budget it is only the costliest.
    kept: Vec<(Cost, Files)>,
}

struct Ledger {
    process: u32,
    folder: PathBuf,
    start: Instant,
    /// A driver may count into it until the process ends.
    tally: &'static Mapping,
    numbers: HashMap<Key, usize>,
    entries: Vec<Entry>,
    refusals: HashSet<String>,
    chooser: Chooser,
    snapshots: u64,
    bytes: usize,
}

/// A launch that has been counted.
#[derive(Clone)]
pub struct Ticket {
    /// Of its kernel and group shape.
    pub number: usize,
    /// Where its snapshot goes, if it gets one.
    pub path: Option<PathBuf>,
    cost: Cost,
    tally: &'static Mapping,
}

impl Ticket {
    pub fn word(&self, column: usize) -> &AtomicU64 {
        self.tally.word(HEADER_WORDS + self.number * ROW_WORDS + column)
    }
}

/// That of a parent which forked is not this process's own.
fn with_ledger<T>(action: impl FnOnce(&mut Ledger) -> Option<T>) -> Option<T> {
    static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);
    let mut ledger = lock(&LEDGER);
    if ledger.as_ref().is_none_or(|own| own.process != std::process::id()) {
        *ledger = Ledger::create();
    }
    action(ledger.as_mut()?)
}

impl Ledger {
    fn create() -> Option<Self> {
        let run = crate::folder()?;
        let mut names = (1..).map(|number: u32| run.join(format!("process-{number}")));
        let is_new = |own: &PathBuf| {
            !fs::create_dir(own).is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
        };
        let (folder, process) = (names.find(is_new)?, std::process::id());
        let tally =
            Mapping::create(&folder.join("tally"), 8 * (HEADER_WORDS + MOST_KERNELS * ROW_WORDS))?;
        tally.word(0).store(process.into(), Relaxed);
        let (numbers, entries, refusals, chooser, snapshots, bytes) = Default::default();
        let (start, tally) = (Instant::now(), Box::leak(Box::new(tally)));
        Some(Self {
            process,
            folder,
            start,
            tally,
            numbers,
            entries,
            refusals,
            chooser,
            snapshots,
            bytes,
        })
    }

    fn refuse(&mut self, kernel: &str, recipe: &Recipe, stage: &str, status: i32) -> Option<()> {
        let (kernel, recipe) = (json::string(kernel), recipe.publish());
        let line = format!(
            "{{\"kernel\":{kernel},\"recipe\":{recipe},\"stage\":\"{stage}\",\"status\":{status}}}"
        );
        self.refusals
            .insert(line.clone())
            .then(|| json::append(&self.folder.join("refusals"), &line))?
    }

    /// `device` is its description, and whether it is a CPU.
    fn add(
        &mut self,
        key: Key,
        kernel: &Kernel,
        (device, is_cpu): (String, bool),
    ) -> Option<usize> {
        if let Some(&number) = self.numbers.get(&key) {
            return Some(number);
        }
        let number = self.entries.len();
        if number == MOST_KERNELS {
            self.refuse(&kernel.name, &kernel.recipe, "Count", cl::SUCCESS);
            return None;
        }
        let (name, recipe, local) =
            (json::string(&kernel.name), kernel.recipe.publish(), &key.local);
        let line = format!(
            "{{\"name\":{name},\"recipe\":{recipe},\"local\":{local:?},\"device\":{device}}}"
        );
        json::append(&self.folder.join("kernels"), &line)?;
        self.numbers.insert(key, number);
        self.entries.push(Entry { is_cpu, history: History::default(), kept: Vec::new() });
        Some(number)
    }

    /// Throws away all but the costliest of a kernel's launches.
    fn prune(&mut self, number: usize) {
        let Entry { kept, is_cpu, .. } = &mut self.entries[number];
        while let [.., (earlier, _), (later, _)] = kept[..] {
            let loser = kept.len() - if later.exceeds(earlier, *is_cpu) { 2 } else { 1 };
            let (cost, files) = kept.remove(loser);
            files.remove();
            self.bytes -= cost.bytes;
        }
    }

    fn admit(&mut self, number: usize, kernel: &Kernel, hash: u64, cost: Cost) -> Option<Ticket> {
        let history = &mut self.entries[number].history;
        let choice = self.chooser.choose(history, hash, cost, self.start.elapsed());
        if self.chooser.is_past_budget && self.tally.word(1).swap(1, Relaxed) == 0 {
            (0..self.entries.len()).for_each(|number| self.prune(number));
        }
        // Guesses leave room for the kernels that are still to come.
        let room = settings()?.room_bytes / if choice == Choice::Guess { 4 } else { 1 };
        let has_room = self.bytes + cost.bytes <= room;
        if choice == Choice::Needed && !has_room {
            self.refuse(&kernel.name, &kernel.recipe, "Room", cl::SUCCESS);
        }
        let path = (choice != Choice::Skip && has_room).then(|| {
            self.snapshots += 1;
            self.bytes += cost.bytes;
            self.folder.join(format!("launch-{}", self.snapshots))
        });
        Some(Ticket { number, path, cost, tally: self.tally })
    }
}

/// Notes that a `kernel`, or with an empty name a whole program, did not get past a `stage`.
pub fn refuse(kernel: &str, recipe: &Recipe, stage: &str, status: i32) {
    if is_wanted(kernel) {
        with_ledger(|ledger| ledger.refuse(kernel, recipe, stage, status));
    }
}

unsafe fn describe(queue: &queues::Queue) -> (String, bool) {
    let (name, device) = (json::string(&queue.device_name), queue.device as Handle);
    let (is_cpu, poses) = (pose::is_cpu(device), pose::poses(device));
    let noise_ns = super::choice::noise_ns(is_cpu);
    let kind = format!("\"is_cpu\":{is_cpu},\"poses_as_gpu\":{poses}");
    (format!("{{\"name\":{name},{kind},\"noise_ns\":{noise_ns}}}"), is_cpu)
}

pub unsafe fn admit(kernel: &Kernel, launch: &Launch, cost: Cost) -> Option<Ticket> {
    let queue = queues::describe(launch.queue);
    let (name, local) = (kernel.name.clone(), launch.local.into());
    let key = Key { recipe: kernel.recipe.hash, name, local, device: queue.device };
    let number = with_ledger(|ledger| ledger.numbers.get(&key).copied()).or_else(|| {
        let device = describe(&queue);
        with_ledger(|ledger| ledger.add(key, kernel, device))
    })?;
    let hash = json::hash(&(launch.global, &kernel.arguments));
    with_ledger(|ledger| ledger.admit(number, kernel, hash, cost))
}

/// For a launch that has ended, or was refused.
pub fn close(ticket: &Ticket, files: Option<Files>, nanoseconds: u64) {
    ticket.word(LONGEST_NS).fetch_max(nanoseconds, Relaxed);
    let cost = Cost { nanoseconds, ..ticket.cost };
    with_ledger(|ledger| {
        let entry = ledger.entries.get_mut(ticket.number)?;
        match files {
            Some(files) => entry.kept.push((cost, files)),
            // Its copy came to nothing, so the next launch must have one.
            None if ticket.path.is_some() => {
                entry.history = History::default();
                ledger.bytes -= cost.bytes;
            }
            None => entry.history.note_uncopied(cost, entry.kept.last()?.0, entry.is_cpu),
        }
        ledger.chooser.is_past_budget.then(|| ledger.prune(ticket.number))
    });
}
