//! What all verbs that judge a run must agree on.

use super::*;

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
