//! Devices that fail in different ways, or are only slow. No outcome may be lost.

use super::Subject;
use crate::{Run, json};

impl Subject {
    /// The short run of `devinfo` only asks questions.
    fn launches_kernels(&self) -> bool {
        self.late_call == "clFinish"
    }

    fn run_on_two_devices(&self) -> Run {
        self.run("--json -d all").env("POCL_DEVICES", "pthread pthread")
    }

    pub fn keeps_each_devices_outcome(&self) {
        let mut crash = "on-device 1 crash".to_string();
        if self.launches_kernels() {
            for (crashing, wrong) in [(0, 1), (1, 0)] {
                let faults = format!("on-device {crashing} crash; on-device {wrong} idle");
                let outcome = self.run_on_two_devices().faults(&faults).go();
                let results = &outcome.exits(1).json()["results"];
                assert_eq!(results.as_array().unwrap().len(), 2);
                assert_eq!(results[crashing]["device"]["id"], format!("0:{crashing}"));
                assert!(results[crashing]["error"]["message"].to_string().contains("SIGSEGV"));
                let entry = &results[wrong];
                let names_wrong_data = entry["error"]["hint"].to_string().contains("faulty")
                    || entry["passed"] == false
                    || entry["error_count"].as_u64() > Some(0);
                outcome.ensure(names_wrong_data, "the wrong data is not in its entry");
            }
        } else {
            let trace = self.run_on_two_devices().faults("trace").go().fired;
            let last = trace.iter().filter(|call| *call == self.late_call).count();
            crash = format!("crash {} {last}", self.late_call);
        }
        let crashed = self.run_on_two_devices().faults(&crash).go();
        let document = crashed.exits(3).json();
        assert!((self.is_right)(&document["results"][0]));
        assert_eq!(document["results"][0]["error"], json!(null));
        assert!(document["results"][1]["error"]["message"].to_string().contains("SIGSEGV"));
        let shown = self.show("--json", &crashed.stdout).go();
        assert_eq!(shown.complains("did not finish").json(), document);
    }

    pub fn waits_for_a_slow_driver(&self) {
        if !self.launches_kernels() {
            return;
        }
        // This fills the driver's cache, so that no compiler counts against the time-out.
        self.succeeds(&self.run("--json").go());
        let slow = |rule| self.run("--json --timeout 3").faults(rule).start();
        for mut running in ["slow enqueue 200", "slow completion 200"].map(slow) {
            self.succeeds(&running.finish());
        }
    }

    pub fn reports_the_error_before_a_hang(&self) {
        if !self.launches_kernels() {
            return;
        }
        self.succeeds(&self.run("--json").go());
        let faults = "error clFinish 1 -5; hang clFinish 2+";
        let outcome = self.run("--json --timeout 3").faults(faults).go();
        let document = outcome.exits(3).complains("(-5)").json();
        for error in [&document["error"], &document["results"][0]["error"]] {
            let message = error["message"].to_string();
            outcome.ensure(message.contains("hung") && message.contains("(-5)"), "one is lost");
        }
    }
}
