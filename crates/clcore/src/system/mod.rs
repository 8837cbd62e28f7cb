//! What the standard library lacks: interrupts, a worker's pipes, and loaded libraries. Unix and
//! Windows each give the same set of functions.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::PathBuf,
    process::Child,
};

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// Why a process is asked to end.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interrupt {
    /// Ctrl-C, or what `kill`, `timeout` and job schedulers send.
    Request,
    /// The connection has dropped, or the console's window was closed.
    Hangup,
}

/// A worker as its parent holds it.
pub(crate) struct Spawned {
    pub child: Child,
    pub tether: Tether,
    pub orders: Box<dyn Write + Send>,
    pub replies: Box<dyn Read + Send>,
    /// Whatever drivers and kernels print in it.
    pub printed: Box<dyn Read + Send>,
}

/// A worker's own ends of the pipes, which no driver can write to.
pub(crate) struct Channel {
    pub orders: File,
    pub replies: File,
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
