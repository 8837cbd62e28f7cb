//! `stridebench check`, on real drivers beside a played management library.

mod cards;
mod failures;

use std::{path::PathBuf, sync::LazyLock};

use testkit::{Driver, Outcome, Run, Value, json, property};

const BINARY: &str = env!("CARGO_BIN_EXE_stridebench");
const CL_DEVICE_EXTENSIONS: u32 = 0x1030;
const CL_DEVICE_PCI_BUS_INFO_KHR: u32 = 0x410F;
/// Far beyond the played speed, as a rating of 512 bits at this clock.
const TOO_FAST: [(&str, &str); 2] = [("NVML_BITS", "512"), ("NVML_MHZ", "1000000")];

fn check(flags: &str) -> Run {
    Run::new(BINARY, &format!("check --size 1MiB {flags}"))
}

/// The faults that give every device the PCI address 7e57:01:00.0, which no real one has.
fn with_an_address() -> String {
    let address = [0x7E57u32, 1, 0, 0].map(u32::to_ne_bytes).concat();
    let answers = [
        property(CL_DEVICE_EXTENSIONS, b"cl_khr_pci_bus_info\0"),
        property(CL_DEVICE_PCI_BUS_INFO_KHR, &address),
    ];
    answers.join("; ")
}

/// Holds the played management library, and `sysfs.so`.
static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("nvml");
    std::fs::create_dir_all(&folder).unwrap();
    for (source, library) in [("nvml.c", "libnvidia-ml.so.1"), ("sysfs.c", "sysfs.so")] {
        let build = Run::new("cc", "-shared -fPIC -Wall -Wextra -Wno-unused-parameter -Werror -o");
        let sources = testkit::repository("crates/stridebench/tests/stridebench/check");
        build.arg(folder.join(library)).arg(sources.join(source)).arg("-ldl").go().exits(0);
    }
    folder
});

/// Makes the played library know the device, and describe it as `settings` say.
fn managed(run: Run, settings: &[(&str, &str)]) -> Run {
    let run = run.also_faults(&with_an_address()).env("LD_LIBRARY_PATH", &*LIBRARIES);
    settings.iter().fold(run, |run, (name, value)| run.env(name, value))
}

/// A device that reads at 90 GB/s, however busy the other tests keep the processor.
fn steady(flags: &str) -> Run {
    check(flags).faults("reads 90")
}

/// Unless `settings` say otherwise, it is rated at 100 GB/s.
fn card(flags: &str, settings: &[(&str, &str)]) -> Run {
    managed(steady(flags), settings)
}

/// A card that Linux shows using `lanes` of its 16, in a slot of `slot_lanes`.
fn in_slot(flags: &str, lanes: &str, slot_lanes: &str) -> Run {
    let run = card(flags, &[("NVML_LANES", lanes)]);
    let folder = run.path("port/card");
    std::fs::create_dir_all(&folder).unwrap();
    run.file("port/max_link_width", slot_lanes)
        .file("port/card/max_link_width", "16")
        .file("port/card/current_link_width", lanes)
        .env("LD_PRELOAD", LIBRARIES.join("sysfs.so"))
        .env("CARD_FOLDER", folder)
}

fn codes(result: &Value) -> Vec<&str> {
    let problems = result["problems"].as_array().unwrap();
    problems.iter().map(|problem| problem["code"].as_str().unwrap()).collect()
}

/// A run that must fall short.
fn slow(run: Run) -> Outcome {
    let outcome = run.go();
    outcome.exits(1);
    outcome
}

#[test]
fn without_a_yardstick_only_the_data_is_judged() {
    for driver in [Driver::Pocl, Driver::Simulator] {
        let outcome = Run::new(BINARY, "check --size 8KiB --json").drivers(&[driver]).go();
        let result = outcome.exits(0).result();
        assert_eq!((&result["healthy"], &result["verdict"]), (&json!(true), &json!("sound")));
        assert!(result["rated_gb_per_s"].is_null() && codes(&result).is_empty());
        for key in ["gb_per_s", "to_device_gb_per_s", "from_device_gb_per_s", "global_bytes"] {
            assert!(result[key].as_f64() > Some(0.0), "{key} in {result}");
        }
        let shown = Run::new(BINARY, "show saved.json").file("saved.json", &outcome.stdout).go();
        shown.exits(0).prints("no yardstick").prints("may fit in a cache").prints("System: ");
        shown.prints(
            "unchecked over 99% of the memory, whether the speed is normal, the speed when",
        );
    }
    let unknown_share = check("--at-least 80% --json").go();
    assert_eq!(unknown_share.exits(2).complains("no rating").result()["healthy"], false);
}

#[test]
fn each_yardstick_passes_and_fails() {
    steady("--rated 100")
        .go()
        .exits(0)
        .prints(": healthy: ")
        .prints("90.0% of its rating; over only 1 MiB, a cache may have helped");
    steady("--rated 1000000 --at-least 0.001").go().exits(0).suggests("without --size");
    steady("--rated 2").go().exits(2).complains("cannot be right").prints(": unfinished: ");
    slow(steady("--rated 1000000")).prints("below 50% of the rated 1000000 GB/s");
    slow(steady("--at-least 1000000")).prints(": slow: ");
    slow(steady("--rated 2000000 --at-least 50%")).prints("required 1000000 GB/s");
}

#[test]
fn a_baseline_must_be_a_healthy_run_of_the_model() {
    let saved = check("--json").go().json();
    let against = |key: &str, value: Value| {
        let mut earlier = saved.clone();
        *earlier.pointer_mut(&format!("/results/0/{key}")).unwrap() = value;
        steady("--baseline earlier.json -d 0:0").file("earlier.json", earlier.to_string())
    };
    against("gb_per_s", json!(0.001)).go().exits(0).prints("% of the baseline");
    slow(against("gb_per_s", json!(1e6))).prints("of the baseline's 1000000 GB/s");
    against("healthy", json!(false)).go().exits(2).complains("no healthy run");
    against("device/name", json!("Other")).go().exits(2).complains("has no result for");
    against("array/bytes", json!(2 << 20)).go().exits(2).complains("measured over 2 MiB");
    against("array/cached", json!(false)).go().exits(2).complains("an array beyond the caches");
}

#[test]
fn bad_flags_are_refused_before_any_device_is_opened() {
    let cases = [
        ("--rated 0", "above zero"),
        ("--rated 0.05", "no memory is rated below"),
        ("--rated inf", "above zero"),
        ("--at-least fast", "or a share"),
        ("--baseline none.json", "cannot read none.json"),
        ("--prometheus none/check.prom", "cannot write"),
    ];
    for (flags, complaint) in cases {
        check(flags).drivers(&[]).go().exits(2).complains(complaint);
    }
}

#[test]
fn wrong_data_is_a_fault_and_leaves_no_figure() {
    for fault in ["stuck fill 9", "idle audit 1"] {
        let result = check("--rated 1 --json").faults(fault).go().exits(1).result();
        assert_eq!((&result["verdict"], codes(&result)), (&json!("faulty"), vec!["wrong_data"]));
        assert!(result["gb_per_s"].is_null());
    }
}

#[test]
fn the_cards_own_account_rates_it_and_explains_it() {
    let healthy = card("--json", &[]).go().exits(0).result();
    assert_eq!(
        (&healthy["verdict"], &healthy["rated_gb_per_s"]),
        (&json!("healthy"), &json!(100.0))
    );

    let hot = [&TOO_FAST[..], &[("NVML_THROTTLES", "0x40"), ("NVML_CELSIUS", "93")]].concat();
    let hot = slow(card("--json", &hot));
    assert_eq!(
        codes(&hot.prints("throttled by heat, at up to 93 °C").result()),
        ["slow", "throttled"]
    );
    assert_eq!(hot.result()["rated_gb_per_s"], 128_000.0);

    card("", &[("NVML_ERRORS", "2")])
        .go()
        .exits(1)
        .prints("faulty: its memory has had 2 uncorrected")
        .suggests("reboot, run `maxalloc test` and check again");
    let slice = [&TOO_FAST[..], &[("NVML_MIG", "1")]].concat();
    card("", &slice)
        .go()
        .exits(0)
        .prints("partitioned")
        .prints("no yardstick")
        .suggests("--baseline");
}

#[test]
fn a_newer_library_is_asked_by_its_newer_functions() {
    let settings = [("NVML_NEWER", "1"), ("NVML_THROTTLES", "0x4"), ("NVML_CELSIUS", "71")];
    card("", &settings).go().exits(0).prints("note it was throttled by its power limit");
    let limited = card("", &[&TOO_FAST[..], &settings].concat()).go();
    limited.exits(1).prints("throttled by its power limit, at up to 71 °C").suggests("-d POWER");
}

#[test]
fn a_link_is_narrow_only_if_its_slot_is_known_to_be_wider() {
    in_slot("", "4", "16").go().exits(1).prints("4 of the 16 lanes").suggests("reseat the card");
    in_slot("", "8", "8").go().exits(0).prints("PCIe x8\n");
    card("", &[("NVML_LANES", "8")]).go().exits(0).prints("does not tell the slot's width");
    let unpinned = in_slot("", "4", "16").also_faults("error clEnqueueMapBuffer 1 -12");
    unpinned.go().exits(1).prints("4 of the 16 lanes");
}

#[test]
fn bad_memory_that_is_still_in_use_is_a_fault() {
    let failed = card("", &[("NVML_ROWS_FAILED", "1")]).go();
    failed.exits(1).prints("faulty: it failed to replace").suggests("have the card replaced");
    for pending in ["NVML_ROWS_PENDING", "NVML_PAGES_PENDING"] {
        card("", &[(pending, "1")])
            .go()
            .exits(1)
            .prints("faulty: a bad part of its memory")
            .suggests("reset");
    }
}

#[test]
fn a_card_that_stops_answering_does_not_pass() {
    let lost = card("", &[("NVML_GETS_LOST", "1")]).go();
    lost.exits(3).prints(": unfinished: ").complains("stopped answering");
}

#[test]
fn a_desktop_does_not_excuse_a_slow_card() {
    let beside = |busy_percent| {
        let others = [("NVML_PROGRAMS", "14"), ("NVML_BUSY", busy_percent)];
        card("", &[&TOO_FAST[..], &others].concat()).go()
    };
    beside("3").exits(1).prints(": slow: ");
    beside("80").exits(3).prints(": busy: ");
}

#[test]
fn a_busy_card_is_not_called_slow() {
    let shared = [&TOO_FAST[..], &[("NVML_PROGRAMS", "2")]].concat();
    let result = card("--json", &shared).go().exits(3).complains("busy").result();
    assert_eq!((&result["verdict"], codes(&result)), (&json!("busy"), vec!["busy"]));
    // A program that only holds the card open takes nothing from it.
    card("", &[("NVML_PROGRAMS", "2")]).go().exits(0);

    let taking_turns = check("--rated 1000000 --json").faults("timer zero; turns").go();
    assert_eq!(codes(&taking_turns.exits(3).prints("taking turns").result()), ["busy"]);
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn a_card_that_fades_fails_and_is_shown_over_time() {
    let fading = check("--duration 3").faults("timer zero; fades 100 1200").terminal(80).go();
    fading.exits(1).prints(": fades: it fell from").prints("seconds").prints("█░").fits(80);
}

#[test]
fn devices_run_at_once_and_each_keeps_its_outcome() {
    let both = check("--parallel --json --prometheus check.prom")
        .env("POCL_DEVICES", "pthread basic")
        .env("SLURMD_NODENAME", "node7");
    let mut running = both.faults("on-device 0 crash").start();
    let document = running.finish().exits(3).json();
    assert_eq!(document["host"], "node7");
    let [crashed, sound] = [0, 1].map(|place| &document["results"][place]);
    assert!(crashed["error"]["message"].as_str().unwrap().contains("SIGSEGV"));
    assert_eq!((&crashed["verdict"], &sound["verdict"]), (&json!("unfinished"), &json!("sound")));
    let metrics = running.read("check.prom");
    assert!(metrics.contains("\nstridebench_check_success 0\n"), "{metrics}");
    let healthy = metrics.lines().filter(|line| line.starts_with("stridebench_check_healthy{"));
    assert_eq!(Vec::from_iter(healthy.map(|line| line.rsplit(' ').next().unwrap())), ["0", "1"]);
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn an_interrupted_check_reports_every_device_and_passes_none() {
    let both = check("-d all --parallel --duration 1h --json").env("POCL_DEVICES", "pthread basic");
    let mut running =
        both.faults("trace-counts").start().signal_after("fired", "clFinish 40", "INT");
    let document = running.finish().exits(130).json();
    for place in [0, 1] {
        assert_eq!(document["results"][place]["verdict"], "unfinished");
    }
}

#[test]
fn a_node_that_lost_its_driver_replaces_its_good_news() {
    let run = check("--prometheus check.prom").file("check.prom", "stridebench_check_success 1\n");
    let mut running = run.drivers(&[]).start();
    running.finish().exits(3);
    assert!(running.read("check.prom").contains("\nstridebench_check_success 0\n"));
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn promtool_accepts_the_metrics() {
    let mut running = in_slot("--prometheus check.prom", "4", "16").start();
    running.finish().exits(1);
    let metrics = running.read("check.prom");
    assert!(metrics.contains(r#"pci="7e57:01:00.0",code="narrow_link"} 1"#), "{metrics}");
    Run::new("promtool", "check metrics").stdin(&metrics).go().exits(0);
}

#[test]
fn a_saved_check_fits_a_terminal_and_has_no_sweeps() {
    let saved = testkit::repository("crates/stridebench/tests/saved/h100-check.json");
    let open = |command: &str| Run::new(BINARY, command).arg(&saved).drivers(&[]);
    open("show").terminal(80).go().exits(0).fits(80).prints("healthy: 3217 GB/s, 100.0% of");
    open("fleet").go().exits(0).prints("H100");
    for command in ["show --csv", "plot --svg out.svg"] {
        open(command).go().exits(2).complains("holds a result of `check`");
    }
}

#[test]
fn merged_results_are_shown_under_their_own_hosts() {
    let path = testkit::repository("crates/stridebench/tests/saved/h100-check.json");
    let mut merged: Value = std::fs::read_to_string(path).unwrap().parse().unwrap();
    let mut guest = merged["results"][0].clone();
    guest["host"] = json!("guest");
    guest["system"] = json!("Plan 9");
    let id = guest["device"]["id"].as_str().unwrap().to_owned();
    merged["results"].as_array_mut().unwrap().push(guest);
    let shown = Run::new(BINARY, "show all.json").file("all.json", merged.to_string()).go();
    shown.exits(0).prints("check, on vm at ").prints("check, on guest\nSystem: Plan 9\n");
    shown.prints(&format!("\nvm {id} NVIDIA")).prints(&format!("\nguest {id} NVIDIA"));
}
