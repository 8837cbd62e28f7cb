//! Launches that are slow, or that go wrong on one device of several.
//!
//! | rule | effect |
//! |---|---|
//! | `slow enqueue MS` | each launch blocks its caller for this long |
//! | `slow completion MS` | launches are accepted at once, and complete this far apart |
//! | `on-device INDEX crash`, `on-device INDEX idle` | on that device of its platform, a launch is a SIGSEGV, or does nothing |

use std::{
    mem::transmute,
    sync::{
        OnceLock,
        mpsc::{self, Sender},
    },
    thread,
    time::Duration,
};

use crate::{
    call::{BENEATH, Call, beneath},
    rules::{die, rule, rules},
};

const CL_DEVICE_PLATFORM: usize = 0x1031;
const CL_DEVICE_TYPE_ALL: usize = 0xFFFF_FFFF;
const CL_QUEUE_CONTEXT: usize = 0x1090;
const CL_QUEUE_DEVICE: usize = 0x1091;
const CL_COMPLETE: usize = 0;

// Places in the loader's table, of functions that the layer does not hook.
const GET_COMMAND_QUEUE_INFO: usize = 12;
const CREATE_USER_EVENT: usize = 84;
const SET_USER_EVENT_STATUS: usize = 85;

/// The call's result, or `None` if no rule here changes it.
pub fn intercept(call: &Call) -> Option<usize> {
    if call.name != "clEnqueueNDRangeKernel" {
        return None;
    }
    let queue = call.args[0];
    if let Some(rule) = rules("on-device").find(|rule| rule.number(1) == device_index(queue)) {
        if rule.fire().word(2) == "crash" {
            die(libc::SIGSEGV);
        }
        return Some(beneath("clEnqueueMarkerWithWaitList", &[queue, 0, 0, call.args[8]]));
    }
    let rule = rule("slow")?.fire();
    let delay = Duration::from_millis(rule.number(2) as u64);
    if rule.word(1) == "completion" {
        return Some(launch_behind_gate(call, delay));
    }
    thread::sleep(delay);
    None
}

/// Makes the launch wait for an event, which a thread completes `delay` after the one before it.
fn launch_behind_gate(call: &Call, delay: Duration) -> usize {
    static GATES: OnceLock<Sender<usize>> = OnceLock::new();
    let gates = GATES.get_or_init(|| {
        let (sender, gates) = mpsc::channel();
        thread::spawn(move || {
            for gate in gates {
                thread::sleep(delay);
                call_with_two(SET_USER_EVENT_STATUS, gate, CL_COMPLETE);
                beneath("clReleaseEvent", &[gate]);
            }
        });
        sender
    });
    let gate = call_with_two(CREATE_USER_EVENT, queue_info(call.args[0], CL_QUEUE_CONTEXT), 0);
    let mut args = call.args.to_vec();
    assert_eq!(args[6] as u32, 0, "the launch already waits for events");
    args[6] = 1;
    args[7] = &raw const gate as usize;
    let code = beneath(call.name, &args);
    gates.send(gate).expect("the thread never ends");
    code
}

fn device_index(queue: usize) -> usize {
    let device = queue_info(queue, CL_QUEUE_DEVICE);
    let mut platform = 0usize;
    beneath("clGetDeviceInfo", &[device, CL_DEVICE_PLATFORM, 8, &raw mut platform as usize, 0]);
    let mut all = [0usize; 16];
    let out = all.as_mut_ptr() as usize;
    beneath("clGetDeviceIDs", &[platform, CL_DEVICE_TYPE_ALL, all.len(), out, 0]);
    all.iter().position(|listed| *listed == device).expect("its platform lists it")
}

fn function_at(place: usize) -> usize {
    BENEATH.get().expect("the layer is initialised")[place]
}

fn queue_info(queue: usize, name: usize) -> usize {
    type Query = extern "C" fn(usize, usize, usize, *mut usize, usize) -> i32;
    // SAFETY: the table holds `clGetCommandQueueInfo` there.
    let query = unsafe { transmute::<usize, Query>(function_at(GET_COMMAND_QUEUE_INFO)) };
    let mut handle = 0;
    assert_eq!(query(queue, name, size_of_val(&handle), &raw mut handle, 0), 0);
    handle
}

fn call_with_two(place: usize, first: usize, second: usize) -> usize {
    type Function = extern "C" fn(usize, usize) -> usize;
    // SAFETY: both callers name a function of two arguments.
    unsafe { transmute::<usize, Function>(function_at(place))(first, second) }
}
