//! Finds the kernels, and lets the crate link where no OpenCL package is installed.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const EMPTY_ARCHIVE: &str = "!<arch>\n";

fn main() -> io::Result<()> {
    // A clone without symbolic links has a text file where the `kernels` link should be.
    let linked = PathBuf::from("kernels").is_dir();
    println!(
        "cargo::rustc-env=KERNELS={}",
        if linked { "kernels" } else { "../../kernels/clcore" }
    );
    println!("cargo::rerun-if-changed=build.rs");

    println!("cargo::rustc-check-cfg=cfg(dynamic_loader)");
    let system = variable("CARGO_CFG_TARGET_OS");
    let is_known = ["linux", "windows", "macos"].contains(&system.as_str());
    if !is_known || env::var_os("CARGO_FEATURE_DYNAMIC_LOADER").is_none() {
        return Ok(());
    }
    println!("cargo::rustc-cfg=dynamic_loader");
    // `cl-sys` insists on linking OpenCL, although `loader::symbols` defines the symbols. macOS
    // always has the framework, and elsewhere an empty library satisfies the linker.
    if system == "macos" {
        return Ok(());
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rustc-link-search=native={}", out.display());
    if variable("CARGO_CFG_TARGET_ENV") == "msvc" {
        write_library_for_msvc(&out.join("OpenCL.lib"))
    } else {
        fs::write(out.join("libOpenCL.a"), EMPTY_ARCHIVE)
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Microsoft's format requires an index, which the bare archive lacks. An empty crate is a library
/// that its linker is sure to accept, since every Rust build hands it some.
fn write_library_for_msvc(path: &Path) -> io::Result<()> {
    let compiled = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC"))
        .args(["-", "--crate-name=no_opencl", "--crate-type=rlib", "--target", &variable("TARGET")])
        .arg("-o")
        .arg(path)
        .stdin(Stdio::null())
        .status()?;
    // That fails only where the target's standard library is itself being built.
    if compiled.success() { Ok(()) } else { fs::write(path, EMPTY_ARCHIVE) }
}
