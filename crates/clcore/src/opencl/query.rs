//! The `clGet*Info` protocol, raw, because `ocl` loses the code and rejects odd answers.

use std::{ffi::c_void, ptr};

use crate::{Error, Result};

/// Far above any real answer, build logs included.
const MAX_ANSWER_BYTES: usize = 64 << 20;
/// Room for an answer of fixed size that is longer than it should be.
const SPARE_BYTES: usize = 64;
/// Fills the room for an answer, to show whether the driver wrote any.
const UNWRITTEN: u64 = 0xA5A5_A5A5_A5A5_A5A5;

/// The bytes of one answer. `ask` receives the capacity, the place to write and the place for
/// the size, and must pass on all three to the function named `call`.
pub(crate) fn bytes(
    doing: &str,
    call: &str,
    ask: impl Fn(usize, *mut c_void, *mut usize) -> i32,
) -> Result<Vec<u8>> {
    let mut size = 0;
    check(doing, call, ask(0, ptr::null_mut(), &mut size))?;
    if size > MAX_ANSWER_BYTES {
        return Err(Error::Malformed(format!("{doing}: {call} claims an answer of {size} bytes")));
    }
    // Drivers store through typed pointers, so the room is made of aligned words. It has a word to
    // spare, because some drivers add a NUL that they did not count.
    let mut words = vec![0u64; size / 8 + 2];
    if size > 0 {
        check(doing, call, ask(size, words.as_mut_ptr().cast(), ptr::null_mut()))?;
    }
    Ok(words.iter().flat_map(|word| word.to_ne_bytes()).take(size).collect())
}

pub(crate) fn check(doing: &str, call: &str, code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(Error::call(doing, call, code)) }
}

/// The bytes of an answer that should have `expected` of them, and may turn out to have another
/// number. Its size is not asked first, since some drivers get that wrong, or crash on it.
pub(crate) fn sized(
    doing: &str,
    call: &str,
    expected: usize,
    ask: impl Fn(usize, *mut c_void, *mut usize) -> i32,
) -> Result<Vec<u8>> {
    let most = expected + SPARE_BYTES;
    let mut words = vec![UNWRITTEN; most.div_ceil(8)];
    let mut size = 0;
    let mut code = ask(expected, words.as_mut_ptr().cast(), &mut size);
    // This code also means that the answer is longer than it should be.
    if code == ocl::ffi::CL_INVALID_VALUE {
        code = ask(most, words.as_mut_ptr().cast(), &mut size);
    }
    check(doing, call, code)?;
    // Some drivers write the answer and not its size.
    if size == 0 && words[0] != UNWRITTEN {
        size = expected;
    }
    Ok(words.iter().flat_map(|word| word.to_ne_bytes()).take(size.min(most)).collect())
}

/// An answer that must be an unsigned number of `width` bytes, which is 4 or 8.
pub(crate) fn number(
    doing: &str,
    call: &str,
    width: usize,
    ask: impl Fn(usize, *mut c_void, *mut usize) -> i32,
) -> Result<u64> {
    decode(doing, width, &sized(doing, call, width, ask)?)
}

pub(crate) fn decode(doing: &str, width: usize, answer: &[u8]) -> Result<u64> {
    match (width, answer.len()) {
        (4, 4) => Ok(bytemuck::pod_read_unaligned::<u32>(answer).into()),
        (8, 8) => Ok(bytemuck::pod_read_unaligned(answer)),
        (_, given) => {
            Err(Error::Malformed(format!("{doing}: the driver gave {given} bytes, not {width}")))
        }
    }
}

pub(crate) const SIZE_T: usize = size_of::<usize>();
