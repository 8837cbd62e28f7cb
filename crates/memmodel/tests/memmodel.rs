//! `memmodel`'s commands and its checker, on real drivers.

use testkit::{Driver, Run, json, shared::Subject, utf16};

const BINARY: &str = env!("CARGO_BIN_EXE_memmodel");

testkit::shared_tests!(Subject {
    name: "memmodel",
    binary: BINARY,
    short_run: "",
    late_call: "clFinish",
    is_right: |result| result["passed"] == true
        && result["output"][0] == 10
        && result["output"][255] == -1676,
});

fn run(args: &str) -> Run {
    Run::new(BINARY, args)
}

fn solution() -> String {
    run("solution spaces").go().exits(0).stdout.clone()
}

/// The solution of `spaces`, with `statement` at the end of its kernel.
fn and_then(statement: &str) -> String {
    format!("{}{statement}\n}}\n", solution().trim_end().trim_end_matches('}'))
}

#[test]
fn the_demo_prints_sixteen_to_a_row_and_passes() {
    let outcome = run("").go();
    outcome
        .exits(0)
        .prints("\n  1   2   3   4   5   6   7   8   9  10  11  12  13  14  15  16\n")
        .prints("10 14 18");
    assert!(outcome.stdout.ends_with("\nPassed!\n"));
    let wide = run("--width 320 --json").go().exits(0).result();
    assert_eq!(
        [&wide["output"][63], &wide["output"][64], &wide["output"][319]],
        [70, -266, 320 + 257 + 258 + 259]
    );
    assert_eq!(wide["output"], wide["expected"]);
    for args in [
        "--width 100",
        "--width 0",
        "--width 99999999999",
        "explain 256",
        "check nolab x.cl",
        "--kernel /dev/zero",
        "--kernel lost.cl",
    ] {
        run(args).drivers(&[]).go().exits(2);
    }
}

#[test]
fn the_demo_runs_a_users_kernel_behind_a_preamble() {
    let demo = |args: &str| {
        run(args)
            .file("k.cl", solution().replace("k < 4", "k < TERMS"))
            .file("p.h", "#define TERMS N")
    };
    demo("--kernel k.cl -D N=4 --preamble p.h").go().exits(0);
    assert!(demo("--kernel k.cl -D TERMS=3").go().exits(1).stdout.ends_with("\nFailed\n"));
    demo("--kernel k.cl").go().exits(1).prints("k.cl:20:");
}

#[test]
fn a_faulty_device_fails_the_demo_and_is_not_blamed_on_a_student() {
    run("").faults("idle * 1+").go().exits(1).prints("never written").prints("Failed");
    run("").faults("stuck * 16390").go().exits(1).prints("out[6] (group 0, local id 6)");
    run("").faults("alias 2").go().exits(1).prints("Failed");
    run("explain").faults("idle * 1+").go().exits(1).complains("wrong on this device");
    let check = |faults| run("check spaces k.cl").file("k.cl", solution()).faults(faults).go();
    check("idle * 1+").exits(1).complains("the worked solution fails on this device");
    check("refuse finish 1 -36").exits(3).complains("CL_INVALID_COMMAND_QUEUE");
    check("timer 42").exits(0).prints("timed on the host");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn small_work_groups_get_a_smaller_group_or_a_clear_message() {
    run("")
        .env("POCL_MAX_WORK_GROUP_SIZE", "32")
        .go()
        .exits(3)
        .complains("needs work-groups of 64");
    run("").faults("group-limit 1").go().exits(3).complains("only 1");
    for lab in ["reduce", "transpose"] {
        run(&format!("check {lab} k.cl"))
            .file("k.cl", &run("solution").arg(lab).go().stdout)
            .faults("group-limit 32")
            .go()
            .exits(0);
    }
}

#[test]
fn explain_shows_what_the_device_recorded() {
    let outcome = run("explain 127").drivers(&[Driver::Oclgrind]).go();
    outcome
        .exits(0)
        .prints("[63] = 128 [0] = 65")
        .prints("128 + 65 + 66 + 67 = 326")
        .prints("= -326")
        .prints("32 KiB here");
}

#[test]
fn start_never_overwrites() {
    let mut again = run("start reduce").file("reduce.cl", "my work").start();
    again.finish().exits(2).complains("exists already");
    assert_eq!(again.read("reduce.cl"), "my work");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn a_right_answer_that_misbehaves_fails() {
    let cases = [
        (
            "if (get_global_id(0) == 0) out[get_global_size(0)] = 1;",
            "out_of_bounds",
            "it wrote out[320]",
        ),
        ("if (get_global_id(0) == 0) out[-1] = 1;", "out_of_bounds", "it wrote out[-1]"),
        ("((__global int *)in)[get_global_id(0)] = 7;", "input_changed", "changed its input"),
        ("volatile int x = in[get_global_id(0) + 1];", "out_of_bounds", "k.cl:24"),
    ];
    for (statement, verdict, evidence) in cases {
        run("check spaces k.cl")
            .file("k.cl", and_then(statement))
            .go()
            .exits(1)
            .prints(verdict)
            .prints(evidence);
    }
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn every_way_to_fail_has_a_plain_verdict_and_spoils_no_other_file() {
    let windows = format!("// café, naïve\n{}", solution());
    let files: [(&str, Vec<u8>, &str); 11] = [
        ("crash.cl", and_then("out[get_global_id(0) + (1ul << 45)] = 1;").into(), "crash"),
        (
            "loop.cl",
            and_then("while (((volatile __global int *)in)[0] != 1 << 30) {}").into(),
            "timeout",
        ),
        ("syntax.cl", and_then("oops").into(), "build_error"),
        ("name.cl", solution().replace("MemoryModel", "memoryModel").into(), "wrong_name"),
        (
            "swapped.cl",
            solution()
                .replace(
                    "__global int *out, __global const int *in",
                    "__global const int *in, __global int *out",
                )
                .into(),
            "wrong_signature",
        ),
        ("float.cl", solution().replace("int *out", "float *out").into(), "wrong_signature"),
        ("empty.cl", Vec::new(), "wrong_name"),
        ("print.cl", and_then("printf(\"}{ %d\\n\", sum);").into(), "passed"),
        ("utf16.cl", utf16(&windows), "passed"),
        ("bom.cl", format!("\u{feff}{}", windows.replace('\n', "\r\n")).into(), "passed"),
        ("latin1.cl", windows.chars().map(|c| c as u8).collect(), "passed"),
    ];
    let all = files.iter().fold(run("check spaces --json --timeout 8"), |run, (name, text, _)| {
        run.file(name, text).arg(name)
    });
    let outcome = all.go();
    let rows = outcome.exits(1).complains("print.cl printed").result()["files"].clone();
    for (n, (name, _, verdict)) in files.iter().enumerate() {
        assert_eq!(
            json!([rows[n]["path"], rows[n]["verdict"], rows[n]["passed"]]),
            json!([name, verdict, *verdict == "passed"]),
            "{}",
            rows[n]
        );
    }
    outcome
        .prints("syntax.cl:24:")
        .prints("Found only memoryModel")
        .prints("Found MemoryModel(__global float *out");
}

#[test]
fn csv_has_a_row_for_each_file_and_no_live_formula() {
    let outcome = run("check spaces =cmd.cl lost.cl --csv").file("=cmd.cl", solution()).go();
    let rows: Vec<_> = outcome.exits(2).stdout.lines().collect();
    assert_eq!(rows.len(), 3);
    assert!(
        rows[1].starts_with("'=cmd.cl,true,passed,")
            && rows[2].starts_with("lost.cl,false,unreadable,"),
        "{rows:?}"
    );
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn speed_fails_a_kernel_only_on_request() {
    let slow = and_then("for (volatile int spin = 0; spin < 60; spin++) {}");
    run("check spaces k.cl").file("k.cl", &slow).go().exits(0).prints("worked solution");
    run("check spaces k.cl --min-speed 10").file("k.cl", &slow).go().exits(1).prints("too_slow");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn a_fault_that_needs_a_large_case_fails_too() {
    let narrow = solution().replace("in[get_global_id(0)]", "in[(ushort)get_global_id(0)]");
    let printing = narrow.replace("sum = 0;", "sum = 0; if (slot > 99) printf(\"x\");");
    let endless = and_then(
        "if (get_global_id(0) == 70000) while (((volatile __global int *)in)[0] != 1 << 30) {}",
    );
    let check = run("check spaces a.cl b.cl c.cl --json --timeout 8");
    let files = &check
        .file("a.cl", narrow)
        .file("b.cl", printing)
        .file("c.cl", endless)
        .go()
        .exits(1)
        .result()["files"];
    assert_eq!(
        [0, 1, 2].map(|n| &files[n]["verdict"]),
        ["wrong_result", "wrong_result", "timeout"]
    );
}

#[test]
fn files_that_a_closed_pipe_left_unjudged_have_not_passed() {
    run("check spaces k.cl k.cl --csv").file("k.cl", solution()).closed_pipe().go().exits(1);
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn the_time_out_covers_one_launch_and_not_a_batch() {
    run("run spaces --timeout 3").faults("slow enqueue 200").go().exits(0);
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn csv_keeps_its_header_when_the_first_device_fails() {
    // The loader lists PoCL first, since it has more devices, and their groups are too small.
    let outcome = run("check coalesce k.cl --csv --device all")
        .file("k.cl", "does not build")
        .drivers(&[Driver::Pocl, Driver::Rusticl])
        .env("POCL_DEVICES", "basic pthread")
        .env("POCL_MAX_WORK_GROUP_SIZE", "4")
        .go();
    outcome.exits(1).complains("warning: 0:0 ");
    let rows: Vec<_> = outcome.stdout.lines().collect();
    assert!(rows[0].starts_with("path,passed,") && rows[1].starts_with("k.cl,"), "{rows:?}");
}
