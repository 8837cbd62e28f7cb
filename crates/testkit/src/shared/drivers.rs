//! Real drivers, and a device with an odd name.

use super::{CL_DEVICE_NAME, Subject};
use crate::{Driver, property};

impl Subject {
    pub fn works_on_every_driver(&self) {
        for driver in [Driver::Pocl, Driver::Simulator, Driver::Rusticl] {
            let outcome = self.run("--json").drivers(&[driver]).go();
            // Rusticl 22 has work-groups of 32 at most, which is a reason to decline.
            if driver == Driver::Rusticl && outcome.stderr.contains("needs work-groups of 64") {
                outcome.exits(3);
            } else {
                self.succeeds(&outcome);
                let is_simulator = outcome.result()["device"]["type"] == "simulator";
                assert_eq!(is_simulator, driver == Driver::Simulator);
            }
        }
        self.succeeds(&self.run("--json --in-process").faults("chatter * 1").go());
    }

    pub fn keeps_names_as_text(&self) {
        let name = "=a\"<b>&\n\x1b[2Jc";
        let faults = format!("{}; chatter * 1", property(CL_DEVICE_NAME, name.as_bytes()));
        assert_eq!(
            self.run("--json").faults(&faults).go().exits(0).result()["device"]["name"],
            name
        );
        let text = self.run("").faults(&faults).go();
        text.prints("=a\"<b>&\\n\\u{1b}[2Jc").complains("driver says");
        text.ensure(
            !text.stdout.contains('\x1b') && !text.stderr.contains('\x1b'),
            "an escape code got through",
        );
    }
}
