//! The commands that read saved results, and need no device: `show`, `plot` and `compare`.

use testkit::{Run, Value, json, repository, snapshot, utf16};

fn run(args: &str) -> Run {
    Run::new(env!("CARGO_BIN_EXE_stridebench"), args).drivers(&[])
}

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(&format!("crates/stridebench/tests/{path}"))).unwrap()
}

fn saved(name: &str) -> String {
    read(&format!("saved/{name}.json"))
}

fn document(name: &str) -> Value {
    serde_json::from_str(&saved(name)).unwrap()
}

fn number(value: &Value, key: &str) -> f64 {
    value[key].as_f64().unwrap_or_else(|| panic!("no {key} in {value}"))
}

/// The first release printed this file.
#[test]
fn piped_lines_are_those_of_the_first_release() {
    let shown = run("show h100.json").file("h100.json", saved("h100")).go();
    assert_eq!(shown.exits(0).stdout, read("snapshots/h100-piped.txt"));
}

#[test]
fn a_terminal_gets_tables_charts_and_findings() {
    snapshot("stridebench", "h100", || run("show h100.json").file("h100.json", saved("h100")));
    for columns in [50, 64] {
        run("show a.json")
            .file("a.json", saved("pocl"))
            .terminal(columns)
            .go()
            .exits(0)
            .fits(columns);
    }
}

#[test]
fn the_summary_fits_one_screen_and_stands_alone_when_piped() {
    for name in ["h100", "h200", "pocl"] {
        let summary = || run("show a.json --summary").file("a.json", saved(name));
        for outcome in [summary().terminal(80).go().fits(80), &summary().go()] {
            let lines = outcome.exits(0).prints("an empty launch takes").stdout.lines().count();
            outcome.ensure(outcome.stdout.starts_with("Summary of") && lines < 24, "one screen");
        }
    }
    run("show a.json --summary --csv").go().exits(2).complains("cannot be used with");
}

#[test]
fn a_sweep_from_a_later_version_is_left_out_and_named() {
    let mut later = document("h100");
    let entry = &mut later["results"][0];
    entry["sweeps"]["teleport"] = json!([{ "distance": [1, 2] }]);
    entry["methods"]["teleport"] = json!("by wishing");
    entry["sweeps"]["stream"][0]["kernel"] = json!("swap");
    let findings = entry["findings"].as_array_mut().unwrap();
    findings.push(json!({ "code": "far", "sweep": "teleport" }));
    findings.push(json!({ "code": "new", "sweep": "banks", "message": "Banks are shut." }));
    let open = |args: &str| run(args).file("later.json", later.to_string()).go();
    for args in ["show later.json --csv", "plot later.json --svg a.svg"] {
        open(args).exits(0).complains("which are left out: teleport");
    }
    open("show later.json").exits(0).prints("Left out teleport").prints("\nswap ");
    open("show later.json --summary").prints("teleport left out").prints("Banks are shut");
    assert_eq!(open("show later.json --json").exits(0).json(), later);

    later["results"][0]["sweeps"]["stride"] = json!([{ "stride": 1 }]);
    run("show a.json").file("a.json", later.to_string()).go().exits(2).complains("damaged");
}

#[test]
fn the_figure_has_the_summary_and_tells_equal_cards_apart() {
    let mut pair = document("h100");
    let mut twin = pair["results"][0].clone();
    twin["device"]["id"] = json!("1:1");
    twin["device"]["pci"] = json!("0000:00:07.0");
    pair["results"].as_array_mut().unwrap().push(twin);
    let plot = run("plot pair.json again.json --svg out.svg");
    let mut running =
        plot.file("pair.json", pair.to_string()).file("again.json", saved("h100")).start();
    running.finish().exits(0);
    let svg = running.read("out.svg");
    for text in [
        "1:1 NVIDIA H100 80GB HBM3 (PCI 0000:00:07.0, driver 580.178.04), from pair.json",
        "1:0 NVIDIA H100 80GB HBM3 (PCI 0000:00:06.0, driver 580.178.04), from again.json",
        "memory peaks at 3299 GB/s",
    ] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn on_a_terminal_compare_lists_what_changed_and_gives_one_verdict() {
    let both = |first: &str, second: &str| {
        let mut merged = document(first);
        merged["results"].as_array_mut().unwrap().push(document(second)["results"][0].clone());
        merged
    };
    let old = both("h100", "h200");
    let mut new = old.clone();
    new["results"][0]["sweeps"]["stream"][1]["gb_per_s"] = json!(2000.0);
    new["results"][0]["sweeps"]["latency"][0]["latency_ns"] = json!(10.0);
    snapshot("stridebench", "compare", || {
        run("compare a.json b.json").file("a.json", old.to_string()).file("b.json", new.to_string())
    });
    let same = run("compare a.json a.json").file("a.json", old.to_string()).terminal(80).go();
    same.exits(0).prints("\nPassed: 0 of ");
}

#[test]
fn plot_overlays_devices_and_marks_findings() {
    let mut running = run("plot a.json b.json --svg both.svg")
        .file("a.json", utf16(&saved("h200")))
        .file("b.json", saved("pocl"))
        .start();
    running.finish().exits(0);
    let svg = running.read("both.svg");
    for text in [
        "NVIDIA H200",
        "EPYC",
        "latency (ns)",
        "bandwidth (GB/s)",
        "32 banks",
        "no banks",
        "Host transfers",
    ] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn compare_fails_only_beyond_tolerance_and_noise() {
    let old: Value = serde_json::from_str(&saved("h200")).unwrap();
    let compare = |flags: &str, change: &dyn Fn(&mut Value)| {
        let mut new = old.clone();
        change(&mut new["results"][0]);
        run(&format!("compare old.json new.json {flags}"))
            .file("old.json", utf16(&old.to_string()))
            .file("new.json", new.to_string())
            .go()
    };
    let scale = |sweep: &'static str, key: &'static str, by: f64, spread: f64| {
        move |result: &mut Value| {
            let point = &mut result["sweeps"][sweep][0];
            point[key] = json!(number(point, key) * by);
            point["spread"] = json!(spread);
        }
    };
    compare("", &|_| ()).exits(0).prints("1.000x");
    compare("", &scale("stride", "gb_per_s", 0.9, 0.0)).exits(1).prints("0.900x").prints("slower");
    compare("--tolerance 15%", &scale("stride", "gb_per_s", 0.9, 0.0)).exits(0);
    compare("", &scale("stride", "gb_per_s", 0.9, 0.2)).exits(0);
    compare("", &scale("latency", "latency_ns", 0.5, 0.0)).exits(0);
    compare("", &scale("latency", "latency_ns", 2.0, 0.0)).exits(1);
    compare("", &|result| result["methods"]["stride"]["name"] = json!("classic"))
        .exits(2)
        .complains("unlike methods");
    compare("", &|result| result["methods"]["stride"]["timer"] = json!("host"))
        .exits(2)
        .complains("unlike methods");
    compare("--tolerance 0.05", &|_| ()).exits(2).complains("ambiguous");
}

#[test]
fn compare_does_not_pass_a_run_that_failed() {
    let mut new: Value = serde_json::from_str(&saved("h200")).unwrap();
    new["error"] = json!({ "message": "wrong data", "hint": "" });
    let compare = run("compare old.json new.json").file("old.json", saved("h200"));
    compare.file("new.json", new.to_string()).go().exits(1).complains("new.json did not finish");
}

fn compare(old: &Value, new: &Value, flags: &str) -> testkit::Outcome {
    let run = run(&format!("compare old.json new.json {flags}"));
    run.file("old.json", old.to_string()).file("new.json", new.to_string()).go()
}

/// One machine with `count` H100s, of which the nth reads at 1000 (n + 1) GB/s.
fn machine(count: usize) -> Value {
    let mut machine = document("h100");
    let card = |n: usize| {
        let mut card = machine["results"][0].clone();
        card["device"]["id"] = json!(format!("1:{n}"));
        card["device"]["pci"] = json!(format!("0000:{n:02x}:00.0"));
        card["device"]["uuid"] = json!(format!("card-{n}"));
        card["sweeps"]["stream"][0]["gb_per_s"] = json!(1000 * (n + 1));
        card
    };
    machine["results"] = (0..count).map(card).collect();
    machine
}

#[test]
fn compare_pairs_cards_by_identity_and_names_one_that_is_gone() {
    let old = machine(3);
    let mut new = old.clone();
    new["results"].as_array_mut().unwrap().reverse();
    compare(&old, &new, "").exits(0);
    new["results"].as_array_mut().unwrap().remove(1);
    compare(&old, &new, "").exits(1).prints("Missing from the new file: 1:1 NVIDIA H100");
    assert_eq!(compare(&old, &new, "--json").json()["only_in_old"][0]["pci"], "0000:01:00.0");
    compare(&new, &old, "").exits(0).prints("Only in the new file: 1:1");
    compare(&old, &new, "-d 02:00.0").exits(0);
}

#[test]
fn compare_does_not_pass_what_the_new_run_skipped_or_it_cannot_read() {
    let old = document("h100");
    let mut new = old.clone();
    let entry = &mut new["results"][0];
    for key in ["sweeps", "methods"] {
        entry[key].as_object_mut().unwrap().retain(|name, _| name == "transfer");
    }
    entry["skipped"] = json!({ "banks": "no room" });
    entry["sweeps"]["transfer"].as_array_mut().unwrap().retain(|point| point["memory"] != "pinned");
    let outcome = compare(&old, &new, "");
    for what in ["stride: the new", "latency: the new", "banks: no room", "transfer to_host pinned"]
    {
        outcome.exits(1).prints(&format!("Not compared: {what}"));
    }
    let mut later = old.clone();
    later["results"][0]["sweeps"]["teleport"] = json!([]);
    compare(&later, &later, "").exits(1).prints("Not compared: teleport");
}

#[test]
fn a_figure_takes_many_devices_and_merged_entries_keep_their_host() {
    let mut running = run("plot many.json --svg out.svg --json")
        .file("many.json", machine(9).to_string())
        .start();
    assert_eq!(running.finish().exits(0).json()["results"][8]["host"], machine(1)["host"]);
    let svg = running.read("out.svg");
    let swatches = svg.lines().filter(|line| line.contains(r#"width="12" height="12""#));
    let colours = swatches.filter_map(|line| line.split("fill=").nth(1));
    assert_eq!(colours.collect::<std::collections::BTreeSet<_>>().len(), 9);
}
