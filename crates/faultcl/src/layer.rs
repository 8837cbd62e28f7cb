//! The layer's entry points, and the faults that apply to any call.
//!
//! | rule | effect |
//! |---|---|
//! | `trace` | logs every call's name |
//! | `trace-counts` | logs `called NAME N` for the process's Nth call of each function |
//! | `trace-properties` | logs `asked ID` for each `clGetDeviceInfo` |
//! | `trace-options` | logs `built with OPTIONS` for each `clBuildProgram` |
//! | `error CALL N CODE` | the call fails |
//! | `crash CALL N`, `kill CALL N`, `hang CALL N` | SIGSEGV, SIGKILL, or no return |
//! | `chatter CALL N` | prints on standard output |

use crate::{
    call::{BENEATH, CL_INVALID_VALUE, Call, load, store},
    launches, memory, queries,
    rules::{die, hang, rules},
    trace,
};

/// Each row is a function's place in the loader's table, its name and its arguments.
macro_rules! hooks {
    ($($index:literal $name:ident($($arg:ident)*))*) => {
        pub fn index_of(name: &str) -> usize {
            match name {
                $(stringify!($name) => $index,)*
                _ => unreachable!("{name} has no hook"),
            }
        }

        fn install(table: &mut [usize]) {
            $({
                extern "C" fn hook($($arg: usize),*) -> usize {
                    intercept(&Call { name: stringify!($name), args: &[$($arg),*] })
                }
                table[$index] = hook as *const () as usize;
            })*
        }
    };
}

hooks! {
    0 clGetPlatformIDs(a b c)
    1 clGetPlatformInfo(a b c d e)
    2 clGetDeviceIDs(a b c d e)
    3 clGetDeviceInfo(a b c d e)
    4 clCreateContext(a b c d e f)
    7 clReleaseContext(a)
    9 clCreateCommandQueue(a b c d)
    11 clReleaseCommandQueue(a)
    14 clCreateBuffer(a b c d e)
    17 clRetainMemObject(a)
    18 clReleaseMemObject(a)
    26 clCreateProgramWithSource(a b c d e)
    29 clReleaseProgram(a)
    30 clBuildProgram(a b c d e f)
    32 clGetProgramInfo(a b c d e)
    33 clGetProgramBuildInfo(a b c d e f)
    34 clCreateKernel(a b c)
    37 clReleaseKernel(a)
    38 clSetKernelArg(a b c d)
    39 clGetKernelInfo(a b c d e)
    40 clGetKernelWorkGroupInfo(a b c d e f)
    44 clReleaseEvent(a)
    45 clGetEventProfilingInfo(a b c d e)
    47 clFinish(a)
    48 clEnqueueReadBuffer(a b c d e f g h i)
    49 clEnqueueWriteBuffer(a b c d e f g h i)
    50 clEnqueueCopyBuffer(a b c d e f g h i)
    56 clEnqueueMapBuffer(a b c d e f g h i j)
    58 clEnqueueUnmapMemObject(a b c d e f)
    59 clEnqueueNDRangeKernel(a b c d e f g h i)
    82 clCreateSubBuffer(a b c d e)
    96 clCreateImage(a b c d e f)
    101 clGetKernelArgInfo(a b c d e f)
    105 clEnqueueMarkerWithWaitList(a b c d)
}

fn intercept(call: &Call) -> usize {
    trace::record(call);
    let due = |kind| {
        rules(kind).find(|rule| rule.names(call.name) && rule.due(2)).map(|rule| rule.fire())
    };
    if due("crash").is_some() {
        die(libc::SIGSEGV);
    }
    if due("kill").is_some() {
        die(libc::SIGKILL);
    }
    if due("hang").is_some() {
        hang();
    }
    if due("chatter").is_some() {
        println!("driver says \x1b[31mhello");
    }
    match due("error") {
        Some(rule) => call.fail(rule.number(3)),
        None => queries::intercept(call)
            .or_else(|| crate::compiler::intercept(call))
            .or_else(|| crate::turns::intercept(call))
            .or_else(|| crate::speed::intercept(call))
            .or_else(|| launches::intercept(call))
            .or_else(|| memory::intercept(call))
            .unwrap_or_else(|| call.pass()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn clGetLayerInfo(name: u32, room: usize, out: usize, size: usize) -> usize {
    const CL_LAYER_API_VERSION: u32 = 0x4240;
    let call = Call { name: "clGetLayerInfo", args: &[room, out, size] };
    if name == CL_LAYER_API_VERSION {
        call.answer(&100u32.to_ne_bytes())
    } else {
        call.fail(CL_INVALID_VALUE)
    }
}

#[unsafe(no_mangle)]
extern "C" fn clInitLayer(
    entries: u32,
    beneath: usize,
    entries_out: usize,
    table_out: usize,
) -> i32 {
    let mut table = BENEATH
        .get_or_init(|| (0..entries as usize).map(|n| load(beneath + 8 * n)).collect())
        .clone();
    install(&mut table);
    store(entries_out, entries);
    store(table_out, table.leak().as_ptr());
    0
}
