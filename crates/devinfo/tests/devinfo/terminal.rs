//! What `devinfo` shows on a terminal.

use std::fs;

use testkit::{Driver, Run, repository, snapshot};

use super::run;

fn h200() -> String {
    fs::read_to_string(repository("crates/devinfo/tests/saved/h200.json")).unwrap()
}

#[test]
fn the_views_of_a_saved_result_look_as_they_did() {
    let views = [
        ("summary", ""),
        ("all", "--all"),
        ("list", "--list"),
        ("require", "--require cl_khr_fp16 --require global_mem_size>=200GB"),
    ];
    for (name, flags) in views {
        snapshot("devinfo", name, || run(&format!("show a.json {flags}")).file("a.json", h200()));
    }
    let changed = h200().replace("cl_khr_fp64", "cl_khr_new").replace("H200", "H201");
    snapshot("devinfo", "diff", || {
        run("diff a.json b.json").file("a.json", h200()).file("b.json", &changed)
    });
}

#[test]
fn every_live_view_fits_80_columns() {
    let commands = [
        ("", 0),
        ("--all", 0),
        ("--raw", 0),
        ("--list", 0),
        ("-d cpu --prop extensions", 0),
        ("--require extensions=none", 1),
        ("diff cpu oclgrind", 1),
        ("doctor", 0),
        ("kernel k.cl -D a_name_that_is_long_enough_to_push_the_log_past_the_edge=1", 0),
    ];
    let source = "kernel void a_kernel_whose_name_is_wider_than_its_column(global int *p) \
                  { *p = a_name_that_is_long_enough_to_push_the_log_past_the_edge; }";
    for (args, code) in commands {
        let run = run(args).cpu_and_simulator().file("k.cl", source);
        run.terminal(80).go().exits(code).fits(80);
    }
    // Most compilers quote the line at fault, but those of PoCL and Rusticl do not.
    let log = format!("__part0__:1:80: error: undeclared identifier\n{source}\n{:>80}\n", "^");
    let failing =
        || run("kernel k.cl").file("k.cl", source).file("log", &log).faults("log-from log");
    failing().go().exits(1).prints("^");
    let folded = failing().terminal(80).go();
    folded.exits(1).fits(80).prints("k.cl:1:80:");
    folded.ensure(!folded.stdout.contains('^'), "the caret would point at the wrong word");
}

#[test]
fn a_fix_that_takes_several_lines_can_be_pasted() {
    let broken = |run: Run| run.drivers(&[Driver::Faulty, Driver::Pocl]).faults("driver crash");
    let doctor = broken(run("doctor")).terminal(80).go();
    let list = broken(run("--list")).terminal(80).go();
    for (outcome, shown) in [(&doctor, &doctor.stdout), (&list, &list.stderr)] {
        outcome.exits(0).fits(80);
        let (_, from_fix) = shown.split_once("fix: unset OCL_ICD_FILENAMES").unwrap();
        let fix = from_fix.split("\n\n").next().unwrap().trim_end();
        outcome.ensure(fix.contains('\n'), "the fix should be too long for one line");
        let script = format!("clinfo -l && exit 9; unset OCL_ICD_FILENAMES{fix} && clinfo -l");
        let pasted = broken(Run::new("sh", "-c").arg(script).env("TMPDIR", ".")).go();
        pasted.exits(0).prints("Portable Computing Language");
    }
}
