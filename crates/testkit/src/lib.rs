//! Runs the tools' binaries on real drivers, with or without the faults of `faultcl`.

mod outcome;
pub mod played;
mod run;
pub mod shared;
mod terminal;

use std::path::{Path, PathBuf};

pub use outcome::Outcome;
pub use run::{Driver, Run, Running};
pub use serde_json::{Value, json};
pub use terminal::snapshot;

/// Property tests that are quick, and the same every time.
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x5EED);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

/// The shared library of `faultcl`, which cargo builds beside the test's own binary.
pub fn faultcl() -> PathBuf {
    let library = std::env::current_exe().unwrap().with_file_name("libfaultcl.so");
    assert!(library.exists(), "{} was not built", library.display());
    library
}

/// The newest clang that is installed, under whatever name the system gives it.
pub fn clang() -> String {
    let mut names = (14..=40).rev().map(|version| format!("clang-{version}"));
    names.find(|name| which::which(name).is_ok()).unwrap_or("clang".into())
}

/// A path below the top of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The rule that makes a device answer the query `id` with `bytes`.
pub fn property(id: u32, bytes: &[u8]) -> String {
    format!("property {id} {}", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

/// `text` as PowerShell's `>` saves it: UTF-16 with a byte-order mark and CRLF.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}
