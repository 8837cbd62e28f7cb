//! `--dump`: what it writes, and what it refuses to replace.

use clcore::files::NpyFile;
use testkit::Run;

use crate::launch::{npy, time};

/// An array that a run wrote.
pub struct Dumped {
    /// Its shape and its members, as in `[2, 3] x:<f4*1@0`.
    pub form: String,
    pub bytes: Vec<u8>,
}

/// The files of these `names` in the folder `d`, after a run that passes.
pub fn dumped<const N: usize>(run: Run, names: [&str; N]) -> [Dumped; N] {
    let folder = run.path("d");
    let mut running = run.arg("--dump").arg("d").start();
    running.finish().exits(0);
    names.map(|name| {
        let file = NpyFile::open(&folder.join(format!("{name}.npy"))).unwrap();
        let mut bytes = vec![0; file.data_bytes() as usize];
        file.read(0, &mut bytes).unwrap();
        let members = file.members().iter().map(|member| match member.name.as_str() {
            "" => format!(" {}", member.code),
            name => format!(" {name}:{}*{}@{}", member.code, member.count, member.offset),
        });
        Dumped { form: format!("{:?}{}", file.shape(), members.collect::<String>()), bytes }
    })
}

#[test]
fn each_buffer_is_written_in_its_own_type_after_one_launch() {
    let kernel = "
        typedef uint key;
        typedef struct { uchar tag; float3 at; key k[2]; } body;
        typedef struct { short s; struct { float f; } inner; } nested;
        __kernel void k(__global int *m, __global const half *h, __global float3 *v,
                        __global key *keys, __global body *b, __global nested *n) {
            m[4] += 100;
            b[1].k[1] = 77;
        }";
    let matrix = npy("'<i4'", "(2, 3)", &[1, 2, 3, 4, 5, 6].map(i32::to_le_bytes).concat());
    let run = time(kernel, "--global 1 --arg m=@m.npy --arg b=2 --arg v=5").file("m.npy", matrix);
    let all = dumped(run, ["m", "h", "v", "keys", "b", "n"]);
    let forms = [
        "[2, 3] <i4",
        "[1] <f2",
        "[5, 4] <f4",
        "[1] <u4",
        "[2] tag:|u1*1@0 at:<f4*3@16 k:<u4*2@32",
        "[1] f0:<i2*1@0 f1:<f4*1@4",
    ];
    assert_eq!(all.each_ref().map(|one| one.form.as_str()), forms);
    assert_eq!(all[0].bytes, [1, 2, 3, 4, 105, 6].map(i32::to_le_bytes).concat());
    assert_eq!(all[4].bytes[48 + 36..][..4], 77_u32.to_le_bytes());
}

const KERNELS: &str = "
    __kernel void one(__global char *x) { *x = 1; }
    __kernel void two(__global char *x) { *x = 2; }";

#[test]
fn each_variant_has_a_folder_and_replaces_an_earlier_array() {
    let run =
        time(KERNELS, "--global 1 --entry one,two").file("d/1/x.npy", npy("'|i1'", "()", &[9]));
    assert_eq!(dumped(run, ["1/x", "2/x"]).map(|one| one.bytes), [[1], [2]]);
}

#[test]
fn neither_an_input_nor_another_kind_of_file_is_replaced() {
    let array = npy("'|i1'", "(1,)", &[9]);
    let cases = [
        ("--dump d --arg x=@./d/x.npy", &array[..], "this run reads it"),
        ("--dump d", b"notes", "something other than an array"),
        ("--dump d/x.npy", b"notes", "cannot make the folder"),
    ];
    for (flags, contents, complaint) in cases {
        let run =
            time(KERNELS, &format!("--global 1 --entry one {flags}")).file("d/x.npy", contents);
        let path = run.path("d/x.npy");
        let mut running = run.start();
        running.finish().exits(2).complains(complaint);
        assert_eq!(std::fs::read(path).unwrap(), contents);
    }
    let both = crate::run("time k.cl --entry one --dump d --device all").file("k.cl", KERNELS);
    both.cpu_and_simulator().go().exits(2).complains("one device's results");
}
