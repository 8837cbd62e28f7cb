//! Files that repeat a card, hold several runs, or hold no result.

use testkit::{Value, json, utf16};

use super::{H100, check, condemn, device, fleet, names, node, nodes, run, saved, scale};

#[test]
fn a_cards_latest_result_counts_and_sweeps_do_not_hide_its_check() {
    let mut nodes = nodes(&[(H100, 1); 3]);
    let mut later = nodes[1].clone();
    later["started_at"] = json!("2025-01-02T00:00:00Z");
    condemn(&mut nodes[1]["results"][0], "wrong_data");
    let with = |later: &Value| fleet(&nodes, "").file("all/again/a.json", later.to_string());
    names(with(&later), &[]).complains("only a card's latest");
    later["results"] = saved("h100")["results"].take();
    later["results"][0]["device"] = device(H100, 0);
    names(with(&later), &["n01 0:0 failed"]);
}

#[test]
fn a_sweep_that_gave_wrong_data_is_cleared_only_by_that_sweep() {
    let mut wrong = crate::common::run("latency --size 64KiB --json")
        .faults("idle chase 2+")
        .go()
        .exits(1)
        .json();
    wrong["started_at"] = json!("2025-01-01T00:00:00Z");
    let names_it_after = |sweep: &str| {
        let mut later =
            crate::common::run(&format!("{sweep} --size 64KiB --json")).go().exits(0).json();
        // Other tests may keep the device busy, which would get it named for that alone.
        later["results"][0]["methods"][sweep]["busy"] = json!(false);
        let files = run("fleet a.json b.json --json").file("a.json", wrong.to_string());
        files.file("b.json", later.to_string()).go().json()["outliers"] != json!([])
    };
    assert!(names_it_after("stride"));
    assert!(!names_it_after("latency"));
}

#[test]
fn merged_appended_and_foreign_files_spoil_nothing() {
    let mut nodes = nodes(&[(H100, 1); 4]);
    let mut guest = check(H100, 0);
    guest["host"] = json!("guest");
    scale(&mut guest["gb_per_s"], 0.5);
    nodes[0]["results"].as_array_mut().unwrap().push(guest);
    let mut no_driver = node(9, Vec::new());
    no_driver["error"] = json!({ "message": "no OpenCL driver" });
    let files = fleet(&nodes[..1], "all/n00.json")
        .file("all/two.json", format!("{}\n{}", nodes[1], nodes[2]))
        .file("all/windows.json", utf16(&nodes[3].to_string()))
        .file("all/job.err", "not read")
        .file("all/n09.json", no_driver.to_string())
        .file("all/x.json", r#"{"schema": 1, "tool": "devinfo", "results": []}"#)
        .file("all/y.json", "srun: error");
    let outcome = names(files, &["guest 0:0 slow", "n09 failed", "x failed", "y failed"]);
    outcome.prints("devinfo wrote it").prints("not JSON").prints("no OpenCL driver");
    assert_eq!(outcome.json()["models"][0]["cards"], 5);
    run("fleet absent.json").go().exits(2).complains("cannot read absent.json");
    run("fleet all").file("all/a.txt", "").go().exits(2).complains("holds no .json file");
}
