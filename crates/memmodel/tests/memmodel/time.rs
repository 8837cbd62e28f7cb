//! `memmodel time`: its figures, its variants and its verdicts.

use testkit::{Run, json, repository, snapshot};

use crate::{run, small_buffers};

const KERNELS: &str = "
#define KERNEL(name) __kernel void name(__global float *out, __global const float *in)
#define I get_global_id(0)
KERNEL(add) { out[I] += in[I]; }
KERNEL(nearly) { out[I] = (out[I] + in[I]) * 1.00001f; }
KERNEL(wrong) { out[I] += I == 77 ? 0 : in[I]; }
KERNEL(idle) {}
KERNEL(past) { out[I + 1] = in[I + 1]; }
KERNEL(before) { out[(int)I - 2] = in[I]; }
KERNEL(wild) { out[I + (1ul << 44)] = 1; }
KERNEL(endless) { while (((volatile __global float *)out)[I] > 0) {} }
__kernel void staged(__local float *tile, __global const float *in, __global float *out)
{ tile[get_local_id(0)] = in[I]; out[I] += tile[get_local_id(0)]; }
__kernel void renamed(__global float *out, __global const float *other) { out[I] += other[I]; }
";

/// On a device whose buffers hold 1 MiB, so that the copy is quick.
fn time(flags: &str) -> Run {
    time_with(flags, &small_buffers())
}

fn time_with(flags: &str, faults: &str) -> Run {
    run(&format!("time k.cl {flags}")).file("k.cl", KERNELS).faults(faults)
}

#[test]
fn the_figures_follow_from_the_samples_and_the_bytes() {
    for (flag, bytes, from) in [("", 32768, "buffers"), ("--bytes 49152", 49152, "flag")] {
        let result = time(&format!("--entry add --json {flag}")).go().exits(0).result();
        let variant = &result["variants"][0];
        let number = |key: &str| variant[key].as_f64().unwrap();
        let samples_s = variant["samples_s"].as_array().unwrap();
        let samples_s: Vec<_> = samples_s.iter().map(|sample| sample.as_f64().unwrap()).collect();
        assert_eq!(number("time_s"), clcore::timing::median(&samples_s));
        assert_eq!(
            [&variant["useful_bytes"], &result["bytes_from"]],
            [&json!(bytes), &json!(from)]
        );
        assert_eq!(number("gb_per_s"), f64::from(bytes) / number("time_s") / 1e9);
        let copy_gb_per_s = result["copy_gb_per_s"].as_f64().unwrap();
        assert_eq!(number("share_of_copy"), number("gb_per_s") / copy_gb_per_s);
        assert_eq!([&variant["cached"], &result["copy"]["cached"]], [true, true]);
        assert!(variant["same_output"].is_null());
    }
}

#[test]
fn variants_start_from_the_same_data_and_are_compared_after_one_launch() {
    let flags = "--entry add,nearly,staged,wrong,renamed,idle --arg tile=256 --json";
    let outcome = time(flags).go();
    let result = outcome.exits(0).result();
    let variants = result["variants"].as_array().unwrap();
    let same: Vec<_> = variants.iter().map(|variant| &variant["same_output"]).collect();
    assert_eq!(json!(same), json!([true, true, true, false, null, false]));
    assert!(variants[5]["gb_per_s"].is_null() && variants[5]["time_s"].is_number());

    let show = run("show saved.json").file("saved.json", &outcome.stdout);
    let shown = show.terminal(80).go();
    shown.exits(0).fits(80).prints("differs from that of add: out[77] is");
    shown.prints("1 of 4096 elements differ by more than 1e-4").prints("It changed no buffer");
    shown.prints("its buffers have other names").prints("small enough for a cache to help");
    time("--entry add,nearly --tolerance 1e-6").go().exits(0).prints("4096 of 4096 elements");
    time("--entry add,staged --arg tiel=256").go().exits(2).complains("--arg tiel: no parameter");
}

#[test]
fn a_faulty_kernel_gets_a_verdict_and_spoils_no_other() {
    let outcome = time("--entry past,before,wild,add --json").go();
    let result = outcome.exits(1).prints("It wrote out[4096]").prints("It wrote out[-1]").result();
    let variants = result["variants"].as_array().unwrap();
    let verdicts: Vec<_> = variants.iter().map(|variant| &variant["fault"]["verdict"]).collect();
    assert_eq!(json!(verdicts), json!(["out_of_bounds", "out_of_bounds", "crash", null]));
    assert!(variants[0]["time_s"].is_null() && variants[3]["share_of_copy"].is_number());
    assert_eq!(result["passed"], false);
    time("--entry endless --timeout 3")
        .go()
        .exits(1)
        .prints("failed (timeout)")
        .complains("next: `memmodel trace k.cl --entry endless` seeks");
    time("-D out=1").go().exits(1).prints("failed (build_error)").prints("k.cl:4:");
}

#[test]
fn a_copy_that_does_nothing_is_no_yardstick() {
    let faults = format!("{}; idle copy_0 1+; idle copy_1 1+", small_buffers());
    let outcome = time_with("--entry add --json", &faults).go();
    let result = outcome.exits(1).complains("copy on the device gave wrong data").result();
    assert!(result["copy_gb_per_s"].is_null() && result["variants"][0]["time_s"].is_number());
}

#[test]
fn what_a_driver_lacks_costs_only_what_needs_it() {
    let faults = format!("{}; no-profiling; error clCreateSubBuffer 1+ -59", small_buffers());
    let outcome = time_with("--entry add,past", &faults).go();
    outcome.exits(1).prints("timed on the host").prints("no sub-buffers").prints("out[4096]");
    let blind = time_with("--entry add", "error clGetKernelArgInfo 1+ -19").go();
    blind.exits(3).complains("does not describe a kernel's parameters");
}

#[test]
fn a_saved_result_looks_as_it_did() {
    let saved = repository("crates/memmodel/tests/saved/time.json");
    snapshot("memmodel", "time", || run("show").arg(&saved).drivers(&[]));
}
