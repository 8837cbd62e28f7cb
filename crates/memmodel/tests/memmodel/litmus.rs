//! `memmodel litmus`, on real drivers, sound and faulty.

use testkit::{Driver, Outcome, Run, Value, json, played::Profile, property};

use crate::run;

const CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: u32 = 0x1064;
/// With this fault no load sees a store, so every run of SB is weak.
const STALE_LOADS: &str = "miscompile atomic_load_explicit 0";
const ONE_CELL: &str = "SB --scope device --fence device --duration 0.1";
const TWO_TESTS: &str = "MP IRIW --duration 0.1 --json";

fn litmus(args: &str) -> Run {
    run(&format!("litmus {args}"))
}

/// The cells of a run that saw nothing forbidden, once each is known to account for all its runs.
/// Whether its parties met depends on the machine's load.
fn cells(outcome: &Outcome) -> Vec<Value> {
    let result = outcome.result();
    match result["passed"] == true {
        true => outcome.exits(0),
        false => outcome.exits(3).complains("these runs do not test the device"),
    };
    let cells = result["tests"].as_array().unwrap().clone();
    for cell in &cells {
        let outcomes = cell["outcomes"].as_array().unwrap();
        let count = |outcome: &Value| outcome["count"].as_u64().unwrap();
        let weak = outcomes.iter().filter(|outcome| outcome["kind"] == "weak");
        assert_eq!(cell["runs"], outcomes.iter().map(count).sum::<u64>());
        assert_eq!(cell["weak"], weak.map(count).sum::<u64>());
        assert!(cell["runs"].as_u64() > Some(0) && cell["time_s"].as_f64() > Some(0.0), "{cell}");
    }
    cells
}

#[test]
fn every_test_runs_under_every_fence_at_both_scopes() {
    let cells = cells(&litmus("--json --duration 0.1").go());
    assert_eq!(cells.len(), 8 * 3 * 2);
    let forbidden =
        cells.iter().filter(|cell| cell["scope"] == "device" && cell["allowed"] == false);
    let forbidden = forbidden.filter(|cell| cell["fence"] == "device").map(|cell| &cell["name"]);
    assert_eq!(
        json!(Vec::from_iter(forbidden)),
        json!(["MP", "SB", "LB", "S", "R", "2+2W", "CoRR"])
    );
}

#[test]
fn opencl_1_2_has_no_device_fence_and_forbids_nothing() {
    let simulated = |args| litmus(args).drivers(&[Driver::Simulator]);
    let cells = cells(&simulated("MP IRIW --json").go());
    assert_eq!(cells.len(), 2 * 2 * 2);
    assert!(cells.iter().all(|cell| cell["allowed"] == true && cell["fence"] != "device"));
    simulated("MP --fence device").go().exits(3).complains("no device fence");
}

#[test]
fn a_weak_outcome_fails_only_where_the_device_advertises_that_it_cannot_happen() {
    let broken = litmus(ONE_CELL).faults(STALE_LOADS).go();
    broken.exits(1).prints("forbid, in SB with fence device at scope device");
    broken.prints("does not keep its promise");
    broken.complains("output of `memmodel litmus SB --scope device --fence device --json`");

    let acquire_and_release_only =
        property(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, &0b11_0011u64.to_ne_bytes());
    let modest = litmus(&format!("{ONE_CELL} --json"));
    let modest = modest.faults(&format!("{STALE_LOADS}; {acquire_and_release_only}")).go();
    let cell = &cells(modest.exits(0))[0];
    assert_eq!((&cell["weak"], &cell["allowed"]), (&cell["runs"], &json!(true)));
}

#[test]
fn parties_that_never_meet_are_no_pass() {
    let one_core = litmus(ONE_CELL).env("POCL_DEVICES", "basic").go();
    one_core.exits(3).prints("overlapped in 0 of").prints("Inconclusive").complains("--duration");
    assert!(!one_core.stdout.contains("Passed"));
}

#[test]
fn a_kernel_that_does_not_do_its_work_gives_no_result() {
    let cases = [
        ("idle play 7", "did not do all its work"),
        ("idle count 7", "did not do all its work"),
        ("miscompile atomic_store_explicit", "lost a store"),
    ];
    for (fault, complaint) in cases {
        let outcome = litmus(&format!("{ONE_CELL} --json")).faults(fault).go();
        assert!(outcome.exits(1).complains(complaint).result()["tests"].is_null());
    }
}

#[test]
fn what_is_advertised_and_cannot_be_tested_is_no_pass() {
    let cases = [
        ("property-error 0x1064 -5", "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES"),
        ("miscompile atomic_work_item_fence @", "litmus.cl"),
    ];
    for (fault, complaint) in cases {
        litmus("SB --duration 0.1").faults(fault).go().exits(3).complains(complaint);
    }
}

#[test]
fn unknown_names_are_refused() {
    let cases = [
        ("PM", "the tests are MP, SB"),
        ("--fence full", "mem_fence or"),
        ("--scope all", "group or"),
    ];
    for (args, complaint) in cases {
        litmus(args).drivers(&[]).go().exits(2).complains(complaint);
    }
}

#[test]
fn a_saved_result_is_shown_as_a_table_or_as_one_tests_outcomes() {
    let saved = testkit::repository("crates/memmodel/tests/saved/h100-litmus.json");
    let mut document: Value = std::fs::read_to_string(saved).unwrap().parse().unwrap();
    let show = |document: &Value, name| {
        testkit::snapshot("memmodel", name, || {
            let run = run("show saved.json").drivers(&[]);
            run.file("saved.json", document.to_string())
        })
    };
    show(&document, "litmus");
    document["results"][0]["tests"].as_array_mut().unwrap().retain(|cell| cell["name"] == "MP");
    show(&document, "litmus-mp");

    let result = &mut document["results"][0];
    result["device"]["type"] = "cpu".into();
    let cells = result["tests"].as_array_mut().unwrap();
    for cell in cells.iter_mut().filter(|cell| cell["scope"] == "group") {
        cell["outcomes"] =
            json!([{"values": "a=1 b=1", "kind": "sequential", "count": cell["runs"]}]);
    }
    let on_a_cpu = run("show saved.json").drivers(&[]).file("saved.json", document.to_string());
    on_a_cpu.go().prints("items in turn").prints("Passed between work-groups: ");
}

/// Two cores must run the parties at the same moment, which takes a while beside other tests.
#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn a_cpu_shows_store_buffering_and_a_dropped_fence_is_caught() {
    let unfenced = litmus("SB --scope device --fence mem_fence --duration 10 --json").go();
    assert!(cells(&unfenced)[0]["weak"].as_u64() > Some(0), "this needs two cores");
    let fenced = litmus("SB --scope device --fence device --duration 10");
    fenced.faults("miscompile atomic_work_item_fence").go().exits(1).prints("Failed");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn rusticl_accounts_for_every_run() {
    assert!(cells(&litmus(TWO_TESTS).drivers(&[Driver::Rusticl]).go()).len() >= 8);
}

testkit::on_every_played_device!(
    accounts_for_every_run,
    ignore = "slow: run with scripts/test -- --ignored"
);

fn accounts_for_every_run(profile: &Profile) {
    let profile = profile.clone().with("CL_DEVICE_MAX_COMPUTE_UNITS", 1);
    let cells = cells(&litmus(TWO_TESTS).playing(&[&profile]).go());
    assert!(cells.len() >= 4);
    let language = profile.property("CL_DEVICE_OPENCL_C_VERSION").as_str().unwrap();
    if language.starts_with("OpenCL C 2.0") {
        assert!(cells.iter().any(|cell| cell["fence"] == "device"));
    }
}

#[test]
fn an_interrupted_run_reports_its_counts_and_does_not_pass() {
    let long = litmus("SB --scope device --duration 1h --json").faults("trace-counts");
    let mut running = long.start().signal_after("fired", "clEnqueueReadBuffer 400", "INT");
    let result = running.finish().exits(130).result();
    assert!(result["tests"][0]["runs"].as_u64() > Some(0) && result["passed"] == false);
}
