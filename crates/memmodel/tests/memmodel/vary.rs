//! `--vary`, on a device and on the simulator.

use testkit::{Run, Value, json};

use crate::{run, small_buffers};

/// Each item copies `PER` elements. Some values are wrong, each in its own way.
const KERNEL: &str = "
__kernel void copy(__global const float *in, __global float *out, int per) {
#if PER == 4
    it does not build
#endif
    int first = get_global_id(0) * per;
    if (PER == 8) out[first + (1ul << 44)] = 1;
    for (int i = 0; i < (PER == 16 ? 1 : PER); i++) out[first + i] = in[first + i];
}";
const LAUNCH: &str = "k.cl --global 4096/PER --local 64 --arg in=4096 --arg out=4096 --arg per=PER";

fn copy(command: &str, flags: &str) -> Run {
    let run = run(&format!("{command} {LAUNCH} {flags}")).file("k.cl", KERNEL);
    if command == "time" { run.faults(&small_buffers()) } else { run.drivers(&[]) }
}

fn each(all: &Value, pointer: &str) -> Value {
    let all = all.as_array().unwrap().iter();
    all.map(|own| own.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn a_sweep_survives_its_bad_variants_and_never_picks_one() {
    for (command, stray) in [("time", "crash"), ("trace", "out_of_bounds")] {
        let outcome = copy(command, "--vary PER=3,4,8,1,16,2,128 --json").go();
        let result = outcome.exits(1).result();
        let variants = &result["variants"];
        assert_eq!(each(variants, "/values/PER"), json!([3, 4, 8, 1, 16, 2, 128]));
        assert_eq!(
            each(variants, "/fault/verdict"),
            json!(["not_checked", "build_error", stray, null, null, null, "not_checked"])
        );
        let same = json!([null, null, null, true, false, true, null]);
        assert_eq!(each(variants, "/same_output"), same);
        let time = |at: usize| variants[at]["time_s"].as_f64().unwrap();
        let per = if time(3) <= time(5) { 1 } else { 2 };
        assert_eq!(result["best"]["values"], json!({"PER": per}));
        let flags = format!(
            "-D PER={per} --global {} --local 64 --arg in=4096 --arg out=4096 --arg per={per}",
            4096 / per
        );
        let shown = run("show saved.json").file("saved.json", &outcome.stdout).drivers(&[]).go();
        shown.exits(0).prints("4096 does not divide by 3").prints("differs from that of PER=1");
        assert!(shown.stdout.ends_with(&format!("The best is PER={per}:\n  {flags}\n")));
        run(&format!("trace k.cl {flags}")).file("k.cl", KERNEL).go().exits(0);
    }
}

#[test]
fn an_output_that_holds_the_answer_already_passes_no_variant() {
    let kernels = "kernel void each(global int *out) { out[get_global_id(0)] = 7; }
                   kernel void one(global int *out) { if (get_global_id(0) == 0) out[0] = 7; }";
    for command in ["time", "trace"] {
        let go = |out: &str| {
            let words = format!("{command} k.cl --entry each,one --same --arg out={out}");
            let run = run(&words).file("k.cl", kernels);
            if command == "time" { run.faults(&small_buffers()) } else { run.drivers(&[]) }.go()
        };
        go("4096:7..8").exits(3).prints("the first variant changed no buffer");
        go("4096").exits(1).prints("differs from that of each");
    }
}

#[test]
fn a_trace_compares_outputs_unless_it_is_told_not_to() {
    copy("trace", "--vary PER=1,16").go().exits(1).prints("differs");
    copy("trace", "--vary PER=1,16 --no-same").go().exits(0).prints("output was not compared");
    let near = |flags: &str| {
        let kernels = "#define K(name, by) __kernel void name(__global float *a) \
                       { a[get_global_id(0)] *= by; }\nK(one, 2.0f) K(other, 2.00002f)";
        run(&format!("trace k.cl --entry one,other {flags}")).file("k.cl", kernels).go()
    };
    near("--same").exits(0).prints("The outputs are the same");
    near("--tolerance 1e-6").exits(0).prints("The output of other differs from that of one");
    near("--tolerance 0.0001% --same").exits(1).prints("than 1e-6").complains("next: add `--dump");
    near("--tolerance 5% --same").exits(0).prints("with floats within 5e-2");
    near("--tolerance 5").exits(2).complains("a percentage such as 5%");
}

#[test]
fn sampled_traces_are_ranked_as_not_compared_and_only_the_best_gets_findings() {
    let kernel = "__kernel void k(__global float *a) \
                  { if (a[get_global_id(0) % 65536 * STRIDE] < 0) a[0] = 1; }";
    let keys = "file = 'k.cl'\nglobal = [1073741824]\nargs.a = '65536*STRIDE'";
    let sweep = run("trace k.toml --vary STRIDE=16,1 --json").file("k.cl", kernel);
    let result = sweep.file("k.toml", keys).go().exits(0).result();
    assert_eq!(each(&result["kernels"], "/values/STRIDE"), json!([16, 1]));
    assert_eq!(each(&result["kernels"], "/complete"), json!([false, false]));
    assert_eq!(each(&result["variants"], "/same_output"), json!([null, null]));
    assert_eq!(result["kernels"][0]["findings"], json!([]));
    assert_eq!(result["best"]["flags"], "-D STRIDE=1");
}

#[test]
fn a_fault_at_the_end_of_a_long_group_keeps_a_variant_from_being_the_best() {
    let kernel = "__kernel void k(__global int *a) { int sum = 0; \
                  for (int n = 0; n < 1500000; n++) sum ^= n; a[AT] = sum; }";
    let sweep = run("trace k.cl --vary AT=9 --global 64 --local 1 --arg a=1 --json");
    let result = sweep.file("k.cl", kernel).go().exits(1).result();
    assert_eq!(result["variants"][0]["fault"]["verdict"], "out_of_bounds");
    assert!(result["best"].is_null());
}

#[test]
fn a_sweep_that_cannot_be_is_refused() {
    let many = Vec::from_iter((0..9).map(|n| format!("--vary M{n}=0,1"))).join(" ");
    for (flags, complaint) in [
        (
            many.as_str(),
            "512 variants, and tries 256 at most; to search a larger space, use Kernel",
        ),
        ("--vary PER=1,2 -D PER=1", "another flag defines PER"),
        ("--vary PER=1,1", "1 is given twice"),
        ("--vary PER=1,", "expected a macro's name and its values"),
        ("--vary PER=3,5", "4096 does not divide by 3"),
        ("--vary PER=1,2 --arg stray=1", "--arg stray: no parameter"),
    ] {
        copy("trace", flags).go().exits(2).complains(complaint);
    }
    run("trace transpose --vary PADDING=0,1").go().exits(2).complains("needs kernels' files");
}
