//! Reading saved results, pairing their devices, and writing files whole.

mod output;
mod pairing;
mod saved;

pub use output::Output;
pub use pairing::{Pair, pair};
pub(crate) use saved::{Document, SCHEMA};
pub use saved::{Saved, Unfinished};
