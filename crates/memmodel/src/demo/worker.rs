//! The demo and `explain` on the device.

use clcore::{Session, Source, embed, worker::Sink};

use super::{ITEMS, input};
use crate::{
    labs::{
        Argument, Case, Lab,
        spaces::{self, FACTORS, GROUP},
    },
    report::Trace,
    worker::{Candidate, Event, Guards, Judged, Signature},
};

/// The demo's kernel with two more parameters, through which one item records what it sees.
const WATCHED_DEMO: Lab = Lab {
    kernel: "explain",
    parameters: &[
        "__global int *out",
        "__global const int *in",
        "__global int *trace",
        "uint watched",
    ],
    ..spaces::LAB
};

pub fn classic(session: &Session, sink: &Sink<Event>, source: &Source, width: usize) -> Judged {
    let candidate = Candidate::build(session, sink, &spaces::LAB, source, Signature::Check)?;
    let mut outcome = candidate.run_once(&spaces::case(input(width)), Guards::Around)?;
    sink.emit(Event::Output(outcome.outputs.remove(0)));
    outcome.judge()
}

pub fn explain(session: &Session, sink: &Sink<Event>, item: usize) -> Judged {
    let source = embed!("explain.cl");
    let candidate = Candidate::build(session, sink, &WATCHED_DEMO, &source, Signature::Trust)?;
    let outcome = candidate.run_once(&watched_case(item), Guards::Around)?;
    let output = &outcome.outputs[0];
    let recorded = &outcome.outputs[1];
    let limits = session.limits();
    sink.emit(Event::Traced(Trace {
        item,
        group: recorded[0],
        local_id: recorded[1],
        input: recorded[2],
        local_values: recorded[3..7].to_vec(),
        sum: recorded[7],
        factor: recorded[8],
        output: output[item],
        global_bytes: limits.global_bytes,
        local_bytes: limits.local_bytes,
        constant_bytes: limits.constant_bytes,
        private_bytes: candidate.kernel.private_bytes(),
    }));
    outcome.judge()
}

/// The demo, and what the watched item must record, in the order of `explain.cl`.
fn watched_case(item: usize) -> Case {
    let input = input(ITEMS);
    let group = item / GROUP;
    let slot = item % GROUP;
    let local_values = [0, 1, 2, 3].map(|k| input[group * GROUP + (slot + k) % GROUP]);
    let mut recorded = vec![group as i32, slot as i32, input[item]];
    recorded.extend(local_values);
    recorded.push(local_values.iter().sum());
    recorded.push(FACTORS[group % FACTORS.len()]);

    let mut case = spaces::case(input);
    case.arguments.extend([Argument::Output(recorded), Argument::Number(item)]);
    case
}
