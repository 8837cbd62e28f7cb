//! A program's launches on the simulator, one kernel and group shape at a time.

use std::{collections::BTreeMap, path::Path, rc::Rc};

use clcore::{Error, Result, app::App};
use clsim::{Counting, Ending, USUAL_STEPS};

use crate::{
    capture::taken::{Kernel, Launch, OrWhyNot, Program, Saver},
    commands::trace::{
        flags::Request,
        kernel::Run,
        report::{Omission, ProgramRun, Report},
    },
    finding::Finding,
    launch::job::Stop,
    tracer::{
        advice::{self, Evidence, Launched},
        counts::{InProgram, KernelTrace},
        simulator::{Bound, Compiled, Interface, Simulator, Timed},
    },
};

/// For all launches of a small program that are not their kernel's first: some ten seconds.
const STEPS_OF_REPEATS: u64 = 5 * USUAL_STEPS;
/// A measured time this far above that of the launch that was kept is no longer noise.
const MUCH_SLOWER: u64 = 2;

pub struct Tracer<'a> {
    app: &'a App,
    request: &'a Request,
    simulator: Simulator,
    scratch: &'a Path,
    /// Many kernels may come from one source, which takes clang seconds.
    built: Vec<(Program, OrWhyNot<Rc<Compiled>>)>,
    steps_of_repeats: u64,
    /// Whether a launch that did not end may be what ended the program.
    pub ended_badly: bool,
    /// Each with the kernels that it holds for.
    pub notes: BTreeMap<String, Vec<String>>,
    pub saver: Option<Saver>,
    pub report: Report,
    pub summary: ProgramRun,
}

/// The launches that were kept of one kernel, in groups of one shape.
struct Batch<'a> {
    kernel: &'a Kernel,
    program: &'a Program,
    compiled: &'a Compiled,
    code: &'a clsim::Kernel,
    local: Vec<u64>,
    launches: Vec<&'a Launch>,
}

fn cannot(why: String) -> Error {
    Error::Input(why)
}

impl<'a> Tracer<'a> {
    pub fn new(
        app: &'a App,
        request: &'a Request,
        simulator: Simulator,
        scratch: &'a Path,
        saver: Option<Saver>,
        report: Report,
        summary: ProgramRun,
    ) -> Self {
        let (built, steps_of_repeats, ended_badly, notes) = Default::default();
        Self {
            app,
            request,
            simulator,
            scratch,
            built,
            steps_of_repeats,
            ended_badly,
            notes,
            saver,
            report,
            summary,
        }
    }

    /// Traces `kernel`, or notes why not. Only an interruption is an error.
    pub fn add(
        &mut self,
        kernel: &Kernel,
        program: OrWhyNot<Program>,
        if_none: String,
    ) -> Result<()> {
        let program =
            program.and_then(|own| if kernel.kept.is_empty() { Err(if_none) } else { Ok(own) });
        let traced = program.map_err(cannot).and_then(|program| self.trace(kernel, &program));
        self.omit(kernel, traced)
    }

    fn omit(&mut self, kernel: &Kernel, result: Result<()>) -> Result<()> {
        let reason = match result {
            Ok(()) | Err(Error::Interrupted) => return result,
            Err(error) => error.to_string(),
        };
        let omission = Omission { name: kernel.name.clone(), reason };
        if !self.summary.not_traced.contains(&omission) {
            self.summary.not_traced.push(omission);
        }
        Ok(())
    }

    fn compile(&mut self, program: &Program) -> Result<Rc<Compiled>> {
        if let Some((_, known)) = self.built.iter().find(|(own, _)| own == program) {
            return known.clone().map_err(cannot);
        }
        let headers = self.scratch.join(format!("headers-{}", self.built.len()));
        let launch = program.to_build(&headers).map_err(cannot)?;
        let compiled = match self.simulator.compile(&launch, Counting::AsOnACard) {
            Ok(compiled) => Ok(compiled.into()),
            Err(Stop::Error(Error::Interrupted)) => return Err(Error::Interrupted),
            Err(Stop::Error(error)) => Err(error.to_string()),
            Err(Stop::Fault(fault)) => {
                let first = fault.evidence.lines().find(|line| line.contains("error"));
                Err(format!("clang does not build {}: {}", program.name, first.unwrap_or_default()))
            }
        };
        self.built.push((program.clone(), compiled.clone()));
        compiled.map_err(cannot)
    }

    fn trace(&mut self, kernel: &Kernel, program: &Program) -> Result<()> {
        let compiled = &*self.compile(program)?;
        if compiled.built.has_global_variables() {
            return Err(cannot(
                "its source has global variables, whose values cannot be taken".into(),
            ));
        }
        let code = &compiled.kernel(&kernel.name)?;
        let mut batches: Vec<Batch> = Vec::new();
        for launch in self.choose(kernel) {
            let local = kernel.local_of(launch, code.signature.required_group);
            match batches.iter_mut().find(|batch| batch.local == local) {
                Some(batch) => batch.launches.push(launch),
                None => batches.push(Batch {
                    kernel,
                    program,
                    compiled,
                    code,
                    local,
                    launches: vec![launch],
                }),
            }
        }
        // Those that were not kept are counted with the costliest.
        let mut not_kept =
            kernel.launches - batches.iter().map(|own| own.launches.len() as u64).sum::<u64>();
        for batch in &batches {
            let launches = batch.launches.len() as u64 + std::mem::take(&mut not_kept);
            let traced = self.trace_batch(batch, launches);
            self.omit(kernel, traced)?;
        }
        Ok(())
    }

    fn choose<'k>(&self, kernel: &'k Kernel) -> Vec<&'k Launch> {
        if !self.summary.only_costliest {
            return kernel.kept.iter().collect();
        }
        // Of those that may have been the slowest, it is the largest.
        let longest = kernel.kept.iter().map(|own| own.time_ns).max().unwrap_or(0);
        let is_close =
            |own: &&Launch| own.time_ns + own.time_ns / 4 + kernel.device.noise_ns >= longest;
        let cost = |own: &&Launch| (own.global.iter().product::<u64>(), own.time_ns);
        let mut chosen = Vec::from_iter(kernel.kept.iter().rev().filter(is_close).max_by_key(cost));
        let last = kernel.kept.iter().find(|own| !own.has_ended && self.ended_badly);
        chosen.extend(last.filter(|&last| !std::ptr::eq(last, chosen[0])));
        chosen
    }

    /// `launches` is how many of them the program made.
    fn trace_batch(&mut self, batch: &Batch, launches: u64) -> Result<()> {
        let Batch { kernel, compiled, code, .. } = *batch;
        let (app, request) = (self.app, self.request);
        let run = Run {
            app,
            request,
            compiled,
            is_whole: request.all_groups,
            turn: None,
            advises: true,
            is_swept: false,
        };
        let load = |launch: &Launch| {
            launch.load(&code.signature, &batch.local).map(Bound::of).map_err(cannot)
        };

        // Only running them tells which is the costliest, and that one alone gets a prediction.
        let mut counted: Vec<(f64, &Launch, KernelTrace)> = Vec::new();
        for &launch in batch.launches.iter().filter(|_| batch.launches.len() > 1) {
            if self.steps_of_repeats > STEPS_OF_REPEATS && !request.all_groups {
                break;
            }
            let traced = load(launch).and_then(|bound| {
                let timed = run.of(code, &bound, Err(""))?;
                let outcome = &timed.ran.outcome;
                self.steps_of_repeats += outcome.steps;
                let share =
                    outcome.groups_run.max(1) as f64 / bound.launch.grid.group_count() as f64;
                let steps = outcome.steps as f64 / share;
                counted.push((steps, launch, self.absorb(&run, code, launch, timed, false)?));
                Ok(())
            });
            self.omit(kernel, traced)?;
        }
        let costliest = match counted.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(&(_, launch, _)) if counted.len() == batch.launches.len() => launch,
            _ => {
                let cost = |own: &&&Launch| (own.global.iter().product::<u64>(), own.time_ns);
                batch.launches.iter().max_by_key(cost).expect("a batch has a launch")
            }
        };
        counted.retain(|(_, launch, _)| !std::ptr::eq(*launch, costliest));
        let others: Vec<_> = counted.into_iter().map(|(_, _, trace)| trace).collect();

        let bound = load(costliest)?;
        self.save(batch, &bound.launch);
        let timed = run.of(code, &bound, request.gpu.as_ref().map_err(String::as_str))?;
        let mut trace = self.absorb(&run, code, costliest, timed, true)?;
        compiled.add_up(&mut trace, &others);
        if trace.timed().is_none() && !others.is_empty() {
            let launched = Launched { kernel: code, launch: &bound.launch };
            trace.findings =
                advice::by_waste(&Evidence { kernel: &trace, model: &request.model, launched });
        }
        let is_measured = !kernel.device.is_cpu && costliest.time_ns > 0;
        let is_outdone = costliest.time_ns > 0
            && kernel.longest_ns > MUCH_SLOWER * costliest.time_ns + kernel.device.noise_ns;
        if is_outdone && trace.launches < launches {
            let times = kernel.longest_ns as f64 / costliest.time_ns as f64;
            let note = format!(
                "A launch whose data was not kept took {times:.1} times as long as the one traced."
            );
            self.note(&kernel.name, note);
        }
        trace.in_program = Some(InProgram {
            launches_traced: trace.launches,
            global: costliest.global.clone(),
            local: batch.local.clone(),
            local_assumed: kernel.leaves_groups_to_driver()
                && code.signature.required_group.is_none(),
            device: kernel.device.name.clone(),
            measured_time_s: is_measured.then_some(costliest.time_ns as f64 * 1e-9),
        });
        trace.complete = trace.complete.min(Some(trace.launches == launches));
        trace.launches = launches;
        self.report.kernels.push(trace);
        Ok(())
    }

    fn note(&mut self, kernel: &str, note: String) {
        let kernels = self.notes.entry(note).or_default();
        if kernels.iter().all(|own| own != kernel) {
            kernels.push(kernel.into());
        }
    }

    fn save(&mut self, batch: &Batch, launch: &clsim::Launch) {
        let Some(saver) = &mut self.saver else { return };
        let Interface { parameters, elements, .. } = Interface::of(&batch.code.signature);
        let name = batch.kernel.name.clone();
        if let Err(reason) = saver.save(batch.program, &name, (&parameters, &elements), launch) {
            self.summary.not_saved.push(Omission { name, reason });
        } else if launch.arguments.iter().any(|own| matches!(own, clsim::Argument::SameAs(_))) {
            self.note(&name, "Arguments that are one buffer are saved as copies.".into());
        }
    }

    /// Adds what is new of a launch's faults to the report, and gives its counts.
    fn absorb(
        &mut self,
        run: &Run,
        code: &clsim::Kernel,
        launch: &Launch,
        mut timed: Timed,
        with_notes: bool,
    ) -> Result<KernelTrace> {
        let outcome = &mut timed.ran.outcome;
        // The program has printed that itself.
        outcome.printed.clear();
        if let (Ending::Endless(place), true) = (&outcome.ending, launch.has_ended) {
            outcome.ending = Ending::Long(place.clone());
        }
        let (mut own, error) = run.report(code, timed);
        let name = &code.signature.name;
        for fault in own.faults {
            let message = format!("{name}: {}", fault.message);
            let is_known = |known: &Finding| {
                (known.verdict, &known.evidence) == (fault.verdict, &fault.evidence)
                    && known.message.starts_with(&format!("{name}: "))
            };
            if !self.report.faults.iter().any(is_known) {
                self.report.faults.push(Finding { message, ..fault });
            }
        }
        own.notes.into_iter().filter(|_| with_notes).for_each(|note| self.note(name, note));
        self.report.device = own.device;
        error.map_or_else(|| Ok(own.kernels.pop().expect("the run had a model")), Err)
    }
}
