//! An OpenCL layer (`OPENCL_LAYERS`) and driver (an `.icd` file) that misbehave on request.
//!
//! `FAULTS` holds rules, separated by `;`. Each time one fires, its words are appended to the
//! file `FAULT_LOG`, so that a test can tell a fault that was survived from one that never came.
//! In a rule, `CALL` and `KERNEL` are a name or `*`, and `N` counts from 1: `3` is the third match
//! and `3+` that and every later one, in each process.
//! A "large" buffer has 64 KiB or more.
//!
//! Each module lists its own rules. Beneath the faults, `played` can play whole devices, and
//! `guards` can catch stray accesses.
#![cfg(target_os = "linux")]

mod call;
mod cells;
mod compiler;
mod driver;
mod guards;
mod launches;
mod layer;
mod memory;
mod played;
mod queries;
mod rules;
mod speed;
mod trace;
mod turns;
