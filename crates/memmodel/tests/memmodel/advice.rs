//! The findings of `memmodel trace` that go by waste: each cause is named once, with its own cure.

use testkit::Value;

use crate::trace::run;

/// No time is predicted for a GPU with so many banks.
const UNTIMED: &str = "--banks 64";

fn findings(flags: &str, source: &str) -> Vec<Value> {
    let outcome = run(&format!("trace k.cl --json {flags}")).file("k.cl", source).go();
    outcome.exits(0).result()["kernels"][0]["findings"].as_array().unwrap().clone()
}

/// Its only finding, which has this code and these words, and no gain.
fn only(flags: &str, source: &str, code: &str, words: &str) -> Value {
    let found = findings(flags, source);
    assert_eq!(Vec::from_iter(found.iter().map(|own| &own["code"])), [code], "{found:#?}");
    assert!(found[0]["message"].as_str().unwrap().contains(words), "{found:#?}");
    assert_eq!(found[0]["gain"], Value::Null);
    found[0].clone()
}

fn none(flags: &str, source: &str) {
    assert_eq!(findings(flags, source), [Value::Null; 0]);
}

/// A kernel of `out` and `in`, with the item's id in `i`.
fn of_floats(body: &str) -> String {
    format!(
        "kernel void k(global float *out, global const float *in) {{\nint i = get_global_id(0);\n{body}\n}}"
    )
}

#[test]
fn idle_lanes_come_from_tiny_groups_or_from_one_busy_item() {
    let scale = of_floats("out[i] = 2 * in[i];");
    only(
        "--local 1",
        &scale,
        "idle_lanes",
        "leaves 31 of a warp's 32 lanes idle. Use groups of 256",
    );
    none("--local 32", &scale);
    let loader = of_floats(
        "local float tile[256];
        if (i == 0) for (int k = 0; k < 256; k++) tile[k] = in[k];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[255 - i];",
    );
    let found = only(&format!("--global 256 {UNTIMED}"), &loader, "idle_lanes", "only 1 of");
    assert_eq!(found["line"], 4);
    none("", &of_floats("if (get_local_id(0) == 0) out[i] = in[i];"));
}

#[test]
fn a_sum_in_global_memory_is_told_from_work_that_items_share_there() {
    let flags = format!("--global 512 --arg in=16384 {UNTIMED}");
    let sum = of_floats("for (int k = 0; k < 32; k++) out[i] += in[512 * k + i];");
    let found =
        only(&flags, &sum, "sum_in_global", "since out may alias in. Sum in a private variable");
    assert_eq!(found["buffer"], "out");
    none(&flags, &sum.replace("*out", "*restrict out"));
    let shared = "for (int k = 1; k < 32; k++) {
            float next = out[i ^ k];
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[i] = next + 1;
            barrier(CLK_GLOBAL_MEM_FENCE);
        }";
    none(&flags, &of_floats(shared));
}

#[test]
fn a_naive_product_loads_the_same_data_again_and_a_look_up_does_not() {
    let product = "kernel void k(global float *c, global const float *a, global const float *b) {
        int x = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int k = 0; k < 64; k++) sum += a[64 * y + k] * b[64 * k + x];
        c[64 * y + x] = sum;
    }";
    let found = only("--global 64,64", product, "reloaded", "64 times");
    assert_eq!(found["buffers"].as_array().unwrap().len(), 2);
    let look_up = of_floats(
        "uint at = i;
        float sum = 0;
        for (int k = 0; k < 32; k++) sum += in[(at = at * at * 2654435761u + i + k) >> 27];
        out[i] = sum;",
    );
    none(UNTIMED, &look_up);
}

#[test]
fn ragged_rows_go_to_warps_and_are_not_sorted() {
    let rows = "int start(uint row) { return row * LENGTH + (row * 2654435761u >> 16) % LENGTH; }\n"
        .to_string()
        + &of_floats(
            "float sum = 0; for (int k = start(i); k < start(i + 1); k++) sum += in[k]; out[i] = sum;",
        );
    let flags = |length: u32| format!("-D LENGTH={length} --global 256 --arg in=66000 {UNTIMED}");
    only(&flags(17), &rows, "scattered", "Give each row to a warp, which pays once");
    only(&flags(200), &rows, "scattered", "Give each row to a warp. (in)");
}

#[test]
fn a_walk_down_a_column_is_padded_and_a_short_stride_is_no_struct() {
    let column = of_floats(
        "local float tile[16 * W];
        for (int k = 0; k < W; k++) tile[16 * k + i] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int k = 0; k < 16; k++) sum += tile[W * i + k] * k;
        out[i] = sum;",
    );
    only("--global 16 -D W=16", &column, "bank_conflict", "16 words apart. Pad each row");
    none("--global 16 -D W=17", &column);
    let second_row = of_floats(
        "local float tile[2][64];
        tile[1][2 * i] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[1][62 - 2 * i];",
    );
    let found = only("--global 32", &second_row, "bank_conflict", "neighbours are 2 words apart");
    assert_eq!(found["other_lines"].as_array().unwrap().len(), 1);
}

#[test]
fn a_struct_that_is_used_whole_is_left_alone_and_a_wide_vector_is_split() {
    let points = "typedef struct { float x, y; } Point;
        kernel void k(global float *out, global const Point *in) {
            int i = get_global_id(0);
            out[i] = in[i].x * in[i].y;
        }";
    none("", points);
    only("", &points.replace(".y;", ".x;"), "struct_field", "one field of an 8-byte struct");
    let wide = of_floats("out[i] = 0.5f * in[i];").replace("float ", "float16 ");
    let found = only("--global 512", &wide, "strided", "Use vectors of 16 bytes at most");
    assert_eq!(found["buffers"], testkit::json!(["in", "out"]));
}

#[test]
fn a_stencil_cannot_be_aligned_and_a_rare_request_is_not_quoted_as_typical() {
    let stencil = "float sum = in[i];\nsum += in[i + 1];\nsum += in[i + 2];\nsum += in[i + 3];\nout[i] = sum;";
    none("--arg in=4099", &of_floats(stencil));
    let mostly_shifted = of_floats("out[i] = in[(i + 1) * (i < 32 ? 64 : 1)];");
    only("--arg in=4097", &mostly_shifted, "misaligned", "touches 5 where 4 would do");
    none("--global 32768", &of_floats("out[i] = in[i] + (i < 32 ? in[32 * i] : 0);"));
}

#[test]
fn a_spilled_array_and_a_hot_counter_are_found_with_no_waste_in_any_request() {
    let spill = of_floats(
        "float own[SIZE];
        for (int k = 0; k < SIZE; k++) own[k] = in[i] + k;
        out[i] = own[(int)(8 * in[0])];",
    );
    let flags = format!("--global 256 -D SIZE=64 {UNTIMED}");
    only(&flags, &spill, "private_array", "256 B for each item. Index it by constants");
    only(&format!("{flags} --local 64"), &spill, "private_array", "Keep it in local memory");
    let hot = "kernel void k(global int *n) { if (get_local_id(0) % 32 == 0) atomic_inc(n); }";
    only("", hot, "contended_atomic", "a group comes to each address 8 times");
}

#[test]
fn a_tile_of_sums_with_constant_bounds_stays_in_registers() {
    let tile = of_floats(
        "float sums[32] = {0};
        for (int step = 0; step < 8 * in[0]; step++)
            for (int k = 0; k < 32; k++) sums[k] = mad(in[step], k, sums[k]);
        for (int c = 0; c < 8; c++)
            for (int r = 0; r < 4; r++)
                if (r < 4 * in[1] && c < 8 * in[2]) out[(4 * c + r) * 256 + i] = sums[4 * c + r];",
    );
    let found = findings(&format!("--global 256 --arg out=8192 {UNTIMED}"), &tile);
    assert!(found.iter().all(|own| own["code"] != "private_array"), "{found:#?}");
}

#[test]
fn conflicts_of_two_kinds_in_one_array_are_one_finding() {
    let source = of_floats(
        "local float tile[1024];
        for (int k = 0; k < 4; k++) tile[4 * i + k] = in[i];
        for (int k = 128; k < 1024; k += 32) tile[k + i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[32 * i];",
    );
    let found = only("--global 32", &source, "bank_conflict", "32-way");
    assert_eq!(found["other_lines"][0]["line"], 4);
}
