//! Recorded and made-up curves, for the tests of a sweep's findings.

use clcore::DeviceKind;
use serde_json::{Value, json};

use super::Sweep;
use crate::model::{
    findings::Evidence,
    point::Point,
    report::{Clock, Method, Procedure, Report},
};

fn read(path: &str) -> Report {
    let path = testkit::repository(&format!("crates/stridebench/tests/{path}.json"));
    let mut document: Value =
        serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    serde_json::from_value(document["results"][0].take()).unwrap()
}

pub fn recorded(name: &str) -> Report {
    read(&format!("saved/{name}"))
}

/// A run that invites a false conclusion.
pub fn misread(name: &str) -> Report {
    read(&format!("curves/{name}"))
}

/// A quiet point.
pub fn point_of(gb_per_s: f64) -> Point {
    Point::new((gb_per_s * 1e9) as u64, vec![1.0])
}

/// What `sweep` finds in a GPU's `points`, as a script sees it.
pub fn findings_of(sweep: &Sweep, points: &[Point]) -> Vec<Value> {
    let method = Method {
        procedure: Procedure::on("uint"),
        timer: Clock::Device,
        size_bytes: 1 << 30,
        beyond_cache_bytes: 1 << 30,
        reported_cache_bytes: None,
        busy: false,
    };
    let names = [sweep.name];
    let evidence = Evidence::new(points, &method, DeviceKind::Gpu, &names);
    (sweep.conclude)(&evidence).into_iter().map(|found| json!(found.saved(sweep.name))).collect()
}
