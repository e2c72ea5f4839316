//! `compare`, `history`, `export` and `merge`, through the binary.
//!
//! The runs are real, but where a verdict depends on times those are overwritten with known ones.

mod compare;
mod every_verb;
mod export;
mod history;
mod merge;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_gridbench");
const SUITE: &str = r#"
rounds = 5

[[cases]]
puzzle = "bomberman"
family = "maze"
sizes = [5, 7, 9]
solvers = ["segments", "layered"]
"#;

type Row = BTreeMap<String, String>;

struct Scratch(tempfile::TempDir);

impl Scratch {
    /// A folder with the run `old`, in which everything took a millisecond.
    fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::write(scratch.at("suite.toml"), SUITE).unwrap();
        scratch.expect(0, "run suite.toml --out old");
        scratch.level("old");
        scratch
    }

    fn at(&self, path: impl AsRef<Path>) -> std::path::PathBuf {
        self.0.path().join(path)
    }

    /// Runs a command line, checks its exit code, and gives its stdout and stderr.
    #[track_caller]
    fn expect(&self, code: i32, line: &str) -> String {
        let mut command = Command::new(BINARY);
        command.env("XDG_CACHE_HOME", self.at("cache")).env_remove("COLUMNS");
        let output = command.args(line.split(' ')).current_dir(self.0.path()).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}\n{text}");
        text
    }

    #[track_caller]
    fn says(&self, code: i32, line: &str, expected: &str) {
        let text = self.expect(code, line);
        assert!(text.contains(expected), "{line}\n{text}");
    }

    #[track_caller]
    fn json(&self, code: i32, line: &str) -> Value {
        serde_json::from_str(&self.expect(code, line)).unwrap()
    }

    fn rows(&self, file: &str) -> Vec<Row> {
        csv::Reader::from_path(self.at(file)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    fn edit(&self, file: &str, change: impl FnMut(&mut Row)) {
        let mut rows = self.rows(file);
        rows.iter_mut().for_each(change);
        let mut writer = csv::Writer::from_path(self.at(file)).unwrap();
        writer.write_record(rows[0].keys()).unwrap();
        rows.iter().for_each(|row| writer.write_record(row.values()).unwrap());
    }

    fn level(&self, run: &str) {
        for file in ["timings.csv", "calibration.csv"] {
            self.edit(&format!("{run}/{file}"), |row| take(row, 1_000_000));
        }
    }

    /// Copies the run `old`, with `change` made to each row of `segments`.
    fn derive(&self, run: &str, change: impl Fn(&mut Row)) {
        fs::create_dir_all(self.at(run)).unwrap();
        for file in ["timings.csv", "calibration.csv", "run.json"] {
            fs::copy(self.at("old").join(file), self.at(run).join(file)).unwrap();
        }
        self.edit(&format!("{run}/timings.csv"), |row| {
            if row["solver"] == "segments" {
                change(row);
            }
        });
    }

    fn info(&self, run: &str) -> Value {
        serde_json::from_slice(&fs::read(self.at(run).join("run.json")).unwrap()).unwrap()
    }

    fn amend(&self, run: &str, key: &str, value: Value) {
        let mut info = self.info(run);
        info[key] = value;
        fs::write(self.at(run).join("run.json"), info.to_string()).unwrap();
    }
}

fn set(row: &mut Row, column: &str, value: impl ToString) {
    *row.get_mut(column).unwrap() = value.to_string();
}

/// Makes it take this long, all of it on the processor.
fn take(row: &mut Row, ns: u64) {
    for time in
        row.iter_mut().filter(|(column, _)| ["wall_ns", "cpu_ns"].contains(&column.as_str()))
    {
        *time.1 = ns.to_string();
    }
}

fn double(row: &mut Row) {
    take(row, 2_000_000);
}
