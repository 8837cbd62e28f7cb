//! `stridebench` on real drivers, sound and faulty.

use testkit::{Driver, Run, json, property, shared::Subject};

use crate::common::{BINARY, SWEEPS, number, run, yields_no_figure};

testkit::shared_tests!(Subject {
    name: "stridebench",
    binary: BINARY,
    short_run: "--strides 2 --size 128KiB",
    late_call: "clFinish",
    is_right: |result| {
        let point = &result["sweeps"]["stride"][0];
        let size = result["methods"]["stride"]["size_bytes"].as_u64().unwrap();
        let shrank_openly = size == 128 << 10 || result["notes"].to_string().contains("shrinking");
        point["useful_bytes"] == size / 8 * 12
            && (1e-6..1e3).contains(&number(point, "gb_per_s"))
            && shrank_openly
    },
});

fn rows(text: &str) -> Vec<Vec<f64>> {
    let data =
        text.lines().map(|line| line.split('#').next().unwrap()).filter(|line| !line.is_empty());
    data.map(|line| line.split_whitespace().map(|cell| cell.parse().unwrap()).collect()).collect()
}

fn saved(name: &str) -> String {
    std::fs::read_to_string(testkit::repository(&format!(
        "crates/stridebench/tests/saved/{name}.json"
    )))
    .unwrap()
}

#[test]
fn piped_output_is_comments_and_rows_that_gnuplot_reads() {
    let outcome = run("--size 1.2 --strides 1,2,8-10").go();
    outcome
        .exits(0)
        .prints("# Platform 0: ")
        .prints("\n# Using device: ")
        .prints("\n# stride time GB/sec\n");
    let rows = rows(&outcome.stdout);
    assert_eq!(rows.iter().map(|row| row[0]).collect::<Vec<_>>(), [1.0, 2.0, 8.0, 9.0, 10.0]);
    for row in rows {
        let useful = 12.0 * (300_000.0 / row[0]).ceil();
        assert!((useful / row[1] / 1e9 / row[2] - 1.0).abs() < 2e-3, "{row:?}");
    }
    let stats = "stats 'all.dat' index 4 using 1:3 nooutput; print STATS_records";
    let all = run("show h200.json").file("h200.json", saved("h200")).go().stdout;
    Run::new("gnuplot", "-e").arg(stats).file("all.dat", all).go().exits(0).complains("73");
}

#[test]
fn classic_prints_the_total_of_twenty_launches_and_saves_one() {
    let document = run("--classic --strides 1,32 --json").go();
    let result = document.exits(0).result();
    let point = &result["sweeps"]["stride"][1];
    assert_eq!(
        json!([result["timer"], point["useful_bytes"], result["methods"]["stride"]["size_bytes"]]),
        json!(["host", 12_000_000, 128_000_000])
    );
    let shown = rows(&run("show c.json").file("c.json", &document.stdout).go().stdout);
    assert!((shown[1][1] / number(point, "time_s") - 20.0).abs() < 0.02);
    run("--classic --strides 1").faults("idle classic 7").go().exits(1).complains("did nothing");
    run("--classic").drivers(&[Driver::Simulator]).go().exits(3).complains("stride is skipped");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn every_sweep_is_right_on_every_driver() {
    for (driver, size) in
        [(Driver::Pocl, "--size 100kB"), (Driver::Rusticl, "--size 100kB"), (Driver::Simulator, "")]
    {
        let all = run(&format!("all --json --strides 1,3,32 {size}")).drivers(&[driver]);
        let result = all.go().exits(0).result();
        let sweeps = result["sweeps"].as_object().unwrap();
        assert_eq!(sweeps.keys().collect::<Vec<_>>(), SWEEPS);
        assert_eq!(
            ["stream", "offset", "banks"].map(|name| sweeps[name].as_array().unwrap().len()),
            [8, 33, 34]
        );
        // Rusticl's timer did not work yet.
        if result["device"]["driver"].as_str().unwrap().starts_with("22.") {
            assert_eq!([&result["timer"], &result["methods"]["banks"]["timer"]], ["host"; 2]);
        }
        assert_eq!(result["methods"]["transfer"]["timer"], "host");
        let size = number(&result["methods"]["stream"], "size_bytes");
        let arrays: Vec<_> = sweeps["stream"]
            .as_array()
            .unwrap()
            .iter()
            .map(|p| number(p, "useful_bytes") / size)
            .collect();
        assert_eq!(arrays, [1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 2.0, 2.0]);
    }
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn every_size_of_element_is_checked_under_every_kernel() {
    for (element, bytes) in [
        ("char", 1),
        ("short", 2),
        ("char2", 2),
        ("int2", 8),
        ("double", 8),
        ("float4", 16),
        ("long4", 32),
        ("double16", 128),
    ] {
        for (kernel, arrays) in [("add", 3), ("read", 1), ("write", 1)] {
            let args =
                format!("--json --size 4KiB --strides 1,3,17 --type {element} --kernel {kernel}");
            let point = &run(&args).drivers(&[Driver::Simulator]).go().exits(0).result()["sweeps"]
                ["stride"][1];
            assert_eq!(point["useful_bytes"], (4096u64 / bytes).div_ceil(3) * bytes * arrays);
        }
    }
    run("offset --size 64KiB --type char --kernel read").go().exits(0);
    run("--size 64KiB --strides 1,5000,1000000 --type double8 --kernel write").go().exits(0);
}

#[test]
fn wrong_data_anywhere_yields_no_figure() {
    let cases = [
        ("--strides 1", "stuck add 16383"),
        ("--strides 2", "stuck add 1001"),
        ("--strides 4 --kernel read", "stuck fill 7"),
        ("--strides 1", "alias 2"),
        ("--strides 1", "wrap 32768"),
        ("stream", "stuck triad 5"),
        ("offset", "stuck add 0"),
        ("cache", "stuck fill 16000"),
        ("latency", "stuck link 16"),
        ("transfer", "stuck fill 99"),
    ];
    for (args, fault) in cases {
        yields_no_figure(&format!("{args} --size 64KiB"), fault, "wrong data");
    }
}

#[test]
fn kernels_that_do_nothing_yield_no_figure() {
    let timed = ["add", "dot", "add", "cache", "chase", "banks", "audit"];
    for (sweep, kernel) in SWEEPS.into_iter().zip(timed) {
        for fault in ["idle * 1+".into(), format!("idle {kernel} 2+")] {
            let outcome = run(&format!("{sweep} --size 64KiB")).faults(&fault).go();
            assert_eq!(rows(&outcome.exits(1).stdout).len(), 0);
        }
    }
}

#[test]
fn a_bad_timer_gives_way_to_the_host_and_says_so() {
    for fault in
        ["timer zero", "timer backwards", "timer 42", "timer 0.024", "timer 2", "timer 0.5"]
    {
        let outcome = run("--strides 1 --size 4 --json").faults(fault).go();
        assert_eq!(
            outcome.exits(0).complains("the host's clock is used").result()["timer"],
            "host"
        );
    }
}

#[test]
fn an_error_after_the_arrays_are_filled_is_a_fault_and_shrinks_nothing() {
    for code in [-5, -36, -9999, -4242] {
        let outcome = run("--strides 1,2 --size 1")
            .faults(&format!("error clEnqueueReadBuffer 3 {code}"))
            .go();
        outcome.exits(3).complains(&format!("({code})"));
        outcome.ensure(!outcome.stderr.contains("shrinking"), "it shrank");
    }
}

#[test]
fn a_size_that_shrinks_into_the_caches_is_no_measure_of_memory() {
    let outcome = run("--strides 1 --size 256MiB --json").faults("refuse create 7000000 -4").go();
    let result = outcome.exits(3).complains("not measured: stride of main memory").result();
    assert_eq!(result["sweeps"]["stride"][0]["cached"], true);
}

#[test]
fn a_refused_size_shrinks_and_a_lasting_error_is_fatal() {
    for when in ["create 7000000 -4", "launch 7000000 -4", "finish 7000000 -36"] {
        let outcome = run("--strides 1 --size 8MiB --json").faults(&format!("refuse {when}")).go();
        assert_eq!(
            outcome.exits(0).complains("shrinking to 2 MiB").result()["methods"]["stride"]["size_bytes"],
            2 << 20
        );
    }
    let broken = run("--size 1").faults("error clFinish 1+ -5").go();
    broken.exits(3).ensure(!broken.stderr.contains("shrinking"), "it failed before any array");
    run("--size 1")
        .faults("refuse finish 1 -5")
        .go()
        .exits(3)
        .complains("shrinking")
        .complains("watchdog");
    run("--size 1")
        .faults("refuse create 1 -4; crash-after-refusal")
        .go()
        .exits(3)
        .complains("SIGSEGV");
    run("--strides 1 --size 1TB")
        .faults(&property(0x101F, &4_000_000u64.to_ne_bytes()))
        .go()
        .exits(0)
        .complains("there is room for");
}

#[test]
fn a_devices_limits_skip_a_sweep_or_shape_it() {
    let result = run("banks --json")
        .faults(&property(0x1023, &1024u64.to_ne_bytes()))
        .go()
        .exits(3)
        .result();
    assert!(result["skipped"]["banks"].as_str().unwrap().contains("local memory"));
    run("--type double --size 1")
        .faults(&property(0x1030, b"\0"))
        .go()
        .exits(3)
        .complains("cl_khr_fp64");
    let single =
        run("all --strides 1 --size 16KiB --json").faults("group-limit 1").go().exits(0).result();
    assert_eq!(single["sweeps"]["stream"][0]["shape"]["group_size"], 1);
}

#[test]
fn written_data_cannot_be_compressed_as_a_ramp() {
    for args in ["--kernel write", "--kernel add"] {
        let fired = run(&format!("--strides 1 --size 64KiB {args}")).faults("inspect *").go().fired;
        assert!(
            fired.iter().all(|line| line["inspect ".len()..].parse::<u32>().unwrap() > 1000),
            "{fired:?}"
        );
    }
}

#[test]
fn a_small_footprint_is_not_passed_off_as_memory() {
    run("stream --size 64KiB").go().exits(0).prints("cached").prints("The memory's peak: unclear");
}

#[test]
fn an_interrupt_prints_what_was_measured() {
    let outcome =
        run("all --size 1 --strides 1-3").start().signal_after("stdout", "GB/sec", "INT").finish();
    outcome.exits(130).prints("\n3 ").prints("# Findings");
}

#[test]
fn senseless_requests_are_refused() {
    let cases = [
        ("--strides 1-4000000000", "--strides"),
        ("--strides 0", "--strides"),
        ("--size 1kB", "--size"),
        ("--type float3", "--type"),
        ("--kernel copy", "--kernel"),
        ("--classic --size 1", "cannot be used"),
        ("--classic --strides 33", "up to 32"),
        ("stream --strides 1", "does not apply"),
        ("--svg no/such/x.svg", "cannot write"),
        ("--svg /dev/full", "cannot write"),
        ("plot a.json", "--svg"),
        ("compare a.json", "NEW is missing"),
    ];
    cases.iter().for_each(|(args, complaint)| {
        _ = run(args).drivers(&[]).go().exits(2).complains(complaint)
    });
    run("plot a.json --svg a.json")
        .file("a.json", saved("h200"))
        .go()
        .exits(2)
        .complains("would be lost");
}

#[test]
fn csv_and_svg_keep_names_as_text() {
    let mut running = run("--size 1 --strides 1,2 --csv --svg out.svg")
        .faults(&property(0x102B, b"=<b>&\"\x1b"))
        .start();
    let outcome = running.finish();
    let lines: Vec<_> = outcome.exits(0).stdout.lines().collect();
    assert!(
        lines.len() == 3 && lines[1].starts_with("0:0,\"'=<b>&\"\"\\u{1b}\",stride,1,"),
        "{lines:?}"
    );
    assert!(running.read("out.svg").contains("=&lt;b&gt;&amp;&quot;\\u{1b}"));
}

#[test]
fn a_live_run_fits_a_terminal_and_closes_with_its_summary() {
    let outcome = run("all --size 16KiB --strides 1-3").terminal(80).go();
    outcome.exits(0).fits(80).prints("latency (ns)").prints("\nstream: The memory's peak: unclear");
    let summary = outcome.stdout.split("\nSummary of 0:0").nth(1).unwrap();
    assert!(SWEEPS.iter().all(|sweep| summary.contains(&format!("\n{sweep} "))), "{summary}");
    let alone = run("--size 16KiB --strides 1 --summary").go();
    assert!(alone.exits(0).stdout.starts_with("Summary of 0:0"), "{}", alone.stdout);
    alone.complains("next: ").ensure(!alone.stdout.contains("next: "), "a pipe gets only results");
}

#[test]
fn a_failure_that_is_not_about_size_shrinks_nothing_and_spoils_only_its_own_rows() {
    let outcome =
        run("all --strides 1 --size 256KiB --json").faults("error clCreateKernel 2 -59").go();
    let result =
        outcome.exits(3).ensure(!outcome.stderr.contains("shrinking"), "it shrank").result();
    assert!(result["skipped"]["stride"].as_str().unwrap().contains("-59"), "{result}");
    assert_eq!(result["sweeps"].as_object().unwrap().keys().collect::<Vec<_>>(), SWEEPS[1..]);

    let outcome =
        run("transfer --size 256KiB --json").faults("error clEnqueueMapBuffer 1+ -5").go();
    let result = outcome.exits(3).complains("rows for to_host pinned are missing").result();
    assert_eq!(result["methods"]["transfer"]["size_bytes"], 256 << 10);
    let points = result["sweeps"]["transfer"].as_array().unwrap();
    assert_eq!(points.iter().filter(|point| point["memory"] == "pageable").count(), 8);
    assert_eq!(points.len(), 9);
}

#[test]
fn a_busy_device_is_said_to_be_before_the_first_point_and_yields_only_rough_figures() {
    let outcome = run("--strides 1,2 --size 64KiB --json").faults("timer zero; turns").go();
    let result = outcome.exits(0).complains("seems busy").complains("run this again").result();
    assert_eq!(result["methods"]["stride"]["busy"], true);
    let cost = &result["findings"][1];
    assert!(cost["code"] == "unclear" && cost["rough"].to_string().contains("GB/s"), "{cost}");
    let cut_short = run("--size 64KiB").faults("timer zero; turns; crash clCreateBuffer 2").go();
    cut_short.exits(3).complains("seems busy");
}

/// A scalar load would measure a cache that ordinary loads never use.
#[test]
fn the_chase_uses_vector_loads_on_amd() {
    let source =
        ["clcore/random.cl", "stridebench/tally.cl", "stridebench/latency.cl"].map(|name| {
            std::fs::read_to_string(testkit::repository(&format!("kernels/{name}"))).unwrap()
        });
    // Without AMD's libraries, the id must be spelt as their header does it.
    let id = "#define get_global_id(axis) __builtin_amdgcn_workitem_id_x()\n";
    for chip in ["gfx1030", "gfx90a"] {
        let flags = format!("-target amdgcn-amd-amdhsa -mcpu={chip} -nogpulib -O3 -S -o - k.cl");
        let clang = Run::new(&testkit::clang(), &format!("{flags} -DLAUNCHES=0 -DTOTAL=32"));
        let outcome = clang.file("k.cl", id.to_string() + &source.concat()).go();
        let chase = outcome.exits(0).stdout.split("\nchase:").nth(1).unwrap();
        assert!(chase.matches("global_load_dword").count() >= 16, "{chase}");
    }
}
