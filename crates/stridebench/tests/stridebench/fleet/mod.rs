//! `fleet`, on saved results with planted faults.

mod delivery;
mod evidence;
mod files;
mod makeup;
mod speed;

use std::f64::consts::TAU;

use testkit::{Outcome, Run, Value, json, repository};

const H100: &str = "NVIDIA H100 80GB HBM3";

fn run(args: &str) -> Run {
    Run::new(env!("CARGO_BIN_EXE_stridebench"), args).drivers(&[])
}

fn saved(name: &str) -> Value {
    let path = repository(&format!("crates/stridebench/tests/saved/{name}.json"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Seeded noise, by SplitMix64.
struct Dice(u64);

impl Dice {
    /// From -1 to 1.
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ (mixed >> 31)) as f64 / 2f64.powi(63) - 1.0
    }

    /// With a standard deviation of 1.
    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().abs().ln()).sqrt() * (TAU * self.uniform()).cos()
    }
}

fn device(model: &str, slot: usize) -> Value {
    json!({
        "id": format!("0:{slot}"), "name": model, "platform": "NVIDIA CUDA", "type": "gpu",
        "driver": "580.178.04", "pci": format!("0000:0{slot}:00.0"),
    })
}

/// A healthy card's check, with few of its keys.
fn check(model: &str, slot: usize) -> Value {
    json!({
        "device": device(model, slot), "healthy": true, "gb_per_s": 3000.0, "rated_gb_per_s": null,
        "global_bytes": 85_000_000_000u64, "problems": [],
    })
}

fn node(number: usize, results: Vec<Value>) -> Value {
    json!({
        "schema": 1, "tool": "stridebench", "host": format!("n{number:02}"),
        "started_at": "2025-01-01T00:00:00Z", "results": results,
    })
}

/// Healthy nodes, from the model and the number of cards of each.
fn nodes(makeup: &[(&str, usize)]) -> Vec<Value> {
    let cards = |model, count| (0..count).map(|slot| check(model, slot)).collect();
    makeup.iter().enumerate().map(|(n, &(model, count))| node(n, cards(model, count))).collect()
}

fn scale(figure: &mut Value, by: f64) {
    *figure = json!(figure.as_f64().unwrap() * by);
}

/// Gives `check` a problem, and the verdict that goes with it.
fn condemn(check: &mut Value, code: &str) {
    check["verdict"] = json!(match code {
        "wrong_data" => "faulty",
        "narrow_link" => "slow",
        same => same,
    });
    check["healthy"] = json!(false);
    check["problems"] = json!([{ "code": code, "message": format!("It saw {code}.") }]);
}

/// `fleet` on a folder with a file for each of `nodes`.
fn fleet(nodes: &[Value], flags: &str) -> Run {
    let add = |run: Run, (n, node): (usize, &Value)| {
        run.file(&format!("all/n{n:02}.json"), node.to_string())
    };
    nodes.iter().enumerate().fold(run(&format!("fleet all {flags}")), add)
}

/// Asserts the outliers, each as its host, its card's id if it has one, and its code.
#[track_caller]
fn names(run: Run, expected: &[&str]) -> Outcome {
    let outcome = run.arg("--json").go();
    let describe = |outlier: &Value| {
        let words = [&outlier["host"], &outlier["device"]["id"], &outlier["code"]];
        words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
    };
    let document = outcome.json();
    let found: Vec<_> = document["outliers"].as_array().unwrap().iter().map(describe).collect();
    assert_eq!(found, expected, "{:#}", document["outliers"]);
    outcome.exits(i32::from(!expected.is_empty()));
    outcome
}

fn points<'a>(
    document: &'a mut Value,
    sweep: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    document["results"][0]["sweeps"][sweep].as_array_mut().unwrap().iter_mut()
}
