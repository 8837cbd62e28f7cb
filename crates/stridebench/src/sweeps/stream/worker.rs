//! Each stream kernel, in the shape that suits it best.

use clcore::Result;

use super::KERNEL;
use crate::{
    element::{Element, Scalar},
    operation::Operation,
    worker::{
        Bench,
        shapes::{Candidates, shape},
        walk::Workspace,
    },
};

const STREAMING: Candidates = Candidates {
    gpu: &[
        shape(4, 2, 256),
        shape(4, 1, 256),
        shape(2, 3, 256),
        shape(2, 1, 256),
        shape(1, 3, 256),
        shape(1, 2, 256),
        shape(4, 16, 256),
    ],
    // 4100 and not 4096, so that the four lanes of a run fall in different cache sets.
    cpu: &[shape(16, 1, 256), shape(16, 4, 1024), shape(16, 256, 1), shape(16, 4100, 1)],
};

pub fn measure(bench: &Bench, bytes: u64) -> Result<()> {
    let mut space = Workspace::new(bench, Scalar::Float, bytes)?;
    for operation in Operation::ALL {
        let walk = space.walk(operation, Element::FLOAT, 1, 0);
        let variants = space.variants(&walk, &STREAMING)?;
        bench.emit(space.measure(&walk, &variants)?.at(KERNEL, operation), Operation::ALL.len());
    }
    space.check_inputs()
}
