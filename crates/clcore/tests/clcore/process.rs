//! A tool as a process: its output going wrong, signals, and a second copy of it.

use std::{fs, process::Command, thread, time::Duration};

use testkit::{Driver, Run};

use crate::MIRROR;

#[test]
fn copes_with_bad_output() {
    for flags in ["", "--json"] {
        let closed = MIRROR.run(flags).closed_pipe().go();
        closed.exits(0).ensure(!closed.stderr.contains("error"), "a closed pipe must be quiet");
        let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
        MIRROR.run(flags).stdout(full).go().exits(3).complains("No space left");
    }
    // PoCL needs a cache folder; the tools themselves need no home.
    let homeless =
        MIRROR.run("--json").env("HOME", "/proc/none").env("XDG_CACHE_HOME", "/proc/none");
    MIRROR.succeeds(&homeless.drivers(&[Driver::Pocl, Driver::Rusticl]).go());
}

#[test]
fn ends_cleanly_on_signals() {
    let stuck = || MIRROR.run("--json").faults(&format!("hang {} 1", MIRROR.late_call)).start();
    for signal in ["INT", "TERM", "HUP"] {
        let interrupted = stuck().signal_after("fired", "hang", signal).finish();
        assert_eq!(interrupted.exits(130).json()["error"]["message"], "interrupted");
    }
    assert_eq!(stuck().signal_after("fired", "hang", "KILL").finish().code, None);
}

#[test]
fn ends_cleanly_while_reading() {
    let run = Run::new(MIRROR.binary, "show pipe.json --json");
    let pipe = run.path("pipe.json");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let running = run.start();
    // This returns once the tool has opened the other end.
    let _writer = fs::OpenOptions::new().write(true).open(&pipe).unwrap();
    let document = running.signal_after("stdout", "", "TERM").finish().exits(130).json();
    assert_eq!(document["error"]["message"], "interrupted");
    assert_eq!(document["tool"], MIRROR.name);
}

#[test]
fn outlives_a_stop_and_nohup() {
    // The prompt holds the run at a known place, with its worker started.
    let (answers, mut keyboard) = std::io::pipe().unwrap();
    let args = format!("{} {} --json -d ask", MIRROR.binary, MIRROR.short_run);
    let asking = Run::new("nohup", &args).stdin_from(answers).start();
    let mut asking = asking.signal_after("stderr", "Which device?", "HUP");
    std::io::Write::write_all(&mut keyboard, b"0\n").unwrap();
    MIRROR.succeeds(&asking.finish());

    // The driver never answers, so only a time-out could end this run before Ctrl-C does.
    let hang = format!("hang {} 1", MIRROR.late_call);
    let stuck = MIRROR.run("--json --timeout 5").faults(&hang).start();
    let stopped = stuck.signal_after("fired", "hang", "STOP");
    thread::sleep(Duration::from_secs(6));
    let continued = stopped.signal_after("fired", "", "CONT");
    thread::sleep(Duration::from_millis(200));
    continued.signal_after("fired", "", "INT").finish().exits(130);
}

#[test]
fn outlives_its_binary() {
    // The binary is deleted before its first worker starts, as the shell has it open.
    let script = format!(
        "cp {} tool && exec 3<tool && rm tool && exec /dev/fd/3 {} --json",
        MIRROR.binary, MIRROR.short_run
    );
    MIRROR.succeeds(&Run::new("sh", "-c").arg(script).go());
}

#[test]
fn folds_what_the_driver_prints() {
    let outcome = MIRROR.run("").faults("chatter * 1").terminal(24).go();
    outcome.complains("driver says\n  \\u{1b}[31mhello\n");
}

#[test]
fn runs_twice_at_once() {
    let runs = [MIRROR.run("--json").start(), MIRROR.run("--json").start()];
    runs.into_iter().for_each(|mut running| MIRROR.succeeds(&running.finish()));
}
