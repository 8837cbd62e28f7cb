//! `gather`, `atomics` and `flight` on real drivers, sound and faulty.

use testkit::{Driver, Value, json, property};

use crate::common::{BOTH_DRIVERS, number, points, run, yields_no_figure};

/// No power of two.
const ODD_SIZE: &str = "5kB";

fn settings(points: &[Value], curve: &str, x: &str) -> Value {
    points.iter().map(|point| json!([point[curve], point[x]])).collect()
}

#[track_caller]
fn assert_close(a: f64, b: f64) {
    assert!((a / b - 1.0).abs() < 1e-9, "{a} is not {b}");
}

#[test]
fn gather_reads_and_writes_every_size_of_row() {
    let rows = |kernel| (0..9).map(move |n| json!([kernel, 4 << n]));
    for driver in BOTH_DRIVERS {
        let points = points("gather", ODD_SIZE, driver);
        assert_eq!(
            settings(&points, "kernel", "row_bytes"),
            Value::from_iter(rows("read").chain(rows("write")))
        );
        for point in points {
            assert!(point["table_bytes"] == 4096, "{point}");
            assert!(number(&point, "useful_bytes") <= 4096.0, "a launch overlaps itself: {point}");
            assert!(point["cached"] == true && number(&point, "in_order_gb_per_s") > 0.0);
        }
    }
}

#[test]
fn atomics_go_from_one_address_to_many_in_both_spaces() {
    let rows = |space, count| (0..count).map(move |n| json!([space, 1 << (2 * n)]));
    for driver in BOTH_DRIVERS {
        let points = points("atomics", ODD_SIZE, driver);
        let expected = Value::from_iter(rows("global", 6).chain(rows("local", 7)));
        assert_eq!(settings(&points, "space", "addresses"), expected);
        for point in points {
            assert_close(8.0 * number(&point, "g_ops_per_s"), number(&point, "gb_per_s"));
        }
    }
}

#[test]
fn flight_gives_a_latency_beside_each_rate() {
    for driver in BOTH_DRIVERS {
        let points = points("flight", ODD_SIZE, driver);
        assert!(points.len() > 1);
        assert!(
            points.is_sorted_by(|a, b| number(a, "in_flight_bytes") < number(b, "in_flight_bytes"))
        );
        for point in points.iter().filter(|_| driver == Driver::Simulator) {
            let loads = number(&point["shape"], "per_item");
            assert_close(number(point, "latency_ns") * loads, number(point, "time_s") * 1e9);
            assert_close(number(point, "in_flight_bytes") * loads, number(point, "useful_bytes"));
        }
    }
}

#[test]
fn wrong_data_or_an_idle_kernel_yields_no_figure() {
    let cases = [
        ("gather", "stuck fill 16000"),
        ("gather", "stuck write_rows 77"),
        ("gather", "idle read_rows 2+"),
        ("gather", "idle write_rows 2+"),
        ("gather", "idle audit_table 2"),
        ("atomics", "stuck add_global 0"),
        ("atomics", "idle add_global 2+"),
        ("atomics", "idle add_local 2+"),
        ("atomics", "idle predict 2"),
        ("atomics", "idle weigh 1"),
        ("flight", "stuck flight 9"),
        ("flight", "idle flight 2+"),
    ];
    for (sweep, fault) in cases {
        let complaint = if fault.starts_with("idle") { "did nothing" } else { "wrong data" };
        yields_no_figure(&format!("{sweep} --size 64KiB"), fault, complaint);
    }
}

#[test]
fn little_local_memory_costs_only_the_rows_that_need_more() {
    const LOCAL_MEMORY_SIZE: u32 = 0x1023;
    let small = property(LOCAL_MEMORY_SIZE, &1024u64.to_ne_bytes());
    let outcome = run("atomics --size 4KiB --json").faults(&small).go();
    let result = outcome.exits(0).complains("1 KiB of local memory").result();
    let last = result["sweeps"]["atomics"].as_array().unwrap().last().unwrap();
    assert_eq!(json!([last["space"], last["addresses"]]), json!(["local", 128]));
}
