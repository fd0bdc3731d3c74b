//! Progress bars, drawn on standard error and only in a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar for `steps` steps, or a spinner if their number is unknown. It vanishes when dropped.
pub fn bar(label: impl Into<String>, steps: Option<u64>) -> ProgressBar {
    let (bar, template) = match steps {
        Some(steps) => (ProgressBar::new(steps), "{msg} {wide_bar} {percent:>3}% {eta:>4}"),
        None => (ProgressBar::no_length(), "{msg} {spinner} {elapsed}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
        .with_message(label.into())
        .with_finish(ProgressFinish::AndClear)
}
