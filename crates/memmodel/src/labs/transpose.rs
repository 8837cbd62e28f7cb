//! Transpose a matrix through a local tile, then pad the tile.

use clcore::{Grid, Source, embed};

use super::{Argument, Case, Draw, Lab, Layout, Step, Technique::*};

const TILE: usize = 32;

pub const LAB: Lab = Lab {
    name: "transpose",
    teaches: "tiling, and bank conflicts",
    kernel: "transpose",
    parameters: &["__global int *out", "__global const int *in", "int width", "int height"],
    starter: || embed!("transpose/starter.cl"),
    solution: || embed!("transpose/solution.cl"),
    steps: &[
        Step { name: "no tile", source: || embed!("transpose/starter.cl") },
        Step {
            name: "tile, not padded",
            source: || Source::default().define("PADDING", 0).then(embed!("transpose/solution.cl")),
        },
    ],
    group_size: 8 * TILE,
    smallest_group: TILE,
    group_width: Some(TILE),
    requires: &[Local, Barrier],
    suggests: &[],
    sizes: &[45 * 37, 1, 64 * 64, 33, 131 * 97],
    case,
};

fn case(draw: Draw) -> Case {
    // As near to a square as the size's factors allow.
    let height =
        (1..=draw.size.isqrt()).rfind(|&height| draw.size.is_multiple_of(height)).unwrap_or(1);
    let width = draw.size / height;
    let input = draw.input(draw.size);
    let group_rows = draw.group / TILE;
    let transposed =
        (0..draw.size).map(|cell| input[cell % height * width + cell / height]).collect();
    Case {
        label: format!("width {width}, height {height}"),
        arguments: vec![
            Argument::Output(transposed),
            Argument::Input(input),
            Argument::Number(width),
            Argument::Number(height),
        ],
        grid: Grid::plane(
            [width as u64, (height.div_ceil(TILE) * group_rows) as u64],
            [TILE, group_rows],
        ),
        layout: Layout::Tiles { row_length: height, side: TILE },
    }
}
