//! Memory that runs out, overlaps or forgets, and kernels that do nothing.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::CStr,
    sync::Mutex,
    time::Duration,
};

use crate::{
    call::{Call, beneath, load, store},
    rules::{Rule, die, log, rule, rules},
};

const LARGE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
struct Buffer {
    handle: usize,
    bytes: usize,
    /// The total of the large buffers when this one was made, itself included.
    end: usize,
}

struct State {
    /// The live large buffers, oldest first.
    buffers: Vec<Buffer>,
    /// Each kernel's name, and its arguments by index.
    kernels: BTreeMap<usize, (String, BTreeMap<u32, usize>)>,
    /// Each sub-buffer's parent, which faults treat it as.
    parents: BTreeMap<usize, usize>,
    refused: bool,
    failure_at_finish: Option<usize>,
}

static STATE: Mutex<State> = Mutex::new(State {
    buffers: Vec::new(),
    kernels: BTreeMap::new(),
    parents: BTreeMap::new(),
    refused: false,
    failure_at_finish: None,
});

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
            let place = state.buffers.iter().rposition(|buffer| buffer.handle == args[0])?;
            state.buffers.remove(place);
            None
        }
        "clCreateKernel" => {
            let kernel = call.pass();
            // SAFETY: OpenCL requires the name to be a C string.
            let name =
                unsafe { CStr::from_ptr(args[1] as *const _) }.to_string_lossy().into_owned();
            state.kernels.insert(kernel, (name, BTreeMap::new()));
            Some(kernel)
        }
        "clSetKernelArg" if args[2] == 8 && args[3] != 0 => {
            state.kernels.get_mut(&args[0])?.1.insert(args[1] as u32, load(args[3]));
            None
        }
        "clEnqueueNDRangeKernel" => Some(state.launch(call)),
        "clFinish" => state.failure_at_finish.take().inspect(|_| _ = call.pass()),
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
            too_large.map(|_| -61isize as usize).or_else(|| self.refusal("create", end))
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
        self.buffers.extend((handle != 0).then_some(Buffer { handle, bytes, end }));
        handle
    }

    fn launch(&mut self, call: &Call) -> usize {
        let queue = call.args[0];
        let (name, values) = self.kernels.get(&call.args[1]).cloned().unwrap_or_default();
        let known = |value: &usize| {
            self.buffers
                .iter()
                .find(|buffer| buffer.handle == *self.parents.get(value).unwrap_or(value))
                .copied()
        };
        let buffers: Vec<Buffer> = values.values().filter_map(known).collect();
        let end = buffers.iter().map(|buffer| buffer.end).max().unwrap_or(0);
        let do_nothing = || beneath("clEnqueueMarkerWithWaitList", &[queue, 0, 0, call.args[8]]);
        // A kernel's variants are its name and a suffix.
        let about =
            |kind| rules(kind).filter(|rule| rule.word(1) == "*" || name.starts_with(rule.word(1)));

        if let Some(code) = self.refusal("launch", end) {
            return code;
        }
        if let Some(code) = self.refusal("finish", end) {
            self.failure_at_finish = Some(code);
            return do_nothing();
        }
        if about("idle").find(|rule| rule.due(2)).map(Rule::fire).is_some() {
            return do_nothing();
        }
        if rule("spill").filter(|rule| end > rule.number(1)).map(Rule::fire).is_some() {
            std::thread::sleep(Duration::from_millis(80));
        }
        let code = call.pass();
        let Some(&Buffer { handle, bytes, .. }) = buffers.first() else { return code };
        if let Some(limit) =
            rule("wrap").filter(|rule| bytes > rule.number(1)).map(|rule| rule.fire().number(1))
        {
            beneath(
                "clEnqueueCopyBuffer",
                &[queue, handle, handle, limit, 0, limit.min(bytes - limit), 0, 0, 0],
            );
        }
        if let Some(rule) = about("stuck").find(|rule| 4 * rule.number(2) < bytes) {
            let (word, offset) = (0x4242_4242u32, 4 * rule.fire().number(2));
            beneath(
                "clEnqueueWriteBuffer",
                &[queue, handle, 1, offset, 4, &raw const word as usize, 0, 0, 0],
            );
        }
        if about("inspect").next().is_some() {
            let mut words = [0u32; 1025];
            let (length, out) = (size_of_val(&words), words.as_mut_ptr() as usize);
            beneath("clEnqueueReadBuffer", &[queue, handle, 1, 0, length, out, 0, 0, 0]);
            let steps: BTreeSet<_> =
                words.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
            log(&format!("inspect {}", steps.len()));
        }
        code
    }
}
