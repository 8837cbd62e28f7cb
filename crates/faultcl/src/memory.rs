//! Memory that runs out, overlaps or forgets, and kernels that do nothing.
//!
//! | rule | effect |
//! |---|---|
//! | `refuse WHEN BYTES CODE` | past this total, fail at `create`, `launch` or `finish` |
//! | `refuse-buffer BYTES` | a larger single buffer is refused |
//! | `crash-after-refusal` | the next creation after a refusal is a SIGSEGV |
//! | `spill BYTES` | kernels are slow on buffers past this total |
//! | `spill-first BYTES` | kernels are slow on the buffers within this total, once it is passed |
//! | `spill-buffer BYTES` | kernels are slow on any larger buffer |
//! | `page BYTES` | only this much is resident: a launch slowly pages its buffer in, and evicts the oldest |
//! | `alias N` | that large buffer is the one before it again |
//! | `wrap BYTES` | in a longer buffer, what is written past this lands at the start |
//! | `stuck KERNEL WORD` | after the kernel, that word of its first large buffer is overwritten |
//! | `idle KERNEL N` | the launch succeeds and does nothing |
//! | `inspect KERNEL` | logs how many of 1024 neighbouring words differ by distinct amounts |

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    ffi::CStr,
    sync::Mutex,
    time::Duration,
};

use crate::{
    call::{CL_INVALID_BUFFER_SIZE, Call, beneath, load, store},
    cells::{self, Cells},
    rules::{Rule, die, log, rule, rules},
};

const LARGE_BYTES: usize = 64 << 10;
/// What reaching the host's memory adds to a launch, for each `ITEMS_PER_DELAY` work-items or fewer.
const BUS_DELAY: Duration = Duration::from_millis(80);
const ITEMS_PER_DELAY: usize = 1 << 17;

#[derive(Clone, Copy)]
struct Buffer {
    handle: usize,
    bytes: usize,
    /// The total of the large buffers when this one was made, itself included.
    end: usize,
}

#[derive(Clone, Default)]
struct Kernel {
    name: String,
    /// By index, the arguments that have the size of a handle and so may be buffers.
    arguments: BTreeMap<u32, usize>,
}

struct State {
    /// The live large buffers, oldest first.
    buffers: Vec<Buffer>,
    /// Those that a paging driver has on the device, in the order that they came.
    resident: VecDeque<Buffer>,
    /// The kernels, by handle.
    kernels: BTreeMap<usize, Kernel>,
    /// Each sub-buffer's parent, which faults treat it as.
    parents: BTreeMap<usize, usize>,
    refused: bool,
    failure_at_finish: Option<usize>,
}

static STATE: Mutex<State> = Mutex::new(State {
    buffers: Vec::new(),
    resident: VecDeque::new(),
    kernels: BTreeMap::new(),
    parents: BTreeMap::new(),
    refused: false,
    failure_at_finish: None,
});

/// The call's result, or `None` if it has still to go to the driver.
pub fn intercept(call: &Call) -> Option<usize> {
    let mut state = STATE.lock().expect("no hook panics");
    let args = call.args;
    match call.name {
        "clCreateBuffer" if args[2] >= LARGE_BYTES => Some(state.create(call)),
        "clCreateSubBuffer" => {
            let window = call.pass();
            state.parents.insert(window, args[0]);
            Some(window)
        }
        "clReleaseMemObject" => {
            state.parents.remove(&args[0]);
            state.resident.retain(|buffer| buffer.handle != args[0]);
            let place = state.buffers.iter().rposition(|buffer| buffer.handle == args[0])?;
            state.buffers.remove(place);
            None
        }
        "clCreateKernel" => {
            let kernel = call.pass();
            // SAFETY: OpenCL requires the name to be a C string.
            let name =
                unsafe { CStr::from_ptr(args[1] as *const _) }.to_string_lossy().into_owned();
            state.kernels.insert(kernel, Kernel { name, arguments: BTreeMap::new() });
            Some(kernel)
        }
        "clSetKernelArg" if args[2] == 8 && args[3] != 0 => {
            state.kernels.get_mut(&args[0])?.arguments.insert(args[1] as u32, load(args[3]));
            None
        }
        "clEnqueueNDRangeKernel" => Some(state.launch(call)),
        "clFinish" => {
            let Some(code) = state.failure_at_finish.take() else { return cells::finish(call) };
            call.pass();
            Some(code)
        }
        _ => None,
    }
}

impl State {
    fn refusal(&mut self, when: &str, total: usize) -> Option<usize> {
        let code = rules("refuse")
            .find(|rule| rule.word(1) == when && total > rule.number(2))?
            .fire()
            .number(3);
        self.refused = true;
        Some(code)
    }

    fn create(&mut self, call: &Call) -> usize {
        if let Some(rule) = rule("crash-after-refusal").filter(|_| self.refused) {
            rule.fire();
            die(libc::SIGSEGV);
        }
        let bytes = call.args[2];
        let end = bytes + self.buffers.iter().map(|buffer| buffer.bytes).sum::<usize>();
        let too_large = rule("refuse-buffer").filter(|rule| bytes > rule.number(1)).map(Rule::fire);
        if let Some(code) =
            too_large.map(|_| CL_INVALID_BUFFER_SIZE).or_else(|| self.refusal("create", end))
        {
            return call.fail(code);
        }
        let twin = self.buffers.last().filter(|last| last.bytes >= bytes);
        let handle = match (rule("alias").filter(|rule| rule.due(1)), twin) {
            (Some(rule), Some(twin)) => {
                rule.fire();
                beneath("clRetainMemObject", &[twin.handle]);
                store(call.args[4], 0i32);
                twin.handle
            }
            _ => call.pass(),
        };
        if handle != 0 {
            self.buffers.push(Buffer { handle, bytes, end });
        }
        handle
    }

    /// Makes `buffer` resident if it fits in `room` at all, and says whether it had to be fetched.
    fn page_in(&mut self, buffer: Buffer, room: usize) -> bool {
        if self.resident.iter().any(|resident| resident.handle == buffer.handle) {
            return false;
        }
        self.resident.push_back(buffer);
        while self.resident.iter().map(|resident| resident.bytes).sum::<usize>() > room {
            self.resident.pop_front();
        }
        true
    }

    /// The rule, if any, by which a launch on `buffer` has to cross the bus.
    fn spill(&mut self, buffer: Buffer) -> Option<&'static Rule> {
        let total = self.buffers.last().map_or(0, |newest| newest.end);
        let is_evicted = |rule: &&Rule| (buffer.end..total).contains(&rule.number(1));
        (rule("spill").filter(|rule| buffer.end > rule.number(1)))
            .or_else(|| rule("spill-first").filter(is_evicted))
            .or_else(|| rule("spill-buffer").filter(|rule| buffer.bytes > rule.number(1)))
            .or_else(|| rule("page").filter(|rule| self.page_in(buffer, rule.number(1))))
    }

    fn launch(&mut self, call: &Call) -> usize {
        let queue = call.args[0];
        let Kernel { name, arguments } =
            self.kernels.get(&call.args[1]).cloned().unwrap_or_default();
        let known = |value: &usize| {
            self.buffers
                .iter()
                .find(|buffer| buffer.handle == *self.parents.get(value).unwrap_or(value))
                .copied()
        };
        let buffers: Vec<Buffer> = arguments.values().filter_map(known).collect();
        let end = buffers.iter().map(|buffer| buffer.end).max().unwrap_or(0);
        let do_nothing = || beneath("clEnqueueMarkerWithWaitList", &[queue, 0, 0, call.args[8]]);

        if let Some(code) = self.refusal("launch", end) {
            return code;
        }
        if let Some(code) = self.refusal("finish", end) {
            self.failure_at_finish = Some(code);
            return do_nothing();
        }
        if kernel_rules("idle", &name).find(|rule| rule.due(2)).map(Rule::fire).is_some() {
            return do_nothing();
        }
        for &buffer in &buffers {
            if self.spill(buffer).map(Rule::fire).is_some() {
                let items: usize = load(call.args[4]);
                std::thread::sleep(BUS_DELAY * items.div_ceil(ITEMS_PER_DELAY) as u32);
            }
        }
        let cells =
            buffers.first().map(|&Buffer { handle, bytes, .. }| Cells { queue, handle, bytes });
        let code = cells::launch(call, cells);
        if let Some(first) = buffers.first() {
            after_launch(queue, &name, first);
        }
        code
    }
}

/// The rules of this kind that name `kernel`. A kernel's variants are its name and a suffix.
fn kernel_rules(kind: &str, kernel: &str) -> impl Iterator<Item = &'static Rule> {
    rules(kind).filter(move |rule| rule.word(1) == "*" || kernel.starts_with(rule.word(1)))
}

/// Spoils or inspects the first large buffer of a kernel that has just been queued.
fn after_launch(queue: usize, kernel: &str, &Buffer { handle, bytes, .. }: &Buffer) {
    if let Some(rule) = rule("wrap").filter(|rule| bytes > rule.number(1)) {
        let limit = rule.fire().number(1);
        let length = limit.min(bytes - limit);
        beneath("clEnqueueCopyBuffer", &[queue, handle, handle, limit, 0, length, 0, 0, 0]);
    }
    if let Some(rule) = kernel_rules("stuck", kernel).find(|rule| 4 * rule.number(2) < bytes) {
        let word = 0x4242_4242u32;
        let offset = 4 * rule.fire().number(2);
        let source = &raw const word as usize;
        beneath("clEnqueueWriteBuffer", &[queue, handle, 1, offset, 4, source, 0, 0, 0]);
    }
    if kernel_rules("inspect", kernel).next().is_some() {
        let mut words = [0u32; 1025];
        let length = size_of_val(&words);
        let out = words.as_mut_ptr() as usize;
        beneath("clEnqueueReadBuffer", &[queue, handle, 1, 0, length, out, 0, 0, 0]);
        let steps: BTreeSet<_> =
            words.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
        log(&format!("inspect {}", steps.len()));
    }
}
