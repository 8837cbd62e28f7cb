//! Each further command of `memmodel` with one failed OpenCL call after another.

use testkit::{Value, shared::Subject};

use crate::BINARY;

fn command(short_run: &'static str, is_right: fn(&Value) -> bool) -> Subject {
    Subject {
        name: "memmodel",
        binary: BINARY,
        short_run,
        late_call: "clEnqueueNDRangeKernel",
        is_right,
    }
}

fn passed(result: &Value) -> bool {
    result["passed"] == true
}

fn with_kernel(command: &str, kernel: &str) -> &'static str {
    format!("{command} {}", testkit::repository(kernel).display()).leak()
}

#[test]
#[ignore = "slow: run with scripts/fail-every-call"]
fn litmus_survives_any_failed_call() {
    command("litmus SB --scope device --duration 0.01", |result| {
        result["tests"].as_array().unwrap().len() == 3
    })
    .survives_any_failed_call_or_complains("these runs do not test the device");
}

#[test]
#[ignore = "slow: run with scripts/fail-every-call"]
fn time_survives_any_failed_call() {
    let short_run =
        with_kernel("time --global 256 --local 64", "kernels/memmodel/spaces/solution.cl");
    command(short_run, |result| {
        passed(result) && result["variants"][0]["time_s"].as_f64() > Some(0.0)
    })
    .survives_any_failed_call_with_a_users_kernel();
}

#[test]
#[ignore = "slow: run with scripts/fail-every-call"]
fn check_survives_any_failed_call() {
    let short_run = with_kernel("check layout -d 0", "kernels/memmodel/layout/solution.cl");
    command(short_run, passed).survives_any_failed_call_with_a_users_kernel();
}
