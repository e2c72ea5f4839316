//! Progress on stderr, drawn only if that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(500));
    }
    bar
}

pub fn bar(total: u64, done: u64) -> ProgressBar {
    let bar = styled(
        ProgressBar::new(total).with_position(done),
        "{bar:30} {pos}/{len}  ETA {eta}  {wide_msg}",
    );
    bar.reset_eta();
    bar
}

pub fn spinner() -> ProgressBar {
    styled(ProgressBar::new_spinner(), "{spinner} {elapsed}  {wide_msg}")
}
