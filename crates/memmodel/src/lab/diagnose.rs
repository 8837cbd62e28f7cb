//! From wrong cells to a message, a map and, where the pattern is telling, a cause.

use crate::{
    finding::{Finding, Verdict},
    launch::{Geometry, compare, element::Element},
};

const MAP_COLUMNS: usize = 64;
const MAP_ROWS: usize = 12;
/// The margin holds the index of each line's first cell.
const NARROWEST_MARGIN: usize = 7;
/// How far from an end a cell counts as at the edge.
const EDGE: usize = 4;

/// In rising order of what a map should show when cells share a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Right,
    Unwritten,
    Wrong,
}

impl Cell {
    fn mark(self) -> char {
        match self {
            Self::Right => '.',
            Self::Unwritten => '_',
            Self::Wrong => 'X',
        }
    }
}

/// Which work-item an output cell belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Cell i is item i's, in groups of this size.
    Items { group: usize },
    /// Cell i is group i's.
    Groups,
    /// A matrix.
    Rows { row_length: usize },
    /// The answer decides, or all items share the cells.
    Free,
}

impl Layout {
    /// For an output of `count` cells, which has rows if the lab gives their length.
    pub fn guess(grid: &Geometry, row_length: Option<u64>, count: u64) -> Self {
        let (items, group) = (grid.items(), grid.items_in_group());
        match (row_length, &grid.global[..]) {
            (Some(row_length), _) => Self::Rows { row_length: row_length as usize },
            (_, [_]) if count.next_multiple_of(group) == items => {
                Self::Items { group: group as usize }
            }
            (_, [_]) if count == items / group => Self::Groups,
            (_, &[width, _]) if count == items => Self::Rows { row_length: width as usize },
            _ => Self::Free,
        }
    }
}

/// The finding for an input whose element at `index` has changed from the first of `both` to the second.
pub fn changed_input(
    case: &str,
    name: &str,
    element: &Element,
    index: u64,
    both: [&[u8]; 2],
) -> Finding {
    let [was, is] = both.map(|bytes| compare::show(element, bytes));
    let message =
        format!("With {case}, it changed its input: {name}[{index}] was {was} and is {is}.");
    Finding::new(Verdict::InputChanged, message)
}

/// One output buffer, and what it should hold.
pub struct Comparison<'a> {
    /// The parameter's name.
    pub name: &'a str,
    /// The case's label, such as `n = 700`.
    pub case: &'a str,
    pub layout: Layout,
    pub element: &'a Element,
    pub tolerance: f64,
    pub expected: &'a [u8],
    pub actual: &'a [u8],
    /// What it held before the launch.
    pub initial: &'a [u8],
}

impl Comparison<'_> {
    /// `None` if every cell is right.
    pub fn fault(self) -> Option<Finding> {
        let size = self.element.bytes;
        let mut pairs = self.actual.chunks(size).zip(self.expected.chunks(size));
        let agree = |(a, b)| compare::agree(self.element, a, b, self.tolerance);
        (self.actual != self.expected && !pairs.all(agree)).then(|| self.describe())
    }

    fn describe(mut self) -> Finding {
        let are_counters = self.are_counters();
        if are_counters {
            self.layout = Layout::Free;
        }
        let cell = |i: usize| match self.cell(self.actual, i) {
            actual
                if compare::agree(
                    self.element,
                    actual,
                    self.cell(self.expected, i),
                    self.tolerance,
                ) =>
            {
                Cell::Right
            }
            actual if !are_counters && self.cell(self.initial, i) == actual => Cell::Unwritten,
            _ => Cell::Wrong,
        };
        let cells: Vec<_> = (0..self.expected.len() / self.element.bytes).map(cell).collect();
        let bad: Vec<_> = (0..cells.len()).filter(|&i| cells[i] != Cell::Right).collect();
        let Self { name, case, .. } = self;
        let first = bad[0];
        let show = |buffer| compare::show(self.element, self.cell(buffer, first));
        let actual = if cells[first] == Cell::Unwritten {
            "never written".into()
        } else {
            format!("actual {}", show(self.actual))
        };
        let message = format!(
            "With {case}, {} of {} cells are wrong. The first is {name}[{first}]{}: expected {}, {actual}.",
            bad.len(),
            cells.len(),
            self.owner(first),
            show(self.expected),
        );
        let cause = self.cause(&cells, &bad).map(Into::into);
        Finding { verdict: Verdict::WrongResult, message, cause, evidence: self.map(&cells) }
    }

    fn cell<'b>(&self, buffer: &'b [u8], index: usize) -> &'b [u8] {
        &buffer[index * self.element.bytes..][..self.element.bytes]
    }

    /// Integers that start at zero are there to be added to.
    fn are_counters(&self) -> bool {
        matches!(self.element.fields[..], [field] if !field.scalar.is_float())
            && self.initial.len() > EDGE * self.element.bytes
            && self.initial.iter().all(|&byte| byte == 0)
    }

    /// Whose cell it is, in brackets, where the layout tells.
    fn owner(&self, cell: usize) -> String {
        match self.layout {
            Layout::Items { group } => {
                format!(" (group {}, local id {})", cell / group, cell % group)
            }
            Layout::Groups => format!(" (group {cell})"),
            Layout::Rows { row_length } => {
                format!(" (row {}, column {})", cell / row_length, cell % row_length)
            }
            Layout::Free => String::new(),
        }
    }

    fn in_first_group(&self, cell: usize) -> bool {
        match self.layout {
            Layout::Items { group } => cell < group,
            Layout::Groups => cell == 0,
            Layout::Rows { .. } | Layout::Free => true,
        }
    }

    /// The first pattern that fits. `bad` holds the indices of the cells that are not right.
    fn cause(&self, cells: &[Cell], bad: &[usize]) -> Option<&'static str> {
        let later_groups: Vec<_> =
            (0..cells.len()).filter(|&i| !self.in_first_group(i)).map(|i| cells[i]).collect();
        let later_groups_are =
            |state| later_groups.len() > 1 && later_groups.iter().all(|&cell| cell == state);
        let first_group_is_right = bad.iter().all(|&i| !self.in_first_group(i));
        if cells.iter().all(|&cell| cell == Cell::Unwritten) {
            Some("never written: the kernel wrote nothing to this buffer")
        } else if later_groups_are(Cell::Unwritten) {
            Some("only the first group's cells were written: is a local id used as a global one?")
        } else if !cells.contains(&Cell::Wrong) {
            Some("never written: every cell that was written is right, and the others were skipped")
        } else if first_group_is_right && later_groups_are(Cell::Wrong) {
            Some("only the first group is right: the others need their group's or global id")
        } else if self.counts_fall_short() {
            let is_zero = |&i: &usize| self.cell(self.actual, i) == self.cell(self.initial, i);
            Some(match bad.iter().all(is_zero) {
                true => "some counters were never added to, and all the others are right",
                false => "counts are only ever too low: some items or updates are left out",
            })
        } else {
            self.cause_at_an_edge(bad)
        }
    }

    /// Whether these are counters, of which some have counted and none has counted too much.
    fn counts_fall_short(&self) -> bool {
        let counts = |buffer: &[u8]| -> Vec<_> {
            buffer
                .chunks(self.element.bytes)
                .map(|cell| self.element.fields[0].read(cell))
                .collect()
        };
        self.are_counters()
            && self.actual != self.initial
            && counts(self.actual)
                .into_iter()
                .zip(counts(self.expected))
                .all(|(actual, expected)| actual <= expected)
    }

    fn cause_at_an_edge(&self, bad: &[usize]) -> Option<&'static str> {
        let Layout::Items { group } = self.layout else { return None };
        let at_arrays_end =
            |&i: &usize| is_near_an_end(i, self.expected.len() / self.element.bytes);
        let at_groups_edge = |&i: &usize| is_near_an_end(i % group, group);
        if bad.iter().all(at_arrays_end) {
            Some("the array's ends: only the cells next to them are wrong")
        } else if bad.len() > 1 && bad.iter().all(|i| at_groups_edge(i) || at_arrays_end(i)) {
            Some(
                "the group's edge: only cells next to it are wrong, so check the wrap-around or \
                 the halo",
            )
        } else {
            None
        }
    }

    /// A line for each group or row. Where there are too many, a mark shows the worst of several.
    fn map(&self, cells: &[Cell]) -> String {
        let row_length = match self.layout {
            Layout::Items { group } => group,
            Layout::Rows { row_length } => row_length,
            Layout::Groups | Layout::Free => MAP_COLUMNS,
        };
        let cells_per_mark = row_length.div_ceil(MAP_COLUMNS);
        let rows_per_line = cells.len().div_ceil(row_length).div_ceil(MAP_ROWS);
        let cells_per_line = row_length * rows_per_line;
        let margin = cells.len().to_string().len().max(NARROWEST_MARGIN);

        let mut out = String::new();
        for (line, band) in cells.chunks(cells_per_line).enumerate() {
            let worst = |column: usize| {
                let rows = band.chunks(row_length);
                rows.filter_map(|row| row.chunks(cells_per_mark).nth(column)).flatten().max()
            };
            let marks: String = (0..MAP_COLUMNS).map_while(worst).map(|cell| cell.mark()).collect();
            out += &format!("{:>margin$} {marks}\n", line * cells_per_line);
        }
        let indent = " ".repeat(margin);
        out += &format!("{indent} . right, X wrong, _ never written");
        if cells_per_mark > 1 {
            out += &format!("; a mark is {cells_per_mark} cells");
        }
        if rows_per_line > 1 {
            out +=
                &format!("\n{indent} a line overlays {rows_per_line} rows of {row_length} cells");
        }
        out + "\n"
    }
}

/// A short run has no ends, since most of its cells would count as near one.
fn is_near_an_end(at: usize, length: usize) -> bool {
    length > 4 * EDGE && (at < EDGE || at >= length - EDGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four groups of 32, where each cell should go from 9 to 1, or as a counter from 0 to 2.
    fn fault(actual: impl Fn(usize) -> i32, counters: bool) -> Finding {
        let cells = |value: &dyn Fn(usize) -> i32| -> Vec<_> {
            (0..128).flat_map(|i| value(i).to_le_bytes()).collect()
        };
        let comparison = Comparison {
            name: "out",
            case: "n = 128",
            layout: Layout::Items { group: 32 },
            element: &Element::named("int").unwrap(),
            tolerance: 0.0,
            expected: &cells(&|_| if counters { 2 } else { 1 }),
            actual: &cells(&actual),
            initial: &cells(&|_| if counters { 0 } else { 9 }),
        };
        comparison.fault().unwrap()
    }

    #[test]
    fn the_first_wrong_cell_is_placed_and_mapped() {
        let actual = |i| match i {
            41 => 5,
            42 => 9,
            _ => 1,
        };
        let found = fault(actual, false);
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
        assert_eq!(fault(|i| i as i32 % 4, true).cause, None);
    }

    #[test]
    fn counts_that_are_only_too_low_are_told_from_counters_that_were_skipped() {
        let cause = |actual: fn(usize) -> i32| fault(actual, true).cause.unwrap();
        assert!(cause(|i| if i < 100 { 2 } else { 0 }).starts_with("some counters were never"));
        assert!(cause(|i| i as i32 % 3).starts_with("counts are only ever too low"));
    }
}
