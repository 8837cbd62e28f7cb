//! The doctor's report as text.

use clcore::text::{self, clean};

use super::{drivers::Alone, facts::Facts};
use crate::report::Finding;

fn step(link: &str, good: bool, detail: &str) -> String {
    let mark = text::verdict(if good { "ok  " } else { "FAIL" }, good);
    text::wrap(&format!("{mark} {link:<9}"), &" ".repeat(14), detail)
}

pub fn report(facts: &Facts, found: &[Finding]) -> String {
    let loader = facts.loader_error.as_deref().or(facts.loader.as_deref()).unwrap_or("found");
    let mut out = step("loader", facts.loader_error.is_none(), loader);
    for driver in &facts.drivers {
        let (good, outcome) = match &driver.alone {
            Alone::Lists { platforms: 0, .. } => (true, "loads, and offers no platform"),
            Alone::Lists { .. } => (true, "loads"),
            Alone::DoesNotLoad(_) => (false, "does not load"),
            Alone::Breaks(_) => (false, "crashes or hangs"),
        };
        out += &step("driver", good, &format!("{} {outcome}", driver.name()));
    }
    for node in &facts.nodes {
        out += &step(
            "node",
            node.error.is_none(),
            &format!(
                "{} {}",
                node.path,
                node.error.map_or("opens".into(), |error| format!("gives: {error}"))
            ),
        );
    }
    for platform in &facts.platforms {
        out += &step(
            "platform",
            platform.error.is_none(),
            &format!("{}; devices: {}", platform.name, platform.devices),
        );
    }
    if facts.loader_error.is_none() && facts.devices.is_empty() {
        out += &step(
            if facts.platforms.is_empty() { "platform" } else { "device" },
            false,
            "none is listed",
        );
    }
    for (device, fault) in &facts.devices {
        let outcome =
            if fault.is_none() { "built, ran and checked a kernel" } else { "cannot run a kernel" };
        out += &step("device", fault.is_none(), &format!("{device} {outcome}"));
    }
    let verdict = match (facts.a_device_works(), found.is_empty()) {
        (true, true) => "OpenCL works.",
        (true, false) => "OpenCL works, with the warnings above.",
        (false, _) => "OpenCL does not work. Start with the first finding.",
    };
    format!("{out}{}\n{}\n", findings(found), text::verdict(verdict, facts.a_device_works()))
}

/// A fix stays on one line, to be pasted.
pub fn findings(found: &[Finding]) -> String {
    let entry = |Finding { code, message, fix }: &Finding| {
        format!(
            "\n{}\n{}  fix: {}\n",
            text::heading(&clean(code)),
            text::wrap("  ", "  ", message),
            clean(fix)
        )
    };
    found.iter().map(entry).collect()
}
