//! The classic demo, as a lab.

use clcore::{Grid, embed};

use super::{Argument, Case, Lab, Layout, Step, Technique::*};

pub const GROUP: usize = 64;
pub const FACTORS: [i32; 4] = [1, -1, 2, -2];

pub const LAB: Lab = Lab {
    name: "spaces",
    teaches: "the four address spaces",
    kernel: "MemoryModel",
    parameters: &["__global int *out", "__global const int *in"],
    starter: || embed!("spaces/starter.cl"),
    solution: || embed!("spaces/solution.cl"),
    steps: &[Step { name: "global memory only", source: || embed!("spaces/naive.cl") }],
    group_size: GROUP,
    smallest_group: GROUP,
    group_width: None,
    requires: &[],
    suggests: &[Local, Constant],
    sizes: &[5 * GROUP, GROUP, 4 * GROUP, 67 * GROUP],
    case: |draw| case(draw.input(draw.size)),
};

pub fn expected(input: &[i32]) -> Vec<i32> {
    let cell = |i: usize| {
        let group = i / GROUP;
        let sum: i32 = (0..4).map(|k| input[group * GROUP + (i + k) % GROUP]).sum();
        sum * FACTORS[group % FACTORS.len()]
    };
    (0..input.len()).map(cell).collect()
}

pub fn case(input: Vec<i32>) -> Case {
    Case {
        label: format!("{} elements", input.len()),
        grid: Grid::line(input.len() as u64, GROUP),
        arguments: vec![Argument::Output(expected(&input)), Argument::Input(input)],
        layout: Layout::Items { group: GROUP },
    }
}
