//! Signs that the driver is alive, so that a time-out covers one command and not a whole batch.

use std::{
    collections::VecDeque,
    ptr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ocl::{core, ffi};

/// Bounds the memory of a program that launches for ever and never waits.
const MOST_WATCHED: usize = 1 << 16;

struct Activity {
    signs: u64,
    /// What [`count`] last returned.
    reported: u64,
    /// The launches that may still be running, oldest first.
    running: VecDeque<Launch>,
}

struct Launch {
    queue: usize,
    event: Arc<core::Event>,
}

static ACTIVITY: Mutex<Activity> =
    Mutex::new(Activity { signs: 0, reported: 0, running: VecDeque::new() });

fn activity() -> MutexGuard<'static, Activity> {
    ACTIVITY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A number that grows whenever the driver accepts or completes a launch, or ends a wait. Any
/// thread may ask.
pub(crate) fn count() -> u64 {
    // A driver that is plainly alive is not polled, since that could disturb a measurement.
    let is_quiet = {
        let activity = activity();
        activity.signs == activity.reported
    };
    while is_quiet && retire_oldest() {}
    let mut activity = activity();
    activity.reported = activity.signs;
    activity.signs
}

/// Counts the oldest launch if it has ended. The lock is not held while the driver is asked.
fn retire_oldest() -> bool {
    let oldest = activity().running.front().map(|launch| Arc::clone(&launch.event));
    let Some(ended) = oldest.filter(|event| has_ended(event)) else { return false };
    let mut activity = activity();
    activity.signs += 1;
    if activity.running.front().is_some_and(|launch| Arc::ptr_eq(&launch.event, &ended)) {
        activity.running.pop_front();
    }
    true
}

fn has_ended(event: &core::Event) -> bool {
    let mut status = ffi::CL_QUEUED;
    // SAFETY: the event is live, and `status` has the four bytes promised.
    let code = unsafe {
        ffi::clGetEventInfo(
            *event.as_ptr_ref(),
            ffi::CL_EVENT_COMMAND_EXECUTION_STATUS,
            size_of_val(&status),
            (&raw mut status).cast(),
            ptr::null_mut(),
        )
    };
    code == 0 && status <= ffi::CL_COMPLETE
}

/// The driver has accepted a launch.
pub(super) fn launched(queue: &core::CommandQueue, event: &Arc<core::Event>) {
    let mut activity = activity();
    activity.signs += 1;
    if activity.running.len() == MOST_WATCHED {
        activity.running.pop_front();
    }
    activity.running.push_back(Launch { queue: queue.as_ptr() as usize, event: Arc::clone(event) });
}

/// A call that waits for all of `queue` has returned.
pub(super) fn waited(queue: &core::CommandQueue) {
    let mut activity = activity();
    activity.signs += 1;
    activity.running.retain(|launch| launch.queue != queue.as_ptr() as usize);
}
