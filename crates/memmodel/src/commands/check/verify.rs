//! `memmodel verify`: whether a lab is fit to hand out.

use clcore::{
    Error, Result, Source,
    app::App,
    cli::{Args, Command},
    text::{self, Page},
};
use serde::{Deserialize, Serialize};

use super::{
    grade::{self, Grader},
    render::{about, file},
    report::FileResult,
};
use crate::{
    finding::{Finding, Verdict},
    lab::{self, Lab},
    launch::{
        job::Stop,
        next_step::{self, quoted},
    },
    render,
    tracer::simulator,
};

pub type Report = lab::Report<OwnKernels>;

/// The lab's own kernels, judged as answers.
#[derive(Serialize, Deserialize)]
pub struct OwnKernels {
    starter: FileResult,
    reference: FileResult,
    solution: Option<FileResult>,
}

pub fn command() -> Command {
    Command::new("verify", "test a lab: its starter fails, its solution passes")
        .operands("LAB")
        .examples(&["memmodel verify blur"])
}

pub fn perform(app: &mut App, args: &Args) -> eyre::Result<()> {
    let lab = &lab::find(&args.operands()[0])?;
    let (device, kernels) = match Grader::new(lab, app.launcher().settings.timeout) {
        Ok(grader) => (grader.identity(), own_kernels(lab, &grader)?),
        Err(Stop::Fault(fault)) => (simulator::identity(None), without_a_reference(lab, fault)),
        Err(Stop::Error(error)) => return Err(error.into()),
    };
    let flaws = flaws(&kernels);
    app.suggest(match flaws.first() {
        Some(flaw) => flaw.cure.into(),
        None => format!(
            "try a lazy answer with {}, to see that it misses the goals",
            next_step::command(&["check", &quoted(&lab.handle), "FILE"])
        ),
    });
    Ok(Report::new(&device, &lab.name, flaws.is_empty(), kernels).present(app, text)?)
}

fn own_kernels(lab: &Lab, grader: &Grader) -> Result<OwnKernels> {
    let grade = |file: &str, source: &Source| Ok(grader.grade(file, &lab.exercise.own(source))?.0);
    Ok::<_, Error>(OwnKernels {
        reference: grade("reference.cl", &lab.exercise.reference.source)?,
        starter: grade("starter.cl", &lab.starter)?,
        solution: lab.solution.as_ref().map(|source| grade("solution.cl", source)).transpose()?,
    })
}

fn without_a_reference(lab: &Lab, fault: Finding) -> OwnKernels {
    let unjudged =
        |file| grade::unjudged(lab, file, Verdict::NotChecked, "Nothing can be judged yet.");
    OwnKernels {
        reference: grade::unmarked(lab, "reference.cl", fault),
        starter: unjudged("starter.cl"),
        solution: lab.solution.as_ref().map(|_| unjudged("solution.cl")),
    }
}

struct Flaw {
    sentence: &'static str,
    cure: &'static str,
}

const FAULTY_REFERENCE: Flaw = Flaw {
    sentence: "The reference has a fault, so no answer can be judged by it.",
    cure: "mend reference.cl, or that case in lab.toml, and verify the lab again",
};
const PASSING_STARTER: Flaw = Flaw {
    sentence: "The starter passes, so a student has nothing to do.",
    cure: "give lab.toml a goal that the starter's counts miss, or take work out of starter.cl",
};
const FAILING_SOLUTION: Flaw = Flaw {
    sentence: "The solution does not pass.",
    cure: "mend solution.cl, or loosen any goal in lab.toml that it misses",
};

fn flaws(OwnKernels { starter, reference, solution }: &OwnKernels) -> Vec<Flaw> {
    // The reference need only be right and safe.
    let is_right = matches!(reference.finding.verdict, Verdict::Passed | Verdict::Incomplete);
    let all = [
        (!is_right, FAULTY_REFERENCE),
        (starter.passed, PASSING_STARTER),
        (is_right && solution.as_ref().is_some_and(|solution| !solution.passed), FAILING_SOLUTION),
    ];
    all.into_iter().filter_map(|(is_so, flaw)| is_so.then_some(flaw)).collect()
}

pub fn text(page: Page, report: &Report) -> String {
    let OwnKernels { starter, reference, solution } = &report.detail;
    let mut out = about(page, &report.device, simulator::compiler_of(&report.device));
    out.extend([reference, starter].into_iter().chain(solution).map(|result| file(page, result)));
    let mut sentences = Vec::from_iter(flaws(&report.detail).iter().map(|flaw| flaw.sentence));
    if sentences.is_empty() {
        sentences.push(match solution {
            Some(_) => "The reference is right and safe, the starter fails, and the solution passes.",
            None => "The reference is right and safe, and the starter fails. There is no solution.cl, so nothing shows that the goals can be met.",
        });
    }
    let verdict =
        text::verdict(if report.passed { "Verified" } else { "Not verified" }, report.passed);
    format!("{out}\n{verdict}\n{}", render::indented(page, &sentences.join(" ")))
}
