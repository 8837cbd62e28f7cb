//! Mend a kernel that shares local memory without waiting.

use clcore::{Grid, embed};

use super::{Argument, Case, Draw, Lab, Layout, Step, Technique::*};

pub const LAB: Lab = Lab {
    name: "barrier",
    teaches: "barriers, and why a race can pass on one device",
    kernel: "reverse",
    parameters: &["__global int *out", "__global const int *in"],
    starter: || embed!("barrier/starter.cl"),
    solution: || embed!("barrier/solution.cl"),
    steps: &[Step { name: "no barrier", source: || embed!("barrier/starter.cl") }],
    group_size: 256,
    smallest_group: 2,
    group_width: None,
    requires: &[Barrier, Local],
    suggests: &[],
    sizes: &[512, 256, 37 * 256],
    case,
};

fn case(draw: Draw) -> Case {
    let input = draw.input(draw.size);
    let reversed = input.chunks(draw.group).flat_map(|group| group.iter().rev().copied()).collect();
    Case {
        label: format!("{} elements", draw.size),
        arguments: vec![Argument::Output(reversed), Argument::Input(input)],
        grid: Grid::line(draw.size as u64, draw.group),
        layout: Layout::Items { group: draw.group },
    }
}
