//! What the sweeps that walk whole arrays have in common: `stride`, `offset` and `stream`.

use clcore::{
    Limits, Result,
    cli::{Args, Flag},
    units::{binary, significant},
};
use serde::{Deserialize, Serialize};

use crate::{
    element::Element,
    findings::{Conclusion, Digest},
    operation::Operation,
    plan::{self, Buffers, Plan, Size},
    point::Point,
    report::{Clock, Method, Procedure},
};

pub const TYPE: Flag = Flag::value("--type", "TYPE", "char to double, or a vector such as float4");
pub const KERNEL: Flag = Flag::value("--kernel", "NAME", "add (the default), read or write");

/// What `--type` and `--kernel` ask for.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Choice {
    pub element: Element,
    pub operation: Operation,
}

impl Choice {
    pub fn from_flags(args: &Args) -> Result<Self> {
        let operation = |name: &str| {
            let mut offered = [Operation::Add, Operation::Read, Operation::Write].into_iter();
            offered.find(|own| own.to_string() == name).ok_or("choose add, read or write".into())
        };
        Ok(Self {
            element: args.value(&TYPE, str::parse)?.unwrap_or(Element::FLOAT),
            operation: args.value(&KERNEL, operation)?.unwrap_or(Operation::Add),
        })
    }

    pub fn plan(&self, limits: &Limits) -> Plan {
        // At stride 32, a walk of floats touches half of each array's cache lines.
        let factor = if self.operation.arrays() == 1 { 2 } else { 1 };
        let beyond_caches = plan::beyond_cache_bytes(limits).saturating_mul(factor);
        // On a card that moves terabytes a second, a launch must last a millisecond or so for its
        // start and end not to count. Smaller cards are slower in proportion.
        let long_enough =
            if limits.shares_host_memory { 0 } else { (limits.global_bytes / 16).min(2 << 30) };
        Plan {
            procedure: Procedure {
                kernel: Some(self.operation.to_string()),
                ..Procedure::on(&self.element.to_string())
            },
            timer: Clock::Device,
            size: Size::Flexible(Buffers::three_arrays(beyond_caches.max(long_enough))),
        }
    }
}

pub fn subject(method: &Method) -> String {
    let Procedure { element, kernel, .. } = &method.procedure;
    let kernel = kernel.as_deref().unwrap_or("kernels");
    format!("{kernel} on {element} arrays of {}", binary(method.size_bytes))
}

/// The most that was got from memory.
#[derive(Serialize, Deserialize)]
pub struct Peak {
    gb_per_s: f64,
    kernel: Option<Operation>,
}

impl Peak {
    /// From the best `point`, which ran `kernel` or else the user's choice.
    pub fn conclude<F>(
        point: &Point,
        kernel: Option<Operation>,
        fact: fn(Self) -> F,
    ) -> Conclusion<F> {
        if point.cached {
            let why = "the arrays are small enough for a cache to help";
            return Conclusion::unclear("The memory's peak", why);
        }
        let rate = significant(point.gb_per_s);
        let message = match kernel {
            Some(kernel) => format!("Memory peaks at {rate} GB/s, in the {kernel} kernel."),
            None => format!("At stride 1, this kernel gets {rate} GB/s from memory."),
        };
        Conclusion::found(fact(Self { gb_per_s: point.gb_per_s, kernel }), message)
    }

    pub fn digest(&self) -> Digest {
        let rate = significant(self.gb_per_s);
        let brief = match self.kernel {
            Some(kernel) => format!("memory peaks at {rate} GB/s, in the {kernel} kernel"),
            None => format!("{rate} GB/s from memory at stride 1"),
        };
        Digest { caption: Some(format!("peak {rate} GB/s")), ..Digest::new(brief) }
    }
}
