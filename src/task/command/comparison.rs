//! Comparing an answer with the right one, for a task that has no checker.

use itertools::Itertools;
use serde::Deserialize;

use crate::text::{quote, visible};

/// What of an answer's spacing and order counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CompareBy {
    /// The words, however they are spaced.
    #[default]
    Tokens,
    /// The words of each line. Blank lines at the end do not count.
    Lines,
    UnorderedLines,
    /// The spacing too.
    Bytes,
}

/// A number is right if its error is within either bound.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    /// As a share of the right number.
    pub relative: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Comparison {
    pub by: CompareBy,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
}

impl Comparison {
    /// An error names the first difference.
    pub fn check(&self, answer: &[u8], right: &[u8]) -> Result<(), String> {
        match self.by {
            CompareBy::Tokens => self.check_parts("token", tokens(answer), tokens(right)),
            CompareBy::Lines => self.check_lines(answer, right),
            CompareBy::UnorderedLines => self.check_unordered(answer, right),
            CompareBy::Bytes => self.check_parts("line", whole_lines(answer), whole_lines(right)),
        }
    }

    fn check_lines(&self, answer: &[u8], right: &[u8]) -> Result<(), String> {
        (1..).zip(lines(answer).zip_longest(lines(right))).try_for_each(|(number, pair)| {
            let (found, wanted) = pair.or_default();
            self.check_parts("token", tokens(found), tokens(wanted))
                .map_err(|cause| format!("line {number}, {cause}"))
        })
    }

    fn check_unordered(&self, answer: &[u8], right: &[u8]) -> Result<(), String> {
        let sorted = |text| {
            let words = lines(text).map(|line| Vec::from_iter(tokens(line)).join(&b' '));
            let fold = |line: Vec<u8>| if self.ignore_case { lower_case(&line) } else { line };
            words.map(fold).sorted_unstable().collect_vec()
        };
        let (found, wanted) = (sorted(answer), sorted(right));
        let at = found.iter().zip(&wanted).take_while(|(ours, theirs)| ours == theirs).count();
        // Both lists are sorted, so the other list has fewer of the smaller line.
        match (found.get(at), wanted.get(at)) {
            (Some(ours), theirs) if theirs.is_none_or(|theirs| ours < theirs) => {
                Err(format!("the line {} is one too many", quote(ours)))
            }
            (_, Some(theirs)) => Err(format!("the line {} is missing", quote(theirs))),
            (_, None) => Ok(()),
        }
    }

    /// Compares tokens or whole lines, one by one.
    fn check_parts<'a>(
        &self,
        part: &str,
        found: impl Iterator<Item = &'a [u8]>,
        wanted: impl Iterator<Item = &'a [u8]>,
    ) -> Result<(), String> {
        for (number, pair) in (1_usize..).zip(found.zip_longest(wanted)) {
            match pair.left_and_right() {
                (Some(found), Some(wanted)) if self.matches(found, wanted) => {}
                (found, wanted) => {
                    return Err(format!("{part} {number}: {}", describe(found, wanted)));
                }
            }
        }
        Ok(())
    }

    fn matches(&self, found: &[u8], wanted: &[u8]) -> bool {
        if found == wanted {
            return true;
        }
        if let Some(Tolerance { absolute, relative }) = self.tolerance
            && let (Some(found), Some(wanted)) = (number(found), number(wanted))
        {
            return (found - wanted).abs() <= absolute.max(relative * wanted.abs());
        }
        self.ignore_case && lower_case(found) == lower_case(wanted)
    }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    whole_lines(text.trim_ascii_end())
}

/// Each line with its line break.
fn whole_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn lower_case(text: &[u8]) -> Vec<u8> {
    str::from_utf8(text)
        .map_or_else(|_| text.to_ascii_lowercase(), |text| text.to_lowercase().into())
}

/// Of a long token or line, the part around the first difference is shown.
fn describe(found: Option<&[u8]>, wanted: Option<&[u8]>) -> String {
    const CONTEXT: usize = 50;
    let pairs = found.unwrap_or_default().iter().zip(wanted.unwrap_or_default());
    let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
    let show = |text: Option<&[u8]>| {
        let Some(text) = text else { return "nothing".into() };
        let (start, end) = (shared.saturating_sub(CONTEXT), text.len().min(shared + CONTEXT));
        let cut = |is_cut| if is_cut { "…" } else { "" };
        format!("`{}{}{}`", cut(start > 0), visible(&text[start..end]), cut(end < text.len()))
    };
    format!("found {}, expected {}", show(found), show(wanted))
}

#[cfg(test)]
mod tests {
    use super::CompareBy::{Bytes, Lines, Tokens, UnorderedLines};
    use super::*;

    fn verdict(comparison: Comparison, answer: &str, right: &str) -> String {
        comparison.check(answer.as_bytes(), right.as_bytes()).err().unwrap_or("right".into())
    }

    #[test]
    fn each_way_to_compare_ignores_what_it_says_and_nothing_else() {
        for (by, answer, right, expected) in [
            (Tokens, " 1\r\n2 \n\n", "1 2", "right"),
            (Tokens, "1 3", "1 2", "token 2: found `3`, expected `2`"),
            (Tokens, "1", "1 2", "token 2: found nothing, expected `2`"),
            (Tokens, "1 2", "1", "token 2: found `2`, expected nothing"),
            (Tokens, "1.0", "1", "token 1: found `1.0`, expected `1`"),
            (Tokens, "yes", "YES", "token 1: found `yes`, expected `YES`"),
            (Lines, "1  2 \r\n3\n\n", "1 2\n3", "right"),
            (Lines, "1\n2", "1 2", "line 1, token 2: found nothing, expected `2`"),
            (Lines, "1\n\n2", "1\n2", "line 2, token 1: found nothing, expected `2`"),
            (UnorderedLines, "c\r\na  b\n\n", "a b\nc", "right"),
            (UnorderedLines, "b a\nc", "a b\nc", "the line `a b` is missing"),
            (UnorderedLines, "a\na\nb", "a\nb\nb", "the line `a` is one too many"),
            (UnorderedLines, "", "a", "the line `a` is missing"),
            (Bytes, "a\nb\n", "a\nb\n", "right"),
            (Bytes, "a\nb\r\n", "a\nb\n", "line 2: found `b\\r\\n`, expected `b\\n`"),
            (Bytes, "a", "a\n", "line 1: found `a`, expected `a\\n`"),
        ] {
            assert_eq!(verdict(Comparison { by, ..Default::default() }, answer, right), expected);
        }
    }

    #[test]
    fn a_tolerance_is_absolute_or_relative_and_admits_only_numbers() {
        let tolerance = Some(Tolerance { absolute: 1e-6, relative: 1e-6 });
        let passes = |answer, right| {
            verdict(Comparison { tolerance, ..Default::default() }, answer, right) == "right"
        };
        assert!(passes("0.0000005 1e9 nan", "0 1000000900 nan"));
        for (answer, right) in [("0.000002", "0"), ("nan", "1"), ("inf", "1e308"), ("1", "inf")] {
            assert!(!passes(answer, right), "{answer} for {right}");
        }
    }

    #[test]
    fn letter_case_can_be_ignored_in_every_way_to_compare() {
        for by in [Tokens, Lines, UnorderedLines, Bytes] {
            let comparison = Comparison { by, ignore_case: true, tolerance: None };
            assert_eq!(verdict(comparison, "Żółw\nyes", "żÓŁW\nYES"), "right");
        }
    }

    #[test]
    fn a_mismatch_shows_what_the_eye_would_miss() {
        let shown = |answer: &[u8], right: &[u8]| Comparison::default().check(answer, right);
        for (answer, spelled) in [
            (&b"\xEF\xBB\xBF7"[..], "`\\u{feff}7`"),
            (b"7\xC2\xA0", "`7\\u{a0}`"),
            (b"7\xE2\x80\x8B", "`7\\u{200b}`"),
            (b"7\0", "`7\\0`"),
            (b"7\xFF", "`7\\xff`"),
        ] {
            assert_eq!(shown(answer, b"7"), Err(format!("token 1: found {spelled}, expected `7`")));
        }
        let long = |last| format!("{}{last}", "1".repeat(99)).into_bytes();
        let message = shown(&long(2), &long(3)).unwrap_err();
        let ones = "1".repeat(50);
        assert_eq!(message, format!("token 1: found `…{ones}2`, expected `…{ones}3`"));
    }
}
