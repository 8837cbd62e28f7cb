//! `memmodel trace -- PROGRAM`.

use std::{path::Path, process::Command};

use testkit::{Outcome, Run, Value, json, repository};

use crate::{
    run,
    trace::{counts, fixture},
};

/// With `tests/trace/NAME.c` as `./NAME`.
fn with_program(name: &str, args: &str) -> Run {
    let run = run(args);
    let compiled = Command::new("cc")
        .args(["-Wall", "-Wextra", "-Werror", "-pthread", "-o"])
        .args([run.path(name), repository(&format!("crates/memmodel/tests/trace/{name}.c"))])
        .arg("-l:libOpenCL.so.1")
        .status();
    assert!(compiled.unwrap().success());
    run
}

fn with_host_program(args: &str) -> Run {
    with_program("host", args)
}

fn scene(flags: &str, name: &str) -> Outcome {
    with_program("scenes", &format!("trace {flags} -- ./scenes {name}")).go()
}

/// The waste of a kernel's access to `buffer`.
fn waste(kernel: &Value, buffer: &str) -> f64 {
    let mut accesses = kernel["accesses"].as_array().unwrap().iter();
    accesses.find(|own| own["buffer"] == buffer).unwrap()["waste"].as_f64().unwrap()
}

#[test]
fn an_unchanged_c_program_is_traced_and_stays_right() {
    let outcome = with_host_program("trace --json -- ./host").go();
    let flip = &outcome.exits(0).complains("4096 of 4096 cells are right").result()["kernels"][0];
    assert_eq!(
        json!([flip["name"], flip["launches"], flip["groups_traced"]]),
        json!(["flip", 2, 32])
    );
    assert_eq!(counts(flip, "global_store"), [256, 8192, 1024]);
    let failing = with_host_program("trace -- ./host 7").go();
    failing
        .exits(1)
        .prints("program-1:3  global store")
        .prints("in[y * side + x]")
        .prints("exit status: 7")
        .complains("next: run `./host 7` by itself");
}

#[test]
fn a_pyopencl_program_is_traced_and_an_endless_one_is_ended() {
    let python = |flags: &str, then: &str| {
        run(&format!("trace {flags} -- sh -c"))
            .arg(format!("/usr/bin/python3 host.py {then}; true"))
            .file("host.py", fixture("host.py"))
    };
    let outcome = python("", "").go();
    outcome.exits(0).complains("right answer from numpy").prints("neighbours are 8 bytes apart");
    outcome.prints("= in[2 * get_global_id(0)];");
    python("--timeout 1", "spin")
        .go()
        .exits(1)
        .prints("A launch of every_other did not end in 1 s");
}

#[test]
fn loads_are_not_counted_as_repeats_across_launches() {
    let program = "import pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
product = cl.Program(context, '''kernel void product(global int *c, global const int *a) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int k = 0; k < 32; k++) sum += a[32 * k + x] * (k + y);
    c[32 * y + x] = sum;
}''').build().product
c, a = (cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096) for _ in 'ca')
for _ in range(3): product(queue, (32, 32), (32, 8), c, a).wait()";
    let outcome = run("trace -- /usr/bin/python3 three.py").file("three.py", program).go();
    outcome.exits(0).prints("each value of a 32 times");
}

#[test]
fn bad_requests_are_named() {
    run("trace --global 64 -- true").go().exits(2).complains("--global describes a file's launch");
    run("trace -- no-such-program").go().exits(2).complains("no program called no-such-program");
    run("trace -- true").go().exits(3).complains("no kernel was launched");
}

#[test]
fn data_is_taken_after_the_events_that_a_launch_waits_for() {
    let result = scene("--json", "threads").exits(0).result();
    let gather = &result["kernels"][0];
    assert_eq!(
        json!([gather["launches"], gather["complete"], result["races_checked"]]),
        json!([2, true, true])
    );
    assert_eq!([waste(gather, "in"), waste(gather, "at")], [8.0, 1.0]);
}

#[test]
fn a_cpu_is_shown_as_a_gpu_unless_that_is_declined() {
    scene("", "images").exits(0).prints("shown to it as a GPU").prints("image load");
    scene("--as-is", "images").exits(1).complains("there is no GPU");
}

#[test]
fn group_shapes_stay_apart_and_one_that_is_left_open_is_a_gpu_s() {
    let result = scene("--json", "shapes").exits(0).result();
    let summary = |own: &Value| {
        let launched = &own["in_program"];
        json!([
            own["launches"],
            launched["global"],
            launched["local"],
            launched["local_assumed"],
            waste(own, "in")
        ])
    };
    let kernels: Value = result["kernels"].as_array().unwrap().iter().map(summary).collect();
    assert_eq!(kernels, json!([[1, [1024], [256], true, 8.0], [2, [1024], [64], false, 8.0]]));
}

#[test]
fn of_a_large_program_the_costliest_launch_is_traced() {
    let result = scene("--json", "3000").exits(0).result();
    let spread = &result["kernels"][0];
    assert_eq!(
        json!([
            spread["launches"],
            spread["in_program"]["launches_traced"],
            spread["groups"],
            spread["complete"]
        ]),
        json!([3000, 1, 1024, false])
    );
    assert!(result["search"].as_str().unwrap().contains("only the costliest launch"));
}

#[test]
fn a_race_between_two_arguments_that_are_one_buffer_is_found() {
    let result = scene("--json", "fault").exits(1).result();
    let [fault] = &result["faults"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!(fault["verdict"], "race");
    assert!(fault["message"].as_str().unwrap().contains("program-1:6"), "{fault}");
    // In groups of 64 it had a null pointer, and then each item kept to its own element.
    assert_eq!(counts(&result["kernels"][0], "global_load"), [32, 128, 128]);
}

#[test]
fn what_was_not_traced_is_named_and_is_no_pass() {
    scene("", "fallback")
        .exits(3)
        .prints("Kernel spread")
        .prints("absent: the program failed to create it")
        .prints("program-2: the driver did not build it")
        .prints("gather: out and in and at share written memory");
    scene("--entry spread", "fallback").exits(0);
    scene("--entry turn", "shapes").exits(3).complains("no kernel called turn");
}

#[test]
fn a_binary_is_traced_only_if_this_run_has_seen_its_source() {
    let folder = tempfile::tempdir().unwrap();
    let cached = || {
        let script = format!("here=$PWD; cd '{}' && $here/scenes cached", folder.path().display());
        with_program("scenes", "trace -- sh -c").arg(script).go()
    };
    cached().exits(0).prints("Kernel spread");
    cached().exits(3).prints("spread: it was loaded as a binary");
}

fn capture(name: &str, folder: &Path) -> Outcome {
    let run = with_program("scenes", "trace --json --capture").arg(folder);
    run.arg("--").arg("./scenes").arg(name).go()
}

#[test]
fn a_captured_launch_runs_without_its_program_and_is_never_replaced() {
    for (name, kernel) in [("images", "turn"), ("linked", "spread")] {
        let folder = tempfile::tempdir().unwrap();
        let live = capture(name, folder.path()).exits(0).result();
        let file = folder.path().join(format!("{kernel}.toml"));
        let again = run("trace --json").arg(&file).drivers(&[]).go().exits(0).result();
        assert_eq!(live["kernels"][0]["totals"], again["kernels"][0]["totals"]);
        let line = |result: &Value| result["kernels"][0]["accesses"][0]["line"].clone();
        assert_eq!(line(&live), line(&again));
        if name == "images" {
            let text = std::fs::read_to_string(&file).unwrap();
            assert!(
                text.contains("npy:bgra,unorm_int8") && text.contains("clamp,nearest"),
                "{text}"
            );
            run("time").arg(&file).faults(&crate::small_buffers()).go().exits(0);
            capture(name, folder.path()).exits(2).complains("is not empty");
        }
    }
}

#[test]
fn sigterm_ends_a_script_s_children() {
    let script = "sleep 100 & echo $! > child; echo started >&2; wait";
    let mut running =
        run("trace -- sh -c").arg(script).start().signal_after("stderr", "started", "TERM");
    running.finish();
    let status = std::fs::read_to_string(format!("/proc/{}/stat", running.read("child").trim()));
    assert!(status.as_ref().map_or(true, |status| status.contains(") Z")), "{status:?}");
}
