//! Calling a checker and reading its verdict, in each convention.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use crate::exec::{CommandLine, End, Finished, Limits, Request, TempFolder};
use crate::text::printable;

/// testlib prints its verdict first, and then a message of up to 32,000 bytes.
const STDERR_KEPT: usize = 1 << 20;
/// What Python, Java, Node, Go and Ruby print when a program dies or its script is missing.
const CRASH_REPORTS: [&str; 6] = [
    "Traceback (most recent call last):",
    ": can't open file '",
    "Exception in thread \"",
    "\nNode.js v",
    "\ngoroutine 1 [",
    "<main>'",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CheckerStyle {
    #[default]
    Testlib,
    Sinol,
    Kattis,
}

#[derive(Debug, Clone)]
pub struct Checker {
    pub command: CommandLine,
    pub style: CheckerStyle,
    /// Arguments that follow the files.
    pub flags: Vec<String>,
}

/// What a checker is shown beside the answer.
#[derive(Clone, Copy)]
pub struct TestFiles<'a> {
    /// Some checkers read a test's group off the name of its file.
    pub input_name: &'a str,
    pub input: &'a [u8],
    pub right_answer: &'a [u8],
}

/// What a checker said.
#[derive(Debug, Clone, PartialEq)]
pub enum Ruling {
    /// With full points.
    Accepted,
    /// Valid, with a score whose maximum is unknown.
    Scored(f64),
    Rejected(String),
    /// It gave no verdict.
    Failed(String),
}

impl Checker {
    /// An error is the harness's or the machine's.
    pub fn rule(&self, test: TestFiles, answer: &[u8], limits: Limits) -> Result<Ruling> {
        let folder = TempFolder::new()?;
        let input = folder.write(&format!("input/{}", test.input_name), test.input)?;
        let right = folder.write("answer.ans", test.right_answer)?;
        let feedback = folder.path().join("feedback/");
        let mut request = Request { stderr_kept: STDERR_KEPT, ..self.command.request(limits) };
        let files = if self.style == CheckerStyle::Kattis {
            fs::create_dir(&feedback)?;
            request = request.reading(answer)?;
            [input, right, feedback.clone()]
        } else {
            [input, folder.write("output.out", answer)?, right]
        };
        request.words.extend(files.map(Into::into));
        request.words.extend(self.flags.iter().map(Into::into));
        let finished = request.run()?;
        Ok(match self.style {
            _ if has_crashed(&finished) => Ruling::Failed(finished.describe()),
            CheckerStyle::Testlib => testlib(&finished),
            CheckerStyle::Sinol => sinol(&finished),
            CheckerStyle::Kattis => kattis(&finished, &feedback),
        })
    }
}

/// An uncaught exception exits with 1 or 2, which many checkers use for a wrong answer, so only
/// stderr tells the two apart. A failed `assert` is a checker's own way to reject an answer.
fn has_crashed(checker: &Finished) -> bool {
    let stderr = &checker.usage.stderr_tail;
    matches!(checker.usage.end, End::Exited(1 | 2))
        && CRASH_REPORTS.iter().any(|phrase| stderr.contains(phrase))
        && !stderr.contains("AssertionError")
}

const WRONG: &str = "finds it wrong";
const PARTIAL: &str = "gives it only partial points";

fn rejected(checker: &Finished, finding: &str, comment: &str) -> Ruling {
    let words = Vec::from_iter(comment.split_whitespace().take(200)).join(" ");
    let comment: String = words.chars().take(240).collect();
    let colon = if comment.is_empty() { "" } else { ": " };
    let cause = format!("the checker {finding}{colon}{}", printable(&comment));
    Ruling::Rejected(checker.with_stderr(&cause))
}

/// testlib's partial score `_pc(n)` exits with n, which may be any code, so stderr identifies it.
fn testlib(checker: &Finished) -> Ruling {
    let stdout = String::from_utf8_lossy(&checker.stdout);
    let comment = stdout.lines().next().unwrap_or_default();
    let is_partial = checker.usage.stderr_tail.contains("partially correct (");
    match checker.usage.end {
        End::Exited(code) if is_partial || code == 7 => rejected(checker, PARTIAL, comment),
        End::Exited(0) => Ruling::Accepted,
        End::Exited(1) => rejected(checker, WRONG, comment),
        // 4 is for extra output, and 8 for output that ends too soon.
        End::Exited(2 | 4 | 8) => rejected(checker, "finds it malformed", comment),
        End::Exited(code @ (42 | 43)) => {
            Ruling::Failed(checker.with_stderr(&format!(
                "exit code {code}; for that, set `checker-style = \"kattis\"`"
            )))
        }
        _ => Ruling::Failed(checker.describe()),
    }
}

/// Three lines: `OK` or not, a comment, and the percentage earned. Exit codes up to 2 mean nothing.
fn sinol(checker: &Finished) -> Ruling {
    let stdout = String::from_utf8_lossy(&checker.stdout);
    let mut lines = stdout.lines().map(str::trim);
    let [verdict, comment, points] = [(); 3].map(|()| lines.next().unwrap_or_default());
    if !matches!(checker.usage.end, End::Exited(0..=2)) {
        return Ruling::Failed(checker.describe());
    }
    match (verdict, percentage(points)) {
        ("", _) => Ruling::Failed(format!("it printed no verdict; {}", checker.describe())),
        ("OK", Some(100.0..)) => Ruling::Accepted,
        ("OK", Some(_)) => rejected(checker, &format!("gives it {points}% of the points"), comment),
        ("OK", None) => {
            Ruling::Failed(format!("line 3, `{}`, is no percentage", printable(points)))
        }
        _ => rejected(checker, WRONG, comment),
    }
}

/// A number or a fraction. Nothing means full points.
fn percentage(text: &str) -> Option<f64> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let value = match text.split_once('/') {
        _ if text.is_empty() => 100.0,
        Some((above, below)) => number(above)? / number(below)?,
        None => number(text)?,
    };
    value.is_finite().then_some(value)
}

/// The exit code is the verdict. A message and a score go into files in the feedback folder.
fn kattis(checker: &Finished, feedback: &Path) -> Ruling {
    let read = |name| {
        let bytes = fs::read(feedback.join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim().to_owned()
    };
    let number = |name| read(name).parse::<f64>().ok();
    let comment = read("judgemessage.txt");
    match checker.usage.end {
        End::Exited(42) if number("score_multiplier.txt").is_some_and(|share| share < 1.0) => {
            rejected(checker, PARTIAL, &comment)
        }
        End::Exited(42) => number("score.txt").map_or(Ruling::Accepted, Ruling::Scored),
        End::Exited(43) => rejected(checker, WRONG, &comment),
        _ => Ruling::Failed(checker.describe()),
    }
}
