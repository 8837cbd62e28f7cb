//! The text of `--help`.

use super::{COMMON, Command, Flag, IN_PROCESS, Tool};

const SCREEN_LINES: usize = 40;

fn row(left: &str, right: &str) -> String {
    format!("  {left:<24} {right}\n")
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
        let mut text = named.map_or_else(|| self.overview(), |command| self.usage(command));
        text += "\nFlags:\n";
        for flag in command.flags.iter().chain(&COMMON) {
            text += &row(&flag.synopsis(), flag.help);
        }
        text += "\nExamples:\n";
        text.extend(self.examples(command).iter().map(|example| format!("  {example}\n")));
        // A long list of commands takes the place of the first blank line, of the one flag that is
        // only for debuggers, and then of examples. Each command's own help still has that flag.
        if text.lines().count() > SCREEN_LINES {
            let text = text
                .replacen("\n\n", "\n", 1)
                .replace(&row(&IN_PROCESS.synopsis(), IN_PROCESS.help), "");
            let before_examples = text.lines().count() - self.examples(command).len();
            return text
                .split_inclusive('\n')
                .take(SCREEN_LINES.max(before_examples + 1))
                .collect();
        }
        text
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
