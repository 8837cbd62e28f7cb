//! Bandwidth by stride, which shows coalescing.

mod findings;
mod list;
mod worker;

use clcore::{
    Error, Limits, Result,
    cli::{Args, Flag},
};
use serde::{Deserialize, Serialize};

use super::{
    definition::{Axes, HOW_FAST, Input, Piped, Scale, Sweep, legend},
    run::Options,
    walking::{self, Choice, KERNEL, TYPE},
};
use crate::{
    flags::SIZE,
    model::{
        findings::digest,
        plan::{Buffers, Plan, Size},
        point::{GB_PER_S, Key},
        report::{Method, MethodName},
    },
};

const STRIDES: Flag = Flag::value("--strides", "LIST", "as in 1,2,8-16 (default 1-32)");
const CLASSIC: Flag = Flag::switch("--classic", "Karl Rupp's method, which today reads too low");
const STRIDE: Key = Key::plain("stride");

// The classic method's fixed sizes.
const CLASSIC_ELEMENTS: u64 = 1_000_000;
const CLASSIC_STRIDES: u64 = 32;
const CLASSIC_LAUNCHES: usize = 20;

#[derive(Serialize, Deserialize)]
struct Settings {
    strides: Vec<u64>,
    choice: Choice,
    classic: bool,
}

fn is_classic(method: &Method) -> bool {
    method.procedure.name == MethodName::Classic
}

pub static SWEEP: Sweep = Sweep {
    name: "stride",
    about: "bandwidth by stride: coalescing",
    question: HOW_FAST,
    examples: &[
        "stridebench > stride.dat",
        "stridebench --strides 1,2,8-16 --kernel read",
        "stridebench all --svg map.svg",
    ],
    input: Input { flags: &[STRIDES, TYPE, KERNEL], solo_flags: &[CLASSIC], read, ..Input::NONE },
    plan,
    measure: worker::measure,
    axes: Axes {
        title: "Strided access",
        varies: &[STRIDE],
        curves: &[],
        x: STRIDE,
        x_label: "stride (elements)",
        x_column: "stride",
        scale: Scale::Doublings,
        unit: GB_PER_S,
    },
    subject: |method| {
        if is_classic(method) { "the classic method".into() } else { walking::subject(method) }
    },
    piped: Piped {
        legend: legend_of_rows,
        launches: |method| if is_classic(method) { CLASSIC_LAUNCHES } else { 1 },
    },
    aside: |_| None,
    conclude: findings::conclude,
    digest: digest::<findings::StrideFact>,
};

fn read(args: &Args) -> Result<Options> {
    args.exclusive(&CLASSIC, &[SIZE, TYPE, KERNEL])?;
    let strides = args.value(&STRIDES, list::parse_strides)?.unwrap_or((1..=32).collect());
    let classic = args.has(&CLASSIC);
    if classic && strides.iter().any(|&stride| stride > CLASSIC_STRIDES) {
        return Err(Error::Usage(
            "--strides: the arrays of --classic hold strides up to 32".into(),
        ));
    }
    Ok(Options::new(Settings { strides, choice: Choice::from_flags(args)?, classic }))
}

fn legend_of_rows(subject: &str, method: &Method) -> String {
    if is_classic(method) {
        format!(
            "{subject}. Time is the seconds of {CLASSIC_LAUNCHES} launches, by the host's clock."
        )
    } else {
        legend(subject, "launch", method)
    }
}

fn plan(options: &Options, limits: &Limits) -> Plan {
    let settings: Settings = options.get();
    let mut plan = settings.choice.plan(limits);
    if settings.classic {
        plan.procedure.name = MethodName::Classic;
        plan.size = Size::Exact(Buffers::three_arrays(4 * CLASSIC_ELEMENTS * CLASSIC_STRIDES));
    }
    plan
}
