//! OpenCL for small memory tools: devices, kernels and timing, and a worker process that lets a
//! tool outlive a driver that crashes or hangs.
//!
//! The types at the top level talk to the driver in the calling process:
//!
//! ```
#![doc = include_str!("../examples/squares.rs")]
//! ```
//!
//! A command-line tool instead hands [`app::main`] a [`cli::Tool`] and a [`worker::Job`], and gets
//! the common flags, exit codes, JSON document, time-outs and Ctrl-C handling of the suite.

pub mod app;
pub mod cli;
pub mod files;
pub mod host;
pub mod random;
pub mod text;
pub mod timing;
pub mod units;
pub mod worker;

mod buffer;
mod device;
mod error;
mod inventory;
mod loader;
mod program;
mod query;
mod select;
mod session;
mod source;
mod status;
mod system;

pub use buffer::{Access, Buffer, Mapping};
pub use device::{Device, Limits, Platform};
pub use error::{Error, Result};
pub use inventory::{DeviceEntry, DeviceKind, Identity, Inventory, PlatformEntry};
pub use program::{AddressSpace, Kernel, KernelArg, Parameter, Program, Resources};
pub use select::Selector;
pub use session::{Grid, Launched, Session};
pub use source::Source;
pub use status::Status;
