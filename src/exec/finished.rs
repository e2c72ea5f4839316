//! An execution that has ended, and how to say so.

use std::path::Path;
use std::{fs, io};

use super::spawn::Stack;
use super::{End, Limits, Usage};
use crate::text::printable;
use crate::units;

/// An execution that has ended, however it did.
pub struct Finished {
    pub usage: Usage,
    /// Empty unless the program exited by itself.
    pub stdout: Vec<u8>,
    /// Whether it was started more than once, because something disturbed it.
    pub was_repeated: bool,
    pub(super) limits: Limits,
    pub(super) stack: Stack,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.usage.end == End::Exited(0)
    }

    /// Takes the file at `path` in place of stdout, under the same limit.
    pub fn take_output_from(&mut self, path: &Path) -> io::Result<()> {
        self.stdout.clear();
        if fs::metadata(path)?.len() > self.limits.output {
            self.usage.end = End::OutputLimit;
        } else {
            self.stdout = fs::read(path)?;
        }
        Ok(())
    }

    /// How it ended.
    pub fn ending(&self) -> String {
        let Limits { time, memory, output } = self.limits;
        match self.usage.end {
            End::Exited(code) => format!("exit code {code}"),
            End::Signalled(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => format!("killed by signal {signal} ({name})"),
                None => format!("killed by signal {signal}"),
            },
            End::TimeLimit => {
                format!("over the time limit of {}", units::time(time.as_nanos() as f64))
            }
            End::MemoryLimit => format!("over the memory limit of {}", units::bytes(memory as f64)),
            End::OutputLimit => format!("over the output limit of {}", units::bytes(output as f64)),
            End::LauncherLost => "its launcher was killed".into(),
        }
    }

    /// `cause`, followed on the same line by a sanitizer's summary or else the end of stderr.
    pub fn with_stderr(&self, cause: &str) -> String {
        const MOST: usize = 240;
        let stderr = &self.usage.stderr_tail;
        if let Some(summary) = sanitizer_summary(stderr) {
            let summary: String = summary.chars().take(MOST).collect();
            return format!("{cause}; stderr: {}", printable(&summary));
        }
        let words = stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        match words.char_indices().nth_back(MOST) {
            _ if words.is_empty() => cause.into(),
            Some((cut, _)) => format!("{cause}; stderr: …{}", printable(&words[cut..])),
            None => format!("{cause}; stderr: {}", printable(&words)),
        }
    }

    pub fn describe(&self) -> String {
        self.with_stderr(&self.ending())
    }
}

/// The line of a sanitizer's report that names the cause. A memory dump or a backtrace follows it.
fn sanitizer_summary(stderr: &str) -> Option<&str> {
    let undefined = stderr.lines().rfind(|line| line.contains(": runtime error: "));
    let summaries = stderr.lines().filter_map(|line| line.strip_prefix("SUMMARY: "));
    // The summary of undefined behaviour says less than the report's first line.
    let mut summaries = summaries.filter(|line| !line.starts_with("UndefinedBehaviorSanitizer"));
    summaries.rfind(|line| line.contains("Sanitizer: ")).or(undefined)
}
