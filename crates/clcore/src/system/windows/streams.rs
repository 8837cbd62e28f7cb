//! The standard streams, and the files and devices behind them.

use std::{
    ffi::{c_int, c_void},
    fs::File,
    io,
    os::windows::{
        fs::OpenOptionsExt,
        io::{AsHandle, AsRawHandle, RawHandle},
    },
    path::{Component, Path, Prefix},
    ptr,
};

use libloading::os::windows::Library;
use windows_sys::Win32::{
    Storage::FileSystem::{BY_HANDLE_FILE_INFORMATION, GetFileInformationByHandle},
    System::Console::{STD_OUTPUT_HANDLE, SetStdHandle},
};

/// Whether `path` is something other than an ordinary file or the name for a new one.
pub(crate) fn is_special(path: &Path) -> bool {
    // Names such as NUL and CON are devices in every folder, which their full form shows.
    let whole = std::path::absolute(path).unwrap_or_default();
    let is_device = match whole.components().next() {
        Some(Component::Prefix(prefix)) => matches!(prefix.kind(), Prefix::DeviceNS(_)),
        _ => false,
    };
    is_device || path.is_dir()
}

/// Whether `path` is the file that one of the standard streams is redirected to.
pub(crate) fn is_open_here(path: &Path) -> bool {
    // Asking for no access succeeds even where the shell has locked the file.
    let Ok(file) = File::options().access_mode(0).open(path) else { return false };
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    identity(file.as_raw_handle()).is_some_and(|id| streams.map(identity).contains(&Some(id)))
}

/// The numbers of a file's volume and of the file on it.
fn identity(handle: RawHandle) -> Option<[u32; 3]> {
    let mut file = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the call fails for a handle that is no file's, and writes only to `file`.
    let is_file = unsafe { GetFileInformationByHandle(handle, &mut file) } != 0;
    // Some file systems give every file the number 0.
    let is_numbered = (file.nFileIndexHigh, file.nFileIndexLow) != (0, 0);
    let numbers = [file.dwVolumeSerialNumber, file.nFileIndexHigh, file.nFileIndexLow];
    (is_file && is_numbered).then_some(numbers)
}

/// Takes standard output for the caller alone. What drivers and kernels print there goes to
/// standard error from now on.
pub(crate) fn take_stdout() -> io::Result<File> {
    let own = io::stdout().as_handle().try_clone_to_owned()?;
    // The first call moves the stream of this program's C runtime. A driver may bring its own
    // runtime, which asks Windows for the handle that the second call sets.
    // SAFETY: these are standard descriptors and handles, which no Rust object owns.
    let is_moved = unsafe {
        libc::dup2(2, 1) >= 0 && SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()) != 0
    };
    if is_moved { Ok(own.into()) } else { Err(io::Error::last_os_error()) }
}

/// Sends on what a driver has printed through the buffers of either of Windows' C runtimes.
pub(crate) fn flush_c_streams() {
    type Flush = unsafe extern "C" fn(*mut c_void) -> c_int;
    for name in ["ucrtbase.dll", "msvcrt.dll"] {
        let Ok(runtime) = Library::open_already_loaded(name) else { continue };
        // SAFETY: this is the signature of `fflush`, and a null stream means all of them.
        let _ = unsafe { runtime.get::<Flush>(b"fflush").map(|flush| flush(ptr::null_mut())) };
    }
}
