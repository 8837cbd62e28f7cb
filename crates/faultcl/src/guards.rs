//! With `GUARD_BUFFERS` set, a kernel that strays from a buffer ends the process.
//!
//! PoCL runs kernels on the host's memory, so each buffer gets pages of its own between forbidden
//! ones. What is left of those pages holds a filler, which must be whole whenever the program
//! waits. The buffer starts out as filler too, so that no kernel can count on zeros.

use std::{
    env, ptr, slice,
    sync::{LazyLock, Mutex},
};

use crate::{
    call::{Call, beneath},
    rules::die,
};

const CL_MEM_USE_HOST_PTR: usize = 1 << 3;
const CL_MEM_ALLOC_HOST_PTR: usize = 1 << 4;
const FILLER: u8 = 0xA5;
/// That of `long16`, the widest type.
const ALIGNMENT: usize = 128;
/// On each side. It is a whole number of pages on any system.
const FORBIDDEN_BYTES: usize = 64 << 20;

static IS_ON: LazyLock<bool> = LazyLock::new(|| env::var_os("GUARD_BUFFERS").is_some());
/// The address and length of the filler before and after each buffer. None is ever unmapped.
static MARGINS: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

/// The call's result, or `None` if it has still to go to the driver.
pub fn intercept(call: &Call) -> Option<usize> {
    if !*IS_ON {
        return None;
    }
    match (call.name, call.args) {
        ("clCreateBuffer", &[context, flags, bytes, 0, code])
            if flags & CL_MEM_ALLOC_HOST_PTR == 0 =>
        {
            let flags = flags | CL_MEM_USE_HOST_PTR;
            Some(beneath(call.name, &[context, flags, bytes, guarded(bytes), code]))
        }
        ("clFinish" | "clEnqueueReadBuffer", _) => {
            let code = beneath(call.name, call.args);
            ensure_margins_are_whole();
            Some(code)
        }
        _ => None,
    }
}

/// The address of fresh memory that ends as close to a forbidden page as its alignment allows.
fn guarded(bytes: usize) -> usize {
    // SAFETY: this only asks for a number.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let open_bytes = bytes.next_multiple_of(page_bytes);
    // SAFETY: the mapping is new, and only its opened part is written.
    let open = unsafe {
        let all_bytes = open_bytes + 2 * FORBIDDEN_BYTES;
        let private = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let all = libc::mmap(ptr::null_mut(), all_bytes, libc::PROT_NONE, private, -1, 0);
        assert_ne!(all, libc::MAP_FAILED);
        let open = all.byte_add(FORBIDDEN_BYTES);
        assert_eq!(libc::mprotect(open, open_bytes, libc::PROT_READ | libc::PROT_WRITE), 0);
        open.cast::<u8>().write_bytes(FILLER, open_bytes);
        open as usize
    };
    let before = open_bytes - bytes.next_multiple_of(ALIGNMENT);
    let start = open + before;
    let after = open_bytes - before - bytes;
    MARGINS.lock().expect("no hook panics").extend([(open, before), (start + bytes, after)]);
    start
}

fn ensure_margins_are_whole() {
    for &(address, length) in MARGINS.lock().expect("no hook panics").iter() {
        // SAFETY: a margin stays mapped and readable.
        let margin = unsafe { slice::from_raw_parts(address as *const u8, length) };
        if margin.iter().any(|&byte| byte != FILLER) {
            eprintln!("faultcl: a kernel wrote outside its buffer");
            die(libc::SIGSEGV);
        }
    }
}
