//! Finding and choosing devices, on drivers that are missing, broken or odd.

use testkit::{
    Driver, Outcome, Run, Value,
    played::Profile,
    property,
    shared::{CL_DEVICE_NAME, without_loader},
};

use crate::MIRROR;

const CL_DEVICE_MAX_CLOCK_FREQUENCY: u32 = 0x100C;
const CL_DEVICE_VERSION: u32 = 0x102F;

#[test]
fn says_which_link_is_missing() {
    without_loader(MIRROR.run("")).go().exits(3).complains("no OpenCL loader").complains("ocl-icd");
    MIRROR
        .run("")
        .drivers(&[])
        .go()
        .exits(3)
        .complains("no OpenCL driver")
        .complains("pocl-opencl-icd");
    let empty = MIRROR.run("--json").env("POCL_DEVICES", "none").go();
    assert!(
        empty.exits(3).json()["error"]["message"].as_str().unwrap().contains("no OpenCL device")
    );
}

#[test]
fn selects_devices() {
    let run =
        |flags: &str| MIRROR.run(&format!("--json {flags}")).env("POCL_DEVICES", "pthread basic");
    let ids = |outcome: Outcome| -> Vec<Value> {
        outcome.exits(0).json()["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|r| r["device"]["id"].clone())
            .collect()
    };
    assert_eq!(ids(run("-d all").go()), ["0:0", "0:1"]);
    assert_eq!(ids(run("").env("CL_DEVICE", "0:1").go()), ["0:1"]);
    assert_eq!(ids(run("--device=first").env("CL_DEVICE", "1").go()), ["0:0"]);
    assert_eq!(ids(run("-d ask").stdin("1\n").go()), ["0:1"]);
    run("-d ask").go().exits(2).complains("no device was chosen");
    run("-d portable").go().exits(2).complains("matches 2 devices").complains("0:1");
    run("-d gpu").go().exits(2).complains("matches no device").complains("0:0");
    run("").env("CL_DEVICE", "gpu").go().exits(2).complains("CL_DEVICE is set");
    let (simulator, cpu) = (Profile::simulator(), Profile::named("apple-cpu"));
    let mixed = MIRROR.run("--json -d best").playing(&[&simulator, &cpu]).go();
    assert_eq!(mixed.exits(0).result()["device"]["type"], "cpu");
    MIRROR.succeeds(&MIRROR.run("--json -d best").drivers(&[Driver::Faulty, Driver::Pocl]).go());
}

/// That is how `oclgrind ./tool` gets in.
#[test]
fn a_preloaded_implementation_wins_over_the_loader() {
    let mirror = MIRROR.run("");
    let library = mirror.path("preloaded.so");
    let compile = Run::new("cc", "-shared -Werror -x c - -o").arg(&library);
    compile.stdin("int clGetPlatformIDs(void) { return -1234; }").go().exits(0);
    mirror.env("LD_PRELOAD", library).go().exits(3).complains("-1234");
}

#[test]
fn survives_a_broken_driver() {
    for (fault, complaint) in [("driver crash", "SIGSEGV"), ("driver hang", "hung")] {
        let outcome =
            MIRROR.run("--json --timeout 1").drivers(&[Driver::Faulty]).faults(fault).go();
        assert!(
            outcome.exits(3).complains(complaint).complains("devinfo doctor").json()["error"]
                .is_object()
        );
    }
    let denied = MIRROR.run("").faults("error clGetDeviceIDs 1+ -6").go();
    denied
        .exits(3)
        .complains("clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY (-6)")
        .complains("devinfo doctor");
    MIRROR
        .run("--json")
        .faults(&format!("crash {} 1+", MIRROR.late_call))
        .go()
        .exits(3)
        .complains("SIGSEGV")
        .json();
}

#[test]
fn tolerates_odd_answers() {
    let padded =
        MIRROR.run("--json").faults(&property(CL_DEVICE_NAME, b"  Odd \xff  \0junk\0")).go();
    MIRROR.succeeds(&padded);
    assert_eq!(padded.result()["device"]["name"], "Odd \u{fffd}");
    MIRROR.succeeds(
        &MIRROR.run("--json").faults(&property(CL_DEVICE_MAX_CLOCK_FREQUENCY, &[1, 2])).go(),
    );
    MIRROR.succeeds(&MIRROR.run("--json -d 1").faults("twice").go());
    let version = property(CL_DEVICE_VERSION, b"OpenCL 3.0.1-beta\0");
    MIRROR.succeeds(&MIRROR.run("--json").faults(&version).go());
}

#[test]
fn reports_the_error_before_a_hang() {
    MIRROR.succeeds(&MIRROR.run("--json").go());
    let faults = "error clEnqueueNDRangeKernel 1 -5; hang clFinish 1+";
    let outcome = MIRROR.run("--json --timeout 3").faults(faults).go();
    let document = outcome.exits(3).complains("(-5)").json();
    for error in [&document["error"], &document["results"][0]["error"]] {
        let message = error["message"].to_string();
        outcome.ensure(message.contains("hung") && message.contains("(-5)"), "one is lost");
    }
}
