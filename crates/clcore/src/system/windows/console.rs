//! Ctrl-C, Ctrl-Break and a closed window. These come from the console itself, because the C
//! runtime's `signal` forgets its handler after each use.

use std::{
    sync::{Once, OnceLock},
    thread,
};

use windows_sys::{
    Win32::{
        Foundation::TRUE,
        System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler},
    },
    core::BOOL,
};

use crate::system::Interrupt;

static HANDLER: OnceLock<fn(Interrupt)> = OnceLock::new();

/// Calls `handler` on a thread of its own for each event. A process has one handler, which is the
/// first that it gives.
///
/// # Safety
///
/// Nothing is required here. The function is unsafe on Unix, where the handler runs in a signal.
pub(crate) unsafe fn on_interrupts(handler: fn(Interrupt)) {
    HANDLER.get_or_init(|| handler);
    take_events();
}

/// For a process that has given no handler.
pub(crate) fn ignore_interrupts() {
    take_events();
}

fn take_events() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        // SAFETY: `dispatch` may run on any thread, at any time.
        unsafe { SetConsoleCtrlHandler(Some(dispatch), TRUE) };
    });
}

extern "system" fn dispatch(event: u32) -> BOOL {
    let is_key = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
    if let Some(handler) = HANDLER.get() {
        handler(if is_key { Interrupt::Request } else { Interrupt::Hangup });
    }
    if is_key {
        return TRUE;
    }
    // After any other event, Windows ends the process as soon as this returns. Waiting gives the
    // main thread the few seconds that Windows allows, to write its files and end by itself.
    loop {
        thread::park();
    }
}
