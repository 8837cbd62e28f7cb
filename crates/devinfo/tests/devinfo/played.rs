//! `devinfo` on played devices, alone and side by side.

use std::fs;

use testkit::{Run, Value, json, played::Profile, repository};

fn run(args: &str, profiles: &[&Profile]) -> Run {
    super::run(args).playing(profiles)
}

/// A real machine, with PoCL's CPU and an H200.
fn h200() -> Profile {
    Profile::read(&repository("crates/devinfo/tests/saved/h200.json"))
}

/// The properties of each of the document's `platforms` or `results`.
fn properties<'a>(document: &'a Value, list: &str) -> Vec<&'a Value> {
    document[list].as_array().unwrap().iter().map(|entry| &entry["properties"]).collect()
}

#[track_caller]
fn assert_reads_back(profile: &Profile) -> Value {
    let read = run("--json", &[profile]).go().exits(0).json();
    for list in ["platforms", "results"] {
        assert_eq!(properties(&read, list), properties(&profile.document, list));
    }
    read
}

#[track_caller]
fn default_among(profiles: &[&Profile]) -> Value {
    let document = run("--json", profiles).go().exits(0).json();
    let mut entries = document["results"].as_array().unwrap().iter();
    entries.find(|entry| entry["default"] == true).unwrap()["device"]["name"].clone()
}

testkit::on_every_played_device!(describes);

fn describes(profile: &Profile) {
    assert_reads_back(profile);
    let name = profile.property("CL_DEVICE_NAME").as_str().unwrap();
    let driver = profile.property("CL_DRIVER_VERSION").as_str().unwrap();
    run("", &[profile]).go().exits(0).prints(name).prints(driver);
    let all = run("--all", &[profile]).go();
    all.exits(0).prints(name);
    for extension in profile.property("CL_DEVICE_EXTENSIONS").as_array().unwrap() {
        all.prints(extension.as_str().unwrap());
    }
}

testkit::on_every_played_device!(the_doctor_tries);

fn the_doctor_tries(profile: &Profile) {
    let outcome = run("doctor --json", &[profile]).go();
    let result = profile.result_of(&outcome);
    outcome.ensure(result["works"] == true, "a sound device was said not to work");
}

#[test]
fn a_radeon_is_shown_and_selected_by_its_board_too() {
    let [radeon, arc] = ["radeon", "arc"].map(Profile::named);
    let chosen = run("-d radeon", &[&arc, &radeon]).go();
    chosen.exits(0).prints("1:0 gfx1102 [AMD Radeon™ RX 7600M XT] (gpu, ");
    chosen.suggests("`stridebench check -d 1:0`");
    let device = &run("--json", &[&radeon]).go().result()["device"];
    assert_eq!([&device["name"], &device["board"]], ["gfx1102", "AMD Radeon™ RX 7600M XT"]);
    let unnamed = radeon.with("CL_DEVICE_BOARD_NAME_AMD", "");
    run("--list", &[&unnamed]).go().exits(0).prints("0:0 gfx1102 (gpu, ");
}

#[test]
fn a_real_machines_file_reads_back_with_the_same_devices_and_refusals() {
    let saved = h200();
    let read = assert_reads_back(&saved);
    for key in ["device", "default"] {
        assert_eq!(read["results"][1][key], saved.document["results"][1][key]);
    }
    let refused = "CL_DEVICE_SEMAPHORE_TYPES_KHR";
    assert_eq!(
        read["results"][1]["failed"][refused],
        saved.document["results"][1]["failed"][refused]
    );
}

#[test]
fn kinds_of_answer_that_no_profile_has_read_back() {
    let extensions = ["cl_intel_command_queue_families", "cl_khr_spirv_queries"];
    let family = json!({
        "name": "ccs", "count": 4, "properties": ["CL_QUEUE_PROFILING_ENABLE"], "capabilities": 7,
    });
    let profile = Profile::named("intel-uhd")
        .with("CL_DEVICE_EXTENSIONS", json!(extensions))
        .with("CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL", json!([family, family]))
        .with("CL_DEVICE_SPIRV_EXTENSIONS_KHR", json!(["SPV_one", "SPV_two"]))
        .with("CL_DEVICE_EXECUTION_CAPABILITIES", json!(["CL_EXEC_KERNEL", "0x100"]));
    assert_reads_back(&profile);
}

#[test]
fn every_profile_is_tested_and_says_where_it_came_from() {
    let tests = Run::new(std::env::current_exe().unwrap().to_str().unwrap(), "--list").go();
    let files: Vec<_> = fs::read_dir(repository("crates/faultcl/profiles")).unwrap().collect();
    assert!(files.len() >= 8);
    for file in files {
        let file = file.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        tests.prints(&format!("describes::{}:", name.replace('-', "_")));
        let played = &Profile::read(&file).document["played"];
        assert!(played["notice"].as_str().unwrap().starts_with("Played, not measured"), "{name}");
        assert!(played["sources"][0].is_string() && played["assumed"].is_array(), "{name}");
    }
}

#[test]
fn a_file_that_cannot_be_played_is_named_and_nothing_takes_its_place() {
    let damaged = Profile::named("arc").with("CL_DEVICE_MAX_COMPUTE_UNITS", "many");
    let complaint = "played-0.json: CL_DEVICE_MAX_COMPUTE_UNITS cannot be \"many\"";
    run("--in-process", &[&damaged]).go().exits(70).complains(complaint);
    let too_few = run("--in-process", &[&h200()]).env("POCL_DEVICES", "pthread").go();
    too_few.exits(70).complains("POCL_DEVICES='pthread pthread'");
}

#[test]
fn the_default_is_the_biggest_card_that_can_run_whatever_the_order() {
    let arc = Profile::named("arc");
    let uhd = Profile::named("intel-uhd");
    let mi300x = Profile::named("mi300x");
    let h200 = h200();
    let no_compiler = arc.clone().with("CL_DEVICE_COMPILER_AVAILABLE", false);
    let name = |profile: &Profile| profile.property("CL_DEVICE_NAME").clone();
    for (a, b, best) in [
        (&arc, &h200, json!("NVIDIA H200")),
        (&arc, &mi300x, name(&mi300x)),
        (&arc, &uhd, name(&arc)),
        (&no_compiler, &uhd, name(&uhd)),
    ] {
        assert_eq!([default_among(&[a, b]), default_among(&[b, a])], [best.clone(), best]);
    }
}

#[test]
fn four_cards_whose_addresses_differ_only_in_the_domain_are_four_cards() {
    let cards = Profile::named("mi300x").times(4);
    let document = run("doctor --json", &[&cards]).go().exits(0).json();
    let verdicts: Vec<_> =
        document["results"].as_array().unwrap().iter().map(|entry| &entry["works"]).collect();
    assert_eq!(verdicts, [true; 4]);
    assert_eq!(document["findings"], json!([]));
}
