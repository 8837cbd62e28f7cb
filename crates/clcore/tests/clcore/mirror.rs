//! Runs the `mirror` example as a user would.

use testkit::Driver;

use crate::MIRROR;

#[test]
fn reflects_points_and_shows_them_again() {
    for driver in [Driver::Pocl, Driver::Simulator] {
        let saved = MIRROR.run("--points 70 --json").drivers(&[driver]).go();
        assert_eq!(saved.exits(0).result()["right"], 70);
        let shown =
            MIRROR.run("show saved.json").drivers(&[]).file("saved.json", &saved.stdout).go();
        shown.exits(0).prints("70 of 70 are right");
    }
}

#[test]
fn a_kernel_that_does_nothing_fails() {
    MIRROR.run("").faults("idle mirror 1").go().exits(1).prints("0 of 1000 are right");
}
