//! What the standard library lacks: signals, standard streams and loaded libraries.

use std::{
    ffi::{c_int, c_void},
    fs::File,
    io,
    path::{Path, PathBuf},
};

/// Gives `handler` Ctrl-C, the signal that `kill`, `timeout` and job schedulers send, and that of a
/// dropped connection.
///
/// # Safety
///
/// `handler` must be safe to run in a signal, or be `SIG_IGN`.
pub(crate) unsafe fn on_interrupts(handler: libc::sighandler_t) {
    // SAFETY: the caller vouches for the handler, and `inherited` is valid when zeroed.
    unsafe {
        libc::signal(libc::SIGINT, handler);
        libc::signal(libc::SIGTERM, handler);
        #[cfg(unix)]
        {
            let mut inherited: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut inherited);
            // `nohup` ignores it, so that the run goes on.
            if inherited.sa_sigaction != libc::SIG_IGN {
                libc::signal(libc::SIGHUP, handler);
            }
        }
    }
}

pub(crate) fn is_hangup(signal: c_int) -> bool {
    ![libc::SIGINT, libc::SIGTERM].contains(&signal)
}

/// A path by which this process's children can start the program that it is running.
pub(crate) fn own_binary() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    // Linux adds " (deleted)" to the path of a binary that was replaced or removed, and keeps the
    // file behind this link. It names the process, since a wrapper has a `self` of its own. The
    // plain path comes first because it gives the worker its name in `ps`.
    if cfg!(target_os = "linux") && !path.exists() {
        return Ok(format!("/proc/{}/exe", std::process::id()).into());
    }
    Ok(path)
}

/// Whether `path` is a file that this process has open, as it has the target of a redirection.
#[cfg(unix)]
pub(crate) fn is_open_here(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let inode = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let mut descriptors = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    inode(path).is_some_and(|wanted| descriptors.any(|open| inode(&open.path()) == Some(wanted)))
}

#[cfg(not(unix))]
pub(crate) fn is_open_here(_path: &Path) -> bool {
    false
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
