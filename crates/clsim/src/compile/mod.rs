//! clang, which turns OpenCL C into the IR that the simulator reads.

mod find;
mod flags;
mod process;
mod vendor;

use std::{path::PathBuf, process::Command, thread};

use process::Finished;
use vendor::Vendor;

use crate::{
    error::{Error, Result},
    kernel::Built,
    requests::Counting,
};

const OLDEST_VERSION: u32 = 14;

/// A compiler that was found.
#[derive(Clone, Debug)]
pub struct Clang {
    /// The program.
    pub path: PathBuf,
}

/// A source, and how it is to be built.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// OpenCL C. Its own name is `<stdin>`, unless `#line` gives it another.
    pub text: String,
    /// Where `#include` looks, in order, as absolute paths.
    pub include_folders: Vec<PathBuf>,
    /// As a driver takes them, such as `-cl-std=CL3.0`. The default is OpenCL C 1.2.
    pub options: Vec<String>,
    /// How its requests are to be counted.
    pub counting: Counting,
}

/// Lets clang drop the functions that no kernel calls. Optimising all of a large library takes it
/// over ten times as long, and no flag asks for this.
fn with_static_functions(text: &str) -> String {
    format!(
        "#pragma clang attribute push(__attribute__((internal_linkage)), apply_to = function)\n\
         #define kernel __attribute__((used)) kernel\n\
         #define __kernel __attribute__((used)) __kernel\n\
         #line 1\n\
         {text}\n\n\
         #pragma clang attribute pop\n"
    )
}

/// Hides the values of the source's tables in constant memory from the optimiser, so that their loads
/// stay. Where a kernel is given a buffer there, the loads from that one are the point.
fn with_opaque_tables(ir: &str) -> String {
    const TABLE: &str = " addrspace(2) constant ";
    let takes_a_table = |line: &str| {
        line.starts_with("define ")
            && line.contains(" spir_kernel ")
            && line.contains("addrspace(2)")
    };
    if ir.lines().any(takes_a_table) {
        return ir.into();
    }
    let opaque = |line: &str| match line.split_once(TABLE) {
        // The compiler's own tables are private.
        Some((name, value))
            if !name.contains(" private ") && value.starts_with(['[', '<', '{', '%']) =>
        {
            format!("{name} addrspace(2) externally_initialized constant {value}")
        }
        _ => line.into(),
    };
    ir.split_inclusive('\n').map(opaque).collect()
}

/// clang takes any function to involve other lanes, so it neither unrolls a loop that calls one nor
/// moves the call. A GPU's compiler sees that built-ins such as `sqrt` and `get_local_size` do not.
fn with_movable_built_ins(ir: &str) -> String {
    let writes_nothing = [" memory(none)", " memory(read)", " readnone", " readonly"];
    let line = |line: &str| {
        let is_pure = line.starts_with("attributes #")
            && writes_nothing.iter().any(|word| line.contains(word));
        if is_pure { line.replace(" convergent", "") } else { line.into() }
    };
    ir.split_inclusive('\n').map(line).collect()
}

/// Makes each pointer into global memory that a kernel takes `restrict`.
fn with_restrict_parameters(ir: &str) -> String {
    let restricted = |parameter: &str| match parameter.rsplit_once(" %") {
        Some((before, name))
            if (before.contains("ptr addrspace(1)") || before.contains(" addrspace(1)*"))
                && !before.contains(" noalias") =>
        {
            format!("{before} noalias %{name}")
        }
        _ => parameter.into(),
    };
    let line = |line: &str| {
        let is_kernel = line.starts_with("define ") && line.contains(" spir_kernel ");
        if is_kernel {
            line.split_inclusive(", ").map(restricted).collect()
        } else {
            line.to_owned()
        }
    };
    ir.split_inclusive('\n').map(line).collect()
}

/// What `attempt` gives, if need be with the macros of the vendor that the source asks for.
fn with_any_vendor<T>(attempt: impl Fn(Option<&Vendor>) -> Result<T>) -> Result<T> {
    let first = attempt(None);
    if let Err(Error::Build(log)) = &first
        && let Some(vendor) = vendor::missed_in(log)
    {
        return attempt(Some(vendor));
    }
    first
}

impl Clang {
    /// Builds `source`. `goes_on` is asked every few milliseconds whether to wait any longer.
    pub fn build(&self, source: &Source, goes_on: &(dyn Fn() -> bool + Sync)) -> Result<Built> {
        with_any_vendor(|vendor| self.build_for(vendor, source, goes_on))
    }

    /// `built`, which was made of `source`, optimised as if no two buffers could overlap.
    pub fn without_aliasing(
        &self,
        source: &Source,
        built: &Built,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Built> {
        let optimised = with_any_vendor(|vendor| {
            let from =
                |text: &str| self.optimise(source, text, vendor, with_restrict_parameters, goes_on);
            match from(&with_static_functions(&source.text)) {
                Err(Error::Build(_)) => from(&source.text),
                other => other,
            }
        })?;
        Ok(Built { optimised: Some(optimised.output), ..built.clone() })
    }

    /// The IR is changed before the optimiser's passes run: for the source's counting, and by `change`.
    fn optimise(
        &self,
        source: &Source,
        text: &str,
        vendor: Option<&Vendor>,
        change: fn(&str) -> String,
        goes_on: &dyn Fn() -> bool,
    ) -> Result<Finished> {
        let compile = |text: &str, own: &[&str]| {
            self.compile(source, text, vendor, &[flags::OPTIMISED, own].concat(), goes_on)
        };
        let plain = compile(text, flags::NO_PASSES)?.output;
        let (counted, unrolling) = match source.counting {
            Counting::ForMarks => (with_opaque_tables(&plain), Vec::new()),
            _ => (with_movable_built_ins(&plain), flags::unrolling_as_a_card(&plain)),
        };
        compile(&change(&counted), &[flags::FROM_IR, &unrolling].concat())
    }

    fn build_for(
        &self,
        vendor: Option<&Vendor>,
        source: &Source,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Built> {
        let compile = |text: &str, own: &[&str]| self.compile(source, text, vendor, own, goes_on);
        let optimised_from =
            |text: &str| self.optimise(source, text, vendor, str::to_owned, goes_on);
        let optimise = || optimised_from(&with_static_functions(&source.text));
        let (as_written, optimised) = thread::scope(|scope| {
            let optimising = (source.counting != Counting::Unoptimised)
                .then(|| thread::Builder::new().spawn_scoped(scope, optimise))
                .transpose()
                .map_err(|error| Error::Machine(format!("cannot start a thread: {error}")))?;
            let as_written = compile(&source.text, flags::AS_WRITTEN)?;
            let joined = optimising
                .map(|own| own.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            Ok::<_, Error>((as_written, joined))
        })?;
        let optimised = match optimised {
            // The source declares a function of clang's header again, which cannot become static.
            Some(Err(Error::Build(_))) => Some(optimised_from(&source.text)?),
            other => other.transpose()?,
        };
        let built = Built {
            as_written: as_written.output,
            optimised: optimised.map(|finished| finished.output),
            counting: source.counting,
            warnings: as_written.log,
        };
        let compiler = built.compiler();
        let major = compiler
            .trim_start_matches("clang ")
            .split('.')
            .next()
            .and_then(|own| own.parse::<u32>().ok());
        match major {
            Some(OLDEST_VERSION..) => Ok(built),
            Some(_) => Err(find::lacking(format!(
                "{} is {compiler}, and {OLDEST_VERSION} is the oldest that works",
                self.path.display()
            ))),
            None => Err(find::lacking(format!("{} is not clang", self.path.display()))),
        }
    }

    fn compile(
        &self,
        source: &Source,
        text: &str,
        vendor: Option<&Vendor>,
        own: &[&str],
        goes_on: &dyn Fn() -> bool,
    ) -> Result<Finished> {
        let mut command = Command::new(&self.path);
        command.args(vendor::flags(vendor)).args(flags::common(source)).args(own).arg("-");
        // clang looks for the headers of its standard input in the current folder first.
        if let Some(first) = source.include_folders.first().filter(|folder| folder.is_dir()) {
            command.current_dir(first).args(flags::naming_headers_in(first));
        }
        for variable in ["CPATH", "C_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"] {
            command.env_remove(variable);
        }
        let finished = process::run(command, text, goes_on)?;
        // A message about the source has a line. One that is about no option either is the machine's.
        let errors = || finished.log.lines().filter_map(|line| line.split_once("error: "));
        let has_line =
            |(place, _): (&str, &str)| place.split(':').any(|part| part.parse::<u32>().is_ok());
        let of_option =
            errors().find(|(_, what)| source.options.iter().any(|own| what.contains(own)));
        match (finished.status.code(), of_option) {
            (Some(0), _) => Ok(finished),
            (Some(1), _) if errors().any(has_line) => Err(Error::Build(finished.log)),
            (Some(1), Some((_, what))) => Err(Error::Options(what.into())),
            _ => {
                let said = finished.log.lines().next().unwrap_or("it gave no reason");
                Err(Error::Machine(format!(
                    "{} failed ({}): {said}",
                    self.path.display(),
                    finished.status
                )))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_kernel_s_global_pointers_become_restrict() {
        let head = "define spir_kernel void @k(ptr addrspace(1) noundef %a, float addrspace(1)* noalias %b, \
                    ptr addrspace(3) %c, i32 addrspace(1)* %d) #0 {\n";
        let other = "define void @f(ptr addrspace(1) %a) {\n";
        let expected = head.replace(" %a", " noalias %a").replace(" %d", " noalias %d") + other;
        assert_eq!(with_restrict_parameters(&[head, other].concat()), expected);
    }

    #[test]
    fn a_barrier_stays_convergent() {
        let ir = "attributes #1 = { convergent nounwind memory(none) }\nattributes #2 = { convergent nounwind }\n";
        assert_eq!(with_movable_built_ins(ir), ir.replacen(" convergent", "", 1));
    }
}
