//! The text of `--help`.

use super::{COMMON, Command, Flag, Tool};

fn row(left: &str, right: &str) -> String {
    format!("  {left:<24} {right}\n")
}

fn flag_row(flag: &Flag) -> String {
    let short = flag.short.map(|short| format!("{short}, ")).unwrap_or_default();
    row(&format!("{short}{} {}", flag.long, flag.value.unwrap_or("")), flag.help)
}

impl Tool {
    /// The help for one command, or with `None` for the tool and its default command.
    pub(crate) fn help(&self, named: Option<&Command>) -> String {
        let command = named.unwrap_or(&self.commands[0]);
        let mut text = match named {
            Some(Command { name, about, operands, .. }) => {
                format!("Usage: {} {name} [FLAGS] {operands}", self.name).trim_end().to_string()
                    + "\n  "
                    + about
                    + "\n"
            }
            None => {
                let commands = self
                    .commands
                    .iter()
                    .map(|c| row(&format!("{} {}", c.name, c.operands), c.about));
                let (name, about, commands) = (self.name, self.about, commands.collect::<String>());
                format!(
                    "{about}\nUsage: {name} [COMMAND] [FLAGS]\n\nCommands (the first is the default):\n{commands}"
                )
            }
        };
        text += "\nFlags:\n";
        text.extend(command.flags.iter().chain(&COMMON).map(flag_row));
        text += "\nExamples:\n";
        text.extend(command.examples.iter().map(|example| format!("  {example}\n")));
        text
    }
}
