//! Drivers that lack something optional, which must cost only what needs it.

use testkit::Outcome;

use crate::{and_then, run, solution};

fn demo_with(kernel: &str, faults: &str) -> Outcome {
    run("--kernel k.cl").file("k.cl", kernel).faults(faults).go()
}

#[test]
fn a_driver_with_nothing_optional_checks_an_answer() {
    let embedded_profile = testkit::property(0x102E, b"EMBEDDED_PROFILE\0");
    let faults = [
        "no-profiling",
        "no-size-probe",
        "flat-groups",
        &embedded_profile,
        "error clCreateSubBuffer 1+ -59",
        "error clGetProgramInfo 1+ -30",
        "error clGetProgramBuildInfo 1+ -30",
        "error clBuildProgram 1 -43",
        "property-error 0x101E -30",
        "property-error 0x1019 -30",
    ];
    let check = run("check transpose k.cl").file("k.cl", solution("transpose"));
    let outcome = check.faults(&faults.join(";")).go();
    outcome.exits(0).prints("Right and safe").prints("since the device has no timer");
    outcome.prints("no sub-buffers");
}

#[test]
fn what_can_still_be_checked_is() {
    let right = solution("spaces");
    let extra_parameter = right.replace("const int *in", "const int *in, int extra");
    demo_with(&extra_parameter, "error clGetKernelArgInfo 1+ -19")
        .exits(1)
        .prints("number of parameters is 3");
    demo_with(&right.replace("MemoryModel", "other"), "error clGetProgramInfo 1+ -30")
        .exits(1)
        .prints("no kernel of that name");
    let stray = and_then("out[256] = 1;");
    demo_with(&stray, "error clCreateSubBuffer 1+ -59").exits(1).prints("it wrote out[256]");
}

#[test]
fn an_unknown_private_size_is_not_shown_as_zero() {
    let explain = |args| run(args).faults("query-error clGetKernelWorkGroupInfo 0x11B4 -30").go();
    explain("explain").exits(0).prints("does not say how much");
    assert!(explain("explain --json").exits(0).result()["trace"]["private_bytes"].is_null());
}

#[test]
fn what_cannot_run_is_refused_plainly() {
    run("").faults("property 0x1028 00000000").go().exits(3).complains("has no compiler");
    run("run transpose")
        .faults("property 0x1023 0004000000000000; kernel-local 4096")
        .go()
        .exits(3)
        .complains("local memory, and the device has only 1024");
}
