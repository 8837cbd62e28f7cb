//! The rules that watch the calls and change nothing.

use std::{collections::BTreeMap, ffi::CStr, sync::Mutex};

use crate::{
    call::Call,
    rules::{log, rule},
};

static COUNTS: Mutex<BTreeMap<&str, usize>> = Mutex::new(BTreeMap::new());

pub fn record(call: &Call) {
    if rule("trace").is_some() {
        log(call.name);
    }
    if rule("trace-counts").is_some() {
        let mut counts = COUNTS.lock().expect("no hook panics");
        let count = counts.entry(call.name).or_default();
        *count += 1;
        log(&format!("called {} {count}", call.name));
    }
    if call.name == "clBuildProgram" && call.args[3] != 0 && rule("trace-options").is_some() {
        // SAFETY: OpenCL requires options that are not null to end in a NUL.
        let options = unsafe { CStr::from_ptr(call.args[3] as *const _) };
        log(&format!("built with {}", options.to_string_lossy()));
    }
    if call.name == "clGetDeviceInfo" && rule("trace-properties").is_some() {
        log(&format!("asked {}", call.args[1] as u32));
    }
}
