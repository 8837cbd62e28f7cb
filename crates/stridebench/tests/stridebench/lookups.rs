//! The sweeps `table` and `image`, on real drivers, sound and faulty.

use testkit::{Driver, Run, Value, json, played::Profile, property};

use crate::common::{self, BOTH_DRIVERS, yields_no_figure};

const IMAGE_SUPPORT: u32 = 0x1016;
const IMAGE2D_MAX_WIDTH: u32 = 0x1011;
const MAX_CONSTANT_BUFFER_SIZE: u32 = 0x1020;
const LOCAL_MEM_SIZE: u32 = 0x1023;

fn run(args: &str) -> Run {
    common::run(&format!("{args} --json"))
}

fn run_on(driver: Driver, args: &str) -> Run {
    run(args).drivers(&[driver])
}

fn limit(id: u32, value: u64) -> String {
    property(id, &value.to_ne_bytes())
}

/// The sizes, in KiB, of the tables in global, constant and local memory and in an image.
fn tables(result: &Value, order: &str) -> Value {
    let points = result["sweeps"]["table"].as_array().unwrap();
    json!(["global", "constant", "local", "image"].map(|space| {
        let curve = points.iter().filter(|p| p["space"] == space && p["order"] == order);
        curve.map(|point| point["footprint_bytes"].as_u64().unwrap() >> 10).collect::<Vec<_>>()
    }))
}

#[test]
fn every_space_and_order_is_verified() {
    for driver in BOTH_DRIVERS {
        let outcome = run_on(driver, "table --size 5KiB").go();
        let result = outcome.exits(0).result();
        for order in ["same", "neighbours", "random"] {
            assert_eq!(tables(&result, order), json!([[1, 4], [1, 4], [1, 4], [1, 4]]));
        }
        let findings = result["findings"].as_array().unwrap();
        assert_eq!(findings.len(), if driver == Driver::Pocl { 3 } else { 1 });
    }
}

#[test]
fn an_oblong_image_is_read_whole_in_both_orders() {
    for driver in BOTH_DRIVERS {
        let outcome = run_on(driver, "image --size 9KiB").go();
        let result = outcome.exits(0).result();
        for (n, order) in ["rows", "columns"].into_iter().enumerate() {
            let point = &result["sweeps"]["image"][n];
            let said =
                ["order", "width", "height", "useful_bytes", "cached"].map(|key| &point[key]);
            assert_eq!(json!(said), json!([order, 32, 16, 8192, true]));
        }
    }
}

#[test]
fn idle_kernels_and_wrong_data_yield_no_figure() {
    let cases = [
        ("table --size 4KiB", "idle table_global 2+", "did nothing"),
        ("table --size 4KiB", "idle table_image 1+", "did nothing"),
        ("table --size 4KiB", "idle copy_to_image 2", "wrong data"),
        ("table --size 64KiB", "stuck copy_to_image 777", "wrong data"),
        ("image --size 9KiB", "idle scan 2+", "did nothing"),
        ("image --size 9KiB", "idle paint 1", "wrong data"),
    ];
    for (args, fault, complaint) in cases {
        yields_no_figure(args, fault, complaint);
    }
}

#[test]
fn a_device_without_images_keeps_its_other_spaces() {
    let device = Profile::named("mali")
        .with("CL_DEVICE_IMAGE_SUPPORT", false)
        .with("CL_DEVICE_MAX_COMPUTE_UNITS", 1);
    run("image").playing(&[&device]).go().refuses_plainly("the device has no images");

    let faults = [property(IMAGE_SUPPORT, &[0; 4]), "error clCreateImage 1+ -10".into()];
    for fault in faults {
        let outcome = run("table --size 4KiB").faults(&fault).go();
        let result =
            outcome.exits(0).complains("image is skipped, since the device has no").result();
        assert_eq!(tables(&result, "random"), json!([[1, 4], [1, 4], [1, 4], []]));
    }
}

#[test]
fn each_space_stops_where_its_room_ends() {
    let narrow = limit(IMAGE2D_MAX_WIDTH, 20);
    let cramped =
        [narrow.clone(), limit(MAX_CONSTANT_BUFFER_SIZE, 1024), limit(LOCAL_MEM_SIZE, 1024)];
    let outcome = run("table --size 4KiB").faults(&cramped.join("; ")).go();
    let result = outcome.exits(0).complains("local is skipped").result();
    assert_eq!(tables(&result, "same"), json!([[1, 4], [1], [], [1]]));

    let faults = format!("{narrow}; {}", limit(IMAGE2D_MAX_WIDTH + 1, 40));
    let outcome = run("image --size 1MiB").faults(&faults).go();
    let result = outcome.exits(0).complains("at most 20 by 40 pixels, so 8 KiB is used").result();
    assert_eq!(result["sweeps"]["image"][0]["useful_bytes"], 8192);
}

#[test]
fn a_refused_image_shrinks() {
    let outcome = run("image --size 128KiB").faults("error clCreateImage 1 -4").go();
    let result = outcome.exits(0).complains("shrinking to 64 KiB").result();
    assert_eq!(result["sweeps"]["image"][0]["useful_bytes"], 64 << 10);
}
