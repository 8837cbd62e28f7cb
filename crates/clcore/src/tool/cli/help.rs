//! The text of `--help`.

use super::{COMMON, Command, DEVICE, Flag, HELP, JSON, Tool};

const SCREEN_LINES: usize = 40;
const SCREEN_COLUMNS: usize = 80;

fn row(left: &str, right: &str) -> String {
    format!("  {left:<24} {right}\n")
}

fn rows<'a>(flags: impl Iterator<Item = &'a Flag>) -> String {
    flags.map(|flag| row(&flag.synopsis(), flag.help)).collect()
}

/// The flags without their meanings, as many on a line as fit.
fn names<'a>(flags: impl Iterator<Item = &'a Flag>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for name in flags.map(Flag::synopsis) {
        match lines.last_mut().filter(|line| line.len() + 2 + name.len() <= SCREEN_COLUMNS) {
            Some(line) => *line += &format!("; {name}"),
            None => lines.push(format!("  {name}")),
        }
    }
    lines.join("\n") + "\n"
}

impl Flag {
    /// As in `-d, --device SEL`.
    pub(super) fn synopsis(&self) -> String {
        let short = self.short.map(|short| format!("{short}, ")).unwrap_or_default();
        let value = self.value.map(|value| format!(" {value}")).unwrap_or_default();
        format!("{short}{}{value}", self.long)
    }
}

impl Command {
    /// As in `check LAB FILE...`.
    pub(super) fn synopsis(&self) -> String {
        format!("{} {}", self.name, self.operands).trim_end().into()
    }
}

impl Tool {
    /// The help for one command, or with `None` for the tool and its default command.
    pub(super) fn help(&self, named: Option<&Command>) -> String {
        let command = named.unwrap_or(&self.commands[0]);
        let head = named.map_or_else(|| self.overview(), |command| self.usage(command));
        let examples = self.examples(command);
        let assemble = |flags: &str, examples: &[String]| {
            let examples: String = examples.iter().map(|line| format!("  {line}\n")).collect();
            format!("{head}\nFlags:\n{flags}\nExamples:\n{examples}")
        };
        let whole = assemble(&rows(command.flags.iter().chain(&COMMON)), &examples);
        if whole.lines().count() <= SCREEN_LINES {
            return whole;
        }
        // A long help only names the lesser flags, and has as many examples as fit. The tool's help
        // may count its default command's flags among those, since that command's help explains them.
        let explaining = |explained: &[Flag]| {
            let lesser = command.flags.iter().chain(&COMMON).filter(|own| !explained.contains(own));
            rows(explained.iter()) + &names(lesser)
        };
        let room = |flags: &str| SCREEN_LINES.saturating_sub(assemble(flags, &[]).lines().count());
        let mut flags = explaining(&[&command.flags[..], &[DEVICE, JSON]].concat());
        if named.is_none() && room(&flags) == 0 {
            flags = explaining(&[DEVICE, JSON, HELP]);
        }
        assemble(&flags, &examples[..room(&flags).max(1).min(examples.len())])
    }

    fn usage(&self, command: &Command) -> String {
        let usage = format!("Usage: {} {} [FLAGS] {}", self.name, command.name, command.operands);
        format!("{}\n  {}\n", usage.trim_end(), command.about)
    }

    fn overview(&self) -> String {
        let (name, default) = (self.name, self.commands[0].name);
        let mut text = format!(
            "{}\nUsage: {name} [COMMAND] [FLAGS]; the default command is {default}\n\n",
            self.about
        );
        for group in self.commands.chunk_by(|a, b| a.question == b.question) {
            text += &format!("{}\n", group[0].question.unwrap_or("Commands:"));
            text.extend(group.iter().map(|command| row(&command.synopsis(), command.about)));
        }
        // The built-in commands share a line, so that the help stays within one screen.
        let builtins: Vec<_> = self.builtins().map(Command::synopsis).collect();
        if !builtins.is_empty() {
            let heading = self.commands[0].question.map_or("", |_| "Where do I learn more?\n");
            text += &format!("{heading}  {}\n", builtins.join(", "));
        }
        text
    }
}
