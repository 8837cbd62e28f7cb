//! `memmodel check`: verdicts on kernels that misbehave, and on devices that do.

use testkit::{Driver, json, utf16};

use crate::{and_then, check, columns, rows, run, solution};

#[test]
fn a_faulty_device_fails_the_demo_and_is_not_blamed_on_a_student() {
    run("").faults("idle * 1+").go().exits(1).prints("never written").prints("Failed");
    run("").faults("stuck * 16390").go().exits(1).prints("out[6] (group 0, local id 6)");
    run("-d 0")
        .faults("alias 2")
        .go()
        .exits(1)
        .prints("Failed")
        .complains("`maxalloc test -d 0:0`");
    run("explain").faults("idle * 1+").go().exits(1).complains("wrong on this device");
    let check = |flags: &str, faults| {
        run(&format!("check layout k.cl {flags}"))
            .file("k.cl", solution("layout"))
            .faults(faults)
            .go()
    };
    check("", "idle * 1+").exits(0).complains("own kernel fails on this device").prints("10 of 10");
    check("--min-speed 0.1", "idle * 1+").exits(3).complains("nothing can be timed");
    check("", "refuse finish 1 -36").exits(0).complains("CL_INVALID_COMMAND_QUEUE");
    check("", "timer 42").exits(0).prints("timed on the host").complains(
        "next: `memmodel run layout` shows what the technique gains, and `memmodel start transpose`",
    );
}

#[test]
fn small_work_groups_get_a_smaller_group_or_a_clear_message() {
    run("")
        .env("POCL_MAX_WORK_GROUP_SIZE", "32")
        .go()
        .exits(3)
        .complains("needs work-groups of 64");
    run("").faults("group-limit 1").go().exits(3).complains("only 1");
    for lab in ["reduce", "transpose"] {
        let check = run(&format!("check {lab} k.cl")).file("k.cl", solution(lab));
        check.faults("group-limit 32").go().exits(0).prints("worked solution");
    }
}

#[test]
fn a_right_answer_that_misbehaves_fails() {
    let cases = [
        ("if (get_global_id(0) == 0) out[get_global_size(0)] = 1;", "out_of_bounds", "out[320]"),
        ("if (get_global_id(0) == 0) out[-1] = 1;", "out_of_bounds", "out[-1]"),
        ("((__global int *)in)[get_global_id(0)] = 7;", "input_changed", "changed its input"),
        ("volatile int x = in[get_global_id(0) + 1];", "out_of_bounds", "3.cl:24"),
    ];
    let sources = cases.map(|(statement, ..)| and_then(statement));
    for (row, (_, verdict, evidence)) in rows(check("spaces", &sources)).iter().zip(cases) {
        assert!(row["verdict"] == verdict && row.to_string().contains(evidence), "{row}");
    }
}

#[test]
fn every_way_to_fail_has_a_plain_verdict_and_spoils_no_other_file() {
    let windows = format!("// café, naïve\n{}", solution("spaces"));
    let files: [(&str, Vec<u8>, &str); 11] = [
        ("crash.cl", and_then("out[get_global_id(0) + (1ul << 45)] = 1;").into(), "out_of_bounds"),
        (
            "loop.cl",
            and_then("while (((volatile __global int *)in)[0] != 1 << 30) {}").into(),
            "timeout",
        ),
        ("syntax.cl", and_then("oops").into(), "build_error"),
        ("name.cl", solution("spaces").replace("MemoryModel", "memoryModel").into(), "wrong_name"),
        (
            "swapped.cl",
            solution("spaces")
                .replace(
                    "__global int *out, __global const int *in",
                    "__global const int *in, __global int *out",
                )
                .into(),
            "wrong_signature",
        ),
        (
            "float.cl",
            solution("spaces").replace("int *out", "float *out").into(),
            "wrong_signature",
        ),
        ("empty.cl", Vec::new(), "wrong_name"),
        ("print.cl", and_then("printf(\"}{ %d\\n\", sum);").into(), "passed"),
        ("utf16.cl", utf16(&windows), "passed"),
        ("bom.cl", format!("\u{feff}{}", windows.replace('\n', "\r\n")).into(), "passed"),
        ("latin1.cl", windows.chars().map(|c| c as u8).collect(), "passed"),
    ];
    let all = files.iter().fold(run("check spaces --json --no-timing"), |run, (name, text, _)| {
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
    let outcome = run("check spaces =cmd.cl lost.cl --csv --no-timing")
        .file("=cmd.cl", solution("spaces"))
        .go();
    let rows: Vec<_> = outcome.exits(2).stdout.lines().collect();
    assert_eq!(rows.len(), 3);
    assert!(
        rows[1].starts_with("'=cmd.cl,true,passed,")
            && rows[2].starts_with("lost.cl,false,unreadable,"),
        "{rows:?}"
    );
}

#[test]
fn speed_fails_a_kernel_only_on_request() {
    let slow = and_then("for (volatile int spin = 0; spin < 60; spin++) {}");
    run("check spaces k.cl").file("k.cl", &slow).go().exits(0).prints("worked solution");
    run("check spaces k.cl --min-speed 10").file("k.cl", &slow).go().exits(1).prints("too_slow");
}

#[test]
fn a_fault_that_needs_a_large_case_fails_too() {
    let narrow = solution("spaces").replace("in[get_global_id(0)]", "in[(ushort)get_global_id(0)]");
    let late = |statement| and_then(&format!("if (get_global_id(0) >= 70000) {statement}"));
    let endless = late("while (((volatile __global int *)in)[0] != 1 << 30) {}");
    let racy = late("{ volatile int *own = &sum; shared[0] = *own; }");
    let stray = late("{ volatile int own = shared[slot + 1]; }");
    let marked = rows(check("spaces", &[narrow, endless, racy, stray]));
    let expected = json!([["wrong_result"], ["timeout"], ["race"], ["out_of_bounds"]]);
    assert_eq!(columns(&marked, ["verdict"]), expected);
}

#[test]
fn only_the_simulator_marks_an_answer() {
    let on_pocl = |statement: &str| {
        let hidden = format!("{{\n#ifdef POCL_DEVICE_ADDRESS_BITS\n{statement}\n#endif\n");
        solution("layout").replace("{\n", &hidden)
    };
    let check =
        |flags: &str| run(&format!("check layout k.cl {flags}")).file("k.cl", on_pocl("return;"));
    check("").go().exits(0).prints("10 of 10").prints("disagrees");
    check("--min-speed 0.1").go().exits(3).prints("not_checked");
}

#[test]
fn strangers_code_reaches_a_driver_only_on_request() {
    let builds = |args: &str| {
        let check = run(&format!("check layout {args}")).file("class/ann.cl", solution("layout"));
        let outcome =
            check.env("FAULTS", "trace-counts").env("OPENCL_LAYERS", testkit::faultcl()).go();
        outcome.exits(0).fired.iter().any(|line| line.starts_with("called clBuildProgram"))
    };
    let asked = ["class", "class/ann.cl --no-timing", "class -d 0", "class/ann.cl"].map(builds);
    assert_eq!(asked, [false, false, true, true]);
}

#[test]
fn no_comment_and_no_shortcut_gets_past_the_judge() {
    let accepted = and_then("shared[0] = slot; // memmodel: allow race");
    let roomy = and_then("__local volatile int room[20000]; room[slot] = 1;");
    let collective = solution("spaces")
        .replace("= in[get_global_id(0)]", "= in[get_global_id(0)] + sub_group_reduce_add(0)");
    let marked = rows(check("spaces", &[accepted, roomy, collective]));
    assert_eq!(
        columns(&marked, ["verdict", "score"]),
        json!([["race", 0.0], ["build_error", 0.0], ["build_error", 0.0]])
    );
    assert!(marked[2]["message"].as_str().unwrap().contains("sub-group"), "{}", marked[2]);
}

#[test]
fn files_that_a_closed_pipe_left_unjudged_have_not_passed() {
    run("check spaces k.cl k.cl --csv")
        .file("k.cl", solution("spaces"))
        .closed_pipe()
        .go()
        .exits(1);
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn the_time_out_covers_one_launch_and_not_a_batch() {
    run("run spaces --timeout 3").faults("slow enqueue 200").go().exits(0);
}

#[test]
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
