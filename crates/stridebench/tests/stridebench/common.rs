//! What the tests of the sweeps share.

use testkit::{Driver, Run, Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_stridebench");
/// In the order of `all`.
pub const SWEEPS: [&str; 12] = [
    "stride", "stream", "offset", "cache", "latency", "banks", "transfer", "gather", "table",
    "image", "atomics", "flight",
];
/// PoCL runs a CPU's kernels, and the played simulator a GPU's.
pub const BOTH_DRIVERS: [Driver; 2] = [Driver::Pocl, Driver::Simulator];

pub fn run(args: &str) -> Run {
    Run::new(BINARY, args)
}

pub fn number(value: &Value, key: &str) -> f64 {
    value[key].as_f64().unwrap_or_else(|| panic!("no {key} in {value}"))
}

pub fn points(sweep: &str, size: &str, driver: Driver) -> Vec<Value> {
    let outcome = run(&format!("{sweep} --size {size} --json")).drivers(&[driver]).go();
    outcome.exits(0).result()["sweeps"][sweep].as_array().unwrap().clone()
}

pub fn yields_no_figure(args: &str, fault: &str, complaint: &str) {
    let outcome = run(&format!("{args} --json")).faults(fault).go();
    assert_eq!(outcome.exits(1).complains(complaint).result()["sweeps"], json!({}), "{fault}");
}
