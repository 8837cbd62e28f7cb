//! The `clGet*Info` protocol, raw, because `ocl` loses the code and rejects odd answers.

use std::{ffi::c_void, ptr};

use crate::{Error, Result};

/// Far above any real answer, build logs included.
const MAX_ANSWER_BYTES: usize = 64 << 20;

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

/// An answer that must be an unsigned number of `WIDTH` bytes, which is 4 or 8.
pub(crate) fn number<const WIDTH: usize>(doing: &str, answer: Vec<u8>) -> Result<u64> {
    if WIDTH == 4
        && let Ok(narrow) = answer[..].try_into()
    {
        return Ok(u32::from_ne_bytes(narrow).into());
    }
    if WIDTH == 8
        && let Ok(wide) = answer[..].try_into()
    {
        return Ok(u64::from_ne_bytes(wide));
    }
    Err(Error::Malformed(format!("{doing}: the driver gave {} bytes, not {WIDTH}", answer.len())))
}

pub(crate) const SIZE_T: usize = size_of::<usize>();
