//! Where each system keeps its OpenCL loader, and the functions in it.

use std::{error::Error as _, ffi::c_void, sync::LazyLock};

use libloading::Library;

use crate::{Error, Result};

const NAME: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

static LOADER: LazyLock<std::result::Result<Library, String>> = LazyLock::new(load);

#[cfg(unix)]
fn load() -> std::result::Result<Library, String> {
    // SAFETY: this runs the loader's initialisers, as linking to it would.
    unsafe { Library::new(NAME) }.map_err(reason)
}

/// Windows would look beside the program first, and later in the current folder, where anyone's
/// download or a student's answer may have put a DLL of that name.
#[cfg(windows)]
fn load() -> std::result::Result<Library, String> {
    use libloading::os::windows;
    // SAFETY: this runs the loader's initialisers, as linking to it would.
    unsafe { windows::Library::load_with_flags(NAME, windows::LOAD_LIBRARY_SEARCH_SYSTEM32) }
        .map(Library::from)
        .map_err(|error| format!("cannot open {NAME} in the system's folder: {}", reason(error)))
}

fn reason(error: libloading::Error) -> String {
    error.source().map_or(error.to_string(), ToString::to_string)
}

/// An address inside the loader, or why there is none.
pub(crate) fn open() -> Result<*const c_void> {
    resolve("clGetPlatformIDs\0").map(|address| address as *const c_void).ok_or_else(|| {
        let reason = LOADER.as_ref().err().cloned();
        Error::NoLoader(reason.unwrap_or(format!("{NAME} has no clGetPlatformIDs")))
    })
}

/// `name` ends in NUL.
pub(super) fn resolve(name: &str) -> Option<usize> {
    // A preloaded implementation, as under `oclgrind ./tool`, must win over the loader.
    #[cfg(target_os = "linux")]
    {
        // SAFETY: `name` is a C string.
        let preloaded = unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()) };
        if !preloaded.is_null() {
            return Some(preloaded as usize);
        }
    }
    // SAFETY: only the symbol's address is taken, and the library is never closed.
    let symbol = unsafe { LOADER.as_ref().ok()?.get::<*const c_void>(name.as_bytes()) };
    symbol.ok().map(|symbol| *symbol as usize)
}
