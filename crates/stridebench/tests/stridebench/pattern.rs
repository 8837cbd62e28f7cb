//! `stridebench pattern`: Spatter's inputs, the bytes that are counted, and the checks.

use testkit::{Driver, Run, Value, json};

fn run(args: &str) -> Run {
    Run::new(env!("CARGO_BIN_EXE_stridebench"), &format!("pattern {args}"))
}

fn points(run: Run) -> Vec<Value> {
    run.go().exits(0).result()["sweeps"]["pattern"].as_array().unwrap().clone()
}

const SUITE: &str = r#"[
  {"pattern": "UNIFORM:8:2:NR", "delta": 1, "count": 10, "local-work-size": 1024, "nruns": 10},
  {"pattern": [5, 0, 5, 300], "kernel": "Scatter", "delta": 5, "wrap": 3, "name": "my name"},
  {"pattern": "0,1,1", "kernel": "scatter", "delta": 0, "count": 7e1},
  {"pattern-gather": "LAPLACIAN:2:1:9", "pattern-scatter": "0,0,3,1,2", "delta-scatter": 2, "kernel": "GS"},
  {"pattern-gather": "0,1", "pattern-scatter": "3,3", "delta-scatter": 0, "kernel": "GS"},
  {"pattern": "MS1:8:2,3:20,22", "pattern-gather": [7, 2], "kernel": "MultiGather"},
  {"pattern": "UNIFORM:600:1", "pattern-scatter": "UNIFORM:400:1", "pattern-size": 300, "boundary": 299,
   "kernel": "MultiScatter", "count": 3}
]"#;

/// The simulator takes a GPU's layout, and catches any stray access.
#[test]
fn every_kernel_is_counted_as_spatter_counts_it() {
    let expected = json!([
        ["gather-0", "gather", 8, 16, 10, 8 * 159, 640],
        ["my name", "scatter", 4, 5, 100, 8 * 796, 3200],
        ["scatter-2", "scatter", 3, 0, 70, 16, 1680],
        ["gs-3", "gs", 5, 1, 100, 8 * (118 + 202), 8000],
        ["gs-4", "gs", 2, 8, 100, 8 * (794 + 4), 3200],
        ["multigather-5", "multigather", 2, 8, 100, 8 * 840, 1600],
        ["multiscatter-6", "multiscatter", 300, 8, 3, 8 * 315, 7200]
    ]);
    let keys = ["name", "kernel", "length", "delta", "count", "footprint_bytes", "useful_bytes"];
    for driver in [Driver::Pocl, Driver::Simulator, Driver::Rusticl] {
        let suite = run("s.json --count 100 --json").drivers(&[driver]);
        let found = points(suite.file("s.json", SUITE));
        let rows: Vec<_> = found.iter().map(|point| keys.map(|key| point[key].clone())).collect();
        assert_eq!(json!(rows), expected);
    }
}

#[test]
fn a_result_is_shown_drawn_and_compared_like_any_other() {
    let saved = run("s.json --json").file("s.json", SUITE).go().exits(0).stdout.clone();
    let with_saved =
        |args| Run::new(env!("CARGO_BIN_EXE_stridebench"), args).file("r.json", &saved);
    with_saved("show r.json").go().exits(0).prints("\nmy_name ").prints("cached\n");
    with_saved("show r.json --svg r.svg").terminal(80).go().exits(0).fits(80).prints("my name");
    with_saved("compare r.json r.json").go().exits(0).prints("multiscatter-6");
}

fn npy(descr: &str, data: &[u8], count: usize) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({count},), }}\n");
    [b"\x93NUMPY\x01\0".as_slice(), &[header.len() as u8, 0], header.as_bytes(), data].concat()
}

#[test]
fn indices_come_from_text_or_from_numpy() {
    let files = [
        ("i.txt", b"# a remark\n7, 300\n2\n".to_vec()),
        ("pandas.csv", b",0\n0,7\n1,300\n2,2\n".to_vec()),
        ("i.npy", npy("<i2", &[7, 0, 44, 1, 2, 0], 3)),
        ("floats.npy", npy(">f8", &[7.0, 300.0, 2.0].map(f64::to_be_bytes).concat(), 3)),
    ];
    for (name, contents) in files {
        let found =
            points(run(&format!("{name} --count 1 --kernel scatter --json")).file(name, contents));
        let facts = ["name", "length", "footprint_bytes"].map(|key| &found[0][key]);
        assert_eq!(json!(facts), json!([name, 3, 8 * 301]));
    }
}

#[test]
fn only_a_large_pattern_without_reuse_is_a_memory_figure() {
    let suite = r#"[{"pattern": "UNIFORM:16:8:NR"}, {"pattern": "0,0,8,8", "delta": 16, "count": 9000000}]"#;
    let beyond_cache =
        run("--pattern 0 --json").go().result()["methods"]["pattern"]["beyond_cache_bytes"].clone();
    let count = beyond_cache.as_u64().unwrap() / 1024 + 64;
    let suite = suite.replace("9000000", &(8 * count).to_string());
    let outcome = run(&format!("s.json --count {count} --json")).file("s.json", suite).go();
    let found = &outcome.exits(0).prints("One pattern touches an element several times").result()["sweeps"]
        ["pattern"];
    assert_eq!(
        json!([0, 1].map(|n| [&found[n]["cached"], &found[n]["reuse"]])),
        json!([[false, 1.0], [true, 2.0]])
    );
}

/// The host's clock makes each launch seem to take 30 ms, so that few rows fit into one.
#[test]
fn a_long_entry_is_cut_into_launches_and_none_of_its_rows_is_lost() {
    for kernel in ["gather", "scatter"] {
        let flags =
            format!("--pattern UNIFORM:64:1 --delta 3 --count 20011 --kernel {kernel} --json");
        let point = &points(run(&flags).faults("no-profiling; slow enqueue 30"))[0];
        assert!(
            point["launches"].as_u64() >= Some(2) && point["useful_bytes"] == 8 * 64 * 20011,
            "{point}"
        );
    }
}

#[test]
fn an_entry_that_does_not_fit_is_skipped_with_its_size() {
    let suite = r#"[{"pattern": [0], "delta": 1000000, "count": 1000001, "name": "vast"}, {"pattern": [0]}]"#;
    let outcome = run("s.json --json").file("s.json", suite).go();
    let result = outcome.exits(3).complains("pattern vast").result();
    assert!(result["skipped"]["pattern vast"].as_str().unwrap().contains("needs 8 TB"), "{result}");
    assert_eq!(result["sweeps"]["pattern"][0]["name"], "gather-1");
    run("--pattern 0 --delta 281474976710656 --count 281474976710656")
        .go()
        .exits(3)
        .complains("nothing was measured");
}

#[test]
fn a_count_that_would_take_days_is_refused() {
    run("--pattern 0,1 --delta 0 --count 99999999999999")
        .go()
        .exits(3)
        .complains("give a smaller count");
}

#[test]
fn the_entries_that_a_failure_leaves_out_are_named() {
    let suite = r#"[{"pattern": [0]}, {"pattern": [0], "kernel": "scatter"}, {"pattern": [0]}]"#;
    let failing = run("s.json --json").file("s.json", suite).faults("error clCreateBuffer 5 -30");
    let result = failing.go().exits(3).result();
    assert_eq!(result["sweeps"]["pattern"][0]["name"], "gather-0");
    assert_eq!(result["skipped"]["pattern gather-2"], "the run ended at scatter-1");
}

#[test]
fn a_suite_may_come_through_a_pipe() {
    let found = points(run("/dev/stdin --json").stdin(r#"[{"pattern": [0, 9]}]"#));
    assert_eq!(found[0]["length"], 2);
}

#[test]
fn a_faulty_device_yields_no_figure() {
    for (kernel, fault) in [
        ("gather", "idle gather 1+"),
        ("gather", "stuck * 64"),
        ("scatter", "idle scatter 1+"),
        ("scatter", "idle audit_target 1+"),
        ("scatter", "stuck * 2000"),
        ("scatter --wrap 2", "idle move 1+"),
    ] {
        let outcome =
            run(&format!("--pattern UNIFORM:8:1 --json --kernel {kernel}")).faults(fault).go();
        assert_eq!(outcome.exits(1).result()["sweeps"], json!({}), "{fault}");
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (entry, complaint) in [
        (r#"{"pattern": "UNIFORM:8"}"#, "pattern: expected UNIFORM:LENGTH:STRIDE"),
        (r#"{"pattern": [1, -2]}"#, "pattern: '-2' is not a whole number"),
        (r#"{"pattern": []}"#, "pattern: expected a string, or from 1"),
        (r#"{"pattern": [0], "count": 0}"#, "count: it must be at least 1"),
        (r#"{"pattern": [0], "delta": 1.5}"#, "delta: '1.5' is not"),
        (r#"{"pattern": [0], "kernel": "gatherr"}"#, "kernel: \"gatherr\" is none of"),
        (r#"{"pattern": [0], "pattern-size": 2}"#, "pattern-size: pattern has only 1"),
        (r#"{"pattern": [0], "kernel": "gs"}"#, "pattern-gather: gs needs it"),
        (
            r#"{"pattern": [0], "pattern-gather": [1], "kernel": "multigather"}"#,
            "pattern-gather: 1 is past",
        ),
        ("7", "expected an object"),
    ] {
        let suite = format!("[{{\"pattern\": [0]}},\n\n{entry}]");
        run("s.json")
            .drivers(&[])
            .file("s.json", suite)
            .go()
            .exits(2)
            .complains(&format!("s.json:3: entry 1: {complaint}"));
    }
    for (name, contents, complaint) in [
        ("s.json", b"[{\"pattern\": [0]},\n{".to_vec(), "line 2"),
        ("i.txt", b"1\n2 x\n".to_vec(), "i.txt:2: 'x'"),
        ("i.txt", Vec::new(), "holds 0 indices"),
        ("i.xlsx", b"PK\x03\x04\0".to_vec(), "save a spreadsheet as CSV"),
        ("i.npy", npy("<c8", &[0; 8], 1), "astype('int64')"),
        ("i.npy", npy("|b1", &[1], 1), "flatnonzero"),
        ("i.npy", npy("<f4", &0.5_f32.to_le_bytes(), 1), "not a whole number"),
        ("i.npy", npy("<f4", &2e7_f32.to_le_bytes(), 1), "too large for float32"),
        ("i.npy", npy("|i1", &[0, 255], 2), "at place 1"),
        ("i.npy", npy("<i8", &[0; 15], 2), "cut short"),
    ] {
        run(name).drivers(&[]).file(name, contents).go().exits(2).complains(complaint);
    }
    for (args, complaint) in [
        ("", "needs --pattern"),
        ("--pattern 1 x", "not both"),
        ("--pattern 1 --count x", "--count: 'x'"),
        ("lost", "lost"),
    ] {
        run(args).drivers(&[]).go().exits(2).complains(complaint);
    }
}
