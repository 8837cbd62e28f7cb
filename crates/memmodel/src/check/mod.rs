//! The checker. `job` and `harness` run in a worker, `grade` and `oclgrind` in its parent, and the
//! rest are pure.

mod diagnose;
pub mod grade;
mod harness;
pub mod job;
mod oclgrind;
mod signature;
mod words;
