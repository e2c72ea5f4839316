//! Users' text: showing it safely, matching names and filling placeholders.

mod brief;
mod lines;

use std::cmp::Ordering;

pub(crate) use brief::{list, shorten};
pub use lines::ParseError;
pub(crate) use lines::{Line, Lines, decode, read_all, read_bytes, to_text};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

/// `text` on one line, with whatever could steer a terminal spelled out, as in `\u{1b}`.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || reorders {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Each line of `text` made [`printable`], and ended by a line break.
pub(crate) fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line) + "\n").collect()
}

/// The order in which names are listed: numbers go by their value, so `t2` comes before `t10`.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    if a == b { Ordering::Equal } else { alphanumeric_sort::compare_str(a, b) }
}

/// `bytes` with all that the eye would miss spelled out, as in `\u{feff}` or `\xff`.
pub(crate) fn visible(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            if letter.is_ascii_graphic() {
                shown.push(letter);
            } else {
                shown.extend(letter.escape_debug());
            }
        }
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    shown
}

/// The start of `bytes` in backticks, fit for a message.
pub(crate) fn quote(bytes: &[u8]) -> String {
    const MOST: usize = 24;
    let is_inside_letter = |at: &usize| bytes.get(*at).is_some_and(|byte| byte & 0xC0 == 0x80);
    let end = (MOST..MOST + 3).find(|at| !is_inside_letter(at)).unwrap_or(MOST + 3);
    let start = visible(&bytes[..bytes.len().min(end)]);
    format!("`{start}{}`", if bytes.len() > end { "…" } else { "" })
}

/// Whether two names differ only in letter case, or in blanks at their ends.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim().chars(), b.trim().chars());
    a.flat_map(char::to_lowercase).eq(b.flat_map(char::to_lowercase))
}

/// The item that a user means by `name`: one that is spelled so, or else in another letter case.
pub(crate) fn find_named<T>(
    items: impl IntoIterator<Item = T>,
    name: &str,
    name_of: impl Fn(&T) -> &str,
) -> Option<T> {
    let alike = items.into_iter().filter(|item| same_name(name_of(item), name));
    alike.min_by_key(|item| name_of(item) != name)
}

/// Reads one of a recipe's fixed words, such as `testlib`, in any letter case.
pub(crate) fn any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    source: D,
) -> Result<T, D::Error> {
    let word = String::deserialize(source)?.trim().to_lowercase();
    serde_plain::from_str(&word).map_err(D::Error::custom)
}

/// Whether [`fill`] would put a value for `key` into `text`.
pub(crate) fn has_placeholder(text: &str, key: &str) -> bool {
    fill(text, &[(key, "")]) != text
}

/// `text` with each `{key}` replaced by its value. Other braces stay, as does a shell's `${key}`.
pub(crate) fn fill(text: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    let mut follows_dollar = filled.ends_with('$');
    for piece in pieces {
        let (key, rest) = piece.split_once('}').unwrap_or_default();
        match values.iter().find(|(known, _)| *known == key && !follows_dollar) {
            Some((_, value)) => filled.extend([value, rest]),
            None => filled.extend(["{", piece]),
        }
        follows_dollar = piece.ends_with('$');
    }
    filled
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        /// `sort_by` may panic on an order that is not total.
        #[test]
        fn the_natural_order_is_total(mut names in prop::collection::vec("[019a \\-章]{0,5}", 24)) {
            names.sort_by(|a, b| natural_order(a, b));
            for (at, a) in names.iter().enumerate() {
                for b in names[at..].iter().filter(|&b| b != a) {
                    prop_assert!(natural_order(a, b).is_lt() && natural_order(b, a).is_gt());
                }
            }
        }

        #[test]
        fn printable_text_holds_no_control_character(text in any::<Vec<char>>()) {
            prop_assert!(!printable(&String::from_iter(text)).contains(char::is_control));
        }
    }
}
