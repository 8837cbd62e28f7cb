//! A command line checked against a tool's table. `pico-args` takes the flags out; the checks
//! around it turn what it lets through (typos, repeats, a flag as a value) into errors.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use super::{COMMON, Command, DEFINE, Flag, HELP, PREAMBLE, Tool, VERSION};
use crate::{Error, Result, Source, text::clean};

/// The command, flags and operands that the user gave.
#[derive(Debug)]
pub struct Args {
    command: &'static Command,
    named: bool,
    /// By long name. A switch has an empty value.
    flags: Vec<(&'static str, OsString)>,
    operands: Vec<OsString>,
}

fn usage<T>(message: String) -> Result<T> {
    Err(Error::Usage(clean(&message)))
}

/// Splits `--flag=value` and `-Dvalue` in two, and checks that each flag is known and has its value.
fn separate(words: &[OsString], known: &[Flag]) -> Result<Vec<OsString>> {
    let find = |name: &str| known.iter().find(|flag| flag.names().any(|own| own == name));
    let mut separated = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        if !text.starts_with('-') || text == "-" {
            separated.push(word.clone());
            continue;
        }
        let (name, attached) = match (text.starts_with("--"), text.split_at_checked(2)) {
            (true, _) => {
                text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value)))
            }
            (false, Some((name, rest)))
                if !rest.is_empty() && find(name).is_some_and(|f| f.value.is_some()) =>
            {
                (name, Some(rest.strip_prefix('=').unwrap_or(rest)))
            }
            (false, _) => (&*text, None),
        };
        let Some(flag) = find(name) else { return usage(format!("unknown flag {name}")) };
        separated.push(flag.long.into());
        let value = match (flag.value, attached) {
            (None, None) => continue,
            (None, Some(_)) => return usage(format!("{name} takes no value")),
            (Some(_), Some(_)) if word.to_str().is_none() => {
                return usage(format!(
                    "the value of {name} is not UTF-8; give it as a separate word"
                ));
            }
            (Some(_), Some(value)) => Some(value.into()),
            (Some(_), None) => words.next().cloned(),
        };
        let is_flag = |text: &str| text.starts_with("--") || find(text).is_some();
        match value
            .filter(|value: &OsString| !value.is_empty() && !is_flag(&value.to_string_lossy()))
        {
            Some(value) => separated.push(value),
            None => {
                return usage(format!("{name} needs a value: {name} {}", flag.value.unwrap_or("")));
            }
        }
    }
    Ok(separated)
}

impl Args {
    pub(crate) fn parse(tool: &Tool, words: &[OsString]) -> Result<Self> {
        let known: Vec<Flag> =
            tool.commands.iter().flat_map(|c| c.flags).chain(&COMMON).copied().collect();
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let mut parser = pico_args::Arguments::from_vec(separate(&words[..end], &known)?);
        let mut flags = Vec::new();
        for flag in &known {
            let values = match flag.value {
                Some(_) => parser
                    .values_from_os_str(flag.long, |value| Ok::<_, String>(value.to_owned()))
                    .or_else(|error| usage(format!("{}: {error}", flag.long)))?,
                None => {
                    std::iter::from_fn(|| parser.contains(flag.long).then(OsString::new)).collect()
                }
            };
            if values.len() > 1 && !flag.repeatable {
                return usage(format!("{} is given more than once", flag.long));
            }
            flags.extend(values.into_iter().map(|value| (flag.long, value)));
        }
        let mut operands = parser.finish();
        let named = operands.first().and_then(|word| tool.commands.iter().find(|c| word == c.name));
        operands.drain(..usize::from(named.is_some()));
        operands.extend(words.iter().skip(end + 1).cloned());
        let args = Self {
            command: named.unwrap_or(&tool.commands[0]),
            named: named.is_some(),
            flags,
            operands,
        };
        if !args.has(&HELP) && !args.has(&VERSION) {
            args.check_against_command(tool)?;
        }
        Ok(args)
    }

    fn check_against_command(&self, tool: &Tool) -> Result<()> {
        let Command { name, operands, flags, .. } = self.command;
        let wanted: Vec<_> = operands.split_whitespace().collect();
        match self.operands.get(wanted.len()).filter(|_| !operands.contains("...")) {
            Some(extra) if self.named => {
                return usage(format!("unexpected '{}' after {name}", extra.display()));
            }
            Some(extra) => {
                let names: Vec<_> = tool.commands.iter().map(|command| command.name).collect();
                return usage(format!(
                    "unknown command '{}'; choose from {}",
                    extra.display(),
                    names.join(", ")
                ));
            }
            None => {}
        }
        if let Some(missing) = wanted.get(self.operands.len()).filter(|word| !word.starts_with('['))
        {
            return usage(format!("{missing} is missing: {} {name} {operands}", tool.name));
        }
        match self
            .flags
            .iter()
            .find(|(long, _)| !flags.iter().chain(&COMMON).any(|flag| flag.long == *long))
        {
            Some((long, _)) => usage(format!("{long} does not apply to `{} {name}`", tool.name)),
            None => Ok(()),
        }
    }

    pub(crate) fn help(&self, tool: &Tool) -> String {
        tool.help(self.named.then_some(self.command))
    }

    fn raw(&self, flag: &Flag) -> impl Iterator<Item = &OsStr> {
        self.flags.iter().filter(|(long, _)| *long == flag.long).map(|(_, value)| value.as_os_str())
    }

    /// The command's name.
    pub fn command(&self) -> &'static str {
        self.command.name
    }

    /// The words after the command; as many as it asks for.
    pub fn operands(&self) -> &[OsString] {
        &self.operands
    }

    /// Whether `flag` was given.
    pub fn has(&self, flag: &Flag) -> bool {
        self.raw(flag).next().is_some()
    }

    /// Every value of `flag`, through `parse`, whose error says what is wrong with one.
    pub fn values<T>(
        &self,
        flag: &Flag,
        parse: impl Fn(&str) -> std::result::Result<T, String>,
    ) -> Result<Vec<T>> {
        let read = |value: &OsStr| {
            let text = value.to_string_lossy();
            parse(&text).or_else(|why| usage(format!("{} '{text}': {why}", flag.long)))
        };
        self.raw(flag).map(read).collect()
    }

    /// The value of `flag`, as in [`Args::values`].
    pub fn value<T>(
        &self,
        flag: &Flag,
        parse: impl Fn(&str) -> std::result::Result<T, String>,
    ) -> Result<Option<T>> {
        Ok(self.values(flag, parse)?.pop())
    }

    /// The value of `flag`, a whole number within `range`.
    pub fn number(&self, flag: &Flag, range: std::ops::RangeInclusive<u64>) -> Result<Option<u64>> {
        let wanted =
            || format!("expected a whole number from {} to {}", range.start(), range.end());
        self.value(flag, |text| text.parse().ok().filter(|n| range.contains(n)).ok_or_else(wanted))
    }

    /// The value of `flag`, a path.
    pub fn path(&self, flag: &Flag) -> Option<PathBuf> {
        self.raw(flag).next().map(PathBuf::from)
    }

    /// Refuses `flag` together with any of `others`.
    pub fn exclusive(&self, flag: &Flag, others: &[Flag]) -> Result<()> {
        match others.iter().find(|other| self.has(flag) && self.has(other)) {
            Some(other) => usage(format!("{} cannot be used with {}", flag.long, other.long)),
            None => Ok(()),
        }
    }

    /// What [`DEFINE`] and [`PREAMBLE`] put before a kernel.
    pub fn preamble(&self) -> Result<Source> {
        let definitions = self.values(&DEFINE, |text| {
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            let bare = name.split('(').next().unwrap_or(name);
            let identifier = bare.starts_with(|c: char| !c.is_ascii_digit())
                && bare.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            match identifier && !text.contains(['\n', '\r']) {
                true => Ok(Source::default().define(name, value)),
                false => {
                    Err("expected NAME or NAME=VALUE on one line, where NAME is an identifier"
                        .into())
                }
            }
        })?;
        let file =
            self.raw(&PREAMBLE).next().map(|path| Source::read(Path::new(path))).transpose()?;
        Ok(definitions.into_iter().chain(file).fold(Source::default(), Source::then))
    }
}
