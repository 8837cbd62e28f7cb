//! Finds the kernels. A clone without symbolic links has a text file where the link should be.

fn main() {
    let linked = std::path::Path::new("kernels").is_dir();
    println!(
        "cargo::rustc-env=KERNELS={}",
        if linked { "kernels" } else { "../../kernels/devinfo" }
    );
    println!("cargo::rerun-if-changed=build.rs");
}
