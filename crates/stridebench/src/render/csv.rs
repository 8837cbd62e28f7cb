//! One plain table for every device and sweep. The columns are the JSON's keys.

use clcore::text::csv_record;
use serde_json::{Value, json};

use crate::report::Report;

const COLUMNS: [&str; 14] = [
    "stride",
    "kernel",
    "offset",
    "footprint_bytes",
    "direction",
    "memory",
    "size_bytes",
    "gb_per_s",
    "latency_ns",
    "time_s",
    "useful_bytes",
    "spread",
    "noisy",
    "cached",
];

pub fn table(reports: &[Report]) -> String {
    let mut out = csv_record(&[&["device_id", "device", "sweep"][..], &COLUMNS].concat());
    for report in reports {
        for (sweep, point) in report
            .sweeps
            .iter()
            .flat_map(|(sweep, points)| points.iter().map(move |p| (sweep, json!(p))))
        {
            let cells = COLUMNS.map(|key| match &point[key] {
                Value::Null => String::new(),
                Value::String(word) => word.clone(),
                other => other.to_string(),
            });
            let first = [report.device.id.clone(), report.device.name.clone(), sweep.to_string()];
            out += &csv_record(&[&first[..], &cells].concat());
        }
    }
    out
}
