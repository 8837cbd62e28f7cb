//! Wrong answers to questions.
//!
//! | rule | effect |
//! |---|---|
//! | `property ID HEX`, `property-error ID CODE` | `clGetDeviceInfo` gives these bytes, or fails |
//! | `twice` | each platform lists its first device twice |
//! | `empty-log`, `log-from FILE` | build logs are empty, or are that file |
//! | `group-limit SIZE` | kernels allow only such work-groups |
//! | `kernel-local BYTES` | every kernel is said to need this much local memory |
//! | `flat-groups` | work-groups may be only one item high and deep |
//! | `query-error CALL ID CODE` | one query about a program or a kernel fails |
//! | `no-size-probe` | asking for the size of a number fails |
//! | `no-profiling` | a queue with profiling is refused |
//! | `timer zero`, `timer backwards` | events have impossible times |
//! | `timer FACTOR [LAUNCHES]` | the clock runs at another rate, after so many launches |
//! | `timer lengths FACTOR [LAUNCHES]` | events start on time, and only their lengths are scaled |
//! | `timer tick NANOSECONDS` | the clock moves in such steps |

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{
    call::{CL_INVALID_VALUE, CL_INVALID_WORK_GROUP_SIZE, Call, beneath, load, store},
    rules::{Rule, rule, rules},
};

const CL_KERNEL_WORK_GROUP_SIZE: u32 = 0x11B0;
const CL_KERNEL_LOCAL_MEM_SIZE: u32 = 0x11B2;
const CL_PROGRAM_BUILD_LOG: u32 = 0x1183;
const CL_PROFILING_COMMAND_START: usize = 0x1282;
const CL_PROFILING_COMMAND_END: usize = 0x1283;
const CL_DEVICE_MAX_WORK_ITEM_SIZES: u32 = 0x1005;
/// The device queries before this one all have answers of a fixed size.
const CL_DEVICE_NAME: u32 = 0x102B;
const CL_QUEUE_PROFILING_ENABLE: usize = 2;
const CL_INVALID_QUEUE_PROPERTIES: usize = -35isize as usize;
const CL_INVALID_WORK_ITEM_SIZE: usize = -55isize as usize;

static LAUNCHES: AtomicUsize = AtomicUsize::new(0);

/// The call's result, or `None` if no rule here changes it.
pub fn intercept(call: &Call) -> Option<usize> {
    let args = call.args;
    if let Some(code) = refused_query(call) {
        return Some(call.fail(code));
    }
    match call.name {
        "clCreateCommandQueue" if args[2] & CL_QUEUE_PROFILING_ENABLE != 0 => {
            rule("no-profiling")?.fire();
            Some(call.fail(CL_INVALID_QUEUE_PROPERTIES))
        }
        "clGetDeviceInfo" => {
            let about = |kind| rules(kind).find(|rule| rule.number(1) as u32 == args[1] as u32);
            if let Some(rule) = about("property-error") {
                return Some(call.fail(rule.fire().number(2)));
            }
            if args[1] as u32 == CL_DEVICE_MAX_WORK_ITEM_SIZES
                && let Some(rule) = rule("flat-groups")
            {
                rule.fire();
                return Some(call.answer([1024, 1, 1].map(usize::to_ne_bytes).as_flattened()));
            }
            let hex = about("property")?.fire().word(2);
            let byte = |n| u8::from_str_radix(&hex[n..n + 2], 16).expect("hex in the rule");
            Some(call.answer(&(0..hex.len()).step_by(2).map(byte).collect::<Vec<_>>()))
        }
        "clGetDeviceIDs" => {
            rule("twice")?.fire();
            let code = call.pass();
            store(args[4], 2u32);
            if args[3] != 0 && args[2] as u32 >= 2 {
                store(args[3] + 8, load::<usize>(args[3]));
            }
            Some(code)
        }
        "clGetProgramBuildInfo" if args[2] as u32 == CL_PROGRAM_BUILD_LOG => {
            if let Some(rule) = rule("log-from") {
                let log = std::fs::read_to_string(rule.fire().word(1)).expect("the log's file");
                return Some(call.answer(format!("{log}\0").as_bytes()));
            }
            rule("empty-log")?.fire();
            Some(call.answer(b"\0"))
        }
        "clGetKernelWorkGroupInfo" if args[2] as u32 == CL_KERNEL_WORK_GROUP_SIZE => {
            Some(call.answer(&rule("group-limit")?.fire().number(1).to_ne_bytes()))
        }
        "clGetKernelWorkGroupInfo" if args[2] as u32 == CL_KERNEL_LOCAL_MEM_SIZE => {
            Some(call.answer(&rule("kernel-local")?.fire().number(1).to_ne_bytes()))
        }
        "clEnqueueNDRangeKernel" => {
            let group: usize = (0..args[2] as u32 as usize)
                .map(|axis| load::<usize>(args[5] + 8 * axis))
                .product();
            LAUNCHES.fetch_add(1, Ordering::SeqCst);
            if rule("flat-groups").is_some() && group != load::<usize>(args[5]) {
                return Some(call.fail(CL_INVALID_WORK_ITEM_SIZE));
            }
            (group > rule("group-limit")?.number(1)).then(|| call.fail(CL_INVALID_WORK_GROUP_SIZE))
        }
        "clGetEventProfilingInfo" => {
            let real = |which| {
                let mut time = 0u64;
                beneath(call.name, &[args[0], which, 8, &raw mut time as usize, 0]);
                time
            };
            let which = args[1] as u32 as usize;
            let time = wrong_time(rule("timer")?, which, real)?;
            Some(call.answer(&time.to_ne_bytes()))
        }
        _ => None,
    }
}

/// The code with which a rule fails this call, if it is a query.
fn refused_query(call: &Call) -> Option<usize> {
    let [.., id, _room, out, _size] = *call.args else { return None };
    let id = id as u32;
    let names_it = |rule: &&Rule| rule.names(call.name) && rule.number(2) as u32 == id;
    if let Some(rule) = rules("query-error").find(names_it) {
        return Some(rule.fire().number(3));
    }
    let is_number = match call.name {
        "clGetDeviceInfo" => id < CL_DEVICE_NAME,
        name => name == "clGetKernelWorkGroupInfo" || name == "clGetKernelInfo",
    };
    rule("no-size-probe").filter(|_| is_number)?.fire();
    (out == 0).then_some(CL_INVALID_VALUE)
}

/// What `rule` makes of an event's time `which`, or `None` while the clock is still right.
fn wrong_time(rule: &Rule, which: usize, real: impl Fn(usize) -> u64) -> Option<u64> {
    let scaled = |time: u64, factor_at: usize| {
        let factor: f64 = rule.word(factor_at).parse().expect("a factor in the rule");
        let sound_launches = rule.word(factor_at + 1).parse().unwrap_or(0);
        (LAUNCHES.load(Ordering::SeqCst) > sound_launches).then_some((time as f64 * factor) as u64)
    };
    let time = match (rule.word(1), which) {
        ("zero", _) => 0,
        ("backwards", CL_PROFILING_COMMAND_START) => real(CL_PROFILING_COMMAND_END),
        ("backwards", _) => real(CL_PROFILING_COMMAND_START),
        ("tick", _) => real(which) - real(which) % rule.number(2) as u64,
        ("lengths", CL_PROFILING_COMMAND_END) => {
            let start = real(CL_PROFILING_COMMAND_START);
            start + scaled(real(which) - start, 2)?
        }
        ("lengths", _) => return None,
        _ => scaled(real(which), 1)?,
    };
    rule.fire();
    Some(time)
}
