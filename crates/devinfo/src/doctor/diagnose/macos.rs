//! Rules for macOS, where the loader and the only driver are one framework of the system.

use super::finding;
use crate::{doctor::facts::Facts, report::Finding};

pub fn framework(facts: &Facts) -> Vec<Finding> {
    let update = facts.system.update_drivers();
    let found = if let Some(reason) = &facts.loader_error {
        finding("no_loader", format!("The OpenCL framework does not open: {reason}."), update)
    } else if let Some(isolation) = &facts.isolation {
        let message =
            format!("The OpenCL framework cannot list its devices: {}.", isolation.failure);
        finding("listing_failed", message, update)
    } else if facts.devices.is_empty() {
        let message = "The OpenCL framework offers no device, and macOS takes no other driver. A \
                       virtual machine or a sandbox may hide the GPU.";
        let fix =
            "system_profiler SPDisplaysDataType   # if it lists no GPU, run on the Mac itself";
        finding("no_device", message.into(), fix)
    } else {
        return Vec::new();
    };
    vec![found]
}
