use proptest::option::of as maybe;
use proptest::prelude::*;
use proptest::sample::select;

use super::number::Numbers;
use super::*;
use crate::objective::Objective;
use crate::record::{Build, Expectation, Scope, Verdict, write_rows};
use crate::text::printable;

const BODY: &str = "\
bomberman,maze,maze/1000,1000,7,ab12,segments,current,0,solve,finished,confirmed,NIE,NIE,1234567,1234,1,12345678,987654321,,0,,
bomberman,maze,maze/1000,1000,7,ab12,naive,current,0,solve,timeout,,,,,,,,,over 2 s,0,met,
";

fn clean() -> String {
    format!("{}\n{BODY}", columns::<Row>()[..23].join(","))
}

fn parse(text: impl AsRef<[u8]>) -> Result<Vec<Row>, ParseError> {
    parse_rows(&text::read_all(text.as_ref(), 1 << 20)?)
}

fn with_cells(change: impl Fn(Vec<&str>) -> String) -> String {
    clean().lines().map(|line| change(line.split(',').collect()) + "\n").collect()
}

#[test]
fn a_sheet_gives_the_same_rows_however_it_was_saved() {
    let expected = parse(clean()).unwrap();
    assert_eq!((expected.len(), expected[0].wall_ns), (2, Some(1_234_567)));
    let semicolons = clean().replace(',', ";");
    let forms = [
        format!("\u{FEFF}{}", clean().replace('\n', "\r\n")),
        clean().replace('\n', "\r"),
        clean().trim_end().to_owned(),
        clean().replace(',', "\t"),
        clean().replace(',', " , "),
        clean().replace("finished", "Finished").replace("wall_ns", "Wall NS").replace("NIE", "nie"),
        clean().replace(",,,,,,,,,", ",NA,NA,NA,NA,NA,NA,NA,NA,"),
        clean().replace(",0,,\n", ",0\n"),
        clean().replace(",1234567,", ",1.234567E+06,"),
        format!("Night of 3 May, by puzzle\n\n,,,\n{}", clean().replace('\n', "\n,,,\n\n")),
        format!("{}\n{}", columns::<Row>()[..23].join(","), clean()),
        format!("sep=;\n{}", semicolons.replace(";1234567;", ";1234567,00;")),
        semicolons.replace(";12345678;", ";12.345.678;").replace(";1234;", ";1.234;"),
        semicolons.replace(";12345678;", ";12\u{A0}345\u{A0}678;"),
        with_cells(|cells| Vec::from_iter(cells.into_iter().rev()).join(",")),
        with_cells(|cells| format!("extra,{},,", cells.join(","))),
        with_cells(|cells| format!("\"{}\"", cells.join("\",\""))),
    ];
    for form in forms {
        assert_eq!(parse(&form).as_ref(), Ok(&expected), "{form}");
    }
    let utf16: Vec<u8> = clean().encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [b"\xFF\xFE", &utf16[..]].concat()).unwrap();
    assert_eq!(Run::open(file.path()).unwrap().rows, expected);
}

#[test]
fn later_columns_may_be_absent() {
    let rows = parse(with_cells(|cells| cells[..20].join(","))).unwrap();
    assert_eq!((rows[1].stage, rows[1].expectation), (0, None));
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    let refusals = [
        (String::new(), "the file is empty"),
        ("a,b\n1,2\n".into(), "line 1: found `a,b`; expected a header"),
        (clean().replace("wall_ns", "time"), "line 1: the header has no column `wall_ns`"),
        (clean().replace("note", "work"), "line 1: the header names the column `work` twice"),
        (clean().replace("timeout", "late"), "line 3: found `late` in column `outcome`"),
        (
            clean().replace("\n", "\n\n").replace("naive", ""),
            "line 5: column `solver` has no value",
        ),
        (clean().replace(",1234567,", ",,"), "line 2: `wall_ns` is empty"),
        (clean().replace(",1234567,", ",-5,"), "line 2: found `-5` in column `wall_ns`"),
        (clean().replace(",1234,", ",1.234,"), "a decimal or a thousands separator"),
        (clean().replace("987654321", "9.88E+08"), "`work`: a spreadsheet has rounded it"),
        (clean().replace("over 2 s", "a,b,c"), "line 3: found 25 cells, expected 23"),
        (clean() + "Total" + &",".repeat(22), "line 4: this line looks like a total"),
        (clean() + "bomberman,maze,ma", "line 4: found 3 cells, expected 23: the line is cut"),
    ];
    for (text, expected) in refusals {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_endless_stream_is_refused() {
    let refusal = Run::open("/dev/zero".as_ref()).unwrap_err().to_string();
    assert!(refusal.contains("bytes long"), "{refusal}");
}

#[test]
fn a_mark_means_what_it_meant_earlier_in_the_file() {
    for (earlier, expected) in [("1,234,567", 5000), ("0,00", 5), ("1,234.00", 5000)] {
        let mut numbers = Numbers::default();
        numbers.parse(earlier, Exact).unwrap();
        assert_eq!(numbers.parse("5,000", Exact), Ok(expected));
    }
}

#[test]
fn equal_names_share_their_text() {
    let rows = parse(clean() + BODY).unwrap();
    assert!(std::sync::Arc::ptr_eq(&rows[0].solver, &rows[2].solver));
}

prop_compose! {
    fn any_row()(
        [family, case, note] in prop::array::uniform3("[-=+@' ,;\"\\n\\x1bża1]{0,6}"),
        [puzzle, input_sha256, solver] in prop::array::uniform3("[-=',\"ża1]{1,6}"),
        [seed, cpu_ns, iterations, peak_rss_bytes, work, instructions] in any::<[Option<u64>; 6]>(),
        (size, wall_ns, round, stage) in any::<(u64, u64, u32, u32)>(),
        [objective, lower_bound] in prop::array::uniform2(maybe(maybe(any::<u64>()))),
        build in select(&[Build::Current, Build::Baseline]),
        scope in select(&[Scope::Solve, Scope::Process]),
        outcome in select(&[Outcome::Finished, Outcome::Timeout, Outcome::OutputLimit]),
        verdict in select(&[Verdict::Confirmed, Verdict::Invalid]),
        expectation in maybe(select(&[Expectation::Met, Expectation::Broken])),
    ) -> Row {
        let [family, case, note, puzzle, input_sha256, solver] =
            [family, case, note, puzzle, input_sha256, solver].map(|text| printable(&text).into());
        let [objective, lower_bound] = [objective, lower_bound]
            .map(|value| value.map(|value| value.map_or(Objective::Impossible, Objective::Value)));
        let finished = outcome == Outcome::Finished;
        Row { wait_ns: None, shared_core: None, time_limit_ns: None,
            puzzle, family, case, size, seed, input_sha256, solver, build, round, scope, outcome,
            verdict: finished.then_some(verdict), objective, lower_bound,
            wall_ns: finished.then_some(wall_ns), cpu_ns, iterations, peak_rss_bytes, work, note,
            stage, expectation, instructions,
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn rows_come_back_as_they_were_written(rows in prop::collection::vec(any_row(), 0..4)) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        write_rows(&mut file, &rows).unwrap();
        prop_assert_eq!(&read_rows(file.path()).unwrap(), &rows);
        prop_assert_eq!(Run::open(file.path()).unwrap().rows, rows);
    }

    #[test]
    fn arbitrary_bytes_give_rows_that_can_be_written_or_a_message(
        bytes in any::<Vec<u8>>(),
        at in 0..clean().len(),
    ) {
        let mut damaged = clean().into_bytes();
        damaged.splice(at..at, bytes.iter().copied().take(1 + at % 9));
        prop_assert!(parse_calibration(&String::from_utf8_lossy(&bytes)).is_err());
        for text in [bytes, damaged] {
            match parse(text) {
                Ok(rows) => prop_assert!(write_rows(&mut Vec::new(), &rows).is_ok()),
                Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
            }
        }
    }

    #[test]
    fn a_number_that_is_accepted_has_a_digit(text in "[0-9.,eE+' ż-]{0,9}") {
        let read = Numbers::default().parse(&text, Rounded);
        prop_assert!(read.is_err() || text.contains(|letter: char| letter.is_ascii_digit()));
    }
}
