//! What the standard library lacks: signals, standard streams and loaded libraries.

use std::{
    ffi::{c_int, c_void},
    fs::File,
    io,
    sync::atomic::{AtomicBool, Ordering},
};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C sets a flag, so that the tool can report before it ends. So does the signal
/// that `kill`, `timeout` and job schedulers send.
pub(crate) fn catch_interrupts() {
    extern "C" fn note(_signal: c_int) {
        INTERRUPTED.store(true, Ordering::SeqCst);
    }
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::signal(signal, note as extern "C" fn(c_int) as libc::sighandler_t) };
    }
}

pub(crate) fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// Takes standard output for the caller alone. What drivers and kernels print there goes to
/// standard error from now on.
pub(crate) fn take_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let own = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let own = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    // SAFETY: both are standard descriptors, which no Rust object owns.
    if unsafe { libc::dup2(2, 1) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(own.into())
}

/// Sends on what a driver has printed through C's buffers.
pub(crate) fn flush_c_streams() {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// Ends the process without the exit handlers in which drivers hang.
pub(crate) fn exit_now(code: u8) -> ! {
    // SAFETY: nothing runs afterwards.
    unsafe { libc::_exit(code.into()) }
}

/// Makes this process the out-of-memory killer's first choice, and its crashes leave no core file
/// the size of the device. Neither is needed for a right result, so failures are ignored.
pub(crate) fn become_expendable() {
    #[cfg(target_os = "linux")]
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    #[cfg(unix)]
    // SAFETY: the limit is a valid structure that outlives the call.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 })
    };
}

/// The path of the library that `address` lies in.
#[cfg(unix)]
pub(crate) fn library_of(address: *const c_void) -> Option<String> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` only compares the address. On success the name is null or a C string that
    // lives as long as the library.
    unsafe {
        let name = (libc::dladdr(address, info.as_mut_ptr()) != 0)
            .then(|| info.assume_init().dli_fname)?;
        (!name.is_null()).then(|| std::ffi::CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}

#[cfg(not(unix))]
pub(crate) fn library_of(_address: *const c_void) -> Option<String> {
    None
}
