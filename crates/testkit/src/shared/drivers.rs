//! Finding and choosing devices, and drivers that are missing, broken or odd.

use serde_json::Value;

use super::{CL_DEVICE_NAME, Subject};
use crate::{Driver, Outcome, Run, property};

const CL_DEVICE_MAX_CLOCK_FREQUENCY: u32 = 0x100C;
const CL_DEVICE_VERSION: u32 = 0x102F;

impl Subject {
    pub fn works_on_every_driver(&self) {
        for driver in [Driver::Pocl, Driver::Oclgrind, Driver::Rusticl] {
            let outcome = self.run("--json").drivers(&[driver]).go();
            // Rusticl 22 has work-groups of 32 at most, which is a reason to decline.
            if driver == Driver::Rusticl && outcome.stderr.contains("needs work-groups of 64") {
                outcome.exits(3);
            } else {
                self.succeeds(&outcome);
            }
        }
        self.succeeds(&self.run("--json --in-process").faults("chatter * 1").go());
        let wrapped =
            Run::new("oclgrind", &format!("{} {} --json", self.binary, self.short_run)).go();
        self.succeeds(&wrapped);
        assert_eq!(wrapped.result()["device"]["type"], "simulator");
    }

    pub fn says_which_link_is_missing(&self) {
        Self::without_loader(self.run(""))
            .go()
            .exits(3)
            .complains("no OpenCL loader")
            .complains("ocl-icd");
        self.run("")
            .drivers(&[])
            .go()
            .exits(3)
            .complains("no OpenCL driver")
            .complains("pocl-opencl-icd");
        let empty = self.run("--json").env("POCL_DEVICES", "none").go();
        assert!(
            empty.exits(3).json()["error"]["message"]
                .as_str()
                .unwrap()
                .contains("no OpenCL device")
        );
    }

    pub fn selects_devices(&self) {
        let run =
            |flags: &str| self.run(&format!("--json {flags}")).env("POCL_DEVICES", "pthread basic");
        let ids = |outcome: Outcome| -> Vec<Value> {
            outcome.exits(0).json()["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(|r| r["device"]["id"].clone())
                .collect()
        };
        assert_eq!(ids(run("-d all").go()), ["0:0", "0:1"]);
        assert_eq!(ids(run("").env("CL_DEVICE", "0:1").go()), ["0:1"]);
        assert_eq!(ids(run("--device=first").env("CL_DEVICE", "1").go()), ["0:0"]);
        assert_eq!(ids(run("-d ask").stdin("1\n").go()), ["0:1"]);
        run("-d ask").go().exits(2).complains("no device was chosen");
        run("-d portable").go().exits(2).complains("matches 2 devices").complains("0:1");
        run("-d gpu").go().exits(2).complains("matches no device").complains("0:0");
        run("").env("CL_DEVICE", "gpu").go().exits(2).complains("CL_DEVICE is set");
        let mixed = self
            .run("--json -d best")
            .drivers(&[Driver::Faulty, Driver::Oclgrind, Driver::Pocl])
            .go();
        assert_eq!(mixed.exits(0).result()["device"]["type"], "cpu");
    }

    pub fn survives_a_broken_driver(&self) {
        for (fault, complaint) in [("driver crash", "SIGSEGV"), ("driver hang", "hung")] {
            let outcome =
                self.run("--json --timeout 1").drivers(&[Driver::Faulty]).faults(fault).go();
            assert!(
                outcome.exits(3).complains(complaint).complains("devinfo doctor").json()["error"]
                    .is_object()
            );
        }
        let denied = self.run("").faults("error clGetDeviceIDs 1+ -6").go();
        denied
            .exits(3)
            .complains("clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY (-6)")
            .complains("devinfo doctor");
        self.run("--json")
            .faults(&format!("crash {} 1+", self.late_call))
            .go()
            .exits(3)
            .complains("SIGSEGV")
            .json();
    }

    pub fn tolerates_odd_answers(&self) {
        let padded =
            self.run("--json").faults(&property(CL_DEVICE_NAME, b"  Odd \xff  \0junk\0")).go();
        self.succeeds(&padded);
        assert_eq!(padded.result()["device"]["name"], "Odd \u{fffd}");
        self.succeeds(
            &self.run("--json").faults(&property(CL_DEVICE_MAX_CLOCK_FREQUENCY, &[1, 2])).go(),
        );
        self.succeeds(&self.run("--json -d 1").faults("twice").go());
        // A fault that cannot fire shows nothing, and not every tool asks for the version.
        let asked = self.run("").faults("trace-properties").go().fired;
        if asked.contains(&format!("asked {CL_DEVICE_VERSION}")) {
            let version = property(CL_DEVICE_VERSION, b"OpenCL 3.0.1-beta\0");
            self.succeeds(&self.run("--json").faults(&version).go());
        }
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
