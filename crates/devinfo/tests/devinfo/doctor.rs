//! The doctor's findings, on staged faults.

use testkit::{Driver, Outcome, Run, property};

use super::run;

fn codes(outcome: &Outcome) -> Vec<String> {
    outcome.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_healthy_machine_gets_no_alarm() {
    let outcome = run("doctor --json").drivers(&[Driver::Pocl, Driver::Rusticl]).go();
    // The machine that runs the tests may well have a GPU that these drivers do not serve.
    let about_hardware =
        ["gpu_unserved", "nvidia_icd_missing", "permission_denied", "rusticl_off", "masked", "wsl"];
    assert!(
        codes(outcome.exits(0)).iter().all(|code| about_hardware.contains(&code.as_str())),
        "{}",
        outcome.stdout
    );
    assert!(
        outcome.json()["results"].as_array().unwrap().iter().all(|result| result["works"] == true)
    );
}

#[test]
fn the_doctor_names_each_staged_cause() {
    let doctor = || run("doctor --json");
    let no_loader = doctor().file("libOpenCL.so.1", "junk");
    let folder = no_loader.path("");
    let staged = [
        ("no_loader", no_loader.env("LD_LIBRARY_PATH", folder)),
        ("stale_override", doctor().env("OCL_ICD_VENDORS", "/nowhere")),
        (
            "stale_override",
            doctor().env("OCL_ICD_VENDORS", "").env("OPENCL_VENDOR_PATH", "/nowhere"),
        ),
        ("driver_does_not_load", doctor().drivers(&[]).file("vendors/gone.icd", "libgone.so\n")),
        ("masked", doctor().env("POCL_DEVICES", "none")),
        ("pocl_cache", doctor().env("POCL_CACHE_DIR", "/proc/none")),
        ("rusticl_off", doctor().drivers(&[Driver::Rusticl]).env("RUSTICL_ENABLE", "")),
        ("platform_error", doctor().faults("error clGetDeviceIDs 1+ -6")),
        ("device_fails", doctor().faults("idle trial 1+")),
        ("device_fails", doctor().faults("crash clBuildProgram 1+")),
    ];
    for (code, run) in staged {
        let outcome = run.go();
        outcome.exits(1).ensure(codes(&outcome).iter().any(|own| own == code), code);
    }
    run("")
        .drivers(&[])
        .file("vendors/gone.icd", "libgone.so\n")
        .go()
        .exits(3)
        .prints("libgone.so: cannot open");
}

#[test]
fn a_broken_driver_is_named_and_the_rest_still_show() {
    for (fault, code) in
        [("crash", "driver_broken"), ("hang", "driver_broken"), ("together", "drivers_conflict")]
    {
        let broken = |run: Run| {
            run.drivers(&[Driver::Faulty, Driver::Pocl]).faults(&format!("driver {fault}"))
        };
        let outcome = broken(run("--json --timeout 3")).go();
        assert_eq!(outcome.exits(0).result()["device"]["type"], "cpu");
        assert_eq!(codes(&outcome), [code]);
        outcome.prints("faulty.icd").prints("libfaultcl.so");

        // The printed setting must really let another program run.
        let fix = outcome.json()["findings"][0]["fix"].as_str().unwrap().to_string();
        let script = format!("timeout 2 clinfo -l >/dev/null && exit 9; {fix} && clinfo -l");
        broken(Run::new("sh", "-c").arg(script).env("TMPDIR", "."))
            .go()
            .exits(0)
            .prints("Portable Computing Language");
    }
    run("doctor")
        .drivers(&[Driver::Faulty, Driver::Pocl])
        .faults("driver crash")
        .go()
        .exits(0)
        .prints("with the warnings");
}

#[test]
fn a_device_listed_twice_is_flagged_by_address_and_not_by_name() {
    assert!(codes(&run("--json").faults("twice").go()).is_empty());
    let faults =
        ["twice".into(), property(0x1030, b"cl_khr_device_uuid\0"), property(0x106A, &[7; 16])]
            .join("; ");
    assert_eq!(codes(&run("--json").faults(&faults).go()), ["duplicate_device"]);
}

#[test]
fn the_doctors_verdict_is_about_the_selected_devices() {
    let doctor = |flags: &str| {
        run(&format!("doctor --json {flags}")).env("POCL_DEVICES", "pthread basic").go()
    };
    assert_eq!(doctor("-d 0:1").exits(0).result()["device"]["id"], "0:1");
    doctor("-d gpu").exits(2).complains("matches no device");
}
