//! Describing a launch: parameters of every kind, headers, and what is refused. The kernels print
//! what they were given.

use std::fs;

use testkit::{Driver, Run};

use crate::{BINARY, small_buffers};

/// On a device whose buffers hold 1 MiB, so that the copy is quick.
pub fn time(kernel: &str, flags: &str) -> Run {
    Run::new(BINARY, &format!("time k.cl {flags}")).file("k.cl", kernel).faults(&small_buffers())
}

pub fn npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    npy_in_order(descr, "False", shape, data)
}

fn npy_in_order(descr: &str, is_fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descr}, 'fortran_order': {is_fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), data].concat()
}

#[test]
fn values_of_every_kind_arrive() {
    let kernel = r#"
        typedef ushort count;
        struct pair { char tag; float weight; };
        __kernel void k(char a, count b, ulong c, double d, int3 e, float2 f, struct pair g,
                        struct pair h, __constant short *table) {
            printf("%d %d %d %.2f %d %.1f %d %.1f %d %.1f %d\n", a, b, c == ULONG_MAX, d, e.z, f.y,
                   g.tag, g.weight, h.tag, h.weight, table[2]);
        }"#;
    let flags = "--global 1 --arg a=-128 --arg b=0xFFFF --arg c=18446744073709551615 --arg d=0.25 \
                 --arg e=1,2,3 --arg f=4.5 --arg g=7,8.5 --arg h=@h.npy --arg table=@t.npy";
    let members = "[('tag', '|i1'), ('', '|V3'), ('weight', '<f4')]";
    let pair = npy(members, "()", &[[9, 0, 0, 0], 1.5_f32.to_le_bytes()].concat());
    let table = npy("'<i2'", "(3,)", &[1, 0, 2, 0, 44, 1]);
    let outcome = time(kernel, flags).file("h.npy", pair).file("t.npy", table).go();
    outcome.exits(0).complains("-128 65535 1 0.25 3 4.5 7 8.5 9 1.5 300\n");
}

#[test]
fn arrays_arrive_in_any_order_and_layout() {
    let kernel = r#"
        typedef struct { short id; int at; } link;
        typedef struct { int count; link to[2]; } node;
        __kernel void k(__global node *n, __global const void *raw, __global short *m) {
            printf("%d %.1f %d %d %d\n", n->to[1].at, ((__global float *)raw)[1], m[1], m[2], m[3]);
        }"#;
    let link = "[('id', '<i2'), ('', '|V2'), ('at', '>i4')]";
    let members = format!("[('count', '<i4'), ('to', {link}, (2,))]");
    let node = npy(&members, "(1,)", &[0, 0, 0, 0, 77].map(i32::to_be_bytes).concat());
    let floats = npy("'<f4'", "(2,)", &[0.0, 2.5].map(f32::to_le_bytes).concat());
    let columns = [11, 21, 12, 22, 13, 23].map(i16::to_be_bytes).concat();
    let matrix = npy_in_order("'>i2'", "True", "(2, 3)", &columns);
    let run = time(kernel, "--global 1 --arg n=@n.npy --arg raw=@f.npy --arg m=@m.npy");
    let outcome = run.file("n.npy", node).file("f.npy", floats).file("m.npy", matrix).go();
    outcome.exits(0).complains("77 2.5 12 13 21\n");
}

#[test]
fn members_of_one_type_are_told_apart_by_their_names() {
    let kernel = "typedef struct { float x, y; } point; __kernel void k(__global point *p) {}";
    let with = |members| {
        time(kernel, "--global 1 --arg p=@p.npy").file("p.npy", npy(members, "(1,)", &[0; 8])).go()
    };
    with("[('y', '<f4'), ('x', '<f4')]")
        .exits(2)
        .complains("the kernel has the member y at byte 4, and p.npy has it at byte 0");
    with("[('f0', '<f4'), ('f1', '<f4')]").exits(0);
}

#[test]
fn random_data_is_harmless_in_every_member_and_the_same_in_every_run() {
    let kernel = r#"
        typedef struct { char c; float3 p; double d; int i[2]; struct { short s; } in; } Body;
        typedef __global const uint *Indices;
        #define ORDINARY(x) ((x) >= 0.5f && (x) <= 1.5f)
        __kernel void k(__global const Body *b, __global const half *h, __global float (*rows)[4],
                        Indices at) {
            int harmless = 0, sum = 0;
            for (int n = 0; n < 500; n++) {
                harmless += b[n].c >= 0 && ORDINARY(b[n].p.z) && ORDINARY(b[n].d)
                    && (uint)b[n].i[1] < 256 && (ushort)b[n].in.s < 256 && ORDINARY(rows[n][3])
                    && ORDINARY(vload_half(n, h)) && at[n] >= 1000 && at[n] < 1003;
                sum += b[n].i[1];
            }
            printf("%d harmless, varied %d, sum %d\n", harmless, sum > 50000, sum);
        }"#;
    let flags = "--global 1 --arg b=500 --arg h=500 --arg rows=500 --arg at=500:1000..1003";
    let [first, second] = [(); 2].map(|()| {
        let outcome = time(kernel, flags).go();
        outcome.exits(0).complains("500 harmless, varied 1");
        outcome.stderr.lines().find(|line| line.contains("harmless")).map(String::from)
    });
    assert_eq!(first, second);
}

#[test]
fn a_required_group_and_three_dimensions_are_kept() {
    let kernel = r#"
        __attribute__((reqd_work_group_size(2, 3, 4))) __kernel void k(__global int *out) {
            if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
                printf("%d %d %d\n", get_work_dim(), (int)get_local_size(1), (int)get_num_groups(2));
        }"#;
    time(kernel, "--global 2,3,8").go().exits(0).complains("3 3 2\n").prints("192 B");
}

#[test]
fn headers_are_found_beside_the_file_and_in_folders_with_spaces() {
    let time_on = |driver| {
        let run = Run::new(BINARY, "time --global 1").drivers(&[driver]);
        for folder in ["my kernels", "more headers"] {
            fs::create_dir(run.path(folder)).unwrap();
        }
        let kernel = "#include \"near.h\"\n\
                      __kernel void k(__global real *x) { x[0] = 1; printf(\"%d\\n\", FAR); }";
        let run = run
            .file("my kernels/k.cl", kernel)
            .file("my kernels/near.h", "#include <far.h>\ntypedef short real;\n")
            .file("near.h", "#error this is not the header beside the file\n")
            .file("more headers/far.h", "#define FAR 4242\n");
        run.arg("my kernels/k.cl").arg("-I").arg("more headers")
    };
    time_on(Driver::Pocl).go().exits(0).complains("4242").prints("sizes, 2 B");
    // Oclgrind understands quotation marks. The PoCL that plays it may not, so it builds nothing.
    let asked = time_on(Driver::Simulator).faults("trace-options; error clBuildProgram 1+ -5").go();
    assert!(asked.fired.iter().any(|line| line.contains("/more headers\"")), "{:?}", asked.fired);
}

#[test]
fn options_and_preambles_reach_the_compiler_in_order() {
    let kernel = r#"
        #include "far.h"
        __kernel void k(__global second *x) {
            printf("%d %d %d %d %s\n", __OPENCL_C_VERSION__, (int)sizeof *x, FAR, SUM, WORDS);
        }"#;
    let options = r#"-cl-std=CL3.0 -D FIRST=short -I 'my headers' "-DSUM=1 + 2" '-DWORDS="a  b"'"#;
    let run = time(kernel, "--global 1 --preamble a.h --preamble b.h --options").arg(options);
    let run = run.file("a.h", "typedef FIRST first;").file("b.h", "typedef first second;");
    run.file("my headers/far.h", "#define FAR 42").go().exits(0).complains("300 2 42 3 a  b\n");
}

#[test]
fn code_that_was_pasted_from_a_web_page_runs() {
    let kernel = "__kernel\u{A0}void k()\n{\n\u{A0} \u{200B}printf(\"%d %d\\n\",\u{2003}\u{2212}7, \
                  (int)sizeof \"\u{A0}\");\n}";
    time(kernel, "--global 1").go().exits(0).complains("-7 3\n");
    let answer = crate::solution("spaces").replace("  ", "\u{A0} ");
    crate::check("spaces", &[answer]).go().exits(0);
}

#[test]
fn a_launch_that_cannot_be_names_its_cause_and_its_cure() {
    let kernel = "
        __kernel void a(__global float *x, __constant int *c, __local int *tile, uint n) {}
        __kernel void b(read_only image2d_t picture) {}";
    let whole = "--entry a --arg tile=4 --arg n=1";
    let cases = [
        (String::new(), 2, "several kernels; give --entry one of a, b"),
        ("--entry c".into(), 2, "--entry c: no kernel has that name"),
        ("--entry b --arg picture=64".into(), 2, "picture (image2d_t): its size is WxH"),
        (format!("{whole} --arg x=64:float4"), 2, "only an image has a format"),
        (format!("{whole} --options -cl-nonsense"), 2, "does not take '-cl-nonsense'"),
        ("--entry a".into(), 2, "add --arg tile=COUNT --arg n=VALUE"),
        ("--entry a --arg m=1".into(), 2, "--arg m: no parameter has that name; choose from x, c"),
        ("--entry a --arg tile=4 --arg n=-1".into(), 2, "'-1' is not a whole number from 0"),
        (format!("{whole} --global 1000"), 2, "does not divide into groups of 256"),
        (format!("{whole} --arg x=0"), 2, "count of elements, at least 1"),
        (format!("{whole} --arg c=8:5..5"), 2, "5..5 holds no value"),
        (format!("{whole} --arg x=@d.npy"), 2, "d.npy holds float64, and not float32"),
        (format!("{whole} --arg x=1000000"), 3, "the buffer x would take 3.815 MiB"),
        (format!("{whole} --global 65536 --local 65536"), 3, "give a smaller --local"),
        ("--entry a --arg tile=99999999 --arg n=1".into(), 3, "local memory would take"),
    ];
    for (flags, code, complaint) in cases {
        let run = time(kernel, &flags).file("d.npy", npy("'<f8'", "(1,)", &[0; 8]));
        run.go().exits(code).complains(complaint);
    }
    let without_a_compiler = [
        ("--arg x=@lost.npy", "cannot read lost.npy"),
        ("--arg x=@k.cl", "k.cl is not a .npy file"),
        ("--arg x", "expected NAME=VALUE"),
        ("--arg x=1 --arg x=2", "--arg x is given more than once"),
        ("--global 100 --local 64", "or --global 128"),
        ("--global 1,2,3,4", "one to three"),
        ("-I nowhere", "no such folder"),
        ("--options -DA='b", "a quotation is not closed"),
        ("--options -w --options '-I'", "-I needs a value"),
        ("--same", "give several files or entries"),
    ];
    for (flags, complaint) in without_a_compiler {
        let run = Run::new(BINARY, &format!("time k.cl {flags}")).file("k.cl", kernel);
        run.drivers(&[]).go().exits(2).complains(complaint);
    }
}
