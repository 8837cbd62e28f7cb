//! A small convolution, with its filter in constant memory.

use clcore::{Grid, Source, embed};

use super::{Argument, Case, Draw, Lab, Layout, Step, Technique::*};

const RADIUS: usize = 4;

pub const LAB: Lab = Lab {
    name: "constant",
    teaches: "constant memory, halos and edges",
    kernel: "convolve",
    parameters: &["__global int *out", "__global const int *in", "__constant int *filter", "int n"],
    starter: || embed!("constant/starter.cl"),
    solution: || embed!("constant/solution.cl"),
    steps: &[
        Step("global memory only", || embed!("constant/naive.cl")),
        Step("constant filter", || {
            Source::default().define("FILTER_SPACE", "__constant").then(embed!("constant/naive.cl"))
        }),
    ],
    group_size: 256,
    smallest_group: 2 * RADIUS,
    requires: &[],
    suggests: &[Local],
    sizes: &[700, 1, 3, 256, 257, 10_007],
    case,
};

fn case(draw: Draw) -> Case {
    // No weight is zero, so that no missing term can hide.
    let (input, filter) = (draw.input(draw.size), draw.numbers(1, 2 * RADIUS + 1, 1..100));
    let term = |i: usize, k: usize| Some(filter[k] * input.get((i + k).checked_sub(RADIUS)?)?);
    let filtered =
        (0..draw.size).map(|i| (0..filter.len()).filter_map(|k| term(i, k)).sum()).collect();
    Case {
        label: format!("n = {}", draw.size),
        arguments: vec![
            Argument::Output(filtered),
            Argument::Input(input),
            Argument::Input(filter),
            Argument::Number(draw.size),
        ],
        grid: Grid::line(draw.size as u64, draw.group),
        layout: Layout::Items(draw.group),
    }
}
