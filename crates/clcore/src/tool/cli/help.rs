//! The text of `--help`.

use super::{COMMON, Command, DEVICE, Flag, JSON, Tool};

const SCREEN_LINES: usize = 40;

fn row(left: &str, right: &str) -> String {
    format!("  {left:<24} {right}\n")
}

fn rows<'a>(flags: impl Iterator<Item = &'a Flag>) -> String {
    flags.map(|flag| row(&flag.synopsis(), flag.help)).collect()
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
        // A long list of commands leaves one line for the lesser flags, which each command's own
        // help explains, and room for as many examples as fit.
        let chief = [DEVICE, JSON];
        let lesser = COMMON.iter().filter(|flag| !chief.contains(flag)).map(Flag::synopsis);
        let flags = rows(command.flags.iter().chain(&chief))
            + &format!("  {}\n", Vec::from_iter(lesser).join("; "));
        let room = SCREEN_LINES.saturating_sub(assemble(&flags, &[]).lines().count());
        assemble(&flags, &examples[..room.max(1).min(examples.len())])
    }

    fn usage(&self, command: &Command) -> String {
        let usage = format!("Usage: {} {} [FLAGS] {}", self.name, command.name, command.operands);
        format!("{}\n  {}\n", usage.trim_end(), command.about)
    }

    fn overview(&self) -> String {
        let mut text = format!("{}\nUsage: {} [COMMAND] [FLAGS]\n", self.about, self.name);
        text += "\nCommands (the first is the default):\n";
        text.extend(self.commands.iter().map(|command| row(&command.synopsis(), command.about)));
        // The built-in commands share a line, so that the help stays within one screen.
        let builtins: Vec<_> = self.builtins().map(Command::synopsis).collect();
        if !builtins.is_empty() {
            text += &format!("  {}\n", builtins.join(", "));
        }
        text
    }
}
