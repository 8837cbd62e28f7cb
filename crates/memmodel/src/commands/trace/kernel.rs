//! Tracing one launch of one kernel, on the simulator.

use std::time::{Duration, Instant};

use clcore::{Error, Result, app::App, worker::SHORT_TIMEOUT};
use clsim::{Budget, Ending, FaultKind, Outcome, Place, USUAL_STEPS, forecast::Card};

use super::{flags::Request, report::Report};
use crate::{
    finding::{Finding, Verdict},
    lab::{Counted, Lab, goal_result, rig::Rig},
    launch::{
        self, Launch, attempt,
        job::Stop,
        variants::{Turn, Variant},
    },
    tracer::{
        counts::KernelTrace,
        predicted::Predicted,
        simulator::{self, Bound, Compiled, Interface, Left, Plan, Ran, Simulator, Timed},
    },
};

/// The budget for each of a sweep's variants that is too large to run whole. A prediction does not
/// depend on it.
const SWEEP_STEPS: u64 = USUAL_STEPS / 20;
const MOST_FAULTS: usize = 10;
/// A run that ends sooner shows no bar.
const QUIET_FOR: Duration = Duration::from_millis(300);

pub type Traced = (Report, Option<Error>);
/// The card to predict a time for, or why this run predicts none.
type Predicting<'a> = std::result::Result<&'a Card, &'a str>;

/// Findings are sought only if it `advises`. A whole run also gives what it left in its buffers.
pub fn of_file(
    app: &App,
    request: &Request,
    variant: &Variant,
    turn: Option<Turn>,
    advises: bool,
) -> Result<(Traced, Option<Left>)> {
    variant.require_launch()?;
    let bar = app.progress();
    if let Some((share, doing)) = turn.as_ref().map(|turn| turn.progress(0.0, "building")) {
        bar.set(share, &doing);
    }
    let (launch, dump) = (&variant.launch, variant.dump.as_ref());
    let simulator = Simulator::find(app.launcher().settings.timeout)?;
    let compiled = match simulator.compile(launch, clsim::Counting::AsOnACard) {
        Ok(compiled) => compiled,
        Err(stop) => return Ok((unbuilt(request, stop)?, None)),
    };
    let name = launch::choose_entry(&compiled.built.kernel_names(), launch.entry.as_deref())?;
    let kernel = compiled.kernel(&name)?;
    variant.check_own_arguments(&names_of_parameters(&kernel))?;
    let bound = Interface::of(&kernel.signature).bind(launch)?;
    let files = dump.map(|dump| dump.prepare(launch, &bound.bindings)).transpose()?;
    let is_whole = request.all_groups || dump.is_some();
    let run = Run {
        app,
        request,
        compiled: &compiled,
        is_whole,
        turn,
        advises,
        is_swept: !variant.values.is_empty(),
    };
    let card = request.gpu.as_ref().map_err(String::as_str);
    drop(bar);
    let mut timed = run.of(&kernel, &bound, card)?;
    let ran = &timed.ran;
    let mut written = Ok(());
    if ran.outcome.ending == Ending::Whole {
        for (at, file) in files.iter().flatten().enumerate() {
            let bytes = || ran.outcome.written[at].as_deref().unwrap_or(bound.initial(at));
            let pieces = || bytes().chunks(1 << 20).map(|piece| Ok(piece.to_vec()));
            written = written.and(file.as_ref().map_or(Ok(()), |file| file.write(pieces())));
        }
    }
    let is_over = ran.outcome.ending == Ending::Whole;
    let left = is_over.then(|| Left::of(bound, std::mem::take(&mut timed.ran.outcome.written)));
    let (report, error) = run.report(&kernel, timed);
    Ok(((report, error.or(written.err())), left))
}

/// Nothing if it does not build.
pub fn parameter_names(app: &App, launch: &Launch) -> Result<Option<Vec<String>>> {
    let simulator = Simulator::find(app.launcher().settings.timeout)?;
    let Ok(compiled) = simulator.compile(launch, clsim::Counting::AsOnACard) else {
        return Ok(None);
    };
    let name = launch::choose_entry(&compiled.built.kernel_names(), launch.entry.as_deref())?;
    Ok(Some(names_of_parameters(&compiled.kernel(&name)?)))
}

fn names_of_parameters(kernel: &clsim::Kernel) -> Vec<String> {
    kernel.signature.parameters.iter().map(|parameter| parameter.name.clone()).collect()
}

pub fn of_lab(app: &App, request: &Request, lab: &Lab, kernel: &Launch) -> Result<Traced> {
    let simulator = Simulator::find(app.launcher().settings.timeout)?;
    let rig = Rig::new(simulator, &lab.exercise)?;
    let entrant = match rig.enter(kernel) {
        Ok(entrant) => entrant,
        Err(stop) => return unbuilt(request, stop),
    };
    let run = Run {
        app,
        request,
        compiled: &entrant.compiled,
        is_whole: request.all_groups,
        turn: None,
        advises: true,
        is_swept: false,
    };
    let bound = rig.bind(&lab.exercise.cases[0], launch::SEED)?;
    let timed = run.of(&entrant.kernel, &bound, Err("a lab's case is too small to fill a GPU"))?;
    let (mut report, error) = run.report(&entrant.kernel, timed);
    let reference = rig.reference.run(&bound, Plan::default())?.trace;
    for (own, reference) in report.kernels.iter().zip(&reference) {
        report.notes.extend(goal_notes(lab, Counted { larger: None, own: own.clone(), reference }));
    }
    Ok((report, error))
}

/// How a kernel stands with each of the lab's goals on the first case.
fn goal_notes(lab: &Lab, counted: Counted) -> Vec<String> {
    let cases = [counted];
    let mut notes = Vec::new();
    for goal in &lab.goals {
        let judged = goal_result::by_counts(goal, &cases);
        let hint = goal.hint.as_ref().filter(|_| judged.met == Some(false));
        notes.push(
            goal_result::sentence(&judged)
                + &hint.map(|hint| format!(" {hint}")).unwrap_or_default(),
        );
    }
    notes.push("A trace does not say whether the output is right, or look at larger cases. `memmodel check` does.".into());
    notes
}

/// The note for a trace whose findings have no gains.
fn why_by_waste(trace: &KernelTrace, no_ground: Option<String>) -> Option<String> {
    let is_brief = trace.predicted.as_ref().is_some_and(Predicted::is_brief);
    match no_ground {
        Some(why) if trace.findings.is_empty() => {
            Some(format!("No time is predicted, since {why}."))
        }
        Some(why) => Some(format!("No time is predicted, since {why}. Findings go by waste.")),
        None if is_brief && !trace.findings.is_empty() => {
            Some("Findings go by waste, since the launch is too brief for a cure to show.".into())
        }
        None => None,
    }
}

fn unbuilt(request: &Request, stop: Stop) -> Result<Traced> {
    let fault = match stop {
        Stop::Fault(fault) => fault,
        Stop::Error(Error::TimedOut(seconds)) => {
            Finding::new(Verdict::Timeout, format!("It did not build in {seconds} s."))
        }
        Stop::Error(error) => return Err(error),
    };
    let report = Report::empty(simulator::identity(None), request.model, request.max_waste);
    Ok((Report { faults: vec![fault], search: Some("Nothing was run.".into()), ..report }, None))
}

pub struct Run<'a> {
    pub app: &'a App,
    pub request: &'a Request,
    pub compiled: &'a Compiled,
    /// Whether every group runs, however long that takes.
    pub is_whole: bool,
    /// If it is one of several variants.
    pub turn: Option<Turn>,
    pub advises: bool,
    /// Whether `--vary` made it. It then `advises` only in a second run.
    pub is_swept: bool,
}

impl Run<'_> {
    /// A budget of steps ends any other run, whatever the machine's load.
    fn timeout(&self) -> Option<Duration> {
        self.app.launcher().settings.timeout.or(self.is_whole.then_some(SHORT_TIMEOUT))
    }

    pub fn of(&self, kernel: &clsim::Kernel, bound: &Bound, card: Predicting) -> Result<Timed> {
        if self.is_whole {
            return self.within(Budget::Whole(u64::MAX), kernel, bound, card);
        }
        if self.is_swept {
            let glimpse = self.within(Budget::Sample(SWEEP_STEPS), kernel, bound, card)?;
            if self.is_enough(&glimpse.ran.outcome, bound.launch.grid.group_count()) {
                return Ok(glimpse);
            }
        }
        self.within(Budget::Sample(USUAL_STEPS), kernel, bound, card)
    }

    /// Whether the usual budget would only give a larger sample, and no outputs to compare.
    fn is_enough(&self, glimpse: &Outcome, groups: u64) -> bool {
        let for_each = glimpse.steps.max(SWEEP_STEPS / 2) / (glimpse.groups_run + 1);
        match glimpse.ending {
            Ending::Whole => true,
            // The best one's groups must run to their ends, where their results are stored.
            Ending::Long(_) if self.advises => false,
            Ending::Sampled | Ending::Long(_) => {
                self.advises || for_each.saturating_mul(groups) > 2 * USUAL_STEPS
            }
            _ => false,
        }
    }

    fn within(
        &self,
        budget: Budget,
        kernel: &clsim::Kernel,
        bound: &Bound,
        card: Predicting,
    ) -> Result<Timed> {
        let groups = bound.launch.grid.group_count();
        let bar = self.app.progress();
        let start = Instant::now();
        // A longer run may follow a glimpse, and the bar must not go backwards then.
        let weight = if budget == Budget::Sample(SWEEP_STEPS) { 0.0 } else { 1.0 };
        let progress = |done: u64| {
            if self.turn.is_some() || start.elapsed() > QUIET_FOR {
                let own =
                    (weight * done as f64 / groups as f64, format!("{done} of {groups} groups"));
                let overall = self.turn.as_ref().map(|turn| turn.progress(own.0, &own.1));
                let (share, doing) = overall.unwrap_or(own);
                bar.set(share, &doing);
            }
        };
        let plan = Plan {
            model: Some(self.request.model),
            advises: self.advises,
            races: self.request.races,
            budget,
            timeout: self.timeout(),
            deadline: None,
            progress: &progress,
        };
        match card {
            Ok(card) => self.compiled.run_timed(kernel, bound, plan, card),
            Err(why) => Ok(Timed {
                ran: self.compiled.run(kernel, bound, plan)?,
                no_ground: Some(why.into()),
            }),
        }
    }

    pub fn report(&self, kernel: &clsim::Kernel, timed: Timed) -> Traced {
        let Timed { ran: Ran { outcome, trace }, no_ground } = timed;
        let Request { model, max_waste, .. } = *self.request;
        if self.advises {
            attempt::show_printed("the kernel", &String::from_utf8_lossy(&outcome.printed));
        }
        let mut report = Report::empty(self.compiled.identity(), model, max_waste);
        report.model.warp = kernel.warp(model.warp as usize) as u64;
        report.notes.extend(trace.as_ref().and_then(|trace| why_by_waste(trace, no_ground)));
        self.add_faults(&outcome, &mut report);
        report.notes.extend(self.compiled.note.clone());
        if let Some(why) = &kernel.unoptimised_because {
            let why = self.compiled.named(why);
            report.notes.push(format!(
                "The counts are those of the source as written, since in its optimised form {why}."
            ));
        }
        if outcome.written_when_optimised.is_none() && outcome.ending == Ending::Whole {
            report.notes.push(
                "The counts are cut short: once it is optimised, the kernel does not end.".into(),
            );
        }
        let groups = trace.as_ref().map_or(0, |trace| trace.groups);
        report.races_checked = trace.as_ref().is_some_and(|trace| trace.complete == Some(true));
        report.kernels.extend(trace);
        let error = self.add_ending(&outcome, groups, &mut report);
        (report, error)
    }

    fn add_faults(&self, outcome: &Outcome, report: &mut Report) {
        for fault in &outcome.faults {
            let finding = simulator::finding(self.compiled, fault);
            if fault.kind == FaultKind::ZeroDivisor {
                report.notes.push(finding.message);
            } else if simulator::allows_race(self.compiled, fault) {
                report.notes.push(format!(
                    "A comment allows this race. {}",
                    self.compiled.named(&fault.message)
                ));
            } else {
                report.faults.push(finding);
            }
        }
        if report.faults.len() > MOST_FAULTS {
            let more = report.faults.drain(MOST_FAULTS..).len();
            report.notes.push(format!(
                "Only the first {MOST_FAULTS} faults are shown. There are {more} more."
            ));
        }
    }

    /// Says how far the search went, and gives the error if the launch cannot be run here.
    fn add_ending(&self, outcome: &Outcome, groups: u64, report: &mut Report) -> Option<Error> {
        let at = |place: &Option<Place>| {
            place
                .as_ref()
                .map(|place| format!(" at {}", self.compiled.named(place)))
                .unwrap_or_default()
        };
        let millions = USUAL_STEPS / 1_000_000;
        let done = outcome.groups_run;
        let mut timeout =
            |message: String| report.faults.push(Finding::new(Verdict::Timeout, message));
        let mut error = None;
        let extent = match &outcome.ending {
            Ending::Whole if groups == 1 => "its one group".into(),
            Ending::Whole => format!("all {groups} groups"),
            Ending::Long(_) if self.is_swept => {
                format!("{done} of {groups} groups, and the start of another")
            }
            Ending::Long(place) => format!(
                "{done} of {groups} groups, and the start of another, which is still in its loop{} \
                 after {millions} million steps",
                at(place)
            ),
            Ending::Endless(place) => {
                timeout(format!(
                    "A group did not end in {millions} million steps. Look for an endless loop{}. If it \
                     is only long, add --all-groups.",
                    at(place)
                ));
                format!("{done} of {groups} groups")
            }
            Ending::Stopped => {
                timeout(format!(
                    "A group did not end in {} s. Look for an endless loop. If it is only long, raise --timeout.",
                    self.timeout().unwrap_or_default().as_secs_f64()
                ));
                format!("{done} of {groups} groups")
            }
            Ending::Waiting(place) => {
                error = Some(Error::Cannot {
                    what: format!(
                        "a group waits{} for another, and the simulator runs one at a time",
                        at(place)
                    ),
                    hint:
                        "OpenCL does not promise that groups run together either; if it waits only \
                           for earlier groups, add --all-groups"
                            .into(),
                });
                format!("{done} of {groups} groups")
            }
            Ending::Sampled => {
                format!("{done} of {groups} groups, at the corners and across the grid")
            }
        };
        let sought =
            if self.request.races { "Faults" } else { "Races were not looked for. Other faults" };
        report.search = Some(match outcome.ending {
            Ending::Whole if report.faults.is_empty() && self.request.races => {
                format!("No fault was found in {extent}.")
            }
            Ending::Whole => format!("{sought} were sought in {extent}."),
            _ if self.is_whole => format!("{sought} were sought in only {extent}."),
            _ => format!("{sought} were sought in only {extent}; --all-groups searches the rest."),
        });
        error
    }
}
