//! Each lab: its solution, its starter, typical wrong answers, and a right one written differently.

use testkit::{Driver, Run, Value};

const BINARY: &str = env!("CARGO_BIN_EXE_memmodel");

/// A change to the worked solution, the verdicts that it may get, and words that must be said.
struct Mistake(&'static str, &'static str, &'static str, &'static str);

/// The linker that PoCL needs, without the Oclgrind that lives beside it.
fn without_oclgrind(run: Run) -> Run {
    std::os::unix::fs::symlink("/usr/bin/ld", run.path("ld")).unwrap();
    let folder = run.path("");
    run.env("PATH", folder)
}

fn rows(run: Run, sources: &[String]) -> Vec<Value> {
    let with_files = sources
        .iter()
        .enumerate()
        .fold(run, |run, (n, text)| run.file(&format!("{n}.cl"), text).arg(format!("{n}.cl")));
    with_files.go().exits(1).result()["files"].as_array().unwrap().clone()
}

fn examine(lab: &str, different: &str, mistakes: &[Mistake]) {
    let run = |args: String| Run::new(BINARY, &args);
    let solution = run(format!("solution {lab}")).go().stdout;
    let mut started = run(format!("start {lab}")).start();
    started.finish().exits(0);
    let mut sources = vec![started.read(&format!("{lab}.cl")), solution.clone(), different.into()];
    let check = || run(format!("check {lab} --json"));

    // One thread is the device on which a race is most likely to pass.
    let alone = rows(without_oclgrind(check()).env("POCL_MAX_PTHREAD_COUNT", "1"), &sources[..2]);
    // Rusticl's work-groups are too small for the classic demo.
    let second = if lab == "spaces" { Driver::Oclgrind } else { Driver::Rusticl };
    let other = rows(without_oclgrind(check()).drivers(&[second]), &sources[..2]);
    for pair in [alone, other] {
        assert!(pair[0]["passed"] == false && pair[0]["verdict"] != "build_error", "{}", pair[0]);
        assert!(
            pair[1]["passed"] == true
                && pair[1]["message"].as_str().unwrap().contains("races were not checked"),
            "{}",
            pair[1]
        );
    }

    for Mistake(right, wrong, ..) in mistakes {
        assert!(solution.contains(right), "{right}");
        sources.push(solution.replacen(right, wrong, 1));
    }
    let found = rows(check(), &sources);
    assert_eq!(found[0]["passed"], false);
    found[1..3]
        .iter()
        .for_each(|row| assert!(row["passed"] == true && row["races_checked"] == true, "{row}"));
    for (row, Mistake(_, wrong, verdicts, words)) in found[3..].iter().zip(mistakes) {
        assert!(
            verdicts.contains(row["verdict"].as_str().unwrap()) && row.to_string().contains(words),
            "{wrong}: {row}"
        );
    }

    // The kernels of `run` are clean under Oclgrind, but for the two starters that race on purpose.
    let driver =
        if ["barrier", "histogram"].contains(&lab) { Driver::Pocl } else { Driver::Oclgrind };
    let variants =
        run(format!("run {lab} --json")).drivers(&[driver]).go().exits(0).result()["variants"]
            .clone();
    assert!(
        variants
            .as_array()
            .unwrap()
            .iter()
            .all(|v| v["time_s"].is_number() != v["fault"].is_object()),
        "{variants}"
    );
}

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

#[test]
fn spaces() {
    let different = "constant short signs[2] = {1, -1};
        kernel void MemoryModel(global int *restrict o, global int *v) {
            local int t[67];
            uint l = get_local_id(0), g = get_group_id(0);
            t[l] = v[g * 64 + l];
            if (l < 3) t[64 + l] = v[g * 64 + l];
            barrier(CLK_LOCAL_MEM_FENCE);
            o[g * 64 + l] = (t[l] + t[l + 1] + t[l + 2] + t[l + 3]) * signs[g & 1] * (g & 2 ? 2 : 1);
        }";
    examine(
        "spaces",
        different,
        &[
            Mistake(BARRIER, "", "wrong_result", "a missing barrier"),
            Mistake(
                "(slot + k) % GROUP_SIZE",
                "min(slot + k, (size_t)63)",
                "wrong_result",
                "the group's edge",
            ),
            Mistake("out[get_global_id(0)]", "out[slot]", "wrong_result", "only the first group"),
            Mistake("in[get_global_id(0)]", "in[slot]", "wrong_result", "only the first group"),
            Mistake(
                "in[get_global_id(0)]",
                "get_global_id(0) + 1",
                "wrong_result",
                "\"cause\":null",
            ),
            Mistake(
                "out[get_global_id(0)]",
                "if (slot != 9) out[get_global_id(0)]",
                "wrong_result",
                "local id 9): expected",
            ),
        ],
    );
}

#[test]
fn barrier() {
    let different = "kernel void reverse(global int *out, global const int *in) {
            local int t[GROUP_SIZE];
            t[get_local_size(0) - 1 - get_local_id(0)] = in[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            out[get_global_id(0)] = t[get_local_id(0)];
        }";
    examine(
        "barrier",
        different,
        &[
            Mistake(
                BARRIER,
                "mem_fence(CLK_LOCAL_MEM_FENCE);",
                "wrong_result",
                "a missing barrier",
            ),
            Mistake(BARRIER, "barrier(CLK_GLOBAL_MEM_FENCE);", "race", "4.cl:14"),
            Mistake(
                BARRIER,
                "work_group_barrier(CLK_GLOBAL_MEM_FENCE);",
                "race",
                "CLK_LOCAL_MEM_FENCE",
            ),
            Mistake(
                "shared[GROUP_SIZE - 1 - slot]",
                "in[get_global_id(0) + GROUP_SIZE - 1 - 2 * slot]",
                "incomplete",
                "local memory",
            ),
            Mistake(
                "GROUP_SIZE - 1 - slot",
                "GROUP_SIZE - slot",
                "wrong_result",
                "outside any buffer",
            ),
        ],
    );
}

#[test]
fn reduce() {
    let different = "kernel void reduce(global int *sums, global const int *in, const uint n) {
            local int t[GROUP_SIZE];
            uint l = get_local_id(0);
            t[l] = get_global_id(0) < n ? in[get_global_id(0)] : 0;
            for (uint d = 1; d < GROUP_SIZE; d <<= 1) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (l % (2 * d) == 0) t[l] += t[l + d];
            }
            if (!l) sums[get_group_id(0)] = t[0];
        }";
    examine(
        "reduce",
        different,
        &[
            Mistake("i < n ? in[i] : 0", "in[i]", "wrong_result", "sums[2] (group 2)"),
            Mistake("active > 0", "active > 1", "wrong_result", "3 of 3"),
            Mistake(
                BARRIER,
                "if (slot < 2 * active) barrier(CLK_LOCAL_MEM_FENCE);",
                "divergent_barrier",
                "only some",
            ),
            Mistake("sums[get_group_id(0)]", "sums[0]", "wrong_result", "only the first group"),
        ],
    );
}

#[test]
fn coalesce() {
    let different =
        "kernel void scale(global int *out, global int *who, global const int *in, int n) {
            for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
                out[i] = 1 + in[i] * 3;
                who[i] = get_global_id(0);
            }
        }";
    examine(
        "coalesce",
        different,
        &[
            Mistake("k < 32", "k < 31", "wrong_result", "never written"),
            Mistake("i < n", "i <= n", "out_of_bounds", "out[2500]"),
            Mistake("first + k * width", "item * 32 + k", "incomplete", "not coalesced"),
            Mistake("visitor[i] = item;", "", "incomplete", "no work-item has the id"),
            Mistake(
                "visitor[i] = item;",
                "visitor[i] = i;",
                "incomplete",
                "no work-item has the id",
            ),
            Mistake("visitor[i] = item;", "visitor[i] = k;", "incomplete", "over 64 times"),
        ],
    );
}

#[test]
fn transpose() {
    let different = "kernel void transpose(global int *out, global const int *in, int w, int h) {
            local int t[32 * 32];
            int x0 = get_group_id(0) * 32, y0 = get_group_id(1) * 32, a = get_local_id(0);
            for (int b = get_local_id(1); b < 32; b += get_local_size(1))
                t[a * 32 + (a ^ b)] = x0 + a < w && y0 + b < h ? in[(y0 + b) * w + x0 + a] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int b = get_local_id(1); b < 32; b += get_local_size(1))
                if (y0 + a < h && x0 + b < w) out[(x0 + b) * h + y0 + a] = t[b * 32 + (a ^ b)];
        }";
    examine(
        "transpose",
        different,
        &[
            Mistake(BARRIER, "", "wrong_result", "a missing barrier"),
            Mistake(
                "= tile[column][row]",
                "= tile[row][column]",
                "wrong_result",
                "row 0, column 1",
            ),
            Mistake(
                "if (top + column < height && left + row < width)",
                "",
                "out_of_bounds",
                "outside the buffer",
            ),
        ],
    );
}

#[test]
fn constant() {
    let different =
        "kernel void convolve(global int *out, global const int *in, constant int *f, int n) {
            int i = get_global_id(0), sum = 0;
            if (i >= n) return;
            for (int j = max(i - 4, 0); j <= min(i + 4, n - 1); j++) sum += f[j - i + 4] * in[j];
            out[i] = sum;
        }";
    examine(
        "constant",
        different,
        &[
            Mistake(
                "source >= 0 && source < n ? in[source] : 0",
                "in[clamp(source, 0, n - 1)]",
                "wrong_result",
                "the array's ends",
            ),
            Mistake(
                "    // The tile is longer",
                "if (i >= n) return; //",
                "divergent_barrier",
                "only some",
            ),
            Mistake("source >= 0 &&", "at >= RADIUS &&", "wrong_result", "the group's edge"),
            Mistake(
                "__constant int *filter",
                "__global int *filter",
                "wrong_signature",
                "__constant int *filter",
            ),
        ],
    );
}

#[test]
fn histogram() {
    let different = "kernel void histogram(volatile global uint *bins, global const int *in, int n) {
            local uint t[256];
            if (get_local_id(0) == 0) for (int b = 0; b < 256; b++) t[b] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) atomic_add(t + in[i], 1);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0) for (int b = 0; b < 256; b++) if (t[b]) atomic_add(bins + b, t[b]);
        }";
    examine(
        "histogram",
        different,
        &[
            Mistake("atomic_inc(&own[in[i]])", "own[in[i]]++", "race wrong_result", "3.cl:12"),
            Mistake(
                "atomic_add(&bins[bin], own[bin])",
                "bins[bin] = own[bin]",
                "wrong_result",
                "a race",
            ),
            Mistake(
                "bin += get_local_size(0))\n        atomic_add",
                "bin += BINS)\n        atomic_add",
                "wrong_result",
                "bins[128]",
            ),
            Mistake("own[bin] = 0;", ";", "wrong_result uninitialised", "never set"),
        ],
    );
}
