//! Reorder a strided walk. The kernel records who took each element, so the pattern is judged
//! exactly and not by a timing.

use clcore::{Grid, embed};

use super::{Argument, Case, Draw, Lab, Layout, Step};

const PER_ITEM: usize = 32;

pub const LAB: Lab = Lab {
    name: "coalesce",
    teaches: "coalescing",
    kernel: "scale",
    parameters: &["__global int *out", "__global int *visitor", "__global const int *in", "int n"],
    starter: || embed!("coalesce/starter.cl"),
    solution: || embed!("coalesce/solution.cl"),
    steps: &[Step { name: "strided", source: || embed!("coalesce/starter.cl") }],
    group_size: 64,
    smallest_group: 8,
    group_width: None,
    requires: &[],
    suggests: &[],
    sizes: &[2500, 1, 2048, 10_007],
    case,
};

fn case(draw: Draw) -> Case {
    let input = draw.input(draw.size);
    let scaled = input.iter().map(|value| 3 * value + 1).collect();
    Case {
        label: format!("n = {}", draw.size),
        arguments: vec![
            Argument::Output(scaled),
            Argument::Judged { length: draw.size, complaint },
            Argument::Input(input),
            Argument::Number(draw.size),
        ],
        grid: Grid::line(draw.size.div_ceil(PER_ITEM) as u64, draw.group),
        layout: Layout::Free,
    }
}

fn complaint(visitors: &[i32]) -> Option<String> {
    why_not_ids(visitors).or_else(|| why_not_coalesced(visitors))
}

/// The visitors must be real ids, because an element's index or a loop's counter in their place
/// would look like a perfect walk.
fn why_not_ids(visitors: &[i32]) -> Option<String> {
    let mut visits = vec![0; visitors.len().div_ceil(PER_ITEM).next_multiple_of(LAB.group_size)];
    let why = visitors.iter().find_map(|&id| match visits.get_mut(id as usize) {
        None => Some(format!("no work-item has the id {id}")),
        Some(count) => {
            *count += 1;
            (*count > 2 * PER_ITEM)
                .then(|| format!("{id} stands there over {} times", 2 * PER_ITEM))
        }
    })?;
    Some(format!(
        "`visitor[i]` must be set to the `get_global_id(0)` that took element i, and {why}"
    ))
}

/// An item may take two or four elements in a row, as a vector load does.
fn why_not_coalesced(visitors: &[i32]) -> Option<String> {
    // The share of elements for which the one `run` further on went to a neighbouring item.
    let share = |run: usize| {
        let neighbours = visitors.windows(run + 1).filter(|pair| pair[0].abs_diff(pair[run]) == 1);
        neighbours.count() as f64 / (visitors.len() - run) as f64
    };
    (visitors.len() > PER_ITEM && [1, 2, 4].into_iter().all(|run| share(run) < 0.75)).then(|| {
        format!(
            "the walk is not coalesced: by `visitor`, only {:.0}% of neighbouring elements went to neighbouring \
             work-items. Elements 0 to 7 went to items {:?}",
            100.0 * share(1),
            &visitors[..8]
        )
    })
}
