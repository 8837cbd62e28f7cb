//! Cards that people own, each played at its usual speed and at half of it.

use testkit::{Run, Value, played::Profile};

use super::{BINARY, managed};

const NVIDIA: u32 = 0x10DE;
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;

struct Card {
    name: &'static str,
    vendor: u32,
    compute_units: u32,
    memory_mib: u64,
    /// The bits and the MHz that NVIDIA's library gives, if it does.
    bus: Option<[&'static str; 2]>,
    /// The published share of the data sheet's figure.
    gb_per_s: f64,
}

macro_rules! cards {
    ($($(#[$attribute:meta])? $test:ident:
        $name:literal $vendor:ident $units:literal $mib:literal $bus:expr, $gb_per_s:expr;)*) => {
        $(#[test] $(#[$attribute])? fn $test() {
            is_healthy_and_slow_at_half_its_speed(&Card {
                name: $name,
                vendor: $vendor,
                compute_units: $units,
                memory_mib: $mib,
                bus: $bus,
                gb_per_s: $gb_per_s,
            });
        })*
    };
}

cards! {
    // The last driver for the K80 does not give the width of the bus.
    k80: "Tesla K80" NVIDIA 13 11_441 None, 0.63 * 240.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    a100: "NVIDIA A100-SXM4-40GB" NVIDIA 108 40_339 Some(["5120", "1215"]), 0.94 * 1555.0;
    mi300x: "gfx942:sramecc+:xnack-" AMD 304 196_592 None, 0.69 * 5300.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    rtx_2080: "NVIDIA GeForce RTX 2080" NVIDIA 46 7_982 Some(["256", "7000"]), 0.89 * 448.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    t4: "Tesla T4" NVIDIA 40 14_931 Some(["256", "5001"]), 0.82 * 320.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    gtx_1080: "NVIDIA GeForce GTX 1080" NVIDIA 20 8_112 Some(["256", "5005"]), 0.74 * 320.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    gv100: "Quadro GV100" NVIDIA 80 32_508 Some(["4096", "850"]), 0.66 * 870.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    rx_7700_xt: "gfx1101" AMD 27 12_272 None, 0.88 * 432.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    mi250x: "gfx90a:sramecc+:xnack-" AMD 110 65_520 None, 0.79 * 1638.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    mi50: "gfx906:sramecc+:xnack-" AMD 60 16_368 None, 0.75 * 1024.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    mi355x: "gfx950:sramecc+:xnack-" AMD 256 294_896 None, 0.61 * 8000.0;
    #[ignore = "slow: run with scripts/test -- --ignored"]
    max_1100: "Intel(R) Data Center GPU Max 1100" INTEL 448 46_679 None, 0.60 * 1229.0;
}

fn checked(profile: &Profile, size: &str, gb_per_s: f64) -> Run {
    let run = Run::new(BINARY, &format!("check --json --size {size}"));
    run.playing(&[profile]).faults(&format!("reads {gb_per_s}"))
}

fn is_healthy_and_slow_at_half_its_speed(card: &Card) {
    let profile = Profile::named("radeon")
        .with("CL_DEVICE_NAME", card.name)
        .with("CL_DEVICE_VENDOR_ID", card.vendor)
        .with("CL_DEVICE_MAX_COMPUTE_UNITS", card.compute_units)
        .with("CL_DEVICE_GLOBAL_MEM_SIZE", card.memory_mib << 20);
    let result_at = |gb_per_s: f64, exit_code| -> Value {
        let mut run = checked(&profile, "1MiB", gb_per_s);
        if card.vendor == NVIDIA {
            let [bits, mhz] = card.bus.unwrap_or(["0", "2505"]);
            run = managed(run, &[("NVML_BITS", bits), ("NVML_MHZ", mhz)]);
        }
        let result = run.go().exits(exit_code).result();
        let measured = result["gb_per_s"].as_f64().unwrap();
        assert!((measured / gb_per_s - 1.0).abs() < 0.01, "{gb_per_s} was played: {result}");
        result
    };
    assert_eq!(result_at(card.gb_per_s, 0)["verdict"], "healthy");
    assert_eq!(result_at(card.gb_per_s / 2.0, 1)["verdict"], "slow");
}

#[test]
fn a_card_with_no_rating_is_slow_below_what_any_card_reaches() {
    let unrated = Profile::named("radeon");
    assert_eq!(checked(&unrated, "8MiB", 1.2).go().exits(1).result()["verdict"], "slow");
    assert_eq!(checked(&unrated, "8MiB", 250.0).go().exits(0).result()["verdict"], "sound");
}

#[test]
fn the_next_step_is_for_the_card_that_needs_one() {
    let radeons = Profile::named("radeon").times(2);
    let both = |faults| {
        Run::new(BINARY, "check --size 1MiB -d all").playing(&[&radeons]).faults(faults).go()
    };
    let sound = both("reads 250");
    sound.exits(0).prints("\n0:1 gfx1102 [AMD Radeon™ RX 7600M XT]: sound: ");
    sound.suggests("`maxalloc test -d all:gpu`").suggests("--rated");
    let faulty = both("on-device 1 idle");
    faulty.exits(1).suggests("for 0:1, undo any overclock, and run `maxalloc test -d 0:1`");
    assert_eq!(faulty.stderr.matches("next: ").count(), 1);
}
