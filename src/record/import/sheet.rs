//! CSV as spreadsheets save it: any separator, a title, columns in any order, extra or empty cells.

use std::io::{self, Read};
use std::str::FromStr;

use csv::{ReaderBuilder, StringRecord};
use foldhash::{HashMap, HashSet};
use strum::VariantNames;

use super::number::{Numbers, Precision};
use crate::objective::Objective;
use crate::record::table::{columns, unguarded};
use crate::record::{Name, Row};
use crate::text::{ParseError, quote};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may stand.
const MOST_TITLE_LINES: usize = 100;
/// What R, pandas and databases put in an empty cell.
const NOTHING: [&str; 7] = ["", "NA", "N/A", "#N/A", "NaN", "null", "None"];

/// Turns each filled row under the header into a `T`. The header must have the `required` columns.
pub(super) fn read<T>(
    text: &str,
    required: &[&str],
    convert: impl Fn(&mut Cells) -> Result<T, String>,
) -> Result<Vec<T>, ParseError> {
    let (above, header) = Header::find(text, required)?;
    let body = text.splitn(above + 1, '\n').nth(above).unwrap_or_default();
    let mut reader = splitter(header.separator).from_reader(body.as_bytes().chain(&b"\n"[..]));
    let mut cells = Cells {
        header: &header,
        record: StringRecord::new(),
        numbers: Numbers::default(),
        names: HashSet::default(),
    };
    let mut rows = Vec::new();
    while reader.read_record(&mut cells.record).map_err(io::Error::from)? {
        let record = &cells.record;
        if record.as_slice().trim_ascii_start().is_empty() || *record == header.record {
            continue;
        }
        let row = header.check_width(record).and_then(|()| convert(&mut cells));
        let line = above + reader.position().line() as usize - 1;
        rows.push(row.map_err(|cause| ParseError::at(line, cause))?);
    }
    Ok(rows)
}

fn splitter(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

pub(super) struct Header {
    separator: u8,
    record: StringRecord,
    /// Where each column stands.
    places: HashMap<String, usize>,
    /// The cells that a row must have; some programs drop empty ones at its end.
    least_width: usize,
    /// Whether gridbench wrote this header. If so, no other program has padded the names with blanks.
    untouched: bool,
}

impl Header {
    /// The header, and the number of its line.
    pub fn find(text: &str, required: &[&str]) -> Result<(usize, Self), ParseError> {
        let lines = || (1..=MOST_TITLE_LINES).zip(text.lines());
        for (number, line) in lines() {
            for separator in SEPARATORS {
                let header = Self::parse(line, separator, required);
                if let Some(header) = header.map_err(|cause| ParseError::at(number, cause))? {
                    return Ok((number, header));
                }
            }
        }
        let expected = format!("expected a header with {}, …", required[..4].join(", "));
        Err(match lines().find(|(_, line)| !line.trim().is_empty()) {
            None => ParseError::whole(format!("the file is empty; {expected}")),
            Some((number, line)) => {
                ParseError::at(number, format!("found {}; {expected}", quote(line.as_bytes())))
            }
        })
    }

    /// None if the line is no header when split at `separator`.
    fn parse(line: &str, separator: u8, required: &[&str]) -> Result<Option<Self>, String> {
        let mut records = splitter(separator).from_reader(line.as_bytes()).into_records();
        let record = records.next().and_then(Result::ok).unwrap_or_default();
        let tidy =
            |cell: &str| cell.trim().trim_matches('"').to_lowercase().replace([' ', '-'], "_");
        let titles = Vec::from_iter(record.iter().map(tidy));
        if titles.iter().filter(|title| required.contains(&title.as_str())).count() < 3 {
            return Ok(None);
        }
        let mut places = HashMap::default();
        for (place, title) in titles.into_iter().enumerate() {
            let is_read = required.contains(&&*title) || columns::<Row>().contains(&&*title);
            if places.insert(title.clone(), place).is_some() && is_read {
                return Err(format!("the header names the column `{title}` twice"));
            }
        }
        let mut least_width = 0;
        for &column in required {
            let place = places.get(column).ok_or(format!("the header has no column `{column}`"))?;
            least_width = least_width.max(place + 1);
        }
        let untouched = line.starts_with(&required.join(","));
        Ok(Some(Self { separator, record, places, least_width, untouched }))
    }

    fn cell<'r>(&self, record: &'r StringRecord, column: &str) -> &'r str {
        self.places.get(column).and_then(|&place| record.get(place)).unwrap_or_default()
    }

    fn check_width(&self, record: &StringRecord) -> Result<(), String> {
        let (found, expected) = (record.len(), self.record.len());
        let cause = if found < self.least_width {
            "the line is cut short, or is no row of the table"
        } else if record.iter().skip(expected).any(|cell| !cell.trim_ascii().is_empty()) {
            "a cell holds the separator without quotes around it"
        } else {
            return Ok(());
        };
        Err(format!("found {found} cells, expected {expected}: {cause}"))
    }
}

/// The text of a cell that is not a name, unless it stands for nothing.
fn filled(cell: &str) -> Option<&str> {
    Some(cell.trim()).filter(|cell| !NOTHING.iter().any(|none| none.eq_ignore_ascii_case(cell)))
}

/// One row.
pub(super) struct Cells<'a> {
    header: &'a Header,
    record: StringRecord,
    numbers: Numbers,
    names: HashSet<Name>,
}

type Parsed<T> = Result<Option<T>, String>;

impl Cells<'_> {
    pub fn raw(&self, column: &str) -> &str {
        self.header.cell(&self.record, column)
    }

    fn refuse(&self, column: &str, cause: &str) -> String {
        let found = quote(self.raw(column).as_bytes());
        format!("found {found} in column `{column}`: {cause}")
    }

    fn intern(&mut self, column: &str, trim: bool) -> Name {
        let cell = unguarded(if trim { self.raw(column).trim() } else { self.raw(column) });
        if let Some(name) = self.names.get(cell) {
            return name.clone();
        }
        let name = Name::from(cell);
        self.names.insert(name.clone());
        name
    }

    pub fn name(&mut self, column: &str) -> Name {
        self.intern(column, !self.header.untouched)
    }

    /// A name by which rows are matched.
    pub fn key(&mut self, column: &str) -> Parsed<Name> {
        Ok(Some(self.intern(column, true)).filter(|name| !name.is_empty()))
    }

    pub fn word<T: FromStr + VariantNames>(&mut self, column: &str) -> Parsed<T> {
        let word = filled(self.raw(column)).map(|cell| cell.to_lowercase().parse());
        let expected = || format!("expected one of {}", T::VARIANTS.join(", "));
        word.transpose().map_err(|_| self.refuse(column, &expected()))
    }

    pub fn number(&mut self, column: &str, precision: Precision) -> Parsed<u64> {
        let cell = self.header.cell(&self.record, column);
        let number = filled(cell).map(|cell| self.numbers.parse(cell, precision));
        number.transpose().map_err(|cause| self.refuse(column, cause))
    }

    pub fn count(&mut self, column: &str) -> Parsed<u32> {
        let count = self.number(column, Precision::Exact)?.map(u32::try_from);
        count.transpose().map_err(|_| self.refuse(column, "the number is too large"))
    }

    pub fn objective(&mut self, column: &str) -> Parsed<Objective> {
        if self.raw(column).trim_ascii().eq_ignore_ascii_case("NIE") {
            return Ok(Some(Objective::Impossible));
        }
        Ok(self.number(column, Precision::Exact)?.map(Objective::Value))
    }

    pub fn required<T>(
        &mut self,
        column: &str,
        read: impl FnOnce(&mut Self, &str) -> Parsed<T>,
    ) -> Result<T, String> {
        read(self, column)?.ok_or_else(|| format!("column `{column}` has no value"))
    }
}
