//! Ctrl-C, SIGTERM and SIGHUP, which all ask a tool to report what it has and end. On Windows,
//! so do Ctrl-Break and closing the console.
//!
//! Once a worker has started, the runner notices them. Before that the main thread may be blocked
//! in a read or busy with a large file, and nothing has been measured, so a thread ends the run.

use std::{
    sync::{
        LazyLock, Mutex, MutexGuard, PoisonError, TryLockError,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use crate::{
    Error,
    system::{self, Interrupt},
};

/// `timeout` signals its command and then the whole group, which is still one request.
const ECHO_MILLIS: u64 = 100;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static FIRST_SIGNAL_MILLIS: AtomicU64 = AtomicU64::new(0);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static REPEATED: AtomicBool = AtomicBool::new(false);
/// Whether a runner has started. It is locked during work that must not be cut short.
static HAS_RUNNER: Mutex<bool> = Mutex::new(false);

fn note(kind: Interrupt) {
    let now = EPOCH.elapsed().as_millis() as u64;
    if !interrupted() {
        FIRST_SIGNAL_MILLIS.store(now, SeqCst);
        interrupt();
    } else if kind == Interrupt::Request && now > FIRST_SIGNAL_MILLIS.load(SeqCst) + ECHO_MILLIS {
        // One dropped connection may send SIGHUP twice, from the shell and from the kernel.
        REPEATED.store(true, SeqCst);
    }
}

/// From now on the signals only set a flag.
fn catch() {
    LazyLock::force(&EPOCH);
    // SAFETY: the handler only reads the clock and uses atomics.
    unsafe { system::on_interrupts(note) };
}

/// Lets a worker outlive a signal to its whole group, so that its parent decides when it ends.
pub(crate) fn ignore() {
    system::ignore_interrupts();
}

/// Acts as if a signal had come.
pub(crate) fn interrupt() {
    INTERRUPTED.store(true, SeqCst);
}

pub(crate) fn interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Whether the user has asked a second time, and so will not wait.
pub(crate) fn repeated() -> bool {
    REPEATED.load(SeqCst)
}

/// Until a runner starts, a signal calls `report` on another thread and ends the process.
pub(crate) fn watch(report: impl FnOnce() + Send + 'static) {
    catch();
    thread::spawn(move || {
        let code = Error::Interrupted.exit_code();
        loop {
            thread::sleep(Duration::from_millis(20));
            match HAS_RUNNER.try_lock() {
                Ok(has_runner) if *has_runner => return,
                Ok(_held) if interrupted() => {
                    report();
                    system::exit_now(code)
                }
                Err(TryLockError::WouldBlock) if repeated() => system::exit_now(code),
                _ => {}
            }
        }
    });
}

/// Keeps [`watch`] from ending the process at a first signal, while the guard lives.
pub(crate) fn postpone() -> MutexGuard<'static, bool> {
    HAS_RUNNER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on there may be results to report, which only the main thread can do.
pub(crate) fn leave_to_runners() {
    catch();
    *postpone() = true;
}
