//! Whole devices, played over PoCL from saved results of `devinfo --json`.
//!
//! | variable | meaning |
//! |---|---|
//! | `PLAY` | the files, separated by `:`; their platforms and devices replace the real ones |
//! | `PLAY_MEMORY` | the largest device's memory in bytes; all the devices shrink in proportion |
//! | `POCL_DEVICES` | `pthread`, once for each device in the files |
//!
//! A played device gives the file's answers, refuses every other query, and keeps to the limits
//! that it reports. That shows whether a tool plans within them, or refuses plainly. Kernels still
//! run on the CPU, so it shows nothing of the real driver's compiler, its bugs or its speed.
//!
//! The files in `profiles` are written from public reports, and each names its sources and what it
//! assumes. Those in `saved` come from real drivers. An entry may add what no query tells:
//! `"play": {"kernel_group_size": 128, "argument_info": false}`.
//!
//! To play your own device, save it as UTF-8 on any system. Then, on 64-bit Linux with PoCL and
//! ocl-icd 2.3 or later, give it little enough memory that a tool cannot fill the host's:
//!
//! ```text
//! cargo build -p faultcl
//! export OPENCL_LAYERS=$PWD/target/debug/libfaultcl.so PLAY=$PWD/mine.json
//! POCL_DEVICES="pthread pthread" PLAY_MEMORY=268435456 maxalloc
//! ```

mod cast;
mod encode;
mod language;
mod limits;
mod listing;
mod profile;
mod properties;

use std::{env, fmt::Display, sync::LazyLock};

use crate::call::Call;
use cast::Cast;

static CAST: LazyLock<Option<Cast>> = LazyLock::new(|| {
    let files = env::var_os("PLAY")?;
    let memory_bytes = env::var("PLAY_MEMORY").ok().map(|text| {
        text.parse().unwrap_or_else(|_| give_up("PLAY_MEMORY is not a number of bytes"))
    });
    let platforms = profile::read(env::split_paths(&files), memory_bytes);
    Some(platforms.and_then(Cast::over_pocl).unwrap_or_else(|why| give_up(why)))
});

/// The call's result, or `None` if it has still to go to the driver.
pub fn intercept(call: &Call) -> Option<usize> {
    let cast = CAST.as_ref()?;
    listing::intercept(cast, call).or_else(|| limits::intercept(cast, call))
}

/// Ends the process, since going on would pass the real device off as the played one.
fn give_up(why: impl Display) -> ! {
    eprintln!("faultcl: {why}");
    std::process::exit(70)
}
