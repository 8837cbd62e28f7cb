//! How `scripts/test` installs packages, on a made-up system whose programs only write to a log.

use std::{env, fs, os::unix::fs::PermissionsExt};

use testkit::{Outcome, Run, repository};

/// Its lists are empty until they are updated, and it lacks the package `$LACKING`.
const PROGRAMS: [(&str, &str); 5] = [
    (
        "apt-get",
        r#"echo "apt-get $*" >>"$LOG"
           for word; do [ "$word" != "$LACKING" ] || exit 100; done"#,
    ),
    (
        "apt-cache",
        r#"[ -n "$ALL_INSTALLED" ] || grep -q update "$LOG" || exit 0
           printf '%s\n' clang-19 clang-tidy-14 clang-22 clang-13 clang-17 clang-23"#,
    ),
    ("dpkg-query", r#"[ -n "$ALL_INSTALLED" ] && echo installed"#),
    ("sudo", r#"exec "$@""#),
    ("cargo", r#"echo "cargo $*" >>"$LOG""#),
];

/// How the script ended, and the log.
fn script_with(variable: &str, value: &str) -> (Outcome, String) {
    let mut run = Run::new(repository("scripts/test").to_str().unwrap(), "").file("log", "");
    for (name, body) in PROGRAMS {
        run = run.file(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(run.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", run.path("").display(), env::var("PATH").unwrap());
    let log = run.path("log");
    let mut running = run.env("PATH", path).env("LOG", log).env(variable, value).start();
    (running.finish(), running.read("log"))
}

/// One test, since a program cannot start while another thread's child has its file open.
#[test]
fn it_installs_what_is_missing_or_stops_with_the_name() {
    let (bare, log) = script_with("LACKING", "oclgrind");
    bare.exits(0).complains("pocl-opencl-icd").complains("Installing clang-17 clang-22 with");
    assert!(log.contains("cargo test") && log.matches("update").count() == 1, "{log}");

    for package in ["clinfo", "clang-22"] {
        let (stopped, log) = script_with("LACKING", package);
        stopped.exits(1).complains(&format!("error: could not install {package}\nhint:"));
        assert!(!log.contains("cargo"), "{log}");
    }

    let (ready, log) = script_with("ALL_INSTALLED", "yes");
    ready.exits(0);
    assert!(log.starts_with("cargo test"), "{log}");
}
