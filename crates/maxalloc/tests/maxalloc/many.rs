//! Several devices at once, and the file for Prometheus.

use std::{fs::File, process::Command};

use testkit::{Outcome, Run, played::Profile};

use super::{global_size, patterns::ends_with, run};

fn on_two_devices(args: &str) -> Run {
    run(args).env("POCL_DEVICES", "pthread pthread")
}

fn of_each_device(outcome: &Outcome, key: &str) -> Vec<u64> {
    let results = outcome.json()["results"].as_array().unwrap().clone();
    results.iter().map(|result| result[key].as_u64().unwrap()).collect()
}

/// The run's outcome, and what it left in place of an earlier, healthy file.
fn with_metrics(run: Run) -> (Outcome, String) {
    let run = run.arg("--prometheus").arg("m.prom").file("m.prom", "maxalloc_success 1\n");
    let mut running = run.start();
    (running.finish(), running.read("m.prom"))
}

/// The values of the samples that are called `name`, in order.
fn samples(metrics: &str, name: &str) -> Vec<u64> {
    let lines = metrics.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
    lines.map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn devices_at_once_share_one_budget_for_the_hosts_memory() {
    let faults = format!("{}; refuse create 2000000 -4", global_size(1 << 50));
    let caps = |run: Run| of_each_device(run.faults(&faults).go().exits(0), "cap_bytes");
    let alone = caps(run("--json"))[0];
    let together = caps(run("--parallel --json").env("POCL_DEVICES", "pthread ".repeat(3).trim()));
    // They are equal to the byte only if the host was measured once.
    assert_eq!(together, [together[0]; 3]);
    // A third each, with room for what other programs take or give back between the two runs.
    assert!((alone / 6..alone * 2 / 3).contains(&together[0]), "{together:?} against {alone}");
}

#[test]
fn cards_with_memory_of_their_own_are_not_cut() {
    let cards = Profile::named("radeon").times(2);
    let size = cards.number("CL_DEVICE_GLOBAL_MEM_SIZE");
    let outcome =
        run("--parallel --json").playing(&[&cards]).faults("refuse create 2000000 -4").go();
    assert_eq!(of_each_device(outcome.exits(0), "cap_bytes"), [size; 2]);
}

#[test]
fn a_sound_last_device_does_not_speak_for_a_faulty_first() {
    for flags in ["--parallel", "-d all"] {
        let run = on_two_devices(&format!("test --maxmem 1 {flags}")).faults("on-device 0 idle");
        let (outcome, metrics) = with_metrics(run);
        ends_with(outcome.exits(1), "The test failed: 1 of 2 devices passed; 0:0 failed.");
        assert_eq!(samples(&metrics, "maxalloc_test_success"), [0]);
        assert_eq!(samples(&metrics, "maxalloc_test_device_success"), [0, 1]);
        assert_eq!(samples(&metrics, "maxalloc_test_pattern_wrong_words"), [0; 7]);
    }
}

#[test]
fn several_devices_are_held_at_once_until_told_to_stop() {
    // A hold has no end of its own, so the second device would otherwise never get its turn.
    let running = on_two_devices("hold --maxmem 500kB --parallel --json")
        .faults("chatter clEnqueueNDRangeKernel 6")
        .start();
    let twice = "chatter clEnqueueNDRangeKernel 6\n".repeat(2);
    let outcome = running.signal_after("fired", &twice, "INT").finish();
    assert_eq!(of_each_device(outcome.exits(130), "held_bytes"), [500_000; 2]);
}

#[test]
fn the_metrics_hold_the_figures() {
    let (outcome, metrics) = with_metrics(on_two_devices("--maxmem 2 --parallel"));
    outcome.exits(0).complains("2 devices at once");
    assert_eq!(samples(&metrics, "maxalloc_success"), [1]);
    assert_eq!(samples(&metrics, "maxalloc_usable_bytes"), [2_000_000; 2]);
    assert_eq!(samples(&metrics, "maxalloc_largest_buffer_bytes"), [2_000_000; 2]);
}

#[test]
fn no_failure_leaves_a_healthy_file() {
    let cases = [
        (run("").drivers(&[]), 3),
        (run("-d nothing"), 2),
        (run("--maxmem 1").faults("crash clCreateContext 1"), 3),
        (run("--maxmem 1").faults("stuck fill 77"), 1),
        (run("--maxmem 1 --at-least 2"), 1),
    ];
    for (run, code) in cases {
        let (outcome, metrics) = with_metrics(run);
        outcome.exits(code);
        assert_eq!(samples(&metrics, "maxalloc_success"), [0], "{metrics}");
        assert!(!samples(&metrics, "maxalloc_device_success").contains(&1), "{metrics}");
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_measuring() {
    let outcome = run("--prometheus missing/m.prom").go();
    outcome.exits(2).complains("cannot write missing/m.prom");
    outcome.ensure(outcome.stdout.is_empty(), "nothing may be measured");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn promtool_accepts_the_metrics() {
    let odd_name = testkit::property(0x102B, b"a \"card\" \\ \n\0");
    let runs = [
        on_two_devices("--maxmem 1 --parallel").faults(&odd_name),
        on_two_devices("test --maxmem 1 --fade 1ms --inject --parallel"),
        run("").drivers(&[]),
    ];
    for measuring in runs {
        let folder = run("").file("m.prom", with_metrics(measuring).1);
        let file = File::open(folder.path("m.prom")).unwrap();
        let checked = Command::new("promtool").args(["check", "metrics"]).stdin(file).output();
        let checked = checked.expect("promtool is installed");
        assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stderr));
    }
}

#[test]
fn a_refused_flag_leaves_no_earlier_success_and_help_changes_nothing() {
    for args in ["--maxmem x", "--maxmen 1", "tset"] {
        let (outcome, metrics) = with_metrics(run(args));
        outcome.exits(2);
        assert_eq!(samples(&metrics, "maxalloc_success"), [0], "{args}");
    }
    assert_eq!(samples(&with_metrics(run("--help")).1, "maxalloc_success"), [1]);
}

#[test]
fn all_devices_have_not_passed_if_a_driver_failed_to_list_its_own() {
    let beside_a_failed_driver = |flags: &str| {
        let both = run(&format!("--maxmem 16kB {flags}")).cpu_and_simulator();
        both.faults("error clGetDeviceIDs 1 -6").go()
    };
    for flags in ["-d all", ""] {
        beside_a_failed_driver(flags).exits(3).complains("were left out").prints("Verified");
    }
    beside_a_failed_driver("-d 0").exits(0);
}
