//! Reading saved results and arrays, pairing devices, and writing files whole.

mod npy;
mod output;
mod pairing;
mod saved;

pub use npy::NpyHeader;
pub use output::Output;
pub use pairing::{Pair, pair};
pub(crate) use saved::{Document, SCHEMA};
pub use saved::{Saved, Unfinished};
