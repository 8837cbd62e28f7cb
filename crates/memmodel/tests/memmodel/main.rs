//! `memmodel` on real drivers.

mod advice;
mod answers;
mod check;
mod class;
mod class_exports;
mod demo;
mod dump;
mod failed_calls;
mod images;
mod includes;
mod labs;
mod launch;
mod launch_files;
mod litmus;
mod outputs;
mod own_labs;
mod played;
mod references;
mod slow_kernel;
mod sparse_drivers;
mod terminal;
mod time;
mod time_defaults;
mod time_program;
mod trace;
mod trace_baseline;
mod trace_gpu;
mod trace_program;
mod trace_time;
mod unchecked;
mod vary;

use testkit::{Run, Value, repository, shared::Subject};

const BINARY: &str = env!("CARGO_BIN_EXE_memmodel");

testkit::shared_tests!(Subject {
    name: "memmodel",
    binary: BINARY,
    short_run: "",
    late_call: "clFinish",
    is_right: |result| result["passed"] == true
        && result["output"][0] == 10
        && result["output"][255] == -1676,
});

fn run(args: &str) -> Run {
    Run::new(BINARY, args)
}

/// One of a built-in lab's kernels.
fn kernel(lab: &str, file: &str) -> String {
    std::fs::read_to_string(repository(&format!("kernels/memmodel/{lab}/{file}.cl"))).unwrap()
}

fn solution(lab: &str) -> String {
    kernel(lab, "solution")
}

/// The solution of `spaces`, with `statement` at the end of its kernel.
fn and_then(statement: &str) -> String {
    format!("{}{statement}\n}}\n", solution("spaces").trim_end().trim_end_matches('}'))
}

/// The fault that makes a device's buffers hold 1 MiB, so that what is timed on it is quick.
fn small_buffers() -> String {
    const CL_DEVICE_MAX_MEM_ALLOC_SIZE: u32 = 0x1010;
    testkit::property(CL_DEVICE_MAX_MEM_ALLOC_SIZE, &(1_u64 << 20).to_ne_bytes())
}

/// Marks these answers in one run, which tries out the lab only once. There is no driver.
fn check(lab: &str, sources: &[String]) -> Run {
    let with_file = |run: Run, (n, text)| run.file(&format!("{n}.cl"), text).arg(format!("{n}.cl"));
    sources.iter().enumerate().fold(run(&format!("check {lab} --json")).drivers(&[]), with_file)
}

/// The results of a `check` in which some answer fails.
fn rows(check: Run) -> Vec<Value> {
    check.go().exits(1).result()["files"].as_array().unwrap().clone()
}

/// Of each of `rows`, the values of these keys.
fn columns<const N: usize>(rows: &[Value], keys: [&str; N]) -> Value {
    rows.iter().map(|row| Value::from_iter(keys.map(|key| row[key].clone()))).collect()
}

/// Leaves on the `PATH` only these programs, and those among the run's own files.
fn with_only(run: Run, programs: &[&str]) -> Run {
    for program in programs {
        std::os::unix::fs::symlink(format!("/usr/bin/{program}"), run.path(program)).unwrap();
    }
    let folder = run.path("");
    run.env("PATH", folder)
}
