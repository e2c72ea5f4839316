//! `compare`, `history`, `export` and `merge`, through the binary.
//!
//! The runs are real, but where a verdict depends on times those are overwritten with known ones.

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

#[test]
fn a_slower_solver_is_named_in_every_format() {
    let scratch = Scratch::new();
    scratch.derive("new", double);
    scratch.says(0, "compare old old", "No regression. Of 6 timings: 6 no change.");
    scratch.says(0, "compare new old/timings.csv", "3 faster");
    scratch.says(3, "compare old new", "Regression in segments (2.00× slower overall, ");
    scratch.says(3, "compare old new --format markdown", "| bomberman | segments |");
    scratch.says(3, "compare old new --format csv", "total,bomberman,segments,,slower,true");
    let ratio = &scratch.json(3, "compare old new --format json")["totals"][0]["ratio"];
    assert!((ratio.as_f64().unwrap() - 2.0).abs() < 1e-9);
    scratch.expect(0, "compare old new --threshold 150%");
}

#[test]
fn two_solvers_of_one_run_are_compared() {
    let scratch = Scratch::new();
    scratch.derive("run", double);
    scratch.says(3, "compare run --solvers layered,segments", "Regression in segments");
    scratch.says(0, "compare run --solvers segments,layered", "3 faster");
    scratch.says(2, "compare run --solvers layered,nobody", "no solver `nobody`");
    scratch.says(2, "compare run", "has no baseline build");
}

#[test]
fn a_run_is_judged_again_as_its_own_gate_judged_it() {
    let scratch = Scratch::new();
    scratch.derive("run", double);
    scratch.amend("run", "gate", json!({"threshold": 0.03, "solvers": ["layered", "segments"]}));
    scratch.says(3, "compare run", "Regression in segments");
    scratch.expect(0, "report run --out page");
    assert!(scratch.at("page/ratios-paired.svg").exists());
    scratch.amend("run", "gate", json!({"threshold": 1.5, "solvers": ["layered", "segments"]}));
    scratch.expect(0, "compare run");
    scratch.expect(3, "compare run --threshold 3%");
}

#[test]
fn every_verb_calls_a_run_failed_that_failed() {
    let scratch = Scratch::new();
    scratch.derive("wrong/1", |row| set(row, "verdict", "invalid"));
    scratch.derive("reference/1", |_| ());
    scratch.amend("reference/1", "reference_faults", json!(["maze: the reference crashed"]));
    for (runs, cause, title) in [
        ("wrong", "segments (wrong answer)", "3 wrong answers"),
        ("reference", "a reference failed", "A reference failed"),
    ] {
        let failed = format!("Failed: {cause}");
        scratch.says(1, &format!("compare {runs}/1 --solvers segments,layered"), &failed);
        scratch.says(1, &format!("compare old {runs}/1"), &failed);
        scratch.says(1, &format!("compare {runs}/1 {runs}/1"), &failed);
        scratch.says(1, &format!("history {runs}"), "Failed in 1");
        scratch.expect(0, &format!("report {runs}/1 --out page"));
        let page = fs::read_to_string(scratch.at("page/index.html")).unwrap();
        assert!(page.contains(&format!("<h1>{title}</h1>")), "{runs}");
    }
}

#[test]
fn strict_and_metric_reach_every_verb() {
    let scratch = Scratch::new();
    scratch.derive("nights/1", |_| ());
    scratch.derive("nights/2", |row| set(row, "work", 1_000_000));
    scratch.expect(0, "compare old old --strict");
    scratch.says(4, "compare old old --strict --threshold 1%", "not every case rules one out");
    scratch.says(3, "compare old nights/2 --metric work", "Regression in segments (");
    scratch.says(2, "compare old old --metric instructions", "run --count");
    scratch.says(4, "history nights --strict", "Too few runs");
    scratch.says(3, "history nights --metric work", "segments higher than at 1");

    let same = r#"command = "sh -c 'cat; echo gridbench: solve_ns=9 work=9 >&2'", scope = "solve""#;
    let solvers = format!("solvers = [{{ name = 'a', {same} }}, {{ name = 'b', {same} }}]");
    fs::write(scratch.at("two.toml"), solvers + "\ncases = [{ texts = ['x'] }]").unwrap();
    let run = "run two.toml --compare a,b --rounds 1";
    scratch.says(4, &format!("{run} --follow-up-budget 1ns --strict --out a"), "too noisy");
    scratch.says(0, &format!("{run} --metric work --strict --out b"), "by work");
    assert_eq!(scratch.json(0, "compare b --format json")["metric"], "work");
}

#[test]
fn a_recipes_solver_is_compared_with_an_external_one() {
    let scratch = Scratch(tempfile::tempdir().unwrap());
    let recipe = "rounds = 1\n[task]\nname = 't'\nreference = 'cat'\n\
                  [[solvers]]\nname = 'old'\ncommand = 'cat'\n[[cases]]\ntexts = ['a']";
    fs::write(scratch.at("task.toml"), recipe).unwrap();
    let line = "run task.toml --external new=cat --compare old,new --threshold 1000000% --out run";
    scratch.says(0, line, "Comparing new (new) with old (old)");
    let typo = "run task.toml --external new=cat --compare old,nwe";
    scratch.says(2, typo, "unknown solver `nwe`; expected one of new, old");
}

#[test]
fn a_new_timeout_near_the_old_time_is_tried_again_with_a_longer_limit() {
    let scratch = Scratch(tempfile::tempdir().unwrap());
    let recipe = r#"
        rounds = 1
        task = { name = "t", reference = "cat" }
        cases = [{ texts = ["a"] }]
        solvers = [
            { name = "old", command = "sh -c 'sleep 0.3; cat'", time-limit = "60s" },
            { name = "new", command = "sleep 60", time-limit = "400ms" },
        ]"#;
    fs::write(scratch.at("task.toml"), recipe).unwrap();
    // The verdict depends on how long `old` took; the rows do not.
    let line = "run task.toml --compare old,new --out run".split(' ');
    Command::new(BINARY).args(line).current_dir(scratch.0.path()).output().unwrap();
    let rows = scratch.rows("run/timings.csv");
    let notes = rows.iter().filter(|row| row["solver"] == "new").map(|row| &row["note"]);
    let expected = ["over the time limit of 400 ms", "over the time limit of 1.20 s"];
    assert_eq!(Vec::from_iter(notes.take(2)), expected);
}

#[test]
fn compare_repeats_the_verdict_of_a_paired_run() {
    let scratch = Scratch::new();
    fs::copy(BINARY, scratch.at("baseline")).unwrap();
    let line = "run suite.toml --baseline ./baseline --threshold 100000% --out paired";
    let verdict = scratch.expect(0, line);
    assert!(verdict.contains(&scratch.expect(0, "compare paired")), "{verdict}");
    scratch.edit("paired/timings.csv", |row| {
        let slowed = row["build"] == "current" && row["solver"] == "layered";
        take(row, if slowed { 1100 } else { 1000 });
    });
    scratch.says(3, "compare paired --threshold 3%", "Regression in layered (+10.0% overall, ");
}

#[test]
fn a_timeout_fails_unless_the_case_hovered_at_the_limit() {
    let scratch = Scratch::new();
    let limit = scratch.info("old")["limits"]["time_ns"].as_u64().unwrap();
    scratch.derive("hovering", |row| take(row, limit / 10 * 9));
    scratch.derive("late", |row| {
        set(row, "time_limit_ns", limit);
        [("outcome", "timeout"), ("verdict", ""), ("wall_ns", "")]
            .into_iter()
            .for_each(|(column, value)| set(row, column, value));
    });
    scratch.says(3, "compare old late", "Regression in segments (new timeout)");
    scratch.says(0, "compare hovering late", "too near the limit to tell");
}

#[test]
fn other_machines_and_job_counts_are_warned_of() {
    let scratch = Scratch::new();
    scratch.derive("new", |_| ());
    scratch.amend("new", "host", json!("elsewhere"));
    scratch.amend("new", "jobs", json!(999));
    scratch.says(0, "compare old new", "warning: the machines differ");
    scratch.says(0, "compare old new", "warning: the job counts differ");
}

#[test]
fn a_torn_line_is_dropped_only_from_an_incomplete_run() {
    let scratch = Scratch::new();
    scratch.derive("torn", |_| ());
    let text = fs::read(scratch.at("torn/timings.csv")).unwrap();
    fs::write(scratch.at("torn/timings.csv"), &text[..text.len() - 40]).unwrap();
    scratch.says(2, "compare old torn", "timings.csv: line 31: ");
    scratch.amend("torn", "complete", json!(false));
    scratch.says(0, "compare old torn", "torn is incomplete: it holds 29 of 30");
}

#[test]
fn a_newer_format_is_refused() {
    let scratch = Scratch::new();
    fs::write(scratch.at("old/run.json"), r#"{"format": 99}"#).unwrap();
    scratch.says(2, "compare old old", "it is in format 99");
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    scratch.derive("new", |row| set(row, "solver", "=<b>|\u{1b}[2J\u{9b}"));
    for format in ["table", "markdown", "csv", "json"] {
        let text = scratch.expect(0, &format!("compare new new --format {format}"));
        assert!(!text.contains(['\u{1b}', '\u{9b}']), "{text}");
    }
    scratch.says(0, "compare new new --format markdown", r"=\<b\>\|");
    scratch.says(0, "compare new new --format csv", ",'=<b>|");
}

#[test]
fn history_names_the_night_and_commit_of_a_step() {
    let scratch = Scratch::new();
    for night in 1..=12 {
        let run = format!("nights/{night}");
        scratch.derive(&run, |row| take(row, if night < 8 { 1000 } else { 1100 }));
        scratch.amend(&run, "commit", json!(format!("c0ffee{night:02}")));
    }
    fs::write(scratch.at("nights/0.csv"), "nothing").unwrap();
    scratch.says(3, "history nights", "+10.0%  8 (commit c0ffee08)");
    scratch.says(3, "history nights", "warning: left out: nights/0.csv");
    scratch.says(3, "history nights --format csv", "step,bomberman,segments,solve,,8,c0ffee08");
    for pin in ["8", "nights/8", "c0ffee08"] {
        assert_eq!(scratch.json(0, &format!("history nights --pin {pin} --format json"))["pin"], 7);
    }
    scratch.says(2, "history nights --pin never", "no run has the name, path or commit `never`");
}

#[test]
fn history_gives_no_verdict_without_its_newest_run() {
    let scratch = Scratch::new();
    // The names are not in the order of the starts.
    for (day, name) in (1..).zip(["f", "e", "d", "c", "b", "a"]) {
        scratch.derive(&format!("nights/{name}"), |_| ());
        scratch.amend(
            &format!("nights/{name}"),
            "started",
            json!(format!("2026-01-0{day}T00:00:00Z")),
        );
    }
    fs::write(scratch.at("nights/f/timings.csv"), "torn").unwrap();
    scratch.says(0, "history nights", "No regression since e");
    for damage in ["timings.csv", "run.json"] {
        fs::write(scratch.at(format!("nights/a/{damage}")), "torn").unwrap();
        scratch.says(2, "history nights", "cannot read what may be the newest run");
    }
    fs::remove_file(scratch.at("nights/a/timings.csv")).unwrap();
    scratch.says(2, "history nights", "cannot read what may be the newest run");
}

#[test]
fn exports_hold_verified_times_only() {
    let scratch = Scratch::new();
    scratch.derive("run", |row| set(row, "verdict", "invalid"));
    let bencher = scratch.json(0, "export run --format bencher");
    let latency = json!({"latency": {"value": 1e6, "lower_value": 1e6, "upper_value": 1e6}});
    assert_eq!(Vec::from_iter(bencher.as_object().unwrap().values()), [&latency; 3]);
    let action = scratch.json(0, "export run --format github-action");
    assert_eq!((&action[2]["value"], &action[2]["unit"]), (&json!(1e6), &json!("ns")));

    let go = scratch.expect(0, "export run --format gobench");
    assert_eq!(go.lines().count(), 1 + 15);
    for line in go.lines().skip(1) {
        let words: Vec<&str> = line.split(' ').collect();
        assert!(words[0].starts_with("BenchmarkBomberman/solver=layered/case="), "{line}");
        assert!(words[1].parse::<u64>().is_ok() && words[2..] == ["1000000", "ns/op"], "{line}");
    }
    scratch.says(2, "export run --format gobench --build baseline", "holds no verified time");
}

#[test]
fn exports_leave_out_a_void_time_and_give_no_interval_for_a_few_rounds() {
    let scratch = Scratch::new();
    scratch.derive("run", |row| match (&*row["size"], &*row["round"]) {
        ("5", "2") => set(row, "verdict", "invalid"),
        ("7", "1" | "2") => set(row, "outcome", "skipped"),
        _ => (),
    });
    let bencher = scratch.json(0, "export run --format bencher");
    let own = bencher.as_object().unwrap().iter().filter(|(name, _)| name.contains("segments"));
    let fields = own.map(|(_, entry)| entry["latency"].as_object().unwrap().len());
    assert_eq!(Vec::from_iter(fields), [1, 3]);
}

#[test]
fn exported_names_stay_distinct() {
    let scratch = Scratch::new();
    scratch.derive("run", |row| {
        let case =
            [("5", "a b"), ("7", "a_b"), ("9", "a/b")].into_iter().find(|it| it.0 == row["size"]);
        set(row, "case", case.unwrap().1);
        set(row, "size", 1);
    });
    let go = scratch.expect(0, "export run --format gobench");
    let names = go.lines().filter_map(|line| line.split(' ').next());
    assert_eq!(BTreeSet::from_iter(names.filter(|name| name.contains("/case=a_b~"))).len(), 3);
}

#[test]
fn an_unconfirmed_time_is_marked_everywhere() {
    let scratch = Scratch::new();
    scratch.derive("nights/1", |row| set(row, "verdict", "unconfirmed"));
    scratch.derive("nights/2", |_| ());
    for verb in ["compare old nights/1", "history nights"] {
        scratch.says(0, verb, "? marks unconfirmed answers");
        scratch.says(0, &format!("{verb} --format csv"), ",unconfirmed");
        scratch.says(0, &format!("{verb} --format json"), "\"unconfirmed\": true");
    }
    for format in ["bencher", "github-action", "gobench"] {
        scratch.says(0, &format!("export nights/1 --format {format}"), "/verdict=unconfirmed");
    }
}

fn sharded() -> Scratch {
    let scratch = Scratch::new();
    scratch.expect(0, "run suite.toml --shard 0/2 --out a");
    scratch.expect(0, "run suite.toml --shard 1/2 --out b");
    scratch
}

#[test]
fn merged_shards_make_the_whole_run() {
    let scratch = sharded();
    scratch.amend("b", "host", json!("second"));
    fs::create_dir_all(scratch.at("b/failures/some")).unwrap();
    fs::write(scratch.at("b/failures/some/input"), "kept").unwrap();
    scratch.expect(0, "merge b a --out merged");

    let executions = |run: &str| {
        let key = |row: Row| ["input_sha256", "solver", "round", "work"].map(|c| row[c].clone());
        let mut keys: Vec<_> =
            scratch.rows(&format!("{run}/timings.csv")).into_iter().map(key).collect();
        keys.sort();
        keys
    };
    assert_eq!(executions("merged"), executions("old"));
    let info = scratch.info("merged");
    assert_eq!(info["suite"], scratch.info("old")["suite"]);
    assert_eq!(info["shards"][1]["host"], "second");
    let samples = |run: &str| scratch.rows(&format!("{run}/calibration.csv")).len();
    assert_eq!(samples("merged"), samples("a") + samples("b"));
    assert_eq!(scratch.rows("merged/summary.csv").len(), 6);
    assert_eq!(fs::read(scratch.at("merged/failures/some/input")).unwrap(), b"kept");
}

#[test]
fn merge_refuses_shards_that_do_not_make_one_run() {
    let scratch = sharded();
    scratch.expect(0, "run suite.toml --shard 1/2 --seed 77 --out other");
    scratch.says(2, "merge a --out merged", "shard 1/2 is missing");
    scratch.says(2, "merge a b a --out merged", "shard 0/2 is repeated");
    scratch.says(2, "merge a other --out merged", "their seeds differ");
    scratch.says(2, "merge a old --out merged", "old is not a shard");
    scratch.says(2, "merge a b --out old", "never overwritten");
    scratch.amend("b", "binary_sha256", json!("0"));
    scratch.says(2, "merge a b --out merged", "their builds differ");
    scratch.amend("b", "complete", json!(false));
    scratch.says(2, "merge a b --out merged", "b is incomplete");
    assert!(!scratch.at("merged").exists());
}
