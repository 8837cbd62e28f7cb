//! `memmodel verify`: whether a lab is fit to hand out.

use clcore::{
    Error, Result, Source,
    text::{self, Page},
};

use super::{
    grade::{Grader, Timing},
    render,
};
use crate::{
    App,
    labs::Lab,
    present,
    report::{Detail, FileResult, Report, Verdict},
};

pub fn verify(app: &mut App, lab: &Lab) -> Result<()> {
    app.for_each_device(|app, runner, device| {
        let grader = Grader::new(app.launcher(), lab, device, Timing::Off)?;
        let mut grade = |file: &str, source: &Source| {
            let result = grader.grade(runner, file, &lab.exercise.own(source));
            runner.retire();
            result.map(Box::new)
        };
        let reference = grade("reference.cl", &lab.exercise.reference.source)?;
        if reference.finding.verdict == Verdict::BuildError {
            return Err(lab.exercise.broken_kernel("reference.cl", &reference.finding.evidence));
        }
        let starter = grade("starter.cl", &lab.starter)?;
        let solution =
            lab.solution.as_ref().map(|source| grade("solution.cl", source)).transpose()?;
        let is_sound = flaws(&starter, &reference, solution.as_deref()).is_empty();
        let doubt = doubt(solution.as_deref().unwrap_or(&reference)).filter(|_| is_sound);
        let report = Report {
            device: device.identity.clone(),
            lab: lab.name.clone(),
            passed: is_sound && doubt.is_none(),
            detail: Detail::Verify { starter, reference, solution },
        };
        match doubt {
            None => present(app, &report),
            Some(error) => {
                app.record(&report);
                app.print(&crate::render::report(app.page(), &report)).and(Err(error))
            }
        }
    })
}

fn flaws(
    starter: &FileResult,
    reference: &FileResult,
    solution: Option<&FileResult>,
) -> Vec<&'static str> {
    // The reference need only be right and safe.
    let is_right = matches!(reference.finding.verdict, Verdict::Passed | Verdict::Incomplete);
    let all = [
        (!is_right, "The reference has a fault, so no answer can be judged by it."),
        (starter.passed, "The starter passes, so a student has nothing to do."),
        (solution.is_some_and(|solution| !solution.passed), "The solution does not pass."),
    ];
    all.into_iter().filter_map(|(is_so, flaw)| is_so.then_some(flaw)).collect()
}

/// What could not be looked at in `right`, which would have shown it.
fn doubt(right: &FileResult) -> Option<Error> {
    let mut goals = right.marks.iter().flat_map(|marks| &marks.goals);
    (!right.races_checked || goals.any(|goal| goal.measured.is_none())).then(|| Error::Cannot {
        what: "the lab is not verified, since its races or its goals could not be measured".into(),
        hint: "run `memmodel trace LAB`, which names what is missing".into(),
    })
}

pub fn text(
    page: Page,
    passed: bool,
    starter: &FileResult,
    reference: &FileResult,
    solution: Option<&FileResult>,
) -> String {
    let files: String = [reference, starter]
        .into_iter()
        .chain(solution)
        .map(|file| render::file(page, file))
        .collect();
    let mut sentences = flaws(starter, reference, solution);
    if sentences.is_empty() {
        sentences.push(match solution {
            Some(_) => "The reference is right and safe, the starter fails, and the solution passes.",
            None => "The reference is right and safe, and the starter fails. There is no solution.cl, so nothing shows that the goals can be met.",
        });
    }
    let verdict = text::verdict(if passed { "Verified" } else { "Not verified" }, passed);
    format!("{files}\n{verdict}\n{}", crate::render::indented(page, &sentences.join(" ")))
}
