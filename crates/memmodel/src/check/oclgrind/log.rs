//! Reading Oclgrind's log. No other module depends on its wording.

use crate::report::{Finding, Verdict};

/// A kind of report.
struct Kind {
    /// What the report's first line contains.
    sign: &'static str,
    verdict: Verdict,
    meaning: &'static str,
}

const GRAVEST_FIRST: [Kind; 4] = [
    Kind {
        sign: "Invalid ",
        verdict: Verdict::OutOfBounds,
        meaning: "an access outside any buffer or array",
    },
    Kind {
        sign: "divergence",
        verdict: Verdict::DivergentBarrier,
        meaning: "a barrier that only some of a group's work-items reach",
    },
    Kind {
        sign: "data race",
        verdict: Verdict::Race,
        meaning: "a race: two work-items use one cell, at least one writes, and nothing orders them",
    },
    Kind {
        // Oclgrind writes this word both with and without a capital.
        sign: "ninitialized",
        verdict: Verdict::Uninitialised,
        meaning: "the use of a value that was never set",
    },
];

/// Whether the simulator stopped at something that it does not implement.
pub fn gave_up(log: &str) -> bool {
    log.contains("FATAL ERROR")
}

/// The first report of the gravest kind.
pub fn gravest_fault(log: &str) -> Option<Finding> {
    let lines: Vec<_> = log.lines().collect();
    // A report starts at the margin, and its details are indented.
    let reports: Vec<_> =
        lines.chunk_by(|_, next| next.is_empty() || next.starts_with(['\t', ' '])).collect();
    GRAVEST_FIRST.iter().find_map(|kind| {
        let report = reports.iter().find(|report| report[0].contains(kind.sign))?;
        Some(describe(kind, report))
    })
}

fn describe(kind: &Kind, report: &[&str]) -> Finding {
    let headline = report[0];
    let mut places: Vec<_> = report.iter().filter_map(|line| place(line)).collect();
    places.dedup();
    let message = format!(
        "Oclgrind found {}. {}, at {}.",
        kind.meaning,
        without_address(headline),
        places.join(" and ")
    );
    let is_local_race = kind.verdict == Verdict::Race && headline.contains("local memory");
    let cause = is_local_race.then(|| {
        "no barrier with CLK_LOCAL_MEM_FENCE between those accesses, or a missing atomic".into()
    });
    Finding { cause, ..Finding::new(kind.verdict, message) }
}

/// Turns `At line 14 (column 5) of k.cl:` into `k.cl:14`.
fn place(line: &str) -> Option<String> {
    let (number, rest) = line.trim().strip_prefix("At line ")?.split_once(' ')?;
    let (_column, file) = rest.split_once("of ")?;
    Some(format!("{}:{number}", file.strip_suffix(':')?))
}

/// An address inside the simulator would tell a student nothing.
fn without_address(headline: &str) -> &str {
    let end = [" at ", " address "].iter().filter_map(|lead| headline.find(lead)).min();
    &headline[..end.unwrap_or(headline.len())]
}
