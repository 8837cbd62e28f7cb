//! What to do after `check`.

use super::{flags::Request, report::FileResult};
use crate::{
    finding::Verdict,
    lab::{Lab, built_in},
    launch::next_step::{AFTER_A_BUILD_ERROR, command, quoted},
};

/// `failure` is the first answer that did not pass, if any.
pub fn next_step(request: &Request, failure: Option<&FileResult>) -> Option<String> {
    let Request { lab, answers, exports, .. } = request;
    if answers.iter().any(|answer| answer.student.is_some()) {
        // A teacher mends no answer, and Gradescope hands its result back by itself.
        let step = match exports.feedback {
            Some(_) => "hand back the reports that --feedback wrote",
            None => "add `--feedback FOLDER` to write each student's report, for handing back",
        };
        return failure.filter(|_| exports.gradescope.is_none()).map(|_| step.into());
    }
    match failure {
        Some(result) => Some(after_a_failure(request, result)),
        None => (answers.len() == 1).then(|| after_a_pass(lab)),
    }
}

fn after_a_failure(request: &Request, result: &FileResult) -> String {
    let (lab, file) = (quoted(&request.lab.handle), quoted(&result.path));
    let trace = command(&["trace", &lab, &file, &request.same_build]);
    match result.finding.verdict {
        Verdict::BuildError => AFTER_A_BUILD_ERROR.into(),
        Verdict::WrongName | Verdict::WrongSignature => format!(
            "declare the kernel as the starter does, which {} writes",
            command(&["start", &lab])
        ),
        Verdict::Incomplete | Verdict::TooSlow => format!("{trace} shows what each line costs"),
        Verdict::WrongResult => {
            format!("work out the first wrong cell by hand, and `printf` its terms in {file}")
        }
        _ => format!("mend that in {file}, and check it again: a fault may hide others"),
    }
}

fn after_a_pass(lab: &Lab) -> String {
    let run = command(&["run", &quoted(&lab.handle)]);
    let mut later = built_in::ALL.iter().skip_while(|own| own.name != lab.name).skip(1);
    let then = later.next().filter(|_| lab.exercise.is_built_in);
    let then = then.map(|next| format!(", and `memmodel start {}` begins the next lab", next.name));
    format!("{run} shows what the technique gains{}", then.unwrap_or_default())
}
