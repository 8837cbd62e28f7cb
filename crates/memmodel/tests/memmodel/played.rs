//! `memmodel` on played devices, and the limits that those hold a kernel to.

use testkit::{Run, Value, json, played::Profile, property};

use crate::{BINARY, solution};

/// The memory is small, so that the cases that are timed are too.
fn run(args: &str, profile: &Profile) -> Run {
    Run::new(BINARY, args).playing(&[profile]).played_memory(16 << 20)
}

fn has_groups_of(size: u64, profile: &Profile) -> bool {
    profile.number("CL_DEVICE_MAX_WORK_GROUP_SIZE") >= size
}

testkit::on_every_played_device!(shows_and_explains);

fn shows_and_explains(profile: &Profile) {
    let outcomes = ["--json", "explain 127 --json"].map(|args| run(args, profile).go());
    if !has_groups_of(64, profile) {
        outcomes.iter().for_each(|outcome| _ = outcome.refuses_plainly("work-groups of 64"));
        return;
    }
    let [demo, explained] = outcomes.map(|outcome| profile.result_of(&outcome));
    assert_eq!([&demo["output"][0], &demo["output"][255]], [10, -1676]);
    let trace = &explained["trace"];
    assert_eq!([&trace["sum"], &trace["output"]], [128 + 65 + 66 + 67, -326]);
    assert_eq!(trace["local_bytes"], profile.number("CL_DEVICE_LOCAL_MEM_SIZE"));
}

testkit::on_every_played_device!(
    times_a_right_answer,
    ignore = "slow: run with scripts/test -- --ignored"
);

fn times_a_right_answer(profile: &Profile) {
    let right = solution("reduce");
    let result =
        run("check reduce k.cl --json", profile).file("k.cl", right).go().exits(0).result();
    assert_eq!(result["device"]["name"], *profile.property("CL_DEVICE_NAME"));
    assert!(result["files"][0]["time_s"].as_f64() > Some(0.0), "{result}");
}

testkit::on_every_played_device!(
    times_a_lab_in_two_dimensions,
    ignore = "slow: run with scripts/test -- --ignored"
);

fn times_a_lab_in_two_dimensions(profile: &Profile) {
    let outcome = run("run transpose --json", profile).go();
    if !has_groups_of(32, profile) {
        outcome.refuses_plainly("work-groups of");
        return;
    }
    let result = profile.result_of(&outcome);
    let variants = result["variants"].as_array().unwrap();
    assert_eq!(variants.len(), 3);
    for variant in variants {
        assert!(variant["fault"].is_null() && variant["time_s"].as_f64() > Some(0.0), "{variant}");
    }
}

#[test]
fn a_kernel_gets_no_type_that_the_device_lacks() {
    let m1 = Profile::named("apple-m1");
    let spaces = solution("spaces");
    let with_double = format!("{spaces}\ndouble unused(void) {{ return 1; }}\n");
    let demo = |profile| run("--kernel k.cl", profile).file("k.cl", &with_double).go();
    let line = with_double.lines().count();
    demo(&m1).exits(1).prints(&format!("k.cl:{line}:")).prints("this_device_has_no_double");
    demo(&Profile::named("radeon")).exits(0);
}

/// The tool is told of a limit far above the played one, so that it oversteps.
#[test]
fn a_played_device_enforces_its_limits() {
    let roomy = (1u64 << 20).to_ne_bytes();
    let roomy_items = [roomy; 3].concat();
    let m1 = |name, value: Value| Profile::named("apple-m1").with(name, value);
    let refuses = |args, profile: Profile, lie: &str, code| {
        let outcome = run(args, &profile).faults(lie).go();
        let is_named = outcome.stdout.contains(code) || outcome.stderr.contains(code);
        outcome.ensure(outcome.code != Some(0) && is_named, &format!("expected {code}"));
    };
    let local = m1("CL_DEVICE_LOCAL_MEM_SIZE", json!(4));
    let lie = format!("{}; kernel-local 256", property(0x1023, &roomy));
    refuses("", local, &lie, "CL_OUT_OF_RESOURCES");
    let constant = m1("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", json!(4));
    refuses("run constant", constant, &property(0x1020, &roomy), "CL_OUT_OF_RESOURCES");
    let items = m1("CL_DEVICE_MAX_WORK_ITEM_SIZES", json!([32, 1, 1]));
    refuses("", items, &property(0x1005, &roomy_items), "CL_INVALID_WORK_ITEM_SIZE");
    let aligned = m1("CL_DEVICE_MEM_BASE_ADDR_ALIGN", json!(1 << 30));
    refuses("", aligned, &property(0x1019, &1024u32.to_ne_bytes()), "CL_MISALIGNED_SUB_BUFFER");
    let mut groups = Profile::named("apple-m1");
    groups.document["results"][0]["play"] = json!({ "kernel_group_size": 32 });
    refuses("", groups, "group-limit 64", "CL_INVALID_WORK_GROUP_SIZE");
}
