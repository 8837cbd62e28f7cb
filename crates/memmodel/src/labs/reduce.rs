//! Sum each work-group's elements.

use clcore::{Grid, embed};

use super::{Argument, Case, Draw, Lab, Layout, Step, Technique::*};

pub const LAB: Lab = Lab {
    name: "reduce",
    teaches: "tree reduction, and divergent barriers",
    kernel: "reduce",
    parameters: &["__global int *sums", "__global const int *in", "int n"],
    starter: || embed!("reduce/starter.cl"),
    solution: || embed!("reduce/solution.cl"),
    steps: &[Step { name: "one item a group", source: || embed!("reduce/naive.cl") }],
    group_size: 256,
    smallest_group: 2,
    group_width: None,
    requires: &[Local, Barrier],
    suggests: &[],
    sizes: &[700, 1, 256, 257, 10_007],
    case,
};

fn case(draw: Draw) -> Case {
    let input = draw.input(draw.size);
    let sums = input.chunks(draw.group).map(|group| group.iter().sum()).collect();
    Case {
        label: format!("n = {}", draw.size),
        arguments: vec![
            Argument::Output(sums),
            Argument::Input(input),
            Argument::Number(draw.size),
        ],
        grid: Grid::line(draw.size as u64, draw.group),
        layout: Layout::Groups,
    }
}
