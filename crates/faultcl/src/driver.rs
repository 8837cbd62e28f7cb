//! A driver with one platform and no device, which may take the process down while listing.
//!
//! | rule | effect |
//! |---|---|
//! | `driver crash`, `driver hang`, `driver together` | as a driver: while listing, or only beside PoCL |

use std::{
    ffi::{CStr, c_char},
    sync::LazyLock,
};

use crate::{
    call::{Call, store},
    rules::{die, hang, rule},
};

const CL_PLATFORM_VERSION: u32 = 0x0901;
const CL_PLATFORM_EXTENSIONS: u32 = 0x0904;
const CL_DEVICE_NOT_FOUND: i32 = -1;

/// A platform handle is the address of a pointer to the driver's table of functions.
static TABLE: LazyLock<usize> = LazyLock::new(|| {
    let mut table = vec![0; 256];
    table[1] = platform_info as *const () as usize;
    table[2] = device_ids as *const () as usize;
    table.leak().as_ptr() as usize
});

extern "C" fn platform_ids(_room: u32, out: usize, count: usize) -> i32 {
    store(out, &raw const *TABLE);
    store(count, 1u32);
    0
}

extern "C" fn platform_info(
    _platform: usize,
    name: u32,
    room: usize,
    out: usize,
    size: usize,
) -> usize {
    let text = match name {
        CL_PLATFORM_VERSION => c"OpenCL 3.0.1-beta",
        CL_PLATFORM_EXTENSIONS => c"cl_khr_icd",
        _ => c"Faulty",
    };
    Call { name: "clGetPlatformInfo", args: &[room, out, size] }.answer(text.to_bytes_with_nul())
}

extern "C" fn device_ids(
    _platform: usize,
    _kind: u64,
    _room: u32,
    _out: usize,
    count: usize,
) -> i32 {
    let beside_pocl =
        || std::fs::read_to_string("/proc/self/maps").is_ok_and(|maps| maps.contains("libpocl"));
    match rule("driver")
        .filter(|rule| rule.word(1) != "together" || beside_pocl())
        .map(|rule| rule.fire().word(1))
    {
        Some("hang") => hang(),
        Some("together") => die(libc::SIGABRT),
        Some(_) => die(libc::SIGSEGV),
        None => store(count, 0u32),
    }
    CL_DEVICE_NOT_FOUND
}

#[unsafe(no_mangle)]
extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *const () {
    // SAFETY: the loader passes a C string.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => platform_ids as *const (),
        b"clGetPlatformInfo" => platform_info as *const (),
        _ => std::ptr::null(),
    }
}
