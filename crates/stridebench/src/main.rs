//! The tool itself is in `lib.rs`. Cargo starts on a library while `clcore` is still being
//! optimised, but on a binary only afterwards, which would make an install longer.

fn main() {
    stridebench::main()
}
