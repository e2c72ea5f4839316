//! Long names and long lists, cut to a length that can be read.

use std::fmt::Display;

use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::printable;

/// Each distinct name once, as in `a, b and c`. With more than `most`, as in `a, b and 7 more`.
pub(crate) fn list(names: impl IntoIterator<Item: Display>, most: usize) -> String {
    let mut names = names.into_iter().map(|name| name.to_string()).unique().collect_vec();
    if names.len() > most {
        let more = names.split_off(most).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// `text`, printable and cut in the middle to `columns`, as names tend to differ at their ends.
pub(crate) fn shorten(text: &str, columns: usize) -> String {
    fn take(letters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        let fits = |letter: &char| {
            let left = room.checked_sub(letter.width().unwrap_or(0).max(1));
            left.inspect(|&left| room = left).is_some()
        };
        letters.take_while(fits).collect()
    }
    let text = printable(text);
    // Characters are counted too, since any number of zero-width ones would fit.
    if text.width().max(text.chars().count() / 2) <= columns {
        return text;
    }
    let head = take(text.chars(), columns / 2);
    let tail = take(text.chars().rev(), columns.saturating_sub(1) / 2);
    head.iter().chain(&['…']).chain(tail.iter().rev()).collect()
}
