//! From wrong cells to a message, a map and, where the pattern is telling, a cause.

use super::words::Words;
use crate::{
    labs::{Layout, Technique},
    report::{Fault, Verdict},
};

const MAP_COLUMNS: usize = 64;
const MAP_ROWS: usize = 12;
/// How far from an end a cell counts as at the edge.
const EDGE: usize = 4;

/// In rising order of what a map should show when cells share a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    Right,
    Unwritten,
    Wrong,
}

pub struct Comparison<'a> {
    pub name: &'a str,
    pub case: &'a str,
    pub layout: Layout,
    pub expected: &'a [i32],
    pub actual: &'a [i32],
    /// What the cells held before the launch; `None` for counters, which start at zero.
    pub poison: Option<&'a [i32]>,
}

impl Comparison<'_> {
    pub fn fault(&self, words: &Words) -> Option<Fault> {
        if self.expected == self.actual {
            return None;
        }
        let cell = |i: usize| match self.actual[i] {
            actual if actual == self.expected[i] => Cell::Right,
            actual if self.poison.is_some_and(|poison| poison[i] == actual) => Cell::Unwritten,
            _ => Cell::Wrong,
        };
        let cells: Vec<_> = (0..self.expected.len()).map(cell).collect();
        let bad: Vec<_> = (0..cells.len()).filter(|&i| cells[i] != Cell::Right).collect();
        let (Self { name, case, .. }, first) = (self, bad[0]);
        let actual = if cells[first] == Cell::Unwritten {
            "never written".into()
        } else {
            format!("actual {}", self.actual[first])
        };
        let message = format!(
            "With {case}, {} of {} cells are wrong. The first is {name}[{first}]{}: expected {}, {actual}.",
            bad.len(),
            cells.len(),
            self.owner(first),
            self.expected[first],
        );
        let cause = self.cause(&cells, &bad, words).map(Into::into);
        Some(Fault { verdict: Verdict::WrongResult, message, cause, evidence: self.map(&cells) })
    }

    fn owner(&self, cell: usize) -> String {
        match self.layout {
            Layout::Items(group) => format!(" (group {}, local id {})", cell / group, cell % group),
            Layout::Groups => format!(" (group {cell})"),
            Layout::Tiles(length, side) => {
                let (row, column) = (cell / length, cell % length);
                format!(
                    " (row {row}, column {column}; group {},{}, at {},{} in its tile)",
                    row / side,
                    column / side,
                    row % side,
                    column % side
                )
            }
            Layout::Free => String::new(),
        }
    }

    fn in_first_group(&self, cell: usize) -> bool {
        match self.layout {
            Layout::Items(group) => cell < group,
            Layout::Groups => cell == 0,
            Layout::Tiles(length, side) => cell / length < side && cell % length < side,
            Layout::Free => true,
        }
    }

    fn cause(&self, cells: &[Cell], bad: &[usize], words: &Words) -> Option<&'static str> {
        let others: Vec<_> =
            (0..cells.len()).filter(|&i| !self.in_first_group(i)).map(|i| cells[i]).collect();
        let all_others = |state| others.len() > 1 && others.iter().all(|&cell| cell == state);
        let first_is_right =
            !self.in_first_group(bad[0]) && bad.iter().all(|&i| !self.in_first_group(i));
        let near_an_end =
            |at: usize, length: usize| length > 4 * EDGE && (at < EDGE || at >= length - EDGE);
        let only_short =
            self.actual.iter().zip(self.expected).all(|(actual, expected)| actual <= expected);
        Some(match self.layout {
            _ if cells.iter().all(|&cell| cell == Cell::Unwritten) => {
                "never written: the kernel wrote nothing to this buffer"
            }
            _ if all_others(Cell::Unwritten) => {
                "only the first group's cells were written: is a local id used as a global one?"
            }
            _ if !cells.contains(&Cell::Wrong) => {
                "never written: every cell that was written is right, and the others were skipped"
            }
            _ if words.lacks_barrier() => {
                "a missing barrier: the kernel shares local memory and never waits"
            }
            _ if first_is_right && all_others(Cell::Wrong) => {
                "only the first group is right: the others need their group's or global id"
            }
            _ if self.poison.is_none()
                && only_short
                && self.actual.iter().any(|&count| count > 0)
                && !words.uses(Technique::Atomics) =>
            {
                "lost updates: counts are only ever too low, and the kernel has no atomics"
            }
            Layout::Items(_) if bad.iter().all(|&i| near_an_end(i, cells.len())) => {
                "the array's ends: only the cells next to them are wrong"
            }
            Layout::Items(group)
                if bad.len() > 1
                    && bad
                        .iter()
                        .all(|&i| near_an_end(i % group, group) || near_an_end(i, cells.len())) =>
            {
                "the group's edge: only cells next to it are wrong, so check the wrap-around or the halo"
            }
            _ => return None,
        })
    }

    fn map(&self, cells: &[Cell]) -> String {
        let length = match self.layout {
            Layout::Items(length) | Layout::Tiles(length, _) => length,
            _ => MAP_COLUMNS,
        };
        let (across, rows) = (length.div_ceil(MAP_COLUMNS), cells.len().div_ceil(length));
        let down = rows.div_ceil(MAP_ROWS);
        let (mut out, digits) = (String::new(), cells.len().to_string().len().max(7));
        for (n, band) in cells.chunks(length * down).enumerate() {
            let worst = |column: usize| {
                band.chunks(length).filter_map(|row| row.chunks(across).nth(column)).flatten().max()
            };
            let marks: String = (0..MAP_COLUMNS)
                .map_while(worst)
                .map(|&cell| ['.', '_', 'X'][cell as usize])
                .collect();
            out += &format!("{:>digits$} {marks}\n", n * length * down);
        }
        let mut scale = String::new();
        if across > 1 {
            scale += &format!("; a mark is {across} cells");
        }
        if down > 1 {
            scale += &format!("\n{:>digits$} a line overlays {down} rows of {length} cells", "");
        }
        out + &format!("{:>digits$} . right, X wrong, _ never written{scale}\n", "")
    }
}

#[cfg(test)]
mod tests {
    use clcore::Source;

    use super::*;

    /// Four groups of 32, where each cell should be 1 and the poison is 9.
    fn fault(actual: impl Fn(usize) -> i32, counters: bool) -> Fault {
        let (actual, poison): (Vec<_>, _) = ((0..128).map(actual).collect(), [9; 128]);
        let (layout, poison) =
            if counters { (Layout::Free, None) } else { (Layout::Items(32), Some(&poison[..])) };
        let comparison = Comparison {
            name: "out",
            case: "n = 128",
            layout,
            expected: &[1; 128],
            actual: &actual,
            poison,
        };
        comparison.fault(&Words::of(&Source::default())).unwrap()
    }

    #[test]
    fn the_first_wrong_cell_is_placed_and_mapped() {
        let found = fault(|i| [1, 5, 9][usize::from(i == 41) + 2 * usize::from(i == 42)], false);
        assert!(
            found.message.contains("out[41] (group 1, local id 9): expected 1, actual 5"),
            "{found:?}"
        );
        assert!(
            found.evidence.contains("\n     32 .........X_.....................\n"),
            "{found:?}"
        );
    }

    #[test]
    fn scattered_errors_get_no_guess() {
        assert_eq!(fault(|i| i32::from(i % 7 != 3), false).cause, None);
        assert_eq!(fault(|i| i as i32 % 3, true).cause, None);
    }

    #[test]
    fn counts_that_are_only_too_low_are_lost_updates() {
        assert!(fault(|i| i as i32 % 2, true).cause.unwrap().starts_with("lost updates"));
    }
}
