//! A large delivery with planted faults, in every form of the verdict.

use testkit::{Run, Value, json};

use super::{Dice, H100, condemn, fleet, names, nodes, run, saved, scale};

/// 64 nodes of four cards, with 1% of `noise` on bandwidth and 15% on transfers.
fn delivery(noise: &mut dyn FnMut() -> f64) -> Vec<Value> {
    let mut nodes = nodes(&[(H100, 4); 64]);
    for card in nodes.iter_mut().flat_map(|node| node["results"].as_array_mut().unwrap()) {
        scale(&mut card["gb_per_s"], 1.0 + 0.01 * noise());
        card["to_device_gb_per_s"] = json!(50.0 * (1.0 + 0.15 * noise()));
        card["from_device_gb_per_s"] = json!(53.0 * (1.0 + 0.15 * noise()));
        card["global_bytes"] = json!((85e9 + 8e6 * noise()) as u64);
        card["samples"] = json!([{ "at_s": 0.5, "gb_per_s": 3000.0 }]);
    }
    nodes
}

const PLANTED: [&str; 8] = [
    "n05 0:1 slow",
    "n11 0:2 slow",
    "n17 0:0 small",
    "n23 driver",
    "n31 missing",
    "n40 0:3 failed",
    "n47 failed",
    "n52 failed",
];

fn with_planted_faults(mut nodes: Vec<Value>, flags: &str) -> Run {
    scale(&mut nodes[5]["results"][1]["gb_per_s"], 0.9);
    for key in ["to_device_gb_per_s", "from_device_gb_per_s"] {
        scale(&mut nodes[11]["results"][2][key], 0.5);
    }
    nodes[17]["results"][0]["global_bytes"] = json!(68_000_000_000u64);
    for card in nodes[23]["results"].as_array_mut().unwrap() {
        card["device"]["driver"] = json!("550.54.15");
    }
    nodes[31]["results"].as_array_mut().unwrap().pop();
    condemn(&mut nodes[40]["results"][3], "wrong_data");
    let cut_off = &nodes[47].to_string()[..700];
    fleet(&nodes, flags).file("all/n47.json", cut_off).file("all/n52.json", "")
}

#[test]
fn a_noisy_delivery_shows_exactly_its_planted_faults() {
    for seed in 1..=5 {
        // With normal noise as wide as this, a halved link cannot always be told.
        let narrower = |dice: &mut Dice| dice.normal() / 3.0;
        for noise in [Dice::uniform, narrower] {
            let mut dice = Dice(seed);
            let nodes = delivery(&mut || noise(&mut dice));
            names(fleet(&nodes, ""), &[]);
            names(with_planted_faults(nodes, ""), &PLANTED);
        }
        let mut dice = Dice(seed);
        names(fleet(&delivery(&mut || dice.normal()), ""), &[]).prints("a halved link may pass");
    }
}

#[test]
fn text_csv_and_figure_name_the_same_outliers() {
    let mut dice = Dice(1);
    let nodes = delivery(&mut || dice.uniform());
    let planted = |flags| with_planted_faults(nodes.clone(), flags);
    let piped = planted("").go();
    piped.exits(1).prints("H100 80GB HBM3: 247 cards on 62 nodes").prints("Failed: 8 outliers");
    piped.prints("n05 0000:01:00.0 slow bandwidth").prints("all/n47.json is truncated");
    piped.suggests("on n05, `stridebench check -d 0000:01:00.0 --duration 10m`");
    piped.suggests("on n31, `devinfo doctor`").suggests("on n47, measure again");
    assert_eq!(piped.stderr.matches("next: ").count(), 6, "one for each kind of outlier");
    assert_eq!(piped.stdout.lines().filter(|line| line.starts_with('n')).count(), PLANTED.len());
    for columns in [40, 80] {
        planted("").terminal(columns).go().exits(1).fits(columns).prints("has 3 of 4");
    }
    let mut running = planted("--csv --svg fleet.svg").start();
    let csv = running.finish();
    csv.exits(1).prints(&format!("\nn17,0000:00:00.0,0:0,{H100},small,68 GB of memory against 85"));
    assert_eq!(csv.stdout.lines().count(), 1 + PLANTED.len());
    let svg = running.read("fleet.svg");
    assert!(svg.contains("2. n11 0000:02:00.0, slow: transfers"));
    assert_eq!(svg.matches("<circle").count(), 2 * 246);
}

#[test]
fn a_saved_verdict_is_shown_as_it_was_printed() {
    let mut dice = Dice(1);
    let nodes = delivery(&mut || dice.uniform());
    let all_failed = || run("fleet all").file("all/n00.json", "");
    for fleet in [&|| with_planted_faults(nodes.clone(), ""), &all_failed as &dyn Fn() -> Run] {
        let verdict = fleet().arg("--json").go().stdout;
        let show = |command| run(command).file("verdict.json", &verdict).go();
        assert_eq!(show("show verdict.json").exits(0).stdout, fleet().go().exits(1).stdout);
        show("show verdict.json --csv").exits(2).complains("only shown as text");
    }
    let mut later = saved("fleet");
    later["outliers"][0]["code"] = json!("melted");
    run("show a.json").file("a.json", later.to_string()).go().exits(0).prints("empty - melted");
    let plot = run("plot a.json --svg out.svg").file("a.json", saved("fleet").to_string());
    plot.go().exits(2).complains("holds a verdict");
}
