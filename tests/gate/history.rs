//! `history`.

use super::*;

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
