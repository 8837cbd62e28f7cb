//! A user's kernel and its arguments: what `trace`, `time` and a lab's cases launch.
//!
//! `variants` makes each [`Launch`] in the parent, from `flags` and a launch `file`, and `worker`
//! builds and runs it. A `job` takes it from one to the other, and an `attempt` is what comes back.
//! The rest is plain data and pure functions.

mod argument;
pub mod attempt;
pub mod binding;
pub mod compare;
mod contents;
mod declared;
mod description;
pub mod document;
pub mod dump;
pub mod element;
mod file;
pub mod flags;
mod formula;
mod geometry;
mod image;
mod indices;
pub mod job;
pub mod literal;
pub mod next_step;
pub mod npy;
pub mod outputs;
mod parameter;
pub mod sampler;
mod spanning;
pub mod variants;
pub mod words;
pub mod worker;

pub use argument::{Argument, Value};
pub use binding::{check_value, unknown_argument};
pub use description::{Launch, SEED, choose_entry};
pub use dump::Dump;
pub use geometry::Geometry;
pub use parameter::Parameter;
