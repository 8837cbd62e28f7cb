//! The demo and `explain` on the device.

use clcore::{Result, Session, embed, worker::Sink};

use super::{FACTORS, GROUP, ITEMS, expected, input};
use crate::{
    labs::Case,
    launch::{Argument, Geometry, Launch, Value, worker::Guards},
    report::Trace,
    worker::{
        Author, Candidate, Entrant, Event, Judged, Trial,
        trial::{Expected, integers},
    },
};

pub fn classic(session: &Session, sink: &Sink<Event>, entrant: &Entrant, width: usize) -> Judged {
    let candidate = Candidate::build(session, sink, entrant)?;
    let case = case(width, Vec::new());
    let trial = trial(&candidate, &case, None)?;
    let loaded = trial.launch()?;
    sink.emit(Event::Output(integers(&loaded.buffers()[0])?));
    trial.judge(&loaded)
}

/// Runs the demo's kernel with two more parameters, through which one item records what it sees.
pub fn explain(session: &Session, sink: &Sink<Event>, item: usize) -> Judged {
    let to_record = to_record(item);
    let case = case(ITEMS, vec![poisoned("trace", to_record.len()), number("watched", item)]);
    let mut exercise = super::lab().exercise;
    exercise.entry.name = "explain".into();
    exercise.reference = Launch::of(embed!("explain.cl"));
    exercise.cases = vec![case.clone()];
    (exercise.timed_on_cpu, exercise.timed_on_gpu) = (None, None);
    let entrant = Entrant::new(&exercise, exercise.reference.clone(), Author::Lab);

    let candidate = Candidate::build(session, sink, &entrant)?;
    let trial = trial(&candidate, &case, Some(&to_record))?;
    let loaded = trial.launch()?;
    let output = integers(&loaded.buffers()[0])?;
    let recorded = integers(&loaded.buffers()[2])?;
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
    trial.judge(&loaded)
}

fn case(width: usize, mut arguments: Vec<Argument>) -> Case {
    arguments.push(poisoned("out", width));
    arguments.push(Argument { name: "in".into(), value: Value::Counting(width as u64) });
    Case {
        line: 0,
        geometry: Geometry { global: vec![width as u64], local: vec![GROUP as u64] },
        arguments: arguments.into_iter().map(|argument| (argument, 0)).collect(),
        row_length: None,
    }
}

fn number(name: &str, number: usize) -> Argument {
    Argument { name: name.into(), value: Value::Numbers(vec![number.to_string()]) }
}

/// An output that starts with numbers far from any right one.
fn poisoned(name: &str, count: usize) -> Argument {
    let [count, low, high] = [count, 1 << 30, 1 << 31].map(|number| number.to_string());
    Argument { name: name.into(), value: Value::Random { count, low, high } }
}

fn trial<'a>(
    candidate: &'a Candidate,
    case: &'a Case,
    to_record: Option<&[i32]>,
) -> Result<Trial<'a>> {
    let output = |cells: &[i32]| {
        Expected::Output(cells.iter().flat_map(|cell| cell.to_le_bytes()).collect())
    };
    let sums = expected(&input(case.geometry.items() as usize));
    let mut all = vec![output(&sums), Expected::Unchanged];
    all.extend(to_record.map(output));
    Trial::expecting(candidate, case, Guards::Around, all)
}

/// What the watched item must record, in the order of `explain.cl`.
fn to_record(item: usize) -> Vec<i32> {
    let input = input(ITEMS);
    let group = item / GROUP;
    let slot = item % GROUP;
    let local_values = [0, 1, 2, 3].map(|k| input[group * GROUP + (slot + k) % GROUP]);
    let mut recorded = vec![group as i32, slot as i32, input[item]];
    recorded.extend(local_values);
    recorded.push(local_values.iter().sum());
    recorded.push(FACTORS[group % FACTORS.len()]);
    recorded
}
