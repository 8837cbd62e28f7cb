//! `compare`, on real results with planted changes.

use testkit::{Outcome, Value, json, snapshot, utf16};

use super::{document, machine, run, saved};

fn number(value: &Value, key: &str) -> f64 {
    value[key].as_f64().unwrap_or_else(|| panic!("no {key} in {value}"))
}

fn compare(old: &Value, new: &Value, flags: &str) -> Outcome {
    let run = run(&format!("compare old.json new.json {flags}"));
    run.file("old.json", old.to_string()).file("new.json", new.to_string()).go()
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
    compare("", &scale("stride", "gb_per_s", 0.93, 0.03)).exits(0);
    compare("", &scale("stride", "gb_per_s", 0.98, 0.2)).exits(0);
    compare("", &scale("stride", "gb_per_s", 0.9, 0.2))
        .exits(3)
        .prints("1 of 265 points are unclear");
    compare("", &scale("stride", "gb_per_s", 0.5, 1.0)).exits(3).complains("cannot tell");
    compare("", &scale("stride", "gb_per_s", 1.0, 1.2)).exits(3);
    compare("", &scale("latency", "latency_ns", 0.5, 0.0)).exits(0);
    let doubled = scale("latency", "latency_ns", 2.0, 0.0);
    compare("", &doubled).exits(1).suggests("measure latency again").suggests("stridebench check");
    let with_new_driver = |result: &mut Value| {
        doubled(result);
        result["device"]["driver"] = json!("999");
    };
    compare("", &with_new_driver).exits(1).suggests("suspect the driver");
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
    let outcome = compare.file("new.json", new.to_string()).go();
    outcome.exits(1).complains("new.json did not finish").suggests("ended the new run early");
}

#[test]
fn compare_pairs_cards_by_identity_and_names_one_that_is_gone() {
    let old = machine(3);
    let mut new = old.clone();
    new["results"].as_array_mut().unwrap().reverse();
    compare(&old, &new, "").exits(0);
    new["results"].as_array_mut().unwrap().remove(1);
    let gone = compare(&old, &new, "");
    gone.exits(1).prints("Missing from the new file: 1:1 NVIDIA H100").suggests("devinfo doctor");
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
fn compare_names_the_patterns_and_points_that_the_new_run_lacks() {
    let old = document("h100-pattern");
    let mut new = old.clone();
    let last = new["results"][0]["sweeps"]["pattern"].as_array_mut().unwrap().pop().unwrap();
    let part = format!("pattern {}", last["name"].as_str().unwrap());
    new["results"][0]["skipped"][&part] = json!("it needs 6 GB");
    compare(&old, &new, "").exits(1).prints(&format!("Not compared: {part}: it needs 6 GB"));

    let old = document("h100");
    for (sweep, lack) in [("stride", "28 points, from 5"), ("cache", "33 points")] {
        let mut new = old.clone();
        new["results"][0]["sweeps"][sweep].as_array_mut().unwrap().truncate(4);
        compare(&old, &new, "").exits(1).prints(&format!("{sweep}: the new result lacks {lack}"));
    }
    let mut coarser = old.clone();
    coarser["results"][0]["sweeps"]["cache"].as_array_mut().unwrap().remove(5);
    compare(&old, &coarser, "").exits(0);
}

#[test]
fn compare_cannot_tell_by_a_busy_unfinished_or_empty_result() {
    let idle = document("h100");
    let mut busy = idle.clone();
    busy["results"][0]["methods"]["stream"]["busy"] = json!(true);
    compare(&idle, &busy, "").exits(0);
    compare(&busy, &idle, "").exits(3);
    busy["results"][0]["sweeps"]["stream"][0]["gb_per_s"] = json!(1000.0);
    compare(&idle, &busy, "").exits(3).prints("1 of 265 points are unclear");

    let mut unfinished = idle.clone();
    unfinished["error"] = json!({ "message": "interrupted" });
    compare(&unfinished, &idle, "").exits(3).complains("the old run did not finish");
    let mut empty = idle.clone();
    empty["results"][0]["sweeps"] = json!({});
    compare(&empty, &empty, "").exits(3).complains("has no points");
}

#[test]
fn two_real_healthy_cards_pass() {
    let [first, second] = ["h100", "h100-twelve-sweeps"].map(document);
    compare(&first, &second, "").exits(0);
    compare(&document("h200"), &first, "").exits(1).suggests("different models");
    compare(&second, &first, "--sweeps transfer").prints("\n0 of 49 points are slower");
}

#[test]
fn compare_takes_chosen_sweeps_and_still_sees_a_halved_link() {
    let old = document("h100");
    let with_transfers_at = |share: f64| {
        let mut new = old.clone();
        for point in new["results"][0]["sweeps"]["transfer"].as_array_mut().unwrap() {
            point["gb_per_s"] = json!(share * number(point, "gb_per_s"));
        }
        new
    };
    compare(&old, &with_transfers_at(0.75), "").exits(0);
    let mut new = with_transfers_at(0.5);
    compare(&old, &new, "").exits(1).prints("0.500x");
    new["results"][0]["methods"]["stride"]["type"] = json!("char");
    let chosen = compare(&old, &new, "--sweeps stream,latency");
    chosen.exits(0).prints("\nlatency ").ensure(!chosen.stdout.contains("transfer"), "only those");
    compare(&old, &new, "--sweeps strem").exits(2).complains("there is no sweep 'strem'");
    compare(&old, &new, "--sweeps gather").exits(2).complains("which old.json does not have");
    let twelve = document("h100-twelve-sweeps");
    compare(&twelve, &old, "--sweeps gather").exits(1).prints("Not compared").suggests("--sweeps");
    compare(&old, &document("h100-check"), "").exits(2).complains("check --baseline");
}

#[test]
fn a_saved_comparison_is_shown_as_it_was_printed() {
    let old = machine(2);
    let mut changed = machine(1);
    changed["results"][0]["sweeps"]["cache"][0]["gb_per_s"] = json!(1.0);
    changed["results"][0]["sweeps"]["latency"][0]["latency_ns"] = json!(10.0);
    let mut unfinished = old.clone();
    unfinished["error"] = json!({ "message": "interrupted" });
    for new in [&old, &changed, &unfinished, &machine(0)] {
        let live = || {
            run("compare a.json b.json")
                .file("a.json", old.to_string())
                .file("b.json", new.to_string())
        };
        let verdict = live().arg("--json").go().stdout;
        let show = || run("show verdict.json").file("verdict.json", &verdict);
        assert_eq!(show().go().exits(0).stdout, live().go().stdout);
        let [shown, printed] = [show(), live()].map(|run| run.terminal(80).go().stdout);
        assert!(printed.ends_with(&shown) && shown.contains("points"), "{printed}\n{shown}");
        show().arg("--csv").go().exits(2).complains("only shown as text");
    }
}

/// The first release did not save whether the new run had finished.
#[test]
fn a_first_releases_comparison_is_shown_without_a_verdict() {
    let shown = run("show a.json").file("a.json", saved("compare-first")).terminal(80).go();
    shown
        .exits(0)
        .prints("points are slower")
        .ensure(!shown.stdout.contains("Passed"), "no verdict");
}
