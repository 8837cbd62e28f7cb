//! The progress bar.

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::Settings;
use crate::text;

const STEPS: f64 = 1000.0;

/// A named line in a stack of bars, for a device that runs beside others.
#[derive(Clone, Debug)]
pub(crate) struct Slot(ProgressBar);

impl Slot {
    /// A line for each of `names`, in that order.
    pub fn stack(names: impl Iterator<Item = String>) -> Vec<Self> {
        let stack = MultiProgress::new();
        let slot = |name: String| {
            let bar = ProgressBar::new(STEPS as u64).with_style(style("{prefix} "));
            Self(stack.add(bar.with_prefix(text::clean(&name))))
        };
        names.map(slot).collect()
    }
}

fn style(start: &str) -> ProgressStyle {
    ProgressStyle::with_template(&format!("{start}{{bar:16}} {{percent:>3}}% {{wide_msg}}"))
        .expect("the template is fixed")
}

/// A bar on standard error, drawn only on a terminal, from when it is first [set](Progress::set)
/// until it is dropped.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub(crate) fn new(settings: &Settings) -> Self {
        let bar = match &settings.slot {
            _ if settings.quiet => ProgressBar::hidden(),
            Some(Slot(bar)) => bar.clone(),
            None => ProgressBar::new(STEPS as u64).with_style(style("")),
        };
        Self { bar }
    }

    /// Shows what is being done, and what share of it is finished.
    pub fn set(&self, share: f64, doing: &str) {
        // `suspend` takes a bar with no message for one that is not on the screen.
        if doing.is_empty() {
            return;
        }
        self.bar.update(|state| state.set_pos((share.clamp(0.0, 1.0) * STEPS) as u64));
        self.bar.set_message(text::clean(doing));
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.bar.message().is_empty() { print() } else { self.bar.suspend(print) }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
