//! `memmodel trace --baseline`.

use testkit::{Run, json};

use crate::run;

const BEFORE: &str =
    "kernel void blend(global float *out, global const float *a, global const float *b) {
    int i = get_global_id(0);
    float first = a[2 * i];
    float second = b[i];
    out[i] = first + second;
}";
const LAUNCH: &str = "trace k.cl --global 16384 --arg a=32768 --arg b=524288";

fn saved(flags: &str) -> String {
    run(&format!("{LAUNCH} --json {flags}")).file("k.cl", BEFORE).go().exits(0).stdout.clone()
}

fn against(baseline: &str, source: &str, flags: &str) -> Run {
    run(&format!("{LAUNCH} --baseline old.json {flags}"))
        .file("k.cl", source)
        .file("old.json", baseline)
}

#[test]
fn the_line_that_has_grown_is_named_although_it_has_moved() {
    let baseline = saved("");
    let moved = format!("// Blends.\n\n{BEFORE}");
    against(&baseline, &moved, "--max-growth 0%")
        .go()
        .exits(0)
        .prints("has not grown past the baseline");

    let strided = moved.replace("b[i]", "b[32 * i]");
    let outcome = against(&baseline, &strided, "--json").go();
    let result = outcome.exits(1).result();
    let sectors = result["baseline"]["grown"].as_array().unwrap().last().unwrap();
    let expected = json!({
        "kernel": "blend", "figure": "sectors", "before": 8192.0, "now": 22528.0,
        "lines": [{"file": "k.cl", "line": 6}],
    });
    assert_eq!((sectors, &result["passed"]), (&expected, &json!(false)));
    let shown = run("show new.json").file("new.json", &outcome.stdout).go();
    shown.prints("k.cl:6: the count of sectors of blend has grown by 175%, from 8192 to 22528");
    against(&baseline, &strided, "--max-growth 200%").go().exits(0);
}

#[test]
fn more_arithmetic_fails_by_its_time_alone() {
    let slower = BEFORE.replace(
        "    out[i]",
        "    for (int k = 0; k < 400; k++) second = sqrt(second + 1);\n    out[i]",
    );
    let outcome = against(&saved(""), &slower, "").go();
    outcome.exits(1).prints("k.cl:5: the predicted time of blend has grown by");
    outcome.complains("next: undo the growth, or accept it: trace with `--json > old.json`");
    assert!(!outcome.stdout.contains("count of sectors"));
}

#[test]
fn what_cannot_be_held_against_the_baseline_is_no_pass() {
    let baseline = saved("");
    against(&baseline, &BEFORE.replace("blend", "mix2"), "")
        .go()
        .exits(3)
        .complains("has no kernel mix2");
    against(&baseline, BEFORE, "--gpu h200").go().exits(3).complains("for another GPU");
    against("", BEFORE, "").go().exits(2).complains("old.json");
    let labs = run("list --json").go().stdout;
    against(&labs, BEFORE, "").go().exits(2).complains("holds no traced kernel");
    run(&format!("{LAUNCH} --max-growth 5%"))
        .file("k.cl", BEFORE)
        .go()
        .exits(2)
        .complains("needs a --baseline");
    let older = baseline.replace("\"clang ", "\"clang 1");
    against(&older, BEFORE, "").go().exits(0).prints("The baseline is from clang 1");
}
