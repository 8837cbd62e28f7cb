//! What the sweeps that walk whole arrays have in common: `stride`, `offset` and `stream`.

use clcore::{
    Limits, Result,
    cli::{Args, Flag},
    units::{binary, significant},
};
use serde::{Deserialize, Serialize};

use crate::model::{
    element::Element,
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
    operation::Operation,
    plan::{Buffers, Plan, Size},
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
        let beyond_caches = limits.beyond_cache_bytes().saturating_mul(factor);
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
    /// From the best of `candidates`, of which there is at least one. `kernel` says which kernel a
    /// point ran, unless it was the user's choice.
    pub fn conclude<F: Fact>(
        evidence: &Evidence,
        candidates: impl Fn(&Point) -> bool,
        kernel: impl Fn(&Point) -> Option<Operation>,
        fact: fn(Self) -> F,
    ) -> Conclusion {
        let about = "The memory's peak";
        let all: Vec<_> = evidence.all.iter().filter(|point| candidates(point)).collect();
        if all.iter().any(|point| point.cached) {
            return Conclusion::unclear(about, "the arrays are small enough for a cache to help");
        }
        let fastest = all.iter().map(|point| point.gb_per_s).fold(0.0, f64::max);
        let steady = evidence.points.iter().filter(|point| candidates(point));
        let best = steady.max_by(|a, b| a.gb_per_s.total_cmp(&b.gb_per_s));
        // An unsteady point that is faster still shows that the peak lies elsewhere.
        let found = best.filter(|best| fastest < 1.05 * best.gb_per_s).ok_or(NOISY).map(|point| {
            let kernel = kernel(point);
            let rate =
                format!("{} GB/s{}", significant(point.gb_per_s), Estimate::rate(point).ends());
            let message = match kernel {
                Some(kernel) => format!("Memory peaks at {rate}, in the {kernel} kernel."),
                None => format!("At stride 1, this kernel gets {rate} from memory."),
            };
            Conclusion::found(fact(Self { gb_per_s: point.gb_per_s, kernel }), message)
        });
        evidence.answer(about, format!("{} GB/s at best", roughly(fastest)), found)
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
