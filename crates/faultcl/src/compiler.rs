//! A compiler that gets a built-in function wrong.
//!
//! | rule | effect |
//! |---|---|
//! | `miscompile FUNCTION [VALUE]` | a call of that function becomes `VALUE`, or nothing |

use std::{ffi::CStr, slice};

use crate::{
    call::{Call, beneath, load},
    rules::rule,
};

pub fn intercept(call: &Call) -> Option<usize> {
    let rule = rule("miscompile").filter(|_| call.name == "clCreateProgramWithSource")?.fire();
    let [function, value] = [1, 2].map(|index| rule.word(index));
    Some(create_behind(call, |_| format!("#undef {function}\n#define {function}(...) {value}\n")))
}

/// Makes the program of a `clCreateProgramWithSource` call, behind a preamble for its source.
pub fn create_behind(call: &Call, preamble: impl FnOnce(&str) -> String) -> usize {
    let [context, count, strings, lengths, code] = *call.args else { unreachable!("not a source") };
    let mut source = Vec::new();
    for index in 0..count as u32 as usize {
        let start: *const u8 = load(strings + 8 * index);
        let length = if lengths == 0 { 0 } else { load(lengths + 8 * index) };
        // SAFETY: OpenCL requires a string to have its length, or without one to end in a NUL.
        source.extend(unsafe {
            match length {
                0 => CStr::from_ptr(start.cast()).to_bytes(),
                _ => slice::from_raw_parts(start, length),
            }
        });
    }
    let preamble = preamble(&String::from_utf8_lossy(&source));
    let whole = [preamble.as_bytes(), &source, b"\0"].concat();
    let text = whole.as_ptr();
    beneath(call.name, &[context, 1, &raw const text as usize, 0, code])
}
