//! One launch, from a launch file's keys and the flags that override them.

use std::path::Path;

use clcore::{
    Result,
    cli::{Args, DEFINE, Flag, PREAMBLE},
};
use toml::Spanned;

use super::{OwnArgument, sweep::Combination};
use crate::launch::{
    Argument, Geometry, Launch,
    description::usage,
    file::LaunchFile,
    flags::{ARG, ENTRY, GLOBAL, INCLUDE, LOCAL, OPTIONS},
    formula::Names,
    literal::Literal,
    next_step::quoted,
};

type Parsed<T> = std::result::Result<T, String>;

pub struct Given<'a> {
    pub args: &'a Args,
    pub file: &'a LaunchFile,
    pub names: Names,
}

impl Given<'_> {
    /// Gives `launch` its grid. Whatever can be checked without a compiler is.
    pub fn set_grid(&self, launch: &mut Launch) -> Result<()> {
        let Self { args, file, .. } = self;
        let keys = &file.keys;
        let sizes = |flag, key| match args.value(flag, |text| self.numbers(text, 1))? {
            Some(sizes) => Ok(sizes),
            None => self.numbers_of(key, 1),
        };
        launch.global = sizes(&GLOBAL, &keys.global)?;
        launch.local = sizes(&LOCAL, &keys.local)?;
        let is_overridden = args.has(&GLOBAL) || args.has(&LOCAL);
        let blamed = keys.global.as_ref().or(keys.local.as_ref()).filter(|_| !is_overridden);
        self.check_grid(launch, blamed)?;
        launch.offset = self.numbers_of(&keys.offset, 0)?;
        self.check_grid(launch, keys.offset.as_ref())
    }

    /// Without a group, only the kernel can say which it gets.
    fn check_grid(&self, launch: &Launch, blamed: Option<&Spanned<Literal>>) -> Result<()> {
        match Geometry::of(launch, None, usize::MAX) {
            Err(error) if !launch.local.is_empty() => Err(match blamed {
                Some(key) => self.file.blame(key.span(), &error),
                None => error,
            }),
            _ => Ok(()),
        }
    }

    /// Gives `launch` its arguments, and returns those of them that are the file's.
    pub fn set_arguments(&self, launch: &mut Launch) -> Result<Vec<OwnArgument>> {
        let Self { args, file, names } = self;
        let mut arguments = args.values(&ARG, |text| {
            let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
            Argument::parse(name, &names.fill(value)?, Path::new(""))
        })?;
        for (at, argument) in arguments.iter().enumerate() {
            if arguments[..at].iter().any(|earlier| earlier.name == argument.name) {
                return Err(usage(format!("--arg {} is given more than once", argument.name)));
            }
        }
        let mut own = Vec::new();
        for (name, value) in &file.keys.args {
            if arguments.iter().any(|given| given.name == *name) {
                continue;
            }
            let argument = names
                .fill(&value.to_string())
                .and_then(|text| Argument::parse(name, &text, file.folder()))
                .map_err(|why| file.mistake(value.span(), &format!("{name}: {why}")))?;
            arguments.push(argument);
            own.push(OwnArgument { name: name.clone(), place: file.place(value.span()) });
        }
        launch.arguments = arguments;
        Ok(own)
    }

    /// The command line's flags for this launch, with the macros defined and the formulas worked out.
    pub fn as_flags(&self, entry: Option<&str>, combination: &Combination) -> Result<String> {
        let mut flags = Vec::new();
        let mut add = |flag: &str, value: &str| flags.push(format!("{flag} {}", quoted(value)));
        if let Some(entry) = entry.filter(|_| self.args.has(&ENTRY)) {
            add(ENTRY.name(), entry);
        }
        for (name, value) in combination {
            add("-D", &format!("{name}={value}"));
        }
        let filled = |text: &str| self.names.fill(text).unwrap_or(text.into());
        for flag in [DEFINE, PREAMBLE, INCLUDE, OPTIONS, GLOBAL, LOCAL, ARG] {
            let is = |other: Flag| flag.name() == other.name();
            for text in self.args.values(&flag, |text| Ok(text.to_string()))? {
                let value = match text.split_once('=') {
                    Some((name, value)) if is(ARG) => format!("{name}={}", filled(value)),
                    _ if is(GLOBAL) || is(LOCAL) => filled(&text),
                    _ => text,
                };
                add(flag.name(), &value);
            }
        }
        Ok(flags.join(" "))
    }

    fn numbers_of(&self, key: &Option<Spanned<Literal>>, least: u64) -> Result<Vec<u64>> {
        let Some(key) = key else { return Ok(Vec::new()) };
        self.numbers(&key.to_string(), least).map_err(|why| self.file.mistake(key.span(), &why))
    }

    /// One for each dimension.
    fn numbers(&self, text: &str, least: u64) -> Parsed<Vec<u64>> {
        let number = |word: &str| word.trim().parse().ok().filter(|&number| number >= least);
        let numbers: Option<Vec<u64>> = self.names.fill(text)?.split(',').map(number).collect();
        let above_zero = if least > 0 { " above zero" } else { "" };
        numbers
            .filter(|numbers| numbers.len() <= 3)
            .ok_or(format!("expected one to three whole numbers{above_zero}, such as 1024,1024"))
    }
}
