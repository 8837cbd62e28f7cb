//! Each lab: its solution, its starter, typical wrong answers, and a right one written differently.

use testkit::{Driver, Run, Value};

const BINARY: &str = env!("CARGO_BIN_EXE_memmodel");

/// A change to the worked solution.
struct Mistake {
    right: &'static str,
    wrong: &'static str,
    /// The verdicts that it may get, with spaces between them.
    verdicts: &'static str,
    /// What its result must say.
    words: &'static str,
}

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

    for Mistake { right, wrong, .. } in mistakes {
        assert!(solution.contains(right), "{right}");
        sources.push(solution.replacen(right, wrong, 1));
    }
    let found = rows(check(), &sources);
    assert_eq!(found[0]["passed"], false);
    found[1..3]
        .iter()
        .for_each(|row| assert!(row["passed"] == true && row["races_checked"] == true, "{row}"));
    for (row, Mistake { wrong, verdicts, words, .. }) in found[3..].iter().zip(mistakes) {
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
            Mistake {
                right: BARRIER,
                wrong: "",
                verdicts: "wrong_result",
                words: "a missing barrier",
            },
            Mistake {
                right: "(slot + k) % GROUP_SIZE",
                wrong: "min(slot + k, (size_t)63)",
                verdicts: "wrong_result",
                words: "the group's edge",
            },
            Mistake {
                right: "out[get_global_id(0)]",
                wrong: "out[slot]",
                verdicts: "wrong_result",
                words: "only the first group",
            },
            Mistake {
                right: "in[get_global_id(0)]",
                wrong: "in[slot]",
                verdicts: "wrong_result",
                words: "only the first group",
            },
            Mistake {
                right: "in[get_global_id(0)]",
                wrong: "get_global_id(0) + 1",
                verdicts: "wrong_result",
                words: "\"cause\":null",
            },
            Mistake {
                right: "out[get_global_id(0)]",
                wrong: "if (slot != 9) out[get_global_id(0)]",
                verdicts: "wrong_result",
                words: "local id 9): expected",
            },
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
            Mistake {
                right: BARRIER,
                wrong: "mem_fence(CLK_LOCAL_MEM_FENCE);",
                verdicts: "wrong_result",
                words: "a missing barrier",
            },
            Mistake {
                right: BARRIER,
                wrong: "barrier(CLK_GLOBAL_MEM_FENCE);",
                verdicts: "race",
                words: "4.cl:14",
            },
            Mistake {
                right: BARRIER,
                wrong: "work_group_barrier(CLK_GLOBAL_MEM_FENCE);",
                verdicts: "race",
                words: "CLK_LOCAL_MEM_FENCE",
            },
            Mistake {
                right: "shared[GROUP_SIZE - 1 - slot]",
                wrong: "in[get_global_id(0) + GROUP_SIZE - 1 - 2 * slot]",
                verdicts: "incomplete",
                words: "local memory",
            },
            Mistake {
                right: "GROUP_SIZE - 1 - slot",
                wrong: "GROUP_SIZE - slot",
                verdicts: "wrong_result",
                words: "outside any buffer",
            },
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
            Mistake {
                right: "i < n ? in[i] : 0",
                wrong: "in[i]",
                verdicts: "wrong_result",
                words: "sums[2] (group 2)",
            },
            Mistake {
                right: "active > 0",
                wrong: "active > 1",
                verdicts: "wrong_result",
                words: "3 of 3",
            },
            Mistake {
                right: BARRIER,
                wrong: "if (slot < 2 * active) barrier(CLK_LOCAL_MEM_FENCE);",
                verdicts: "divergent_barrier",
                words: "only some",
            },
            Mistake {
                right: "sums[get_group_id(0)]",
                wrong: "sums[0]",
                verdicts: "wrong_result",
                words: "only the first group",
            },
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
            Mistake {
                right: "k < 32",
                wrong: "k < 31",
                verdicts: "wrong_result",
                words: "never written",
            },
            Mistake {
                right: "i < n",
                wrong: "i <= n",
                verdicts: "out_of_bounds",
                words: "out[2500]",
            },
            Mistake {
                right: "first + k * width",
                wrong: "item * 32 + k",
                verdicts: "incomplete",
                words: "not coalesced",
            },
            Mistake {
                right: "visitor[i] = item;",
                wrong: "",
                verdicts: "incomplete",
                words: "no work-item has the id",
            },
            Mistake {
                right: "visitor[i] = item;",
                wrong: "visitor[i] = i;",
                verdicts: "incomplete",
                words: "no work-item has the id",
            },
            Mistake {
                right: "visitor[i] = item;",
                wrong: "visitor[i] = k;",
                verdicts: "incomplete",
                words: "over 64 times",
            },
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
            Mistake {
                right: BARRIER,
                wrong: "",
                verdicts: "wrong_result",
                words: "a missing barrier",
            },
            Mistake {
                right: "= tile[column][row]",
                wrong: "= tile[row][column]",
                verdicts: "wrong_result",
                words: "row 0, column 1",
            },
            Mistake {
                right: "if (top + column < height && left + row < width)",
                wrong: "",
                verdicts: "out_of_bounds",
                words: "outside the buffer",
            },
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
            Mistake {
                right: "source >= 0 && source < n ? in[source] : 0",
                wrong: "in[clamp(source, 0, n - 1)]",
                verdicts: "wrong_result",
                words: "the array's ends",
            },
            Mistake {
                right: "    // The tile is longer",
                wrong: "if (i >= n) return; //",
                verdicts: "divergent_barrier",
                words: "only some",
            },
            Mistake {
                right: "source >= 0 &&",
                wrong: "at >= RADIUS &&",
                verdicts: "wrong_result",
                words: "the group's edge",
            },
            Mistake {
                right: "__constant int *filter",
                wrong: "__global int *filter",
                verdicts: "wrong_signature",
                words: "__constant int *filter",
            },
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
            Mistake {
                right: "atomic_inc(&own[in[i]])",
                wrong: "own[in[i]]++",
                verdicts: "race wrong_result",
                words: "3.cl:12",
            },
            Mistake {
                right: "atomic_add(&bins[bin], own[bin])",
                wrong: "bins[bin] = own[bin]",
                verdicts: "wrong_result",
                words: "a race",
            },
            Mistake {
                right: "bin += get_local_size(0))\n        atomic_add",
                wrong: "bin += BINS)\n        atomic_add",
                verdicts: "wrong_result",
                words: "bins[128]",
            },
            Mistake {
                right: "own[bin] = 0;",
                wrong: ";",
                verdicts: "wrong_result uninitialised",
                words: "never set",
            },
        ],
    );
}
