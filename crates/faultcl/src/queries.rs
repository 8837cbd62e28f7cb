//! Wrong answers to questions.
//!
//! | rule | effect |
//! |---|---|
//! | `property ID HEX`, `property-error ID CODE` | `clGetDeviceInfo` gives these bytes, or fails |
//! | `twice` | each platform lists its first device twice |
//! | `empty-log` | build logs are empty |
//! | `group-limit SIZE` | kernels allow only such work-groups |
//! | `timer zero`, `timer backwards`, `timer FACTOR` | events have wrong times |

use crate::{
    call::{CL_INVALID_WORK_GROUP_SIZE, Call, beneath, load, store},
    rules::{rule, rules},
};

const CL_KERNEL_WORK_GROUP_SIZE: u32 = 0x11B0;
const CL_PROGRAM_BUILD_LOG: u32 = 0x1183;
const CL_PROFILING_COMMAND_START: usize = 0x1282;
const CL_PROFILING_COMMAND_END: usize = 0x1283;

/// The call's result, or `None` if no rule here changes it.
pub fn intercept(call: &Call) -> Option<usize> {
    let args = call.args;
    match call.name {
        "clGetDeviceInfo" => {
            let about = |kind| rules(kind).find(|rule| rule.number(1) as u32 == args[1] as u32);
            if let Some(rule) = about("property-error") {
                return Some(call.fail(rule.fire().number(2)));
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
            rule("empty-log")?.fire();
            Some(call.answer(b"\0"))
        }
        "clGetKernelWorkGroupInfo" if args[2] as u32 == CL_KERNEL_WORK_GROUP_SIZE => {
            Some(call.answer(&rule("group-limit")?.fire().number(1).to_ne_bytes()))
        }
        "clEnqueueNDRangeKernel" => {
            let group: usize = (0..args[2] as u32 as usize)
                .map(|axis| load::<usize>(args[5] + 8 * axis))
                .product();
            (group > rule("group-limit")?.number(1)).then(|| call.fail(CL_INVALID_WORK_GROUP_SIZE))
        }
        "clGetEventProfilingInfo" => {
            let real = |which| {
                let mut time = 0u64;
                beneath(call.name, &[args[0], which, 8, &raw mut time as usize, 0]);
                time
            };
            let which = args[1] as u32 as usize;
            let time = match rule("timer")?.fire().word(1) {
                "zero" => 0,
                "backwards" => real(CL_PROFILING_COMMAND_START + CL_PROFILING_COMMAND_END - which),
                factor => {
                    (real(which) as f64 * factor.parse::<f64>().expect("a factor in the rule"))
                        as u64
                }
            };
            Some(call.answer(&time.to_ne_bytes()))
        }
        _ => None,
    }
}
