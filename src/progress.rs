//! What gridbench says on stderr: messages, and on a terminal a line that shows its progress.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::text::{printable, printable_lines};

static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Shows a bar of `total` steps, of which `done` were done earlier.
pub fn begin(total: u64, done: u64) {
    let bar = ProgressBar::new(total).with_position(done);
    bar.reset_eta();
    replace_line(Some(styled(bar, "{bar:30} {pos}/{len}  ETA {eta}  {wide_msg}")));
}

/// Counts one step of the bar, and names it.
pub fn step(what: &str) {
    if let Some(bar) = line() {
        bar.set_message(printable(what));
        bar.inc(1);
    }
}

/// Names work of unknown length that is under way.
pub fn status(text: &str) {
    if line().is_none_or(|line| line.length().is_some()) {
        replace_line(Some(styled(ProgressBar::no_length(), "{spinner} {elapsed}  {wide_msg}")));
    }
    line().inspect(|spinner| spinner.set_message(printable(text)));
}

/// Takes the bar or the status off the screen.
pub fn clear() {
    replace_line(None);
}

/// Prints a message that stays on the screen, made safe for a terminal line by line.
pub fn say(message: impl AsRef<str>) {
    let text = printable_lines(message.as_ref());
    // There is nowhere left to report a broken stderr.
    let write = || _ = io::stderr().write_all(text.as_bytes());
    line().map_or_else(write, |line| line.suspend(write));
}

/// Prints a message, unless the same one has been printed already.
pub fn say_once(message: String) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if PRINTED.lock().is_ok_and(|mut printed| printed.insert(message.clone())) {
        say(message);
    }
}

pub fn warn(warning: impl AsRef<str>) {
    say_once(format!("warning: {}", warning.as_ref()));
}

fn line() -> Option<ProgressBar> {
    LINE.lock().ok()?.clone()
}

fn replace_line(new: Option<ProgressBar>) {
    let old = LINE.lock().ok().and_then(|mut line| std::mem::replace(&mut *line, new));
    old.inspect(ProgressBar::finish_and_clear);
}

fn styled(line: ProgressBar, template: &str) -> ProgressBar {
    line.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
    if !line.is_hidden() {
        line.enable_steady_tick(Duration::from_millis(500));
    }
    line
}
