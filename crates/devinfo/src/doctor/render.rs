//! The doctor's report as text.

use clcore::text::{self, Page, clean};

use super::{drivers::Alone, facts::Facts, shell};
use crate::report::Finding;

pub fn report(page: Page, facts: &Facts, found: &[Finding]) -> String {
    let works = facts.a_device_works();
    let verdict = if !works {
        "OpenCL does not work. Start with the first finding."
    } else if found.is_empty() {
        "OpenCL works."
    } else {
        "OpenCL works, with the warnings above."
    };
    let verdict = page.fold(&format!("\n{}\n", text::verdict(verdict, works)));
    chain(page, facts) + &findings(page, found) + &verdict
}

/// A line for each link from the loader to a running kernel.
fn chain(page: Page, facts: &Facts) -> String {
    let mut out = String::new();
    let mut link = |name: &str, good: bool, detail: &str| {
        let mark = text::verdict(if good { "ok  " } else { "FAIL" }, good);
        out += &page.wrap(&format!("{mark} {name:<9}"), &" ".repeat(14), detail);
    };
    let loader = facts.loader_error.as_deref().or(facts.loader.as_deref()).unwrap_or("found");
    link("loader", facts.loader_error.is_none(), loader);
    for driver in &facts.drivers {
        let outcome = match &driver.alone {
            Alone::Lists { platforms: 0, .. } => "loads, and offers no platform",
            Alone::Lists { .. } => "loads",
            Alone::DoesNotLoad(_) => "does not load",
            Alone::Misspelled { .. } => "is misspelled",
            Alone::Breaks(_) => "crashes or hangs",
        };
        link("driver", driver.works_alone(), &format!("{} {outcome}", driver.name()));
    }
    for node in &facts.nodes {
        let outcome = node.error.map_or("opens".into(), |error| format!("gives: {error}"));
        link("node", node.error.is_none(), &format!("{} {outcome}", node.path));
    }
    for platform in &facts.platforms {
        let detail = format!("{}; devices: {}", platform.name, platform.devices);
        link("platform", platform.error.is_none(), &detail);
    }
    if facts.loader_error.is_none() && facts.devices.is_empty() {
        let missing = if facts.platforms.is_empty() { "platform" } else { "device" };
        link(missing, false, "none is listed");
    }
    for device in &facts.devices {
        let outcome =
            if device.works() { "built, ran and checked a kernel" } else { "cannot run a kernel" };
        let clock = if device.works() && device.abilities.lacks_timer {
            "; it has no timer, so the tools use the host's clock"
        } else {
            ""
        };
        link("device", device.works(), &format!("{} {outcome}{clock}", device.identity));
    }
    // A long path may not fit beside its label.
    page.fold(&out)
}

pub fn findings(page: Page, found: &[Finding]) -> String {
    let mut out = String::new();
    for Finding { code, message, fix } in found {
        out += &format!("\n{}\n", text::heading(&clean(code)));
        // What follows a message's first line is a compiler's log, which keeps its lines.
        let (prose, log) = message.split_once('\n').unwrap_or((message, ""));
        out += &page.wrap("  ", "  ", prose);
        out += &page.fold(&text::block("    ", log));
        out += &shell::lay_out(page, "  fix: ", fix);
    }
    out
}
