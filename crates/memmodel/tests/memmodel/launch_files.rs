//! Launch files, and several variants in `time` and `trace`.

use testkit::{Run, Value, json};

use crate::{run, small_buffers};

const KERNELS: &str = "
#define I get_global_id(0)
#define COPY(type) (__global const type *in, __global type *out) { out[I] = in[I] * FACTOR; }
__attribute__((reqd_work_group_size(64, 1, 1))) __kernel void g64 COPY(float)
__attribute__((reqd_work_group_size(256, 1, 1))) __kernel void g256 COPY(float)
__kernel void wide COPY(float4)
__kernel void ids(__global int *out, int more) { out[I] = FACTOR * I + more; }
";

/// The launch file lies in a folder, beside its kernel.
fn with_file(command: &str, keys: &str) -> Run {
    let run = run(command);
    std::fs::create_dir_all(run.path("in/headers")).unwrap();
    let run = run.file("in/k.cl", KERNELS).file("in/a.toml", keys);
    if command.starts_with("time") { run.faults(&small_buffers()) } else { run.drivers(&[]) }
}

fn each(all: &Value, key: &str) -> Value {
    all.as_array().unwrap().iter().map(|own| own[key].clone()).collect()
}

#[test]
fn each_variant_has_its_own_grid() {
    let wide = "file = 'k.cl'\nentry = 'wide'\nglobal = [1024]\nlocal = [32]";
    let go = |command: &str| {
        let words = "in/a.toml in/k.cl in/k.cl --entry wide,g64,g256 -D FACTOR=2 --json";
        with_file(&format!("{command} {words}"), wide).go().exits(0).result()
    };
    let timed = &go("time --same")["variants"];
    let grid = |global: u64, local: u64| json!({"global": [global], "local": [local]});
    assert_eq!(each(timed, "grid"), json!([grid(1024, 32), grid(4096, 64), grid(4096, 256)]));
    assert_eq!(each(timed, "same_output"), json!([true, true, true]));
    let traced = &go("trace")["kernels"];
    assert_eq!(each(traced, "groups"), json!([32, 64, 16]));
    assert_eq!(each(traced, "variant"), json!(["in/a.toml:wide", "in/k.cl:g64", "in/k.cl:g256"]));
}

#[test]
fn a_launch_file_gives_all_of_a_launch_and_flags_override_it() {
    let keys = "\u{feff}file = 'k.cl'\r\nentry = 'ids'\r\noptions = '-DFACTOR=2 -I headers'\r\n\
                global = ['2*FACTOR']\r\nlocal = [2]\r\noffset = [3]\r\n[args]\r\nmore = 100\r\n";
    for command in ["time", "trace"] {
        for (flags, items, last) in
            [("", 7, [110, 112]), ("-D FACTOR=1 --global 6 --arg more=0", 9, [7, 8])]
        {
            let folder = tempfile::tempdir().unwrap();
            let run = with_file(&format!("{command} in/a.toml {flags} --dump"), keys);
            run.arg(folder.path()).go().exits(0);
            let bytes = std::fs::read(folder.path().join("out.npy")).unwrap();
            assert!(String::from_utf8_lossy(&bytes).contains(&format!("({items},")));
            assert!(bytes.ends_with(&last.map(i32::to_ne_bytes).concat()), "{command} {flags}");
        }
    }
}

#[test]
fn a_launch_file_s_argument_goes_to_the_entries_that_have_it() {
    let keys = "file = 'k.cl'\noptions = '-DFACTOR=2'\nargs.more = 1\nargs.in = 4096";
    for command in ["time", "trace"] {
        let go = |entries| with_file(&format!("{command} in/a.toml --entry {entries}"), keys).go();
        go("ids,g64").exits(0);
        go("g64,g256").exits(2).complains("a.toml:3: arg more: no parameter has that name");
    }
}

#[test]
fn a_mistake_in_a_launch_file_gets_its_line() {
    for (last, complaint) in [
        ("globel = [4]", "a.toml:4: unknown field `globel`"),
        ("global = [0]", "a.toml:4: expected one to three whole numbers above zero"),
        ("global = [10]\nlocal = [4]", "a.toml:4: global 10 does not divide into groups of 4"),
        ("local = [4]\noffset = [1, 1]", "a.toml:5: a grid of 4096 cannot have the offset 1,1"),
        ("args.in = '@none.npy'", "a.toml:4: in: cannot read in/none.npy"),
        ("args.inn = 4", "a.toml:4: arg inn: no parameter has that name"),
    ] {
        let keys = format!("file = 'k.cl'\nentry = 'wide'\noptions = '-DFACTOR'\n{last}");
        with_file("trace in/a.toml", &keys).go().exits(2).complains(complaint);
    }
    with_file("trace in/a.toml", "\nfile = 'no.cl'")
        .go()
        .exits(2)
        .complains("a.toml:2: cannot read");
    with_file("trace in/a.toml", "entry = 'wide'").go().exits(2).complains("names its source");
}

#[test]
fn a_macro_with_two_values_is_refused() {
    for words in ["trace in/k.cl -D X=8 -D X=16", "trace in/k.cl --options -DX=8 -D X=16"] {
        with_file(words, "").go().exits(2).complains("--vary X=8,16");
    }
}
