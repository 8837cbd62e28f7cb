//! The result as gauges, for `--prometheus`.

use clcore::files::Metrics;

use crate::{
    report::{Ending, Figures},
    worker::Task,
};

/// `has_ended_well` is false after any error, such as finding no device.
pub fn text(task: Task, endings: &[Ending], has_ended_well: bool) -> String {
    // node_exporter refuses a series that is in two files, and a node may run both commands.
    let mut metrics = Metrics::new(match task {
        Task::Test(_) => "maxalloc_test",
        Task::Measure | Task::Hold(_) => "maxalloc",
    });
    let has_passed = has_ended_well && endings.iter().all(|ending| ending.has_passed);
    metrics.gauge("success", "1 if every selected device passed.", &[], f64::from(has_passed));
    metrics.gauge("devices", "How many devices were run.", &[], endings.len() as f64);
    for Ending { device, figures, has_passed, .. } in endings {
        let help = "1 if the device did all that was asked, with no wrong data.";
        metrics.device_gauge("device_success", help, device, &[], f64::from(*has_passed));
        let Some(figures) = figures else { continue };
        for Gauge { name, help, value } in gauges(figures) {
            if let Some(value) = value {
                metrics.device_gauge(name, help, device, &[], value as f64);
            }
        }
        let patterns = figures.test.iter().flat_map(|test| &test.patterns);
        // A pattern that never ran must not be seen to have found nothing.
        for pattern in patterns.filter(|pattern| pattern.runs > 0 || pattern.error_count > 0) {
            let help = "The wrong words that one pattern found.";
            let label = [("pattern", pattern.name.as_str())];
            let count = pattern.error_count as f64;
            metrics.device_gauge("pattern_wrong_words", help, device, &label, count);
        }
    }
    metrics.to_string()
}

struct Gauge {
    name: &'static str,
    help: &'static str,
    /// `None` where it was not measured.
    value: Option<u64>,
}

fn gauges(figures: &Figures) -> [Gauge; 5] {
    let was_read = figures.verified_bytes > 0 || figures.error_count > 0;
    [
        Gauge {
            name: "reported_bytes",
            help: "The size of global memory that the driver reports.",
            value: Some(figures.reported_global_bytes),
        },
        Gauge {
            name: "usable_bytes",
            help: "What read back right while all was held, less any spill to the host.",
            value: was_read.then(|| figures.usable_bytes()),
        },
        Gauge {
            name: "largest_buffer_bytes",
            help: "The largest single buffer that was verified.",
            value: figures.largest_buffer_bytes,
        },
        Gauge {
            name: "wrong_words",
            help: "The 32-bit words that read back wrong.",
            value: was_read.then_some(figures.error_count),
        },
        Gauge {
            name: "passes",
            help: "The complete passes of the memory test.",
            value: figures.test.as_ref().map(|test| test.passes),
        },
    ]
}
