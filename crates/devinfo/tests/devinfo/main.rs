//! `devinfo` on real drivers, sound and faulty.

mod doctor;
mod many_cards;
mod played;
mod terminal;
mod unusual;

use std::collections::BTreeMap;

use testkit::{Driver, Outcome, Run, json, property, shared::Subject, utf16};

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

fn is_same_value(ours: &str, clinfos: &str) -> bool {
    if ours == clinfos || (ours.starts_with('<') && clinfos.starts_with('<')) {
        return true;
    }
    // For the atomics of floats, clinfo 3.0.25 shortens the names, and garbles all past the third.
    if let Some((sound, _)) = clinfos.split_once("CL_UNKNOWN_FP_ATOMIC") {
        return ours.replace("CL_DEVICE_", "CL_").starts_with(sound);
    }
    // It prints a bit that it has no name for as a number, at the end.
    let named = clinfos.split_once("| 0x").map(|(named, _)| named);
    named.is_some_and(|named| ours.starts_with(named) && ours.len() > named.len())
}

#[test]
fn every_row_of_clinfo_is_there_with_the_same_value() {
    for driver in [Driver::Pocl, Driver::Simulator, Driver::Rusticl] {
        let raw = |program| {
            Run::new(program, "--raw").drivers(&[driver]).env("POCL_MEMORY_LIMIT", "2").go()
        };
        let (theirs, ours) = (rows(&raw("clinfo")), rows(&raw(BINARY)));
        assert!(theirs.len() > 70);
        for (name, value) in &theirs {
            let same = ours.get(name).is_some_and(|own| is_same_value(own, value));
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
    let real = run("").drivers(&[Driver::Pocl, Driver::Faulty]).go();
    real.exits(0).prints("libOpenCL.so.1").prints("libpocl.so").prints("Faulty (no devices)");
    let outcome = run("").drivers(&[Driver::Simulator]).go();
    let expected = [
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
    outcome.suggests("`devinfo doctor` finds why a GPU is missing");
    let list = run("--list").cpu_and_simulator().go();
    let marked: Vec<_> = list
        .stdout
        .lines()
        .map(|line| (line.contains("(cpu"), line.ends_with("[default]")))
        .collect();
    assert!(marked.len() == 2 && marked.iter().all(|(cpu, default)| cpu == default), "{marked:?}");
}

#[test]
fn a_property_is_asked_for_only_where_it_applies() {
    let result = run("--json").drivers(&[Driver::Simulator]).go().exits(0).result();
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
    run("--prop warp_size_nv").go().exits(1).complains("no selected device has").suggests("--raw");
    run("--prop nonsense").drivers(&[]).go().exits(2).complains("--prop 'nonsense'");
}

#[test]
fn require_passes_if_one_device_meets_everything() {
    let both = |args: &str| run(args).cpu_and_simulator().go();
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
    run("diff cpu oclgrind").cpu_and_simulator().go().exits(1).prints("B: Oclgrind Simulator");
    let saved = run("--json").go().stdout;
    let changed = saved.replace("cl_khr_fp64", "cl_khr_new");
    let files =
        |args| run(args).drivers(&[]).file("a.json", utf16(&saved)).file("b.json", &changed).go();
    files("diff a.json b.json")
        .exits(1)
        .prints("CL_DEVICE_EXTENSIONS\n    + cl_khr_new\n    - cl_khr_fp64\n")
        .suggests("--ignore CL_DEVICE_EXTENSIONS");
    files("diff a.json a.json").exits(0);
    files("diff a.json lost.json").exits(2).complains("cannot read lost.json");
}

#[test]
fn kernel_shows_needs_or_the_log_with_the_files_own_lines() {
    let source = "// é\nkernel void k(global int *p) {\n  local int t[N];\n  t[*p] = TWICE(p[1]); barrier(CLK_LOCAL_MEM_FENCE); *p = t[1];\n}\n";
    let build = |args: &str| {
        run(args).file("k.cl", utf16(source)).file("p.h", "\n\n#define TWICE(x) (2 * x)")
    };
    let local_bytes = |run: Run| {
        let kernel = run.go().exits(0).result()["kernels"][0].clone();
        assert_eq!(kernel["name"], "k");
        kernel["local_bytes"].as_u64()
    };
    let sized = || build("kernel k.cl -DN=100 --preamble p.h --json");
    // Rusticl 22 counts the array twice.
    assert!(matches!(local_bytes(sized().drivers(&[Driver::Rusticl])), Some(400 | 800)));
    assert_eq!(local_bytes(sized().faults("kernel-local 0")), None);
    let plain = run("kernel k.cl --json").file("k.cl", "kernel void k(global int *p) { *p = 1; }");
    assert_eq!(local_bytes(plain.drivers(&[Driver::Rusticl])), Some(0));
    for driver in [Driver::Pocl, Driver::Rusticl] {
        build("kernel k.cl --preamble p.h").drivers(&[driver]).go().exits(1).prints("k.cl:3:");
    }
    build("kernel k.cl")
        .faults("empty-log")
        .go()
        .exits(1)
        .prints("the compiler gave no log")
        .suggests("--preamble");
    build("kernel k.cl -D 1x").go().exits(2).complains("--define");
    run("kernel /dev/zero").go().exits(2).complains("limit");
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
