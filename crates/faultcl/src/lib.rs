//! An OpenCL layer (`OPENCL_LAYERS`) and driver (an `.icd` file) that misbehave on request.
//!
//! `FAULTS` holds rules, separated by `;`. Each time one fires, its words are appended to the
//! file `FAULT_LOG`, so that a test can tell a fault that was survived from one that never came.
//! In a rule, `CALL` and `KERNEL` are a name or `*`, and `N` counts from 1: `3` is the third match
//! and `3+` that and every later one, in each process.
//! A "large" buffer has 64 KiB or more.
//!
//! | rule | effect |
//! |---|---|
//! | `trace` | logs every call's name |
//! | `trace-counts` | logs `called NAME N` for the process's Nth call of each function |
//! | `trace-properties` | logs `asked ID` for each `clGetDeviceInfo` |
//! | `error CALL N CODE` | the call fails |
//! | `crash CALL N`, `kill CALL N`, `hang CALL N` | SIGSEGV, SIGKILL, or no return |
//! | `chatter CALL N` | prints on standard output |
//! | `property ID HEX`, `property-error ID CODE` | `clGetDeviceInfo` gives these bytes, or fails |
//! | `twice` | each platform lists its first device twice |
//! | `empty-log` | build logs are empty |
//! | `group-limit SIZE` | kernels allow only such work-groups |
//! | `timer zero`, `timer backwards`, `timer FACTOR` | events have wrong times |
//! | `refuse WHEN BYTES CODE` | past this total, fail at `create`, `launch` or `finish` |
//! | `refuse-buffer BYTES` | a larger single buffer is refused |
//! | `crash-after-refusal` | the next creation after a refusal is a SIGSEGV |
//! | `spill BYTES` | kernels are slow on buffers past this total |
//! | `alias N` | that large buffer is the one before it again |
//! | `wrap BYTES` | in a longer buffer, what is written past this lands at the start |
//! | `stuck KERNEL WORD` | after the kernel, that word of its first large buffer is overwritten |
//! | `idle KERNEL N` | the launch succeeds and does nothing |
//! | `inspect KERNEL` | logs how many of 1024 neighbouring words differ by distinct amounts |
//! | `driver crash`, `driver hang`, `driver together` | as a driver: while listing, or only beside PoCL |
#![cfg(target_os = "linux")]

mod call;
mod driver;
mod layer;
mod memory;
mod queries;
mod rules;
mod trace;
