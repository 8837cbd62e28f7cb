//! Reading a `lab.toml`. Every mistake gets its line, and no key is ignored.

use std::{collections::BTreeMap, ops::Range, path::Path};

use clcore::{Error, Result, Source, text};
use serde::Deserialize;
use toml::Spanned;

use super::{Bound, Case, Exercise, Goal, Home, Lab, MANIFEST, Step, exercise::Named};
use crate::launch::{Argument, Geometry, Launch, Parameter, Value, element::Element};

const DEFAULT_TOLERANCE: f64 = 1e-5;

type Table<T> = BTreeMap<Spanned<String>, T>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    name: Spanned<String>,
    #[serde(default)]
    teaches: String,
    entry: Spanned<String>,
    outputs: Spanned<Vec<Spanned<String>>>,
    tolerance: Option<Spanned<f64>>,
    points: Option<Spanned<f64>>,
    smallest_group: Option<Spanned<u64>>,
    visitors: Option<Spanned<String>>,
    #[serde(default)]
    ranges: Table<String>,
    case: Spanned<Vec<Spanned<CaseTable>>>,
    #[serde(default)]
    timed: TimedTable,
    #[serde(default)]
    goal: Vec<Spanned<GoalTable>>,
    #[serde(default)]
    step: Vec<StepTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseTable {
    global: Option<Spanned<Vec<u64>>>,
    local: Option<Spanned<Vec<u64>>>,
    #[serde(default)]
    args: Table<toml::Value>,
    row_length: Option<std::num::NonZeroU64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct TimedTable {
    cpu: Option<Spanned<CaseTable>>,
    gpu: Option<Spanned<CaseTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GoalTable {
    name: Spanned<String>,
    measure: Spanned<String>,
    at_least: Option<Spanned<f64>>,
    at_most: Option<Spanned<f64>>,
    #[serde(default)]
    also: Vec<BoundTable>,
    points: Option<Spanned<f64>>,
    hint: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BoundTable {
    measure: Spanned<String>,
    at_least: Option<Spanned<f64>>,
    at_most: Option<Spanned<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepTable {
    name: String,
    file: Spanned<String>,
    #[serde(default)]
    defines: Table<toml::Value>,
    #[serde(default)]
    racy: bool,
}

pub(super) fn load(home: &Home) -> Result<Lab> {
    let source = require(home, MANIFEST)?;
    let reader = Reader { home, text: source.last_text() };
    let manifest = toml::from_str(reader.text)
        .map_err(|error| reader.mistake(error.span().unwrap_or_default(), error.message()))?;
    reader.lab(manifest)
}

fn require(home: &Home, file: &str) -> Result<Source> {
    home.read(file)?.ok_or_else(|| {
        Error::Input(format!(
            "{} is missing; a lab has {MANIFEST}, starter.cl and reference.cl, and `memmodel new \
             NAME` writes one",
            home.path(file)
        ))
    })
}

/// `call` is what follows `transpose(`.
fn transposed(call: &str, arguments: &[(Argument, usize)]) -> Option<Value> {
    let (name, row_length) = call.strip_suffix(')')?.split_once(',')?;
    let (of, _) = arguments.iter().find(|(given, _)| given.name == name.trim())?;
    Some(Value::Transposed { of: of.clone().into(), row_length: row_length.trim().parse().ok()? })
}

struct Reader<'a> {
    home: &'a Home<'a>,
    text: &'a str,
}

impl Reader<'_> {
    fn line(&self, span: Range<usize>) -> usize {
        1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
    }

    fn mistake(&self, span: Range<usize>, what: &str) -> Error {
        let place = format!("{}:{}", self.home.path(MANIFEST), self.line(span));
        Error::Input(format!("{place}: {}", text::clean(what.trim())))
    }

    fn lab(&self, mut manifest: Manifest) -> Result<Lab> {
        let name = manifest.name.get_ref().clone();
        super::check_name(&name).map_err(|why| self.mistake(manifest.name.span(), why))?;
        let steps = manifest.step.iter().map(|step| self.step(step));
        Ok(Lab {
            handle: match self.home {
                Home::BuiltIn(_) => name.clone(),
                Home::Folder(folder) => folder.to_string_lossy().into(),
            },
            name,
            points: self.amount(&manifest.points)?.unwrap_or(1.0),
            exercise: self.exercise(&manifest)?,
            starter: require(self.home, "starter.cl")?,
            solution: self.home.read("solution.cl")?,
            steps: steps.collect::<Result<_>>()?,
            goals: self.goals(std::mem::take(&mut manifest.goal))?,
            teaches: manifest.teaches,
        })
    }

    fn amount(&self, number: &Option<Spanned<f64>>) -> Result<Option<f64>> {
        match number {
            Some(number) if !(0.0..f64::INFINITY).contains(number.get_ref()) => {
                Err(self.mistake(number.span(), "expected a finite number, zero or above"))
            }
            number => Ok(number.as_ref().map(|number| *number.get_ref())),
        }
    }

    fn exercise(&self, manifest: &Manifest) -> Result<Exercise> {
        let Manifest { entry, outputs, case, timed, ranges, .. } = manifest;
        if outputs.get_ref().is_empty() {
            return Err(self.mistake(outputs.span(), "without an output, nothing can be checked"));
        }
        if case.get_ref().is_empty() {
            return Err(self.mistake(case.span(), "a lab needs at least one [[case]]"));
        }
        let mut reference = Launch::of(require(self.home, "reference.cl")?);
        if let Home::Folder(folder) = self.home {
            reference.include(folder)?;
        }
        let named = |name: &Spanned<String>| Named {
            name: name.get_ref().clone(),
            line: self.line(name.span()),
        };
        let read = |table| self.case(table, ranges);
        let exercise = Exercise {
            manifest: self.home.path(MANIFEST),
            is_built_in: matches!(self.home, Home::BuiltIn(_)),
            entry: named(entry),
            reference,
            outputs: outputs.get_ref().iter().map(named).collect(),
            tolerance: self.amount(&manifest.tolerance)?.unwrap_or(DEFAULT_TOLERANCE),
            smallest_group: manifest.smallest_group.as_ref().map(|size| *size.get_ref()),
            visitors: manifest.visitors.as_ref().map(named),
            cases: case.get_ref().iter().map(read).collect::<Result<_>>()?,
            timed_on_cpu: timed.cpu.as_ref().map(read).transpose()?,
            timed_on_gpu: timed.gpu.as_ref().map(read).transpose()?,
        };
        if let Some(smallest) = &manifest.smallest_group {
            self.check_shrinking(&exercise, smallest)?;
        }
        // Any other declaration needs a compiler, so its arguments are checked in the worker.
        if let Some(parameters) =
            Parameter::all_declared(&exercise.reference.source, entry.get_ref())
        {
            let element = |own: &Parameter| Element::named(own.type_name.trim_end_matches('*'));
            let elements: Vec<_> = parameters.iter().filter_map(element).collect();
            exercise.check_against(&parameters, &elements)?;
        }
        Ok(exercise)
    }

    fn check_shrinking(&self, exercise: &Exercise, smallest: &Spanned<u64>) -> Result<()> {
        let size = exercise.group_size();
        let can_be_halved = size.is_power_of_two()
            && (1..=size).contains(smallest.get_ref())
            && exercise.all_cases().all(|case| case.geometry.items_in_group() == size);
        let why = "with smallest_group, every case's groups must have one size, which is a power of \
                   two and no smaller than that";
        can_be_halved.then_some(()).ok_or_else(|| self.mistake(smallest.span(), why))
    }

    fn case(&self, table: &Spanned<CaseTable>, ranges: &Table<String>) -> Result<Case> {
        let CaseTable { global, local, args, row_length } = table.get_ref();
        let sizes = |sizes: &Option<Spanned<Vec<u64>>>| match sizes {
            Some(sizes)
                if !(1..=3).contains(&sizes.get_ref().len()) || sizes.get_ref().contains(&0) =>
            {
                Err(self.mistake(sizes.span(), "expected one to three whole numbers above zero"))
            }
            sizes => Ok(sizes.clone().map(Spanned::into_inner).unwrap_or_default()),
        };
        let grid = Launch {
            global: sizes(global)?,
            local: sizes(local)?,
            ..Launch::of(Source::default())
        };
        let geometry = Geometry::of(&grid, None, usize::MAX).map_err(|error| {
            let span = global.as_ref().or(local.as_ref()).map_or(table.span(), Spanned::span);
            self.mistake(span, &error.to_string().replace("--", ""))
        })?;

        let argument = |(name, value)| self.argument(name, &self.words(name, value)?);
        let mut arguments = args.iter().map(argument).collect::<Result<Vec<_>>>()?;
        for (name, range) in ranges {
            let place = arguments.iter().position(|(given, _)| given.name == *name.get_ref());
            match place.map(|place| (place, &arguments[place].0.value)) {
                None => {
                    arguments.push(self.argument(name, &format!("{}:{range}", geometry.items()))?)
                }
                Some((place, Value::Numbers(count))) => {
                    arguments[place].0 =
                        self.argument(name, &format!("{}:{range}", count.join(",")))?.0;
                }
                Some(_) => {}
            }
        }
        for (name, value) in args {
            if let Some(call) = value.as_str().and_then(|text| text.strip_prefix("transpose(")) {
                let value = transposed(call, &arguments).ok_or_else(|| {
                    self.mistake(name.span(), "expected transpose(NAME, ROW_LENGTH), with the name of another of these args")
                })?;
                let own = arguments.iter_mut().find(|(given, _)| given.name == *name.get_ref());
                own.expect("it has been read").0.value = value;
            }
        }
        let row_length = row_length.map(u64::from);
        Ok(Case { line: self.line(table.span()), geometry, arguments, row_length })
    }

    fn argument(&self, name: &Spanned<String>, value: &str) -> Result<(Argument, usize)> {
        let folder = match self.home {
            Home::BuiltIn(_) => Path::new(""),
            Home::Folder(folder) => folder,
        };
        let argument = Argument::parse(name.get_ref(), value, folder)
            .map_err(|why| self.mistake(name.span(), &format!("{}: {why}", name.get_ref())))?;
        Ok((argument, self.line(name.span())))
    }

    /// `value` as it would be written on a command line.
    fn words(&self, name: &Spanned<String>, value: &toml::Value) -> Result<String> {
        match value {
            toml::Value::String(text) => Ok(text.clone()),
            toml::Value::Integer(number) => Ok(number.to_string()),
            toml::Value::Float(number) => Ok(format!("{number:?}")),
            toml::Value::Array(parts) => {
                let parts = parts.iter().map(|part| self.words(name, part));
                Ok(parts.collect::<Result<Vec<_>>>()?.join(","))
            }
            other => Err(self.mistake(
                name.span(),
                &format!(
                    "{} takes a number or a string, and no {}",
                    name.get_ref(),
                    other.type_str()
                ),
            )),
        }
    }

    fn goals(&self, tables: Vec<Spanned<GoalTable>>) -> Result<Vec<Goal>> {
        let mut goals: Vec<Goal> = Vec::new();
        for table in tables {
            let GoalTable { name, measure, at_least, at_most, also, points, hint } =
                table.into_inner();
            if goals.iter().any(|earlier| earlier.name == *name.get_ref()) {
                return Err(self.mistake(name.span(), "another goal has this name"));
            }
            let first = BoundTable { measure, at_least, at_most };
            let bounds = [&first].into_iter().chain(&also).map(|bound| self.bound(bound));
            goals.push(Goal {
                name: name.into_inner(),
                bounds: bounds.collect::<Result<_>>()?,
                points: self.amount(&points)?.unwrap_or(1.0),
                hint,
            });
        }
        Ok(goals)
    }

    fn bound(&self, table: &BoundTable) -> Result<Bound> {
        let mistake = |why: &str| self.mistake(table.measure.span(), why);
        let measure = table.measure.get_ref().parse().map_err(|why: String| mistake(&why))?;
        match (self.amount(&table.at_least)?, self.amount(&table.at_most)?) {
            (None, None) => Err(mistake("a measure needs at_most or at_least")),
            (Some(least), Some(most)) if least > most => Err(mistake("at_least is above at_most")),
            (at_least, at_most) => Ok(Bound { measure, at_least, at_most }),
        }
    }

    fn step(&self, table: &StepTable) -> Result<Step> {
        let file = table.file.get_ref();
        let missing =
            || self.mistake(table.file.span(), &format!("{} is missing", self.home.path(file)));
        let mut defines = Source::default();
        for (name, value) in &table.defines {
            defines = defines.define(name.get_ref(), self.words(name, value)?);
        }
        let source = defines.then(self.home.read(file)?.ok_or_else(missing)?);
        Ok(Step { name: table.name.clone(), source, racy: table.racy })
    }
}
