//! Text as people save it: any line ending, a byte-order mark, UTF-16. Read in bounded memory.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Blanks tolerated in a row, within a line or as blank lines, before the input counts as endless.
const MOST_BLANKS: usize = 1 << 20;
const BUFFER: usize = 1 << 16;
const NOT_UTF8: &str =
    "this is not UTF-8 text; save it as UTF-8, or a spreadsheet as \"CSV UTF-8\"";

/// Why a text could not be read, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ParseError {
    line: Option<usize>,
    cause: String,
}

impl ParseError {
    pub(crate) fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    /// A fault that follows the bytes `before`.
    fn after(before: &[u8], cause: impl Into<String>) -> Self {
        Self::at(1 + memchr::memchr_iter(b'\n', before).count(), cause)
    }

    /// A fault of the text as a whole.
    pub(crate) fn whole(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    /// The line at fault, from 1, if the fault has one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    pub(crate) fn in_file(self, path: &Path) -> anyhow::Error {
        anyhow::anyhow!("{}: {self}", path.display())
    }
}

impl From<io::Error> for ParseError {
    fn from(error: io::Error) -> Self {
        Self::whole(format!("cannot read: {error}"))
    }
}

/// The bytes of `source` without a byte-order mark, and as UTF-8 if the mark says UTF-16.
pub(crate) fn decode(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// One line without its ending.
pub(crate) struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub bytes: &'a [u8],
}

/// Splits a stream at LF, CRLF or CR without copying, and refuses one that never ends a line or
/// holds nothing but blanks.
pub(crate) struct Lines<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    longest: usize,
    number: usize,
    after_cr: bool,
    blanks: usize,
}

impl<'a> Lines<'a> {
    /// `longest` is the longest line that the format allows. It bounds memory; a line only a
    /// little longer is still returned, so that the caller can say what is wrong with it.
    pub fn new(source: impl Read + 'a, longest: usize) -> Self {
        Self {
            source: Box::new(decode(source)),
            buffer: vec![0; BUFFER],
            unread: 0..0,
            longest,
            number: 0,
            after_cr: false,
            blanks: 0,
        }
    }

    /// How many lines have been read.
    pub fn count(&self) -> usize {
        self.number
    }

    /// The next line as it stands.
    pub fn next_raw(&mut self) -> Result<Option<Line<'_>>, ParseError> {
        Ok(self.advance()?.map(|span| Line { number: self.number, bytes: &self.buffer[span] }))
    }

    /// The next line that is not blank, trimmed at both ends.
    pub fn next_filled(&mut self) -> Result<Option<Line<'_>>, ParseError> {
        while let Some(span) = self.advance()? {
            if self.blanks == 0 {
                let bytes = self.buffer[span].trim_ascii();
                return Ok(Some(Line { number: self.number, bytes }));
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<Option<Range<usize>>, ParseError> {
        let Some(span) = self.split()? else { return Ok(None) };
        self.number += 1;
        if self.number == 1 {
            check_start(&self.buffer[span.clone()])?;
        }
        let blank = self.buffer[span.clone()].trim_ascii_start().is_empty();
        self.blanks = if blank { self.blanks + span.len() + 1 } else { 0 };
        if self.blanks > MOST_BLANKS {
            return Err(ParseError::at(self.number, "found over a million blanks in a row"));
        }
        Ok(Some(span))
    }

    fn split(&mut self) -> Result<Option<Range<usize>>, ParseError> {
        let mut searched = 0;
        loop {
            if self.after_cr && !self.unread.is_empty() {
                self.after_cr = false;
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
            }
            let Range { start, end } = self.unread;
            if let Some(at) = memchr::memchr2(b'\n', b'\r', &self.buffer[start + searched..end]) {
                let stop = start + searched + at;
                self.after_cr = self.buffer[stop] == b'\r';
                self.unread.start = stop + 1;
                return Ok(Some(start..stop));
            }
            searched = end - start;
            if searched > self.longest.saturating_add(MOST_BLANKS) {
                let cause = format!("the line is longer than {} characters", self.longest);
                return Err(ParseError::at(self.number + 1, cause));
            }
            if !self.refill()? {
                let rest = std::mem::take(&mut self.unread);
                return Ok((!rest.is_empty()).then_some(rest));
            }
        }
    }

    /// Reads more; false at the end of the stream.
    fn refill(&mut self) -> io::Result<bool> {
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        if self.unread.end == self.buffer.len() {
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
        loop {
            match self.source.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => {
                    // A terminal would wait for a second end-of-file.
                    self.source = Box::new(io::empty());
                    return Ok(false);
                }
                Ok(count) => {
                    self.unread.end += count;
                    return Ok(true);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// A whole recipe or sheet of at most `limit` bytes, with LF line endings.
pub(crate) fn read_all(source: impl Read, limit: usize) -> Result<String, ParseError> {
    to_text(&read_bytes(source, limit)?)
}

/// All that [`decode`] gives, which may be at most `limit` bytes.
pub(crate) fn read_bytes(source: impl Read, limit: usize) -> Result<Vec<u8>, ParseError> {
    let mut bytes = Vec::new();
    if decode(source).take(limit as u64 + 1).read_to_end(&mut bytes)? > limit {
        return Err(ParseError::after(&bytes, format!("the text is over {limit} bytes long")));
    }
    Ok(bytes)
}

/// `bytes` as text with LF line endings.
pub(crate) fn to_text(bytes: &[u8]) -> Result<String, ParseError> {
    check_start(bytes)?;
    let text = str::from_utf8(bytes)
        .map_err(|error| ParseError::after(&bytes[..error.valid_up_to()], NOT_UTF8))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Refuses UTF-16 without a byte-order mark, which would pass for UTF-8 with many zero bytes.
fn check_start(bytes: &[u8]) -> Result<(), ParseError> {
    if bytes.iter().take(2).any(|&byte| byte == 0) {
        Err(ParseError::at(1, NOT_UTF8))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Hands out one byte a call, so that every line ending straddles two reads.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            let most = into.len().min(1);
            self.0.read(&mut into[..most])
        }
    }

    #[test]
    fn every_encoding_and_line_ending_gives_the_same_text() {
        for ending in ["\n", "\r\n", "\r"] {
            let plain = format!("ab{ending}{ending}żó");
            let text = format!("\u{FEFF}{plain}");
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [plain.as_bytes(), text.as_bytes(), &little, &big] {
                assert_eq!(read_all(bytes, 99).unwrap(), "ab\n\nżó", "{bytes:?}");
                let mut lines = Lines::new(Trickle(bytes), 99);
                for expected in ["ab", "", "żó"] {
                    assert_eq!(lines.next_raw().unwrap().unwrap().bytes, expected.as_bytes());
                }
                assert!(lines.next_raw().unwrap().is_none());
            }
        }
    }

    #[test]
    fn other_encodings_are_refused_at_their_line() {
        for bytes in [b"a\0b\0", b"\0a\0b"] {
            let refusal = Some(ParseError::at(1, NOT_UTF8));
            assert_eq!(Lines::new(&bytes[..], 99).next_raw().err(), refusal);
            assert_eq!(read_all(&bytes[..], 99).err(), refusal);
        }
        assert_eq!(read_all(&b"a\n3 \xB5s"[..], 99), Err(ParseError::at(2, NOT_UTF8)));
    }

    #[test]
    fn filled_lines_are_trimmed_and_keep_their_numbers() {
        let mut lines = Lines::new(&b"\n \t\n  a b \n\n"[..], 9);
        let line = lines.next_filled().unwrap().unwrap();
        assert_eq!((line.number, line.bytes), (3, &b"a b"[..]));
        assert!(lines.next_filled().unwrap().is_none());
    }

    #[test]
    fn endless_streams_are_refused() {
        for byte in [0, b'a', b' ', b'\n', b'\r'] {
            assert!(Lines::new(io::repeat(byte), 100).next_filled().is_err());
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn reading_what_was_read_changes_nothing(bytes in any::<Vec<u8>>()) {
            if let Ok(text) = read_all(&bytes[..], 999) {
                let marked = format!("\u{FEFF}{text}");
                prop_assert_eq!(read_all(marked.as_bytes(), 9999).unwrap(), text);
            }
        }
    }
}
