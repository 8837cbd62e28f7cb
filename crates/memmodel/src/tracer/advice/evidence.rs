//! All that is known of a kernel when its suspects are sought.

use clsim::Argument;

use crate::tracer::counts::{Access, Class, KernelTrace, Kind, Model, Space};

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub kernel: &'a KernelTrace,
    pub model: &'a Model,
    pub launched: Launched<'a>,
}

/// The launch that was counted, or the costliest of several.
#[derive(Clone, Copy)]
pub struct Launched<'a> {
    pub kernel: &'a clsim::Kernel,
    pub launch: &'a clsim::Launch,
}

/// The accesses of one class to one buffer, on all lines.
pub struct Traffic<'a> {
    pub name: &'a str,
    /// There is at least one.
    pub accesses: Vec<&'a Access>,
}

impl<'a> Evidence<'a> {
    /// For each buffer.
    pub fn traffic(&self, space: Space, kind: Kind) -> Vec<Traffic<'a>> {
        let mut all: Vec<Traffic> = Vec::new();
        for access in self.kernel.accesses.iter().filter(|own| own.class == Class { space, kind }) {
            let name = access.buffer.as_str();
            match all.iter_mut().find(|own| own.name == name) {
                Some(traffic) => traffic.accesses.push(access),
                None => all.push(Traffic { name, accesses: vec![access] }),
            }
        }
        all
    }

    pub fn buffer_bytes(&self, name: &str) -> Option<u64> {
        let Launched { kernel, launch } = self.launched;
        let at = kernel.signature.parameters.iter().position(|own| own.name == name)?;
        match &launch.arguments[at] {
            Argument::Buffer(bytes) | Argument::Image(_, bytes) => Some(bytes.len() as u64),
            _ => None,
        }
    }

    /// Whether two arguments are the same buffer, so that `restrict` would be false.
    pub fn shares_a_buffer(&self) -> bool {
        let mut arguments = self.launched.launch.arguments.iter();
        arguments.any(|argument| matches!(argument, Argument::SameAs(_)))
    }

    /// What one launch's whole grid asks for, even if a sample of it ran, or several launches.
    pub fn bytes_of_grid(&self, traffic: &Traffic) -> f64 {
        let groups = self.kernel.groups as f64 / self.kernel.launches as f64;
        traffic.bytes() as f64 * groups / self.kernel.groups_traced.max(1) as f64
    }

    /// The access that stands for the launch as a whole: the costliest, on the slowest line if known.
    pub fn main_access(&self) -> Option<&'a Access> {
        let weight = |access: &Access| {
            let predicted = self.kernel.predicted.as_ref();
            (
                predicted.map_or(0.0, |own| own.share_of(&access.file, access.line)),
                access.counts.cost,
            )
        };
        self.kernel.accesses.iter().rev().max_by(|a, b| {
            let (a, b) = (weight(a), weight(b));
            a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
        })
    }
}

impl Traffic<'_> {
    pub fn bytes(&self) -> u64 {
        self.accesses.iter().map(|access| access.counts.bytes).sum()
    }

    /// How many of them the busiest items make.
    pub fn by_one_item(&self) -> u64 {
        self.accesses.iter().map(|access| access.counts.most_by_one_item).sum()
    }

    /// How many times a group asks for each byte, on average.
    pub fn times_in_a_group(&self) -> f64 {
        self.accesses
            .iter()
            .map(|access| super::shape::times_in_a_group(access))
            .fold(1.0, f64::max)
    }
}
