//! `compare`.

use super::*;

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
fn a_solver_that_is_run_early_for_its_output_gets_the_longer_limit_too() {
    let scratch = Scratch(tempfile::tempdir().unwrap());
    let recipe = r#"
        rounds = 1
        cases = [{ texts = ["a", "b", "c", "d", "e", "f"] }]
        solvers = [
            { name = "old", command = "sh -c 'sleep 0.15; cat'", time-limit = "60s" },
            { name = "new", command = "sleep 60", time-limit = "200ms" },
        ]"#;
    fs::write(scratch.at("task.toml"), recipe).unwrap();
    let line = "run task.toml --compare old,new --out run".split(' ');
    Command::new(BINARY).args(line).current_dir(scratch.0.path()).output().unwrap();
    let mut rows = scratch.rows("run/timings.csv");
    rows.retain(|row| row["outcome"] == "timeout" && row["stage"] != "0");
    assert!(!rows.is_empty());
    assert!(rows.iter().all(|row| row["note"] == "over the time limit of 600 ms"), "{rows:?}");
}
