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
        Step { name: "global memory only", source: || embed!("constant/naive.cl") },
        Step {
            name: "constant filter",
            source: || {
                Source::default()
                    .define("FILTER_SPACE", "__constant")
                    .then(embed!("constant/naive.cl"))
            },
        },
    ],
    group_size: 256,
    smallest_group: 2 * RADIUS,
    group_width: None,
    requires: &[],
    suggests: &[Local],
    sizes: &[700, 1, 3, 256, 257, 10_007],
    case,
};

fn case(draw: Draw) -> Case {
    let input = draw.input(draw.size);
    // No weight is zero, so that no missing term can hide.
    let filter = draw.numbers(1, 2 * RADIUS + 1, 1..100);
    // A term that lies beyond either end of the input is left out.
    let term = |i: usize, k: usize| {
        let at = (i + k).checked_sub(RADIUS)?;
        Some(filter[k] * input.get(at)?)
    };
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
        layout: Layout::Items { group: draw.group },
    }
}
