//! The variants that a command line's files, launch files, entries and `--vary` make.

pub mod comparison;
pub mod ranking;
mod settle;
mod sweep;

use std::{collections::BTreeSet, path::Path};

use clcore::{
    Error, Result,
    cli::{Args, Flag},
    text,
};
use serde::{Deserialize, Serialize};

use super::{
    Dump, Launch,
    file::LaunchFile,
    flags::{BuildFlags, DUMP, ENTRY},
    formula::Names,
    next_step::quoted,
    unknown_argument,
};
use crate::finding::{Finding, Verdict};
use comparison::{NO_SAME, SAME, TOLERANCE};
use settle::Given;
pub use sweep::Values;
use sweep::{Combination, VARY};

pub const FLAGS: [Flag; 4] = [VARY, TOLERANCE, SAME, NO_SAME];

/// One of the kernels that are compared.
#[derive(Clone)]
pub struct Variant {
    pub name: String,
    /// What `--vary` gives its macros.
    pub values: Values,
    pub launch: Launch,
    pub dump: Option<Dump>,
    /// Why these values make no launch.
    refusal: Option<String>,
    /// The file or launch file that it comes from, quoted for a shell.
    pub operand: String,
    /// The flags that launch it alone.
    pub flags: String,
    /// Variants with the same number differ only in their values.
    kernel: usize,
    own_arguments: Vec<OwnArgument>,
}

/// A variant's place among all, for a progress bar.
#[derive(Clone, Serialize, Deserialize)]
pub struct Turn {
    at: usize,
    count: usize,
    name: String,
}

impl Turn {
    pub fn of(all: &[Variant], at: usize) -> Self {
        Self { at, count: all.len(), name: all[at].name.clone() }
    }

    /// The progress of the whole run, from that of this variant.
    pub fn progress(&self, share: f64, doing: &str) -> (f64, String) {
        let Self { at, count, name } = self;
        match count {
            1 => (share, doing.into()),
            _ => (
                (*at as f64 + share) / *count as f64,
                format!("{} of {count}, {name}: {doing}", at + 1),
            ),
        }
    }
}

/// An argument from a launch file. Those of the command line are for all variants.
#[derive(Clone)]
struct OwnArgument {
    name: String,
    place: String,
}

/// One kernel of one operand.
struct Named<'a> {
    /// Empty where the values of `--vary` are name enough.
    name: String,
    operand: String,
    file: &'a LaunchFile,
    entry: Option<String>,
}

/// One for each operand, each of `--entry`'s kernels, and each combination of `--vary`.
pub fn read(args: &Args) -> Result<Vec<Variant>> {
    let flags = BuildFlags::read(args)?;
    let files = args.operands().iter().map(|operand| LaunchFile::read(Path::new(operand)));
    let files = files.collect::<Result<Vec<_>>>()?;
    let kernels = kernels(args, &files)?;
    let combinations = sweep::combinations(args, &flags, kernels.len())?;
    let mut variants = Vec::new();
    for (number, kernel) in kernels.iter().enumerate() {
        for combination in &combinations {
            variants
                .push(Variant { kernel: number, ..variant(args, &flags, kernel, combination)? });
        }
    }
    if variants.iter().all(|variant| variant.refusal.is_some()) {
        variants.first().map_or(Ok(()), Variant::require_launch)?;
    }
    if let Some(folder) = args.path(&DUMP) {
        let dump = Dump::new(folder, variants.iter().map(|variant| &variant.launch));
        let is_alone = variants.len() == 1;
        for (number, variant) in (1..).zip(&mut variants) {
            variant.dump =
                Some(if is_alone { dump.clone() } else { dump.within(&format!("{number}")) });
        }
    }
    Ok(variants)
}

fn kernels<'a>(args: &Args, files: &'a [LaunchFile]) -> Result<Vec<Named<'a>>> {
    let entries = args.value(&ENTRY, parse_entries)?.unwrap_or_default();
    let mut kernels = Vec::new();
    for (at, (file, operand)) in files.iter().zip(args.operands()).enumerate() {
        let operand = operand.to_string_lossy();
        let own_entries = match entries.len() {
            0 => vec![file.keys.entry.clone()],
            count if count == files.len() => vec![Some(entries[at].clone())],
            _ => entries.iter().cloned().map(Some).collect(),
        };
        for entry in own_entries {
            let name = match entry.as_ref().filter(|_| entries.len() > 1) {
                None if files.len() == 1 && args.has(&VARY) => String::new(),
                None => operand.to_string(),
                Some(entry) if files.len() == 1 => entry.clone(),
                Some(entry) => format!("{operand}:{entry}"),
            };
            kernels.push(Named { name, operand: quoted(&*operand), file, entry });
        }
    }
    Ok(kernels)
}

fn variant(
    args: &Args,
    flags: &BuildFlags,
    Named { name, operand, file, entry }: &Named,
    combination: &Combination,
) -> Result<Variant> {
    let flags = file.build_flags(&flags.with_macros(combination))?;
    let mut launch = flags.launch_of(&file.kernel_path, file.source.clone())?;
    launch.entry.clone_from(entry);
    let given = Given { args, file, names: Names::of(flags.macros()).and(combination) };
    let settled = given.set_grid(&mut launch).and_then(|()| given.set_arguments(&mut launch));
    let (own_arguments, refusal) = match settled {
        Ok(own) => (own, None),
        Err(error) if combination.is_empty() => return Err(error),
        Err(error) => (Vec::new(), Some(error.to_string())),
    };
    let values = combination.iter().map(|(name, value)| format!(" {name}={value}"));
    Ok(Variant {
        name: if combination.is_empty() {
            name.clone()
        } else {
            format!("{name}{}", String::from_iter(values)).trim_start().into()
        },
        values: sweep::values(combination),
        operand: operand.clone(),
        flags: given.as_flags(entry.as_deref(), combination)?,
        launch,
        dump: None,
        refusal,
        kernel: 0,
        own_arguments,
    })
}

/// Whether there is more than one kernel, so that an `--arg` may be for only some.
pub fn have_several_kernels(variants: &[Variant]) -> bool {
    variants.iter().any(|variant| variant.kernel > 0)
}

/// The variants of a sweep that could not be launched, which spoil no other.
#[derive(Default)]
pub struct Refusals(Vec<Error>);

impl Refusals {
    /// Makes `error` the variant's own verdict, if other values might avoid it.
    pub fn take(&mut self, variant: &Variant, error: Error) -> Result<Finding> {
        use Error::{Cannot, Input, Unsupported, Usage};
        let is_its_own = matches!(error, Usage(_) | Input(_) | Unsupported(_) | Cannot { .. });
        if variant.values.is_empty() || !is_its_own {
            return Err(variant.named(error));
        }
        let finding = Finding::new(Verdict::NotChecked, format!("It cannot be run: {error}."));
        self.0.push(error);
        Ok(finding)
    }

    /// If none of `all` could be launched, the first one's error is the run's.
    pub fn require_a_launch(self, all: &[Variant]) -> Result<()> {
        let are_all = self.0.len() == all.len();
        match self.0.into_iter().zip(all).find(|(_, variant)| variant.refusal.is_none()) {
            Some((error, variant)) if are_all => Err(variant.named(error)),
            _ => Ok(()),
        }
    }
}

/// Leaves each variant the arguments that it has a parameter for. One that none takes is an error.
/// `parameters_of` gives their names, or nothing for a variant that does not build.
pub fn share_out_arguments(
    variants: &[Variant],
    mut parameters_of: impl FnMut(&Variant) -> Result<Option<Vec<String>>>,
) -> Result<Vec<Variant>> {
    let mut parameters = Vec::new();
    for variant in variants {
        let is_needed = !variant.launch.arguments.is_empty();
        let names = if is_needed { parameters_of(variant) } else { Ok(Some(Vec::new())) };
        parameters
            .push(names.or_else(|error| Refusals::default().take(variant, error).map(|_| None))?);
    }
    // All that the variants of one operand or of all take, unless one of them does not build.
    let known = |operand: Option<&String>| {
        let all = variants.iter().zip(&parameters);
        let chosen = all.filter(|(own, _)| operand.is_none_or(|operand| own.operand == *operand));
        let names = chosen.map(|(_, names)| names.clone()).collect::<Option<Vec<_>>>()?;
        Some(Vec::from_iter(BTreeSet::from_iter(names.concat())))
    };
    let mut shared = variants.to_vec();
    for (variant, names) in shared.iter_mut().zip(&parameters) {
        if let Some(known) = known(Some(&variant.operand)) {
            variant.check_own_arguments(&known)?;
        }
        let Some(names) = names else { continue };
        variant.launch.arguments.retain(|argument| names.contains(&argument.name));
        variant.own_arguments.retain(|argument| names.contains(&argument.name));
    }
    let Some(known) = known(None) else { return Ok(shared) };
    let mut given = variants.iter().flat_map(|variant| &variant.launch.arguments);
    match given.find(|argument| !known.contains(&argument.name)) {
        Some(stray) => Err(unknown_argument(&stray.name, &known)),
        None => Ok(shared),
    }
}

impl Variant {
    pub fn require_launch(&self) -> Result<()> {
        self.refusal.clone().map_or(Ok(()), |why| Err(Error::Usage(why)))
    }

    pub fn has_own_arguments(&self) -> bool {
        !self.own_arguments.is_empty()
    }

    /// Refuses an argument in its launch file that is none of the kernel's `parameters`.
    pub fn check_own_arguments(&self, parameters: &[String]) -> Result<()> {
        match self.own_arguments.iter().find(|own| !parameters.contains(&own.name)) {
            None => Ok(()),
            Some(OwnArgument { name, place }) => {
                let why = unknown_argument(name, parameters).to_string().replacen("--", "", 1);
                Err(Error::Input(format!("{place}: {why}")))
            }
        }
    }

    /// Makes an error about a launch say which variant it is about.
    pub fn named(&self, error: Error) -> Error {
        let name = text::clean(&self.name);
        match error {
            Error::Usage(why) => Error::Usage(format!("{name}: {why}")),
            Error::Input(why) => Error::Input(format!("{name}: {why}")),
            Error::Unsupported(why) => Error::Unsupported(format!("{name}: {why}")),
            error => error,
        }
    }
}

pub fn parse_entries(text: &str) -> std::result::Result<Vec<String>, String> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().into()).collect();
    match names.iter().any(String::is_empty) {
        true => Err("expected kernels' names with commas between".into()),
        false => Ok(names),
    }
}
