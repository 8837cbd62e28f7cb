//! `memmodel explain`: one work-item of the classic demo, as a diagram.

use clcore::{Limits, Resources, text, units::binary};

use crate::{
    labs::{
        Argument, Case,
        spaces::{self, FACTORS, GROUP},
    },
    report::Trace,
};

pub const ITEMS: usize = 256;
const NARROWEST_DIAGRAM: usize = 72;

/// The demo, and what the watched item must record, in the order of `explain.cl`.
pub fn case(item: usize) -> Case {
    let (group, slot) = (item / GROUP, item % GROUP);
    let values = [0, 1, 2, 3].map(|k| (group * GROUP + (slot + k) % GROUP + 1) as i32);
    let recorded = [
        &[group as i32, slot as i32, values[0]][..],
        &values,
        &[values.iter().sum(), FACTORS[group % 4]],
    ]
    .concat();
    let mut case = spaces::case((1..=ITEMS as i32).collect());
    case.arguments.extend([Argument::Output(recorded), Argument::Number(item)]);
    case
}

pub fn trace(item: usize, outputs: &[Vec<i32>], limits: &Limits, resources: Resources) -> Trace {
    let recorded = &outputs[1];
    Trace {
        item,
        group: recorded[0],
        local_id: recorded[1],
        input: recorded[2],
        local_values: recorded[3..7].to_vec(),
        sum: recorded[7],
        factor: recorded[8],
        output: outputs[0][item],
        global_bytes: limits.global_bytes,
        local_bytes: limits.local_bytes,
        constant_bytes: limits.constant_bytes,
        private_bytes: resources.private_bytes,
    }
}

pub fn diagram(trace: &Trace) -> String {
    let Trace { item, group, local_id, input, sum, factor, output, .. } = trace;
    let slots = (0..)
        .zip(&trace.local_values)
        .map(|(k, value)| format!("[{}] = {value}", local_id.wrapping_add(k) % GROUP as i32));
    let terms: Vec<_> = trace.local_values.iter().map(i32::to_string).collect();
    let private = match trace.private_bytes {
        0 => "registers are enough here".into(),
        bytes => format!("the driver sets aside {}", binary(bytes)),
    };
    let stages = [
        (
            "global",
            format!("every item and the host; {} here", binary(trace.global_bytes)),
            format!("in[{item}] = {input}"),
            "copy to its own slot, then wait at the barrier",
        ),
        (
            "local",
            format!("one for each group; {} here", binary(trace.local_bytes)),
            format!("shared{}", slots.collect::<Vec<_>>().join("   ")),
            "read that slot and the next three, wrapping in the group",
        ),
        (
            "private",
            format!("one for each item; {private}"),
            format!("sum = {} = {sum}", terms.join(" + ")),
            "multiply by the group's factor",
        ),
        (
            "constant",
            format!("read-only, for all; {} here", binary(trace.constant_bytes)),
            format!("factors[{group} % 4] = {factor}"),
            "write the product",
        ),
        (
            "global",
            "the host reads it back".into(),
            format!("out[{item}] = {sum} * {factor} = {output}"),
            "",
        ),
    ];
    let mut out = text::wrap(
        "",
        "",
        &format!(
            "Work-item {item} has local id {local_id} in group {group}. It recorded these values on the device."
        ),
    );
    out += "\n";
    for (space, who, values, next) in stages {
        if text::terminal_width().is_some_and(|width| width < NARROWEST_DIAGRAM) {
            out += &(text::wrap(&format!("{}: ", text::heading(space)), "  ", &who)
                + &text::wrap("  ", "  ", &values));
            out.extend((!next.is_empty()).then(|| text::wrap("  ▼ ", "    ", next)));
            continue;
        }
        let rule = "─".repeat(63usize.saturating_sub(space.len() + who.len()));
        out += &format!("┌─ {}: {who} {rule}┐\n│  {values:<66}│\n", text::heading(space));
        out += &match next {
            "" => format!("└{}┘\n", "─".repeat(68)),
            _ => format!("└───┬{}┘\n    ▼ {next}\n", "─".repeat(64)),
        };
    }
    out
}
