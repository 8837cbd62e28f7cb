//! `maxalloc` on real drivers, sound and faulty.

mod failed_calls;
mod many;
mod outcomes;
mod patterns;
mod played;
mod spills;
mod terminal;

use testkit::{Driver, Outcome, Run, Value, property, shared::Subject};

const BINARY: &str = env!("CARGO_BIN_EXE_maxalloc");
const MB: u64 = 1_000_000;

testkit::shared_tests!(Subject {
    name: "maxalloc",
    binary: BINARY,
    short_run: "--maxmem 256kB",
    late_call: "clFinish",
    // After a refusal that was injected, less is the truth, if the report says why.
    is_right: |result| {
        let refused = result["stopped_by"] == "driver" && result["refusal"].is_string();
        result["error_count"] == 0 && (result["verified_bytes"] == 256_000 || refused)
    },
});

fn run(args: &str) -> Run {
    Run::new(BINARY, args)
}

fn global_size(bytes: u64) -> String {
    property(0x101F, &bytes.to_ne_bytes())
}

fn faulty(args: &str, faults: &str) -> Outcome {
    run(&format!("--json {args}")).faults(faults).go()
}

fn number(result: &Value, key: &str) -> u64 {
    result[key].as_u64().unwrap_or_else(|| panic!("no {key} in {result}"))
}

#[test]
fn the_classic_lines_count_whole_chunks() {
    let outcome = run("--chunk 30 --maxmem 100").env("POCL_MEMORY_LIMIT", "1").go();
    let lines = "\nCreated OpenCL context.\nGlobal memory size: 1073 MB\nAllocated 90 MB\nAccessed 90 MB\nVerified 90 MB\n";
    outcome.exits(0).prints(lines).prints("at least 90 MB").complains("about to fill");
    outcome.suggests("`maxalloc test` tests this memory");
}

#[test]
fn without_flags_it_measures_the_whole_device_and_no_more() {
    let result = run("--json").env("POCL_MEMORY_LIMIT", "1").go().exits(0).result();
    assert_eq!(
        [number(&result, "verified_bytes"), number(&result, "largest_buffer_bytes")],
        [1 << 30, 256 << 20]
    );
    assert_eq!(result["stopped_by"], "device_size");
}

#[test]
fn only_overcommit_passes_the_reported_size() {
    let small = property(0x101F, &(40 * MB).to_ne_bytes());
    assert_eq!(faulty("--maxmem 60", &small).result()["verified_bytes"], 40 * MB);
    assert_eq!(faulty("--maxmem 150% --overcommit", &small).result()["verified_bytes"], 60 * MB);
}

#[test]
fn a_shared_device_leaves_the_host_a_quarter() {
    let huge = property(0x101F, &(1u64 << 50).to_ne_bytes());
    let result = faulty("", &format!("{huge}; refuse create 9000000 -4")).result();
    let meminfo = std::fs::read_to_string("/proc/meminfo").unwrap();
    let total_kib: u64 = meminfo.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(number(&result, "cap_bytes") < total_kib * 1024 / 4 * 3);
}

#[test]
fn a_refusal_at_any_moment_and_under_any_code_gives_the_true_total() {
    for fault in
        ["create 77777777 -4", "launch 77777777 -4", "finish 77777777 -36", "launch 77777777 -4242"]
    {
        let result = faulty("--maxmem 200", &format!("refuse {fault}")).exits(0).result();
        assert!((76_777_777..=77_777_777).contains(&number(&result, "verified_bytes")), "{result}");
        assert!(
            (76_777_777..=77_777_777).contains(&number(&result, "largest_buffer_bytes")),
            "{result}"
        );
        assert_eq!(result["stopped_by"], "driver");
        assert!(result["refusal"].as_str().unwrap().contains(fault.rsplit(' ').next().unwrap()));
    }
}

#[test]
fn a_queue_is_replaced_only_when_it_stays_broken() {
    let queues = |faults: &str| {
        let outcome = faulty("--maxmem 20", &format!("trace; {faults}"));
        outcome.exits(0).fired.iter().filter(|call| *call == "clCreateCommandQueue").count()
    };
    // A full NVIDIA card has no room for a second queue.
    assert_eq!(queues("refuse finish 9000000 -4"), 1);
    assert_eq!(queues("error clFinish 5 -36; error clFinish 5 -36; error clFinish 5 -36"), 2);
}

#[test]
fn a_lazy_driver_creates_more_than_it_gives() {
    let outcome = run("--chunk 10 --maxmem 100").faults("refuse launch 45000000 -4").go();
    outcome
        .exits(0)
        .prints("Allocated 100 MB\nAccessed 40 MB\nVerified 40 MB\n")
        .prints("other programs")
        .suggests("end the programs that hold the rest");
}

#[test]
fn the_largest_buffer_is_found_past_the_reported_limit() {
    let faults = format!("{}; refuse-buffer 33333333", property(0x1010, &(10 * MB).to_ne_bytes()));
    let largest = number(&faulty("--maxmem 80", &faults).exits(0).result(), "largest_buffer_bytes");
    assert!((33_166_666..=33_333_333).contains(&largest), "{largest}");
}

#[test]
fn aliased_buffers_are_wrong_data() {
    let result = faulty("--chunk 10 --maxmem 40", "alias 3").exits(1).result();
    assert_eq!(
        [number(&result, "verified_bytes"), number(&result, "error_count")],
        [30 * MB, 10 * MB / 4]
    );
}

#[test]
fn wrapping_inside_one_buffer_is_wrong_data() {
    let result = faulty("--maxmem 20", "wrap 8000000").exits(1).result();
    assert!((7_960_000..=8 * MB).contains(&number(&result, "largest_buffer_bytes")), "{result}");
    assert_eq!(result["errors"][0]["during"], "the largest buffer");
}

#[test]
fn one_stuck_word_is_located() {
    let result = faulty("--chunk 1 --maxmem 1 --seed 1", "stuck fill 12345").exits(1).result();
    assert_eq!([number(&result, "error_count"), number(&result, "verified_bytes")], [1, 0]);
    assert_eq!(
        [number(&result["errors"][0], "offset_bytes"), number(&result["errors"][0], "actual")],
        [49_380, 0x4242_4242]
    );
}

#[test]
fn kernels_that_do_nothing_verify_nothing() {
    for fault in ["idle * 1+", "idle * 3+", "idle fill 2+", "idle check 2+"] {
        assert_eq!(faulty("--maxmem 2", fault).exits(1).result()["verified_bytes"], 0, "{fault}");
    }
    faulty("test --maxmem 1", "idle replace 9").exits(1).complains("did nothing");
}

#[test]
fn a_spill_is_reported_with_its_start() {
    let result = faulty("--chunk 5 --maxmem 100", "spill 40000000").exits(0).result();
    assert_eq!(result["stopped_by"], "slowdown");
    assert_eq!(result["spill_from_bytes"], 40 * MB);
    let short = run("--chunk 5 --maxmem 100 --at-least 45").faults("spill 40000000").go();
    short.exits(1).prints("45 MB was asked for, and 40 MB verified").suggests("hold the rest");
}

#[test]
fn the_figures_outlive_the_worker() {
    for (fault, stop) in [("crash", "crash"), ("kill", "crash"), ("hang", "timeout")] {
        let outcome = faulty(
            "--chunk 1 --maxmem 40 --timeout 10",
            &format!("{fault} clEnqueueNDRangeKernel 13"),
        );
        let result = outcome.exits(3).result();
        assert_eq!(
            [number(&result, "allocated_bytes"), number(&result, "accessed_bytes")],
            [40 * MB, 10 * MB]
        );
        assert_eq!(result["stopped_by"], stop);
    }
    let result =
        faulty("--maxmem 64", "refuse create 30000000 -4; crash-after-refusal").exits(3).result();
    assert!(number(&result, "accessed_bytes") > 28 * MB);
}

#[test]
fn a_watchdog_reset_is_not_taken_for_a_full_device() {
    faulty("--maxmem 20", "error clFinish 9+ -5").exits(3).complains("watchdog");
    for fault in ["error clEnqueueReadBuffer 70+ -5", "error clBuildProgram 1 -5"] {
        let outcome = run("test --maxmem 20").faults(fault).go();
        outcome.exits(3).ensure(!outcome.stdout.contains("refused"), "nothing was refused");
    }
}

#[test]
fn timers_and_group_limits_do_not_matter() {
    assert_eq!(faulty("--maxmem 2", "group-limit 1").exits(0).result()["verified_bytes"], 2 * MB);
    let rusticl = run("test --maxmem 1 --json").drivers(&[Driver::Rusticl]).go();
    assert!(rusticl.exits(0).result()["test"]["gb_per_s"].as_f64().unwrap() < 1000.0);
}

#[test]
fn the_data_is_not_a_ramp() {
    let fired = faulty("--maxmem 1", "inspect fill").fired;
    assert!(
        fired.iter().all(|line| line["inspect ".len()..].parse::<u32>().unwrap() > 1000),
        "{fired:?}"
    );
}

#[test]
fn at_least_decides_the_exit_code() {
    run("--maxmem 10 --at-least 10 -d cpu").go().exits(0).suggests("`maxalloc test -d 0:0`");
    run("--maxmem 10 --at-least 900TB").go().exits(1).suggests("a larger device");
    run("--maxmem 10 --at-least 50%")
        .go()
        .exits(1)
        .prints("and 10 MB verified")
        .suggests("raise --maxmem");
}

#[test]
fn senseless_requests_are_refused() {
    let cases = [
        ("--maxmem 0", "--maxmem"),
        ("--chunk -1", "--chunk"),
        ("--maxmem 1,5GB", "ambiguous"),
        ("--at-least 0%", "--at-least"),
        ("--chunk 9 --maxmem 5", "not one chunk"),
        ("--passes 2", "does not apply"),
        ("test --passes 0", "--passes"),
        ("test --passes 1 --duration 1", "cannot be used with"),
        ("hold", "--leave"),
        ("--seed 4294967296", "--seed"),
    ];
    for (args, complaint) in cases {
        run(args).drivers(&[]).go().exits(2).complains(complaint);
    }
    run("--chunk 1kB").go().exits(2).complains("buffers");
    run("hold --leave 2GB")
        .faults(&property(0x101F, &MB.to_ne_bytes()))
        .go()
        .exits(2)
        .complains("--leave");
}

#[test]
fn sound_memory_passes_every_pattern() {
    let test = &run("test --maxmem 3 --passes 2 --json").go().exits(0).result()["test"];
    assert_eq!(test["passes"], 2);
    assert_eq!(test["verdict"], "passed");
    // Per pass: 4 + 12 + 4 + 64 + 64 + 12 whole walks, and the modulo pattern's 2 + 2 x 19/20.
    assert!(number(test, "moved_bytes").abs_diff(2 * 163_900 * 3000) < 1000, "{test}");
    // On a busy machine the time may be too short for a whole pass.
    let timed = run("test --maxmem 1 --duration 0.3 --json").go();
    let test = &timed.result()["test"];
    timed.exits(if test["passes"] == 0 { 1 } else { 0 });
    assert!(test["time_s"].as_f64().unwrap() > 0.25);
    run("test --maxmem 4kB")
        .drivers(&[Driver::Simulator])
        .go()
        .exits(0)
        .prints("Complete passes: 1");
}

#[test]
fn every_pattern_catches_a_stuck_word() {
    let test = &faulty("test --maxmem 100kB", "stuck * 77").exits(1).result()["test"];
    assert!(
        test["patterns"]
            .as_array()
            .unwrap()
            .iter()
            .all(|pattern| number(pattern, "error_count") > 0),
        "{test}"
    );
}

#[test]
fn an_injected_fault_is_found_where_the_seed_put_it() {
    let [first, again] =
        [0, 1].map(|_| run("test --maxmem 3 --inject --seed 7 --json").go().exits(1).result());
    assert_eq!(first["error_count"], 1);
    assert_eq!(first["errors"][0], first["test"]["injected"]);
    assert_eq!(first["errors"], again["errors"]);
    let bit =
        (number(&first["errors"][0], "expected") ^ number(&first["errors"][0], "actual")).ilog2();
    assert_eq!(first["flipped_bits"][bit as usize], 1);
}

#[test]
fn a_tests_next_step_fits_its_verdict() {
    let test = |flags: &str| run(&format!("test {flags}"));
    let whole = test("").faults(&global_size(100_000)).go();
    whole.exits(0).suggests("`maxalloc test --duration 10m`");
    test("--maxmem 100kB").go().exits(0).suggests("without --maxmem");
    test("--maxmem 100kB --inject").go().exits(1).suggests("without --inject");
    test("--maxmem 100kB --seed 9").faults("stuck * 77").go().exits(1).suggests("--seed 9");
    test("--maxmem 1").faults("idle replace 9").go().exits(1).suggests("`devinfo doctor`");
}

#[test]
fn hold_takes_what_is_asked_until_told_to_stop() {
    let held = run("hold --maxmem 20 --json")
        .start()
        .signal_after("stderr", "holding 20 MB", "INT")
        .finish();
    assert_eq!(held.exits(130).result()["held_bytes"], 20 * MB);
    let left =
        faulty("hold --leave 10 --duration 0.1", "refuse create 50000000 -4").exits(0).result();
    assert!((39 * MB..=40 * MB).contains(&number(&left, "held_bytes")), "{left}");
    assert!(
        faulty("hold --maxmem 60", "refuse create 50000000 -4").exits(1).result()["held_bytes"]
            .is_null()
    );
}

#[test]
fn wrong_data_supports_no_claim_about_the_size() {
    let outcome = run("--chunk 10 --maxmem 20").faults("alias 2").go();
    outcome.exits(1).ensure(!outcome.stdout.contains("at least"), "only half was verified");
    outcome.suggests("undo any overclock, and run `maxalloc test`");
}

#[test]
fn a_check_that_a_closed_pipe_cut_short_has_not_passed() {
    for args in ["test --maxmem 1", "--maxmem 1 --at-least 1"] {
        run(args).closed_pipe().go().exits(1);
    }
}
