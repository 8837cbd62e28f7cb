//! Where text is going, and fitting it there.

use std::io::IsTerminal;

use console::{Term, measure_text_width};

use super::clean;

/// Longer lines of prose are hard to read, however wide the terminal is.
const WIDEST_PROSE: usize = 100;

/// What a renderer writes for: a person's terminal of some width, or a pipe or file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page {
    columns: Option<usize>,
}

impl Page {
    /// A pipe or a file.
    pub const PIPED: Self = Self { columns: None };

    /// A terminal of this width.
    pub const fn terminal(columns: usize) -> Self {
        Self { columns: Some(columns) }
    }

    pub(crate) fn of_stdout() -> Self {
        Self::of(&Term::stdout(), std::io::stdout().is_terminal())
    }

    pub(crate) fn of_stderr() -> Self {
        Self::of(&Term::stderr(), std::io::stderr().is_terminal())
    }

    fn of(stream: &Term, is_terminal: bool) -> Self {
        let columns = || stream.size_checked().map_or(80, |(_, columns)| columns.into());
        Self { columns: is_terminal.then(columns) }
    }

    /// The terminal's width; `None` for a pipe or a file.
    pub fn terminal_width(self) -> Option<usize> {
        self.columns
    }

    /// Cleaned words, filled to the terminal's width or 100 columns. The first line begins with
    /// `first`, the others with `rest`, and each is ended.
    pub fn wrap(self, first: &str, rest: &str, text: &str) -> String {
        let width = self.columns.unwrap_or(WIDEST_PROSE).min(WIDEST_PROSE);
        fill(width, first, rest, &clean(text))
    }

    /// For lines that scripts may read. Piped, `lines` is returned as it is. On a terminal, a line
    /// that is too long is broken between words, and goes on further indented. Nothing is cleaned,
    /// so the lines may have colour.
    pub fn fold(self, lines: &str) -> String {
        let Some(width) = self.columns else { return lines.into() };
        let fold_line = |line: &str| {
            if measure_text_width(line.trim_end()) <= width {
                return line.to_string();
            }
            let indent = &line[..line.len() - line.trim_start().len()];
            fill(width, indent, &format!("{indent}  "), line.trim())
        };
        lines.split_inclusive('\n').map(fold_line).collect()
    }
}

/// The words of `text`. A command in backticks is one, if it fits in `room`, so that it can be pasted.
fn unbroken_parts(text: &str, room: usize) -> Vec<String> {
    let words = Vec::from_iter(text.split(' ').filter(|word| !word.is_empty()));
    let mut parts = Vec::new();
    let mut rest = &words[..];
    while let [first, later @ ..] = rest {
        let opens = first.starts_with('`') && first.matches('`').count() == 1;
        let closing = opens.then(|| later.iter().position(|word| word.contains('`'))).flatten();
        let whole = closing.map(|at| at + 2);
        let count = whole.filter(|&count| measure_text_width(&rest[..count].join(" ")) <= room);
        let (part, after) = rest.split_at(count.unwrap_or(1));
        parts.push(part.join(" "));
        rest = after;
    }
    parts
}

fn fill(width: usize, first: &str, rest: &str, text: &str) -> String {
    let mut out = first.to_string();
    let mut column = measure_text_width(first);
    let room = width.saturating_sub(measure_text_width(rest));
    for (n, word) in unbroken_parts(text, room).iter().enumerate() {
        let length = measure_text_width(word);
        if n > 0 && column + 1 + length > width {
            out = out + "\n" + rest;
            column = measure_text_width(rest);
        } else if n > 0 {
            out.push(' ');
            column += 1;
        }
        out += word;
        column += length;
    }
    out + "\n"
}

#[cfg(test)]
mod tests {
    use super::Page;

    #[test]
    fn a_command_stays_on_one_line_if_it_can() {
        let wrapped =
            |width| Page::terminal(width).wrap("", "", "now run `maxalloc test`, or `a` b");
        assert_eq!(wrapped(20), "now run\n`maxalloc test`, or\n`a` b\n");
        assert_eq!(wrapped(10), "now run\n`maxalloc\ntest`, or\n`a` b\n");
    }

    #[test]
    fn only_a_terminal_folds_and_only_between_words() {
        let lines = "a   short one\n  the card has plenty of memory\n";
        assert_eq!(Page::PIPED.fold(lines), lines);
        assert_eq!(
            Page::terminal(20).fold(lines),
            "a   short one\n  the card has\n    plenty of memory\n"
        );
    }
}
