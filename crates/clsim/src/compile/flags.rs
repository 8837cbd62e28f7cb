//! What clang is told.

use std::{
    ffi::OsString,
    path::{self, Path},
};

use super::Source;

/// `-O1` with no passes keeps every access of the source, and yet gives the tags for alias
/// analysis, which tell a struct's fields from its padding.
pub const AS_WRITTEN: &[&str] =
    &["-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers", "-g"];

pub const OPTIMISED: &[&str] = &[
    "-O2",
    "-gline-tables-only",
    "-w",
    // A GPU has no vector unit, inlines nearly everything, and calls no `memcpy` for a loop.
    "-fno-vectorize",
    "-fno-slp-vectorize",
    "-mllvm",
    "-inline-threshold=3000",
    "-mllvm",
    "-disable-loop-idiom-all",
    // Closed forms of loops need integers of over 64 bits.
    "-mllvm",
    "-replexitval=never",
    // NVIDIA's compiler unrolls a small loop by four, unless it is known to have 16 rounds at most.
    "-funroll-loops",
    "-mllvm",
    "-unroll-runtime",
    "-mllvm",
    "-unroll-allow-partial",
    "-mllvm",
    "-unroll-max-count=4",
    "-mllvm",
    "-unroll-partial-threshold=190",
    "-mllvm",
    "-unroll-max-upperbound=17",
];

/// NVIDIA's compiler unrolls larger constant loops in full than clang does, and larger ones still if
/// that may put a private array into registers. Past 64 rounds that only makes the code long, but
/// clang would hold a `#pragma unroll` in `ir` to such a limit too.
pub fn unrolling_as_a_card(ir: &str) -> Vec<&'static str> {
    let has_array = ir.contains(" = alloca [");
    let size = if has_array { "-unroll-threshold=600" } else { "-unroll-threshold=300" };
    let mut flags = vec!["-mllvm", size];
    if !ir.contains("llvm.loop.unroll.enable") {
        flags.extend(["-mllvm", "-unroll-full-max-count=64"]);
    }
    flags
}

/// These two split the optimised build, so that its IR can be changed before the passes run.
pub const NO_PASSES: &[&str] = &["-Xclang", "-disable-llvm-passes"];
pub const FROM_IR: &[&str] = &["-x", "ir"];

const ALWAYS: &[&str] = &[
    "-x",
    "cl",
    "-target",
    "spir64",
    "-S",
    "-emit-llvm",
    "-o",
    "-",
    "-cl-kernel-arg-info",
    "-fno-discard-value-names",
    "-fno-color-diagnostics",
    "-fno-crash-diagnostics",
    "-fdebug-compilation-dir=.",
    "-nostdlibinc",
    // Drivers give an `inline` function a body, which C99 does not.
    "-fgnu89-inline",
    // Newer versions refuse these, and drivers only warn.
    "-Wno-unknown-warning-option",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=incompatible-pointer-types",
];

/// Whether an option is one vendor's own, or would undo what each of the two builds is for.
fn is_ignored(option: &str) -> bool {
    ["-cl-nv-", "-cl-intel-", "-cl-opt-disable", "-O", "-g"]
        .iter()
        .any(|start| option.starts_with(start))
}

/// Gives a full path to each header in `folder`, where clang is started. It would call one `./a.h`,
/// which to the caller is another file.
pub fn naming_headers_in(folder: &Path) -> [OsString; 2] {
    let mut in_places = OsString::from("-fdebug-prefix-map=./=");
    in_places.push(folder.join(""));
    [in_places, "-fdiagnostics-absolute-paths".into()]
}

/// The flags that both builds share.
pub fn common(source: &Source) -> Vec<OsString> {
    let mut flags: Vec<OsString> = ALWAYS.iter().map(OsString::from).collect();
    let standard = source.options.iter().rev().find_map(|option| option.strip_prefix("-cl-std="));
    match standard.unwrap_or("CL1.2").to_ascii_uppercase().as_str() {
        // clang 14 leaves this feature to the driver to announce.
        "CL3.0" => flags.extend([
            "-D__OPENCL_VERSION__=300".into(),
            "-D__opencl_c_work_group_collective_functions=1".into(),
        ]),
        "CL2.0" => flags.push("-D__OPENCL_VERSION__=200".into()),
        _ => flags.extend(["-D__OPENCL_VERSION__=120".into(), "-cl-std=CL1.2".into()]),
    }
    for folder in &source.include_folders {
        flags.extend(["-I".into(), folder.into()]);
    }
    let mut options = source.options.iter();
    while let Some(option) = options.next() {
        match option.strip_prefix("-I") {
            // clang starts in another folder than the one that this is relative to.
            Some(joined) => {
                let folder = if joined.is_empty() {
                    options.next().map_or(".", String::as_str)
                } else {
                    joined
                };
                flags.extend([
                    "-I".into(),
                    path::absolute(folder).unwrap_or_else(|_| folder.into()).into(),
                ]);
            }
            None if option == "-D" => {
                flags.extend([option].into_iter().chain(options.next()).map(OsString::from))
            }
            None if is_ignored(option) => {}
            None => flags.push(option.into()),
        }
    }
    flags
}
