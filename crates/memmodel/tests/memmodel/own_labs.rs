//! A teacher's lab: writing it, verifying it, and the mistakes that its `lab.toml` may have.

use std::fs;

use tempfile::TempDir;
use testkit::{Outcome, Run, json};

use crate::run;

/// What `new` writes, in a folder that outlives one run.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        run("new").arg(lab.path("")).go().exits(0).prints("memmodel verify");
        lab
    }

    fn path(&self, file: &str) -> std::path::PathBuf {
        self.0.path().join("my blur").join(file).components().collect()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn edit(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(old), "{old}");
        fs::write(self.path(file), text.replacen(old, new, 1)).unwrap();
        self
    }

    fn run(&self, command: &str) -> Run {
        run(command).arg(self.path(""))
    }

    fn check(&self, answer: &str) -> Outcome {
        self.run("check --no-timing").arg("k.cl").file("k.cl", answer).go()
    }
}

#[test]
fn a_new_lab_works_with_every_command() {
    let lab = Lab::new();
    lab.run("verify")
        .go()
        .exits(0)
        .prints("the starter fails, and the solution passes")
        .complains("my blur' FILE`");
    let mut started = lab.run("start").start();
    started.finish().exits(0).prints("handout.md");
    assert_eq!(started.read("my blur.cl"), lab.read("starter.cl"));
    assert_eq!(lab.run("solution").go().stdout, lab.read("solution.cl"));
    lab.run("trace").go().exits(0).prints("Goal met");
    let variants = &lab.run("run --json").go().exits(0).result()["variants"];
    let loaded =
        [0, 1].map(|n| json!([variants[n]["name"], variants[n]["totals"]["global_load"]["bytes"]]));
    assert_eq!(loaded, [json!(["reference", 12000]), json!(["solution", 4128])]);

    lab.edit("lab.toml", "tiling", "my own words")
        .run("new")
        .go()
        .exits(2)
        .complains("exists already");
    assert!(lab.read("lab.toml").contains("my own words"));
}

#[test]
fn a_private_solution_is_not_needed_and_floats_have_a_tolerance() {
    let lab = Lab::new();
    let solution = lab.read("solution.cl");
    lab.check("#include \"solution.cl\"").exits(1).prints("build_error").complains("first error");
    lab.edit("lab.toml", "[[goal]]", "[[step]]\nname = 'tiled'\nfile = 'solution.cl'\n[[goal]]");
    fs::remove_file(lab.path("solution.cl")).unwrap();
    lab.run("solution").go().exits(2).complains("has no solution.cl");
    lab.run("verify").go().exits(0).prints("nothing shows that the goals can be met");
    let nearly = solution.replace("/ 3;", "/ 3.0003f;");
    lab.check(&nearly).exits(1).prints("wrong_result").complains("next: work out the first wrong");
    lab.edit("lab.toml", "1e-5", "1e-3").check(&nearly).exits(0).prints("Score: 7 of 7");
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn verify_names_what_is_wrong_with_a_lab() {
    let verify = |file, old, new| Lab::new().edit(file, old, new).run("verify").go();
    let lax = Lab::new();
    lax.edit("lab.toml", "6000 ", "60000").edit("lab.toml", "at_most = 0.5", "at_most = 1");
    lax.run("verify")
        .go()
        .exits(1)
        .prints("The starter passes")
        .complains("next: give lab.toml a goal");
    verify("lab.toml", "6000 ", "60")
        .exits(1)
        .prints("The solution does not pass")
        .complains("loosen");
    verify("reference.cl", "min(i + 1, n - 1)", "i + 1")
        .exits(1)
        .prints("The reference has a fault");
    verify("reference.cl", "/ 3", "/ three")
        .exits(2)
        .complains("reference.cl:6")
        .complains("three");
    verify("lab.toml", "out = 1000,", "out = 999,")
        .exits(1)
        .prints("The reference has a fault")
        .prints("out[999]");
    verify("lab.toml", "entry = \"blur", "entry = \"blurr")
        .exits(2)
        .complains("lab.toml:4: reference.cl has no kernel");
}

#[test]
fn a_faulty_lab_is_not_blamed_on_a_student() {
    let lab = Lab::new();
    let outcome =
        lab.edit("reference.cl", "min(i + 1, n - 1)", "i + 1").check(&lab.read("solution.cl"));
    outcome.exits(1).complains("nothing can be judged").complains("memmodel verify");
    assert!(!outcome.stdout.contains("k.cl"));
}

#[test]
fn a_reference_may_have_structs_headers_and_local_arguments() {
    let lab = Lab::new();
    let head = "#include \"pair.h\"\nkernel void swap(global Pair *pairs, local int *spare)";
    let reference =
        format!("{head} {{ global Pair *p = pairs + get_global_id(0); p->a += p->b; }}");
    let manifest = "name = 'pairs'\nentry = 'swap'\noutputs = ['pairs']\n[[case]]\nglobal = [64]\nargs.spare = 64";
    let header = "typedef struct { float a; char b; } Pair;";
    for (file, text) in [("lab.toml", manifest), ("reference.cl", &reference), ("pair.h", header)] {
        fs::write(lab.path(file), text).unwrap();
    }
    fs::remove_file(lab.path("solution.cl")).unwrap();
    let check = lab.run("check --no-timing").arg("a.cl").arg("b.cl").file("pair.h", header);
    let outcome = check.file("a.cl", &reference).file("b.cl", reference.replace("+=", "-=")).go();
    outcome.exits(1).prints("a.cl: passed").prints("b.cl: failed (wrong_result)");
    lab.edit("lab.toml", "spare", "spear").run("verify").go().exits(2).complains("lab.toml:6: ");
}

/// The timer launches again whenever it doubts the device's clock. Here the clock goes wrong at the
/// very last launch, whose output is judged.
#[test]
fn a_kernel_that_adds_to_its_output_is_judged_by_one_launch() {
    let reference = "kernel void add(global uint *sum, int rounds) {
        uint x = sum[0];
        for (int k = 0; k < rounds; k++) x = x * x + k;
        sum[0] += x | 1;
    }";
    // A launch this long gets the fewest samples, so that both runs make as many launches.
    let manifest = "name = 'add'\nentry = 'add'\noutputs = ['sum']
        case = [{ global = [1], args.rounds = 1 }]
        timed.cpu = { global = [1], args.rounds = 60_000_000 }";
    let run_lab = || {
        let run = run("run lab --json").file("lab/lab.toml", manifest);
        run.file("lab/reference.cl", reference).file("lab/starter.cl", "")
    };
    let sound = run_lab().faults("trace-counts").go();
    let is_launch = |line: &&String| line.starts_with("called clEnqueueNDRangeKernel");
    let launches = sound.exits(0).fired.iter().filter(is_launch).count();
    assert!(launches > 5, "{sound:?}");

    // `faults` would insist that this fires, and it does so only if the last launch is timed.
    let outcome = run_lab()
        .env("FAULTS", format!("timer 42 {}", launches - 1))
        .env("OPENCL_LAYERS", testkit::faultcl())
        .go();
    assert!(outcome.exits(0).result()["variants"][0]["time_s"].as_f64() > Some(0.0));
}

#[test]
fn arguments_keep_every_digit() {
    let lab = Lab::new();
    lab.edit("reference.cl", "int n", "ulong n").edit(
        "lab.toml",
        "n = 1000 }",
        "n = 18446744073709551615 }",
    );
    lab.edit("lab.toml", "6000", "100000000000000000000").run("start").go().exits(0);
    let beyond = lab.edit("lab.toml", "551615", "551616").run("start").go();
    beyond.exits(2).complains("'18446744073709551616' is not a whole number from 0");
}

#[test]
fn a_mistake_in_the_manifest_gets_its_line_and_its_cause() {
    for (old, new, line, cause) in [
        ("tolerance", "tolerence", 6, "unknown field `tolerence`"),
        ("at_most", "atmost", 31, "unknown field `atmost`"),
        ("[timed.cpu]", "[timed.cup]", 22, "unknown field `cup`"),
        ("local = [256]", "locals = [256]", 12, "unknown field `locals`"),
        ("points = 4", "points = \"four\"", 7, "points takes a number, and no string"),
        ("points = 4", "points = nan", 7, "a finite number"),
        ("points = 4", "smallest_group = 0", 7, "smallest_group takes a whole number above zero"),
        ("entry = \"blur\"", "entry = 3", 4, "entry takes a string, and no integer"),
        ("entry = \"blur\"", "", 1, "missing field `entry`"),
        ("measure = ", "# ", 28, "missing field `measure`"),
        ("[\"out\"]", "\"out\"", 5, "outputs takes an array, and no string"),
        ("[[goal]]", "[goal]", 28, "goal takes an array, and no table"),
        ("[timed.cpu]", "[[timed.cpu]]", 22, "cpu takes a table, and no array"),
        ("points = 4", "points = true", 7, "points takes a number, and no boolean"),
        ("points = 4", "ranges = 3", 7, "ranges takes a table, and no integer"),
        ("[1024]", "[-1024]", 11, "global takes a whole number above zero"),
        ("[1024]", "[1024.0]", 11, "global takes a whole number, and no float"),
        ("[1024]", "[0x1_0000_0000_0000_0000]", 11, "too large for global"),
        ("[1024]", "[1, 1, 1, 1]", 11, "one to three"),
        ("n = 1000 }", "n = 1e999 }", 14, "too large for n"),
        ("points = 4", "points = -4", 7, "zero or above"),
        ("points = 4", "points = = 4", 7, ""),
        ("my blur", "../blur", 2, "a lab's name"),
        ("[\"out\"]", "[]", 5, "without an output"),
        ("[\"out\"]", "[\"output\"]", 5, "no parameter output; it has out, in, n"),
        ("[\"out\"]", "[\"in\"]", 5, "no kernel can write to __global const float *in"),
        ("[1024]", "[1000]", 11, "does not divide"),
        ("[1024]", "[0]", 11, "above zero"),
        ("in = 1000", "inn = 1000", 14, "no parameter inn"),
        ("in = 1000", "in = true", 14, "no boolean"),
        ("in = 1000", "in = \"@lost.npy\"", 14, "lost.npy"),
        ("in = 1000", "in = \"transpose(out, 7)\"", 14, "whole rows of 7"),
        (", n = 1000", ", n = 0.5", 14, "not a whole number"),
        (", n = 1000", "", 10, "no value for int n"),
        ("global_load.bytes", "global_loads.bytes", 30, "global_load, global_store"),
        ("global_load.bytes", "global_load.byte", 30, "requests, bytes"),
        ("at_most = 6000", "", 30, "needs at_most or at_least"),
        ("points = 4", "smallest_group = 512", 7, "power of two"),
    ] {
        let outcome = Lab::new().edit("lab.toml", old, new).run("start").drivers(&[]).go();
        outcome.exits(2).complains(&format!("lab.toml:{line}: ")).complains(cause);
    }
    run("start .").go().exits(2).complains("lab.toml is missing");
}

#[test]
fn a_printed_command_gives_a_shell_the_path_as_it_is() {
    let folder = "it's $HOME `id` \\";
    let new = run("new").drivers(&[]).arg(format!("{folder}/blur"));
    let parent = new.path(folder);
    std::fs::create_dir(&parent).unwrap();
    let mut made = new.start();
    made.finish().exits(0);
    let lab = parent.join("blur");
    let outcome = run("start").arg(&lab).drivers(&[]).go();
    let first_line = outcome.exits(0).stdout.lines().next().unwrap();
    let (_, words) = first_line.split_once("memmodel check ").unwrap();
    let script = format!("printf '%s\\n' {words}");
    let printed = std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
    assert_eq!(String::from_utf8(printed).unwrap(), format!("{}\nblur.cl\n", lab.display()));
}
