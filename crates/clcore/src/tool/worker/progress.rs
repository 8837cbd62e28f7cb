//! The progress bar.

use indicatif::{ProgressBar, ProgressStyle};

use super::Settings;
use crate::text;

const STEPS: f64 = 1000.0;

/// A bar on standard error, drawn only on a terminal and cleared when dropped.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    /// A bar that is not drawn until it is first [set](Progress::set).
    pub fn new(settings: &Settings) -> Self {
        let bar =
            if settings.quiet { ProgressBar::hidden() } else { ProgressBar::new(STEPS as u64) };
        let style = ProgressStyle::with_template("{bar:16} {percent:>3}% {wide_msg}");
        Self { bar: bar.with_style(style.expect("the template is fixed")) }
    }

    /// Shows what is being done, and what share of it is finished.
    pub fn set(&self, share: f64, doing: &str) {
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
