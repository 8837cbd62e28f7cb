//! Mend lost updates, then count in local memory.

use clcore::{Grid, embed};

use super::{Argument, Case, Draw, Lab, Layout, Step, Technique::*};

const BINS: usize = 256;

pub const LAB: Lab = Lab {
    name: "histogram",
    teaches: "global and local atomics",
    kernel: "histogram",
    parameters: &["__global int *bins", "__global const int *in", "int n"],
    starter: || embed!("histogram/starter.cl"),
    solution: || embed!("histogram/solution.cl"),
    steps: &[
        Step { name: "no atomics", source: || embed!("histogram/starter.cl") },
        Step { name: "global atomics", source: || embed!("histogram/naive.cl") },
    ],
    // Fewer items than bins, so that an answer with one bin for each item fails on every device.
    group_size: 128,
    smallest_group: 2,
    group_width: None,
    requires: &[Atomics, Local, Barrier],
    suggests: &[],
    sizes: &[1500, 1, 256, 50_021],
    case,
};

fn case(draw: Draw) -> Case {
    let input = draw.numbers(0, draw.size, 0..BINS as i32);
    let mut counts = vec![0; BINS];
    input.iter().for_each(|&value| counts[value as usize] += 1);
    Case {
        label: format!("n = {}", draw.size),
        arguments: vec![
            Argument::Counters(counts),
            Argument::Input(input),
            Argument::Number(draw.size),
        ],
        // Many elements for each item, so that local bins pay; but always several groups.
        grid: Grid::line((draw.size / 64).max(2 * draw.group) as u64, draw.group),
        layout: Layout::Free,
    }
}
