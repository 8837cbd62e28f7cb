//! Finds the kernels, and lets the crate link where no OpenCL package is installed.

use std::{env, fs, path::PathBuf};

fn main() -> std::io::Result<()> {
    // A clone without symbolic links has a text file where the `kernels` link should be.
    let linked = PathBuf::from("kernels").is_dir();
    println!(
        "cargo::rustc-env=KERNELS={}",
        if linked { "kernels" } else { "../../kernels/clcore" }
    );
    println!("cargo::rerun-if-changed=build.rs");

    println!("cargo::rustc-check-cfg=cfg(dynamic_loader)");
    let linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux");
    if linux && env::var_os("CARGO_FEATURE_DYNAMIC_LOADER").is_some() {
        // `cl-sys` insists on `-lOpenCL`. An empty archive satisfies the linker, and
        // `loader::forward` defines the symbols.
        let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
        fs::write(out.join("libOpenCL.a"), "!<arch>\n")?;
        println!("cargo::rustc-link-search=native={}", out.display());
        println!("cargo::rustc-cfg=dynamic_loader");
    }
    Ok(())
}
