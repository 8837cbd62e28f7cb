//! Runs the `mirror` example as a user would.

use testkit::{Driver, Run};

/// Cargo builds the examples for a plain `cargo test`, but not when it is told which tests to run.
fn mirror(args: &str) -> Run {
    let binary = std::env::current_exe().unwrap().with_file_name("../examples/mirror");
    assert!(binary.exists(), "run `cargo build -p clcore --examples` first");
    Run::new(binary.to_str().unwrap(), args)
}

#[test]
fn reflects_points_and_shows_them_again() {
    for driver in [Driver::Pocl, Driver::Oclgrind] {
        let saved = mirror("--points 70 --json").drivers(&[driver]).go();
        assert_eq!(saved.exits(0).result()["right"], 70);
        let shown = mirror("show saved.json").drivers(&[]).file("saved.json", &saved.stdout).go();
        shown.exits(0).prints("70 of 70 are right");
    }
}

#[test]
fn a_kernel_that_does_nothing_fails() {
    mirror("").faults("idle mirror 1").go().exits(1).prints("0 of 1000 are right");
}

#[test]
fn outlives_a_crash_of_the_driver() {
    let crashed = mirror("--json").faults("crash clEnqueueNDRangeKernel 1").go();
    let message = crashed.exits(3).json()["error"]["message"].to_string();
    assert!(message.contains("SIGSEGV"), "{message}");
}
