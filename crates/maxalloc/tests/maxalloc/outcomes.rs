//! No outcome is lost, and nothing that was not checked passes.

use testkit::{json, property};

use super::{global_size, run};

#[test]
fn the_time_out_covers_one_launch_and_not_a_batch() {
    // This fills the driver's cache, so that no compiler counts against the time-out.
    run("--maxmem 256kB").go().exits(0);
    let slow = |rule| run("--maxmem 256kB --json --timeout 3").faults(rule).start();
    for mut running in ["slow enqueue 200", "slow completion 200"].map(slow) {
        assert_eq!(running.finish().exits(0).result()["verified_bytes"], 256_000);
    }
}

#[test]
fn more_than_is_reported_is_no_shortfall() {
    let faults = format!("{}; refuse create 6300000 -4", global_size(4 << 20));
    run("--overcommit").faults(&faults).go().exits(0).prints("gave 2 MB more than it reports");
}

#[test]
fn a_reported_size_of_nothing_is_the_drivers_fault() {
    run("").faults(&global_size(0)).go().exits(3).complains("global memory size of 0 B");
    run("--overcommit --maxmem 1").faults(&global_size(0)).go().exits(0).prints("Verified 1 MB");
}

#[test]
fn at_least_is_not_rounded_down() {
    run("--maxmem 1001B --at-least 1007B").go().exits(1).prints("and 992 B verified");
    run("--maxmem 2000010B --at-least 2000010B").go().exits(1).prints("and 2000000 B verified");
}

#[test]
fn a_failure_that_is_not_about_size_is_no_refusal() {
    for fault in ["refuse launch 3000000 -54", "refuse create 3000000 -30"] {
        let outcome = run("--maxmem 8 --json").faults(fault).go();
        assert!(outcome.exits(3).result()["refusal"].is_null());
        assert_eq!(outcome.fired.len(), 1, "no smaller size may be tried");
    }
}

#[test]
fn a_device_without_64_bit_integers_is_refused_plainly() {
    let faults = [property(0x102E, b"EMBEDDED_PROFILE\0"), property(0x1030, b"cl_khr_icd\0")];
    run("--maxmem 1").faults(&faults.join("; ")).go().exits(3).complains("64-bit");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn an_error_outlives_the_hang_that_follows_it() {
    // The first is a refusal while filling, and the second a failure while reading back.
    for (launch, wait) in [(3, 3), (4, 5)] {
        let faults = format!("error clEnqueueNDRangeKernel {launch} -5; hang clFinish {wait}+");
        let outcome = run("--chunk 1 --maxmem 1 --timeout 4 --json").faults(&faults).go();
        let error = &outcome.exits(3).complains("(-5)").complains("hung").json()["error"];
        assert!(error["message"].as_str().unwrap().contains("(-5)"), "{error}");
    }
}

#[test]
fn a_test_that_ran_out_of_time_is_incomplete() {
    let args = "test --maxmem 1 --duration 0.001";
    // Each launch is slow, so that the first pattern outlasts the duration on any machine.
    let short = |flags: &str| run(&format!("{args} {flags}")).faults("spill-buffer 1").go();
    short("--chunk 1")
        .exits(1)
        .prints("The test is incomplete")
        .prints("modulo 20, walking ones")
        .suggests("a longer --duration");
    let test = &short("--chunk 1 --json").exits(1).result()["test"];
    assert_eq!(test["verdict"], "incomplete");
    assert_eq!(
        test["patterns_not_run"],
        json!([
            "moving inversions",
            "random blocks",
            "modulo 20",
            "walking ones",
            "walking zeros",
            "block moves"
        ])
    );
}

#[test]
fn an_interrupted_hold_is_still_checked() {
    // The word goes wrong just after each check, so the one before the hold finds nothing.
    let outcome = run("hold --maxmem 500kB --json")
        .faults("stuck check 12345")
        .start()
        .signal_after("stderr", "holding", "INT")
        .finish();
    assert_eq!(outcome.exits(1).result()["errors"][0]["during"], "the hold");
}

#[test]
fn wrong_data_outranks_a_later_crash() {
    let faults = "stuck fill 77; crash clEnqueueNDRangeKernel 10";
    run("test --maxmem 100kB").faults(faults).go().exits(1).complains("crashed");
}

#[test]
fn a_hold_keeps_using_its_buffers() {
    // The fourth launch is the last before the hold, and the fifth would be the final check.
    let outcome = run("hold --maxmem 500kB").faults("crash clEnqueueNDRangeKernel 7").go();
    outcome.exits(3).complains("holding");
}

#[test]
fn tiny_buffers_share_their_waits_and_are_still_counted_singly() {
    let outcome = run("--chunk 1024B --maxmem 1024kB --json").faults("trace").go();
    assert_eq!(outcome.exits(0).result()["verified_bytes"], 1_024_000);
    assert!(outcome.fired.iter().filter(|call| *call == "clFinish").count() < 100);
    let refused = run("--chunk 100kB --maxmem 2 --json").faults("refuse finish 750000 -4").go();
    assert_eq!(refused.exits(0).result()["verified_bytes"], 700_000);
    let aliased = run("--chunk 100kB --maxmem 1 --json").faults("alias 3").go();
    assert_eq!(aliased.exits(1).result()["verified_bytes"], 900_000);
}

#[test]
fn a_test_passes_only_if_it_covered_what_was_asked() {
    let faults = format!("{}; refuse create 1100000 -4", global_size(4 << 20));
    let test = |flags: &str| run(&format!("test {flags}")).faults(&faults).go();
    let share = "1 MB, 25.0% of the reported size";
    for flags in ["", "--maxmem 50%"] {
        test(flags).exits(3).prints("The test is incomplete:").prints(share);
    }
    test("--at-least 25%").exits(0).prints("The test passed:").prints(share);
}

#[test]
fn a_reported_limit_of_nothing_has_no_share() {
    let outcome = run("--maxmem 1").faults(&property(0x1010, &0_u64.to_ne_bytes())).go();
    let row = outcome.exits(0).stdout.lines().find(|line| line.starts_with("Largest buffer"));
    assert!(row.unwrap().ends_with("1 MB"), "{row:?}");
}
