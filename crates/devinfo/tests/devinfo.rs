//! `devinfo` on real drivers, sound and faulty.

use std::collections::BTreeMap;

use testkit::{
    Driver, Outcome, Run, Value, json, property, repository, shared::Subject, utf16,
    wardrobe::Profile,
};

const BINARY: &str = env!("CARGO_BIN_EXE_devinfo");

testkit::shared_tests!(Subject {
    name: "devinfo",
    binary: BINARY,
    short_run: "",
    late_call: "clGetDeviceInfo",
    is_right: |result| {
        let name = "CL_DEVICE_ADDRESS_BITS";
        result["properties"][name] == 64 || result["failed"][name].is_string()
    },
});

fn run(args: &str) -> Run {
    Run::new(BINARY, args)
}

fn codes(outcome: &Outcome) -> Vec<String> {
    outcome.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap().into())
        .collect()
}

/// The rows of either program's `--raw`, with spaces folded.
fn rows(outcome: &Outcome) -> BTreeMap<String, String> {
    let row = |line: &str| {
        let mut words = line.split_whitespace().skip_while(|word| word.starts_with('['));
        let name = words.next().filter(|name| {
            ["CL_DEVICE_", "CL_DRIVER_", "CL_PLATFORM_"].iter().any(|p| name.starts_with(p))
        })?;
        Some((name.to_string(), words.collect::<Vec<_>>().join(" ")))
    };
    outcome.exits(0).stdout.lines().filter_map(row).collect()
}

#[test]
fn every_row_of_clinfo_is_there_with_the_same_value() {
    for driver in [Driver::Pocl, Driver::Oclgrind, Driver::Rusticl] {
        let raw = |program| {
            Run::new(program, "--raw")
                .drivers(&[driver])
                .env("POCL_MEMORY_LIMIT", "2")
                .env("OCLGRIND_CHECK_API", "0")
                .go()
        };
        let (theirs, ours) = (rows(&raw("clinfo")), rows(&raw(BINARY)));
        assert!(theirs.len() > 70);
        for (name, value) in &theirs {
            let same = ours.get(name).is_some_and(|own| {
                own == value || (own.starts_with('<') && value.starts_with('<'))
            });
            assert!(same, "{driver:?} {name}: {value:?} and {:?}", ours.get(name));
        }
    }
}

/// The fixture was saved on an NVIDIA H200, beside the names that `clinfo --raw` printed there.
#[test]
fn vendor_rows_read_as_clinfo_prints_them() {
    let saved = testkit::repository("crates/devinfo/tests/saved/h200.json");
    let ours = rows(&run("show --raw").arg(saved).go());
    let expected = [
        ("VENDOR_ID", "0x10de"),
        ("NUMERIC_VERSION", "0xc00000"),
        ("WARP_SIZE_NV", "32"),
        ("NODE_MASK_KHR", "0"),
        ("PARTITION_PROPERTIES", "CL_NONE"),
    ];
    expected
        .iter()
        .for_each(|(name, value)| assert_eq!(ours[&format!("CL_DEVICE_{name}")], *value));
}

#[test]
fn the_summary_is_readable_and_names_the_libraries() {
    let outcome = run("").drivers(&[Driver::Oclgrind, Driver::Faulty]).go();
    let expected = [
        "libOpenCL.so.1",
        "liboclgrind-rt-icd.so",
        "Faulty (no devices)",
        "[default]",
        "Global memory 128 MiB (134.2 MB)",
        "1024, 1024, 1024 in 3 dimensions",
        "32 KiB, of type local",
        "2048 x 2048 x 2048 pixels",
        "cl_khr_fp64",
        "float 1, double 1",
    ];
    expected.iter().for_each(|text| _ = outcome.exits(0).prints(text));
    outcome.ensure(!outcome.stdout.contains('?'), "a value is missing");
    let list = run("--list").drivers(&[Driver::Oclgrind, Driver::Pocl]).go();
    let marked: Vec<_> = list
        .stdout
        .lines()
        .map(|line| (line.contains("(cpu"), line.ends_with("[default]")))
        .collect();
    assert!(marked.len() == 2 && marked.iter().all(|(cpu, default)| cpu == default), "{marked:?}");
}

#[test]
fn a_property_is_asked_for_only_where_it_applies() {
    let result = run("--json").drivers(&[Driver::Oclgrind]).go().exits(0).result();
    assert_eq!(result["failed"], json!({}));
    assert!(result["properties"]["CL_DEVICE_SVM_CAPABILITIES"].is_null());
    assert_eq!(result["properties"]["CL_DEVICE_MAX_WORK_ITEM_SIZES"], json!([1024, 1024, 1024]));
}

#[test]
fn a_bad_answer_spoils_one_row() {
    let healthy = run("--json").go().result()["properties"].as_object().unwrap().len();
    let faults = format!("{}; property-error 0x102F -4242", property(0x1023, &[0; 4]));
    let result = run("--json").faults(&faults).go().exits(0).result();
    assert_eq!(result["failed"]["CL_DEVICE_LOCAL_MEM_SIZE"], "the driver gave 4 bytes, not 8");
    assert!(result["failed"]["CL_DEVICE_VERSION"].as_str().unwrap().contains("-4242"));
    assert!(result["properties"].as_object().unwrap().len() >= healthy - 2);
    run("--all")
        .faults(&faults)
        .go()
        .exits(0)
        .prints("CL_DEVICE_LOCAL_MEM_SIZE (failed: the driver gave 4 bytes");
}

#[test]
fn prop_prints_a_bare_value_for_one_match_on_one_device() {
    for name in ["address_bits", "CL_DEVICE_ADDRESS_BITS", "Address_B"] {
        assert_eq!(run("--prop").arg(name).go().exits(0).stdout, "64\n");
    }
    run("--prop address_bits")
        .env("POCL_DEVICES", "pthread basic")
        .go()
        .prints("# Device 0:1")
        .prints("CL_DEVICE_ADDRESS_BITS 64");
    assert_eq!(
        run("--prop image2d --json").go().result()["properties"].as_object().unwrap().len(),
        2
    );
    run("--prop warp_size_nv").go().exits(1).complains("no selected device has");
    run("--prop nonsense").drivers(&[]).go().exits(2).complains("--prop 'nonsense'");
}

#[test]
fn require_passes_if_one_device_meets_everything() {
    let both = |args: &str| run(args).drivers(&[Driver::Pocl, Driver::Oclgrind]).go();
    both("--require cl_khr_fp64 --require global_mem_size>=200MB --require version>=2.0")
        .exits(0)
        .prints("meets all");
    both("--require version>=2.0 --require vendor=oclgrind")
        .exits(1)
        .prints("needs CL_DEVICE_VERSION >= 2.0");
    assert_eq!(
        run("--require cl_nv_nothing --json").go().exits(1).result()["unmet"],
        json!(["lacks cl_nv_nothing"])
    );
}

#[test]
fn diff_compares_devices_and_files() {
    run("diff 0 0").go().exits(0).prints("differ: 0");
    run("diff cpu oclgrind")
        .drivers(&[Driver::Pocl, Driver::Oclgrind])
        .go()
        .exits(1)
        .prints("B: Oclgrind Simulator");
    let saved = run("--json").go().stdout;
    let changed = saved.replace("cl_khr_fp64", "cl_khr_new");
    let files =
        |args| run(args).drivers(&[]).file("a.json", utf16(&saved)).file("b.json", &changed).go();
    files("diff a.json b.json")
        .exits(1)
        .prints("CL_DEVICE_EXTENSIONS\n    + cl_khr_new\n    - cl_khr_fp64\n");
    files("diff a.json a.json").exits(0);
    files("diff a.json lost.json").exits(2).complains("cannot read lost.json");
}

#[test]
fn kernel_shows_needs_or_the_log_with_the_files_own_lines() {
    let source = "// é\nkernel void k(global int *p) {\n  local int t[N];\n  t[*p] = TWICE(1); barrier(CLK_LOCAL_MEM_FENCE); *p = t[1];\n}\n";
    let build = |args: &str| {
        run(args).file("k.cl", utf16(source)).file("p.h", "\n\n#define TWICE(x) (2 * x)")
    };
    let result = build("kernel k.cl -DN=100 --preamble p.h --json").go().exits(0).result();
    assert_eq!(
        [&result["kernels"][0]["name"], &result["kernels"][0]["local_bytes"]],
        [&json!("k"), &json!(400)]
    );
    for driver in [Driver::Pocl, Driver::Oclgrind, Driver::Rusticl] {
        build("kernel k.cl --preamble p.h")
            .drivers(&[driver])
            .env("OCLGRIND_CHECK_API", "0")
            .go()
            .exits(1)
            .prints("k.cl:3:");
    }
    build("kernel k.cl").faults("empty-log").go().exits(1).prints("the compiler gave no log");
    build("kernel k.cl -D 1x").go().exits(2).complains("--define");
    run("kernel /dev/zero").go().exits(2).complains("limit");
}

#[test]
fn a_healthy_machine_gets_no_alarm() {
    let outcome =
        run("doctor --json").drivers(&[Driver::Pocl, Driver::Oclgrind, Driver::Rusticl]).go();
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

#[test]
fn a_saved_result_is_narrowed_like_a_live_one() {
    let saved = run("--json").go().stdout;
    for view in ["--prop name", "--require cl_no_such_thing"] {
        let shown = run(&format!("show s.json --json {view}")).file("s.json", &saved).go();
        let (live, shown) = (run(&format!("--json {view}")).go().result(), shown.result());
        assert_eq!(shown["unmet"], live["unmet"]);
        assert_eq!(
            shown["properties"].as_object().unwrap().len(),
            live["properties"].as_object().unwrap().len()
        );
    }
}

#[test]
fn a_required_size_without_a_unit_gets_a_warning() {
    run("--require local_mem_size>=1024").go().exits(1).complains("is read in MB");
    assert_eq!(run("--require local_mem_size>=1024B").go().exits(0).stderr, "");
}

/// A saved machine with an H200 on each of `buses`. The cards' UUIDs are unique to `node`.
fn node_with_cards(node: u8, buses: &[u8]) -> Value {
    let mut machine = Profile::read(&repository("crates/devinfo/tests/saved/h200.json")).document;
    let cards = buses.iter().enumerate().map(|(index, bus)| {
        let mut card = machine["results"][1].clone();
        let uuid = format!("{node:08x}-0000-0000-0000-{bus:012x}");
        let address = format!("0000:{bus:02x}:00.0");
        card["device"]["id"] = json!(format!("1:{index}"));
        card["device"]["uuid"] = json!(uuid);
        card["device"]["pci"] = json!(address);
        card["properties"]["CL_DEVICE_UUID_KHR"] = json!(uuid);
        card["properties"]["CL_DEVICE_PCI_BUS_INFO_KHR"] = json!(address);
        card["properties"]["CL_DEVICE_PCI_BUS_ID_NV"] = json!(bus);
        card
    });
    machine["results"] = cards.collect();
    machine
}

#[test]
fn every_and_count_judge_live_devices() {
    let both = |args: &str| run(args).drivers(&[Driver::Pocl, Driver::Oclgrind]).go();
    both("--count 2").exits(0).prints("Devices that pass: 2 of 2; needed: at least 2");
    both("--count 3").exits(1).prints("2 of 2; needed: at least 3");
    both("--require version>=1.2 --every").exits(0).prints("2 of 2; needed: all");
    both("--require version>=2.0 --every").exits(1).prints("Oclgrind): falls short");
    both("--require version>=2.0 --every -d cpu").exits(0);
    run("--every").go().exits(2).complains("--every needs a --require");
    run("--count 0").go().exits(2).complains("--count '0'");
    run("--count 1 --list").go().exits(2).complains("--count cannot be used with --list");
}

#[test]
fn every_and_count_judge_a_saved_node() {
    let show = |node: &Value, flags: &str| {
        run(&format!("show n.json {flags}")).file("n.json", node.to_string()).go()
    };
    let mut node = node_with_cards(1, &[1, 2, 3, 4]);
    show(&node, "--require type=gpu --every --count 4").exits(0);
    show(&node, "--require type=gpu --every --count 5").exits(1);

    let mut unfinished = node.clone();
    unfinished["error"] = json!({ "code": "interrupted", "message": "interrupted" });
    show(&unfinished, "--require type=gpu --every").exits(1).prints("the run did not finish");

    for small in [1, 3] {
        node["results"][small]["properties"]["CL_DEVICE_GLOBAL_MEM_SIZE"] = json!(1_000_000);
    }
    let large = |flags: &str| show(&node, &format!("--require global_mem_size>=80GB {flags}"));
    large("--count 2").exits(0);
    large("--count 3").exits(1);
    large("--every").exits(1).prints("2 of 4; needed: all; failing: 1:1, 1:3");
    assert_eq!(
        large("--every --count 2 --json").exits(1).json()["quorum"]["failing"],
        json!(["1:1", "1:3"])
    );

    let doubled = node_with_cards(1, &[1, 2, 3, 3]);
    show(&doubled, "--count 4").exits(1).prints("3 of 4; needed: at least 4; listed twice: 1:3");
}

#[test]
fn diff_can_ignore_what_differs_between_any_two_cards() {
    let first = node_with_cards(1, &[1, 2, 3]);
    let diff = |other: &Value, flags: &str| {
        let run = run(&format!("diff a.json b.json {flags}"));
        run.file("a.json", first.to_string()).file("b.json", other.to_string()).go()
    };
    let mut other = node_with_cards(2, &[2, 7, 8]);
    diff(&other, "").exits(1).prints("Only in B");
    diff(&other, "--ignore identity").exits(0).prints("Ignored: CL_DEVICE_UUID_KHR, ");
    diff(&node_with_cards(2, &[1, 2, 3]), "--ignore uuid").exits(0);
    diff(&node_with_cards(2, &[1, 3]), "--ignore identity").exits(1).prints("Only in A: 1:1 ");

    other["results"][1]["properties"]["CL_DRIVER_VERSION"] = json!("535.1");
    diff(&other, "--ignore identity").exits(1).prints("B: 535.1");
    let forgiving = diff(&other, "--ignore identity --ignore Driver_Version --json");
    assert_eq!(forgiving.exits(0).json()["ignored"][0], "CL_DRIVER_VERSION");

    diff(&other, "--ignore driver_versoin").exits(2).complains("did you mean driver_version?");
    diff(&other, "--ignore platform_name").exits(2).complains("only a device's properties");
}
