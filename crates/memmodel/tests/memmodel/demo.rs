//! The classic demo, and `explain`.

use testkit::Driver;

use crate::{run, solution};

#[test]
fn the_demo_prints_sixteen_to_a_row_and_passes() {
    let outcome = run("").go();
    outcome
        .exits(0)
        .prints("\n  1   2   3   4   5   6   7   8   9  10  11  12  13  14  15  16\n")
        .prints("10 14 18");
    assert!(outcome.stdout.ends_with(" -1676\n\nPassed!\n"));
    outcome.complains("next: `memmodel explain 70` follows");
    let wide = run("--width 320 --json").go().exits(0).result();
    assert_eq!(
        [&wide["output"][63], &wide["output"][64], &wide["output"][319]],
        [70, -266, 320 + 257 + 258 + 259]
    );
    assert_eq!(wide["output"], wide["expected"]);
    for args in [
        "--width 100",
        "--width 0",
        "--width 99999999999",
        "explain 256",
        "check nolab x.cl",
        "--kernel /dev/zero",
        "--kernel lost.cl",
    ] {
        run(args).drivers(&[]).go().exits(2);
    }
}

#[test]
fn without_a_device_the_demo_says_what_needs_none() {
    run("").drivers(&[]).go().exits(3).complains("next: `memmodel trace FILE.cl` and the labs");
}

#[test]
fn the_demo_runs_a_users_kernel_behind_a_preamble() {
    let demo = |args: &str| {
        run(args)
            .file("k.cl", solution("spaces").replace("k < 4", "k < TERMS"))
            .file("p.h", "#define TERMS N")
    };
    demo("--kernel k.cl -D N=4 --preamble p.h")
        .go()
        .exits(0)
        .complains("--preamble p.h` seeks races");
    let wrong = demo("--kernel k.cl -D TERMS=3").go();
    wrong.exits(1).complains("next: `memmodel check spaces k.cl --define TERMS=3`");
    assert!(wrong.stdout.ends_with("\nFailed\n"));
    demo("--kernel k.cl").go().exits(1).prints("k.cl:20:").complains("compiler's first error");
}

#[test]
fn explain_shows_what_the_device_recorded() {
    let outcome = run("explain 127").drivers(&[Driver::Simulator]).go();
    outcome
        .exits(0)
        .prints("[63] = 128 [0] = 65")
        .prints("128 + 65 + 66 + 67 = 326")
        .prints("= -326")
        .prints("32 KiB here");
}
