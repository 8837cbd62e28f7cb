//! `stridebench` on played devices. The speeds are the CPU's; what is checked is that each sweep
//! keeps to the device's limits, counts the right bytes and names the clock that it used.

use testkit::{Run, Value, played::Profile};

use crate::common::{self, SWEEPS};

const ARRAY_BYTES: u64 = 64 << 10;

fn run(args: &str, profile: &Profile) -> Run {
    let args = format!("{args} --json --size {ARRAY_BYTES}B");
    // The work in `cache` and `banks` grows with the compute units, and a CPU has to do it all.
    let profile = profile.clone().with("CL_DEVICE_MAX_COMPUTE_UNITS", 1);
    common::run(&args).playing(&[&profile]).played_memory(64 << 20)
}

fn has_timer(profile: &Profile) -> bool {
    profile.lists("CL_DEVICE_QUEUE_PROPERTIES", "CL_QUEUE_PROFILING_ENABLE")
}

fn points<'a>(result: &'a Value, sweep: &str) -> &'a [Value] {
    let points = result["sweeps"][sweep].as_array().filter(|points| !points.is_empty());
    points.unwrap_or_else(|| panic!("no {sweep}; skipped: {}", result["skipped"]))
}

testkit::on_every_played_device!(
    runs_every_sweep,
    ignore = "slow: run with scripts/test -- --ignored"
);

fn runs_every_sweep(profile: &Profile) {
    let outcome = run("all --strides 1,2", profile).go();
    if !profile.has_int64() {
        outcome.refuses_plainly("64-bit integers");
        return;
    }
    let result = profile.result_of(&outcome);
    let bytes_of = |sweep| -> Vec<_> {
        points(&result, sweep).iter().map(|point| point["useful_bytes"].as_u64().unwrap()).collect()
    };
    assert_eq!(bytes_of("stride"), [3 * ARRAY_BYTES, 3 * ARRAY_BYTES / 2]);
    assert_eq!(bytes_of("stream"), [1, 1, 2, 2, 3, 3, 2, 2].map(|arrays| arrays * ARRAY_BYTES));

    let largest_group = profile.number("CL_DEVICE_MAX_WORK_GROUP_SIZE");
    for point in SWEEPS.iter().flat_map(|sweep| points(&result, sweep)) {
        assert!(point["time_s"].as_f64() > Some(0.0), "{point}");
        assert!(point["shape"]["group_size"].as_u64() <= Some(largest_group), "{point}");
    }
    if !has_timer(profile) {
        assert_eq!(result["timer"], "host");
    }
}

testkit::on_every_played_device!(is_found_sound);

fn is_found_sound(profile: &Profile) {
    // The other tests keep the processor busy, and a GPU that seems busy or fades is not sound.
    // A played timer hides them. Without one, a fixed delay in every launch does, over a short load.
    let (args, steadily) = match has_timer(profile) {
        true => ("check --duration 0.05", "reads 90"),
        false => ("check", "slow enqueue 3"),
    };
    let check = run(args, profile);
    if !profile.has_int64() {
        check.go().refuses_plainly("64-bit integers");
        return;
    }
    let result = profile.result_of(&check.faults(steadily).go());
    assert!(result["verdict"] == "sound" && result["gb_per_s"].as_f64() > Some(0.0), "{result}");
}

#[test]
fn doubles_are_refused_where_there_are_none() {
    run("--type double --strides 1", &Profile::named("apple-m1")).go().refuses_plainly("double");
}

#[test]
fn a_timer_that_ticks_in_milliseconds_is_not_used() {
    let coarse = Profile::named("mali").with("CL_DEVICE_PROFILING_TIMER_RESOLUTION", 1_000_000);
    assert_eq!(coarse.result_of(&run("--strides 1", &coarse).go())["timer"], "host");
}
