//! The views of a machine.

use clcore::text::{self, clean, heading};

use crate::{
    properties::{self, Group, readable},
    report::{Answers, Machine, PlatformReport, Report},
    require::{self, Requirement},
};

/// The default view. A line's properties, less `CL_DEVICE_`, take the places of its `{}`.
const SUMMARY: &[(&str, &[(&str, &str)])] = &[
    (
        "Identity",
        &[
            ("Vendor", "{VENDOR}"),
            ("Type", "{TYPE}"),
            ("Version", "{VERSION}"),
            ("Driver version", "{DRIVER_VERSION}"),
        ],
    ),
    (
        "Compute",
        &[
            ("Compute units", "{MAX_COMPUTE_UNITS}"),
            ("Clock", "{MAX_CLOCK_FREQUENCY}"),
            ("Work-item sizes", "{MAX_WORK_ITEM_SIZES} in {MAX_WORK_ITEM_DIMENSIONS} dimensions"),
            ("Work-group size", "{MAX_WORK_GROUP_SIZE}"),
            (
                "Vector widths",
                "char {PREFERRED_VECTOR_WIDTH_CHAR}, short {PREFERRED_VECTOR_WIDTH_SHORT}, \
            int {PREFERRED_VECTOR_WIDTH_INT}, long {PREFERRED_VECTOR_WIDTH_LONG}, \
            float {PREFERRED_VECTOR_WIDTH_FLOAT}, double {PREFERRED_VECTOR_WIDTH_DOUBLE} (preferred)",
            ),
            ("Queue properties", "{QUEUE_PROPERTIES}"),
        ],
    ),
    (
        "Memory",
        &[
            ("Address bits", "{ADDRESS_BITS}"),
            ("Global memory", "{GLOBAL_MEM_SIZE}"),
            ("Largest allocation", "{MAX_MEM_ALLOC_SIZE}"),
            ("Error correction", "{ERROR_CORRECTION_SUPPORT}"),
            ("Local memory", "{LOCAL_MEM_SIZE}, of type {LOCAL_MEM_TYPE}"),
            ("Constant buffer", "{MAX_CONSTANT_BUFFER_SIZE}"),
        ],
    ),
    (
        "Images",
        &[
            (
                "Image support",
                "{IMAGE_SUPPORT}; {MAX_READ_IMAGE_ARGS} read and {MAX_WRITE_IMAGE_ARGS} write arguments",
            ),
            ("Largest 2D image", "{IMAGE2D_MAX_WIDTH} x {IMAGE2D_MAX_HEIGHT}"),
            (
                "Largest 3D image",
                "{IMAGE3D_MAX_WIDTH} x {IMAGE3D_MAX_HEIGHT} x {IMAGE3D_MAX_DEPTH}",
            ),
        ],
    ),
];

fn line(label: &str, width: usize, value: &str) -> String {
    // On a narrow terminal the value goes under its label.
    match text::terminal_width().is_some_and(|columns| columns < width + 28) {
        true => format!("    {label}\n") + &text::wrap("      ", "      ", value),
        false => text::wrap(&format!("    {label:<width$} "), &" ".repeat(width + 5), value),
    }
}

fn fill_in(template: &str, answers: &Answers) -> String {
    let value = |short| {
        let name = properties::named(short)?.name;
        Some(readable(name, answers.properties.get(name)?))
    };
    let pieces = template.split(['{', '}']).enumerate();
    let text: String = pieces
        .map(
            |(n, piece)| if n % 2 == 0 { piece.into() } else { value(piece).unwrap_or("?".into()) },
        )
        .collect();
    text.replace(" pixels x", " x")
}

fn title(report: &Report) -> String {
    let mark = if report.default { "  [default]" } else { "" };
    format!("\n{}{mark}\n", heading(&format!("Device {}", report.device)))
}

fn by_platform(
    machine: &Machine,
    platform: impl Fn(&PlatformReport) -> String,
    device: impl Fn(&Report) -> String,
) -> String {
    let mut out: String =
        machine.loader.iter().map(|path| format!("Loader: {}\n", clean(path))).collect();
    for own in &machine.platforms {
        let empty = if own.device_count == 0 { " (no devices)" } else { "" };
        out += &format!(
            "\n{}{empty}\n",
            heading(&format!("Platform {}: {}", own.index, clean(&own.name)))
        );
        out.extend(own.library.iter().map(|path| format!("  Library: {}\n", clean(path))));
        out += &platform(own);
        out.extend(machine.devices_of(own).map(|report| title(report) + &device(report)));
    }
    out
}

pub fn summary(machine: &Machine) -> String {
    let device = |Report { answers, .. }: &Report| {
        let mut out = String::new();
        for (group, lines) in SUMMARY {
            out += &format!("  {group}\n");
            out.extend(
                lines.iter().map(|(label, template)| line(label, 19, &fill_in(template, answers))),
            );
        }
        out += "  Extensions\n";
        out += &text::wrap("    ", "    ", &fill_in("{EXTENSIONS}", answers));
        if !answers.failed.is_empty() {
            out += &format!("  Queries that failed: {}; --all shows them.\n", answers.failed.len());
        }
        out
    };
    let footer = if machine.results.iter().any(|report| report.default) {
        "\n[default] marks the device that the other tools use.\n"
    } else {
        ""
    };
    by_platform(machine, |_| String::new(), device) + footer
}

fn grouped(groups: &[Group], answers: &Answers) -> String {
    let mut out = String::new();
    for group in groups {
        let shown = |row: &properties::Row| {
            let failure = || answers.failed.get(row.name).map(|why| format!("(failed: {why})"));
            let value = answers
                .properties
                .get(row.name)
                .map(|value| readable(row.name, value))
                .or_else(failure)?;
            Some(line(row.name, 49, &value))
        };
        let rows: String = group.rows.iter().filter_map(shown).collect();
        if !rows.is_empty() {
            out += &format!("  {}\n{rows}", group.title);
        }
    }
    out
}

pub fn all(machine: &Machine) -> String {
    by_platform(
        machine,
        |own| grouped(properties::PLATFORM, &own.answers),
        |own| grouped(properties::DEVICE, &own.answers),
    )
}

pub fn list(machine: &Machine) -> String {
    let entry = |report: &Report| {
        let size = fill_in("{MAX_COMPUTE_UNITS} compute units, {GLOBAL_MEM_SIZE}", &report.answers);
        format!("{}: {size}{}\n", report.device, if report.default { " [default]" } else { "" })
    };
    machine.results.iter().map(entry).collect()
}

/// Each selected platform and device, with a heading for it.
fn sections(machine: &Machine) -> impl Iterator<Item = (String, &Answers)> {
    let everything = machine.results.len()
        == machine.platforms.iter().map(|own| own.device_count).sum::<usize>();
    let selected = machine
        .platforms
        .iter()
        .filter(move |own| everything || machine.devices_of(own).next().is_some());
    selected.flat_map(|own| {
        let devices = machine
            .devices_of(own)
            .map(|report| (format!("Device {}", report.device), &report.answers));
        [(format!("Platform {}: {}", own.index, clean(&own.name)), &own.answers)]
            .into_iter()
            .chain(devices)
    })
}

pub fn raw(machine: &Machine, wanted: impl Fn(&str) -> bool) -> String {
    let section = |(title, answers): (String, &Answers)| {
        let values = answers.properties.iter().filter(|(name, _)| wanted(name));
        let values = values
            .map(|(name, value)| format!("{:<47} {}", clean(name), properties::raw(name, value)));
        let failures = answers.failed.iter().filter(|(name, _)| wanted(name));
        let failures = failures.map(|(name, why)| clean(&format!("{name:<47} <{why}>")));
        let rows: String =
            values.chain(failures).map(|row| format!("{}\n", row.trim_end())).collect();
        if rows.is_empty() { rows } else { format!("# {title}\n{rows}") }
    };
    sections(machine).map(section).collect()
}

/// `None` if nothing has any of these properties.
pub fn only(machine: &Machine, names: &[&str]) -> Option<String> {
    let all = sections(machine).flat_map(|(_, answers)| &answers.properties);
    match all.filter(|(name, _)| names.contains(&name.as_str())).collect::<Vec<_>>()[..] {
        [] => None,
        [(name, value)] if machine.results.len() == 1 => Some(properties::raw(name, value) + "\n"),
        _ => Some(raw(machine, |name| names.contains(&name))),
    }
}

pub fn requirements(machine: &Machine, requirements: &[Requirement]) -> String {
    let entry = |report: &Report| {
        let unmet = require::unmet(requirements, report);
        let verdict = text::verdict(
            if unmet.is_empty() { "meets all" } else { "falls short" },
            unmet.is_empty(),
        );
        format!("{}: {verdict}\n{}", report.device, text::block("  ", &unmet.join("\n")))
    };
    machine.results.iter().map(entry).collect()
}
