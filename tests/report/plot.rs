//! `plot`.

use super::*;

impl Scratch {
    /// The SVG that `plot` writes.
    fn plot(&self, arguments: &str) -> String {
        let output = self.gridbench(&format!("plot {arguments} --out p.svg"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self.read("p.svg")
    }
}

/// Three solvers of a puzzle, with `work` filled in.
fn three_solvers() -> Scratch {
    let csv = timings(&["line", "square", "cube"], |solver, size| match solver {
        "line" => right(1000 * size),
        "square" => right(size.pow(2)),
        _ => right(size.pow(3)),
    });
    let scratch = Scratch::new();
    scratch.file("a.csv", csv.replace("why,,,,\n", "why,,,,12345\n"));
    scratch
}

/// The line and the marker before `solver` in the legend, without their positions.
fn looks(svg: &str, solver: &str) -> Vec<String> {
    let lines = Vec::from_iter(svg.lines());
    let at = lines.iter().position(|line| line.ends_with(&format!(">{solver}</text>"))).unwrap();
    vec![lines[at - 2].split_once('>').unwrap().1.into(), lines[at - 1].into()]
}

/// Where each of `texts` stands in a plot.
fn places<const N: usize>(svg: &str, texts: [&str; N]) -> [usize; N] {
    texts.map(|text| svg.find(&format!(">{text}<")).expect(text))
}

/// A run with a time limit of 2 s.
fn with_limit(csv: String) -> Scratch {
    let mut info: serde_json::Value =
        serde_json::from_str(include_str!("../formats/1/run/run.json")).unwrap();
    info["limits"]["time_ns"] = 2_000_000_000.into();
    let scratch = Scratch::new();
    scratch.file("run/timings.csv", csv).file("run/run.json", info.to_string());
    scratch
}

#[test]
fn families_are_drawn_hardest_first_with_the_time_limit_and_the_size() {
    let family = |name, ending: String| {
        timings(&["a"], |_, _| ending.clone())[HEADER.len()..].replace("maze", name)
    };
    let (easy, slow) = (family("easy", right(1000)), family("slow", right(9000)));
    let scratch =
        with_limit([HEADER, &easy, &slow, &family("wall", "timeout,,,,".into())].concat());
    let plot = scratch.plot("run --kind families");
    assert!(places(&plot, ["time limit, 2.00 s", "timeout", "wall", "slow", "easy"]).is_sorted());
    assert!(plot.contains("at n = 1000, the size given to the generator"));
    let some = scratch.plot("run --kind families --size 10 --family easy --family WALL");
    assert!(some.contains("at n = 10,") && some.contains(">wall<") && !some.contains(">slow<"));
    let some = scratch.plot("run --kind families --filter easy --filter slow");
    assert!(places(&some, ["slow", "easy"]).is_sorted() && !some.contains(">wall<"));
}

#[test]
fn an_exponent_is_given_only_where_the_data_bear_it_out() {
    // Milliseconds at n = 10, 100 and 1000, and whether it times out at n = 2000.
    let has_exponent = |times: [u64; 3], times_out: bool| {
        let mut csv =
            timings(&["a"], |_, size| right(1_000_000 * times[size.ilog10() as usize - 1]));
        if times_out {
            csv += "task,maze,maze-n2000,2000,h,a,current,0,solve,timeout,,,,,,,,,,\n";
        }
        let plot = with_limit(csv).plot("run");
        plot.contains("n^").then(|| between(&plot, " n^", "<").to_owned())
    };
    assert_eq!(has_exponent([1, 10, 100], false).unwrap(), "1.0");
    assert_eq!(has_exponent([15, 150, 1500], true).unwrap(), "1.0");
    assert_eq!(has_exponent([1, 10, 100], true), None, "200 ms is no timeout");
    assert_eq!(has_exponent([5, 6, 900], false), None, "the curve bends");
}

#[test]
fn a_solver_that_timed_out_or_was_skipped_is_marked_and_never_the_best() {
    let csv = timings(&["lucky", "steady"], |solver, size| match (solver, size) {
        ("lucky", 10) => right(1),
        ("lucky", 100) => "timeout,,,,".into(),
        ("lucky", _) => "skipped,,,,".into(),
        _ => right(size),
    });
    let scratch = with_limit(csv);
    assert!(scratch.plot("run --size 1000").contains(">timeout<"));
    let heatmap = scratch.plot("run --kind heatmap");
    assert!(places(&heatmap, ["lucky", "steady", "timeout", "1.00×"]).is_sorted());
}

#[test]
fn each_kind_is_drawn_and_is_the_same_in_the_report() {
    let scratch = three_solvers();
    scratch.report("a.csv");
    for kind in ["families", "speedup", "work", "memory", "heatmap", "cactus", "spread", "peaks"] {
        assert!(scratch.plot(&format!("a.csv --kind {kind}")).contains(">square<"), "{kind}");
    }
    assert!(scratch.plot("a.csv") == scratch.read("out/scaling-task.svg"));
    assert!(scratch.gridbench("plot a.csv --out p.PNG").status.success());
    assert!(
        fs::read(scratch.path("p.PNG")).unwrap()
            == fs::read(scratch.path("out/scaling-task.png")).unwrap()
    );
}

#[test]
fn a_plot_is_narrowed_and_a_solver_keeps_its_looks() {
    let scratch = three_solvers();
    let (all, some) = (scratch.plot("a.csv"), scratch.plot("a.csv --solver SQUARE --title <Mine>"));
    assert!(
        all.contains(">cube<") && !some.contains(">cube<") && some.contains(">&lt;Mine&gt;</text>")
    );
    scratch.file("b.csv", timings(&["other", "square"], |_, size| right(size)));
    assert_eq!(looks(&all, "square"), looks(&some, "square"));
    assert_eq!(looks(&all, "square"), looks(&scratch.plot("b.csv"), "square"));
    assert_ne!(looks(&all, "square"), looks(&all, "cube"));
    assert!(
        all.contains(">10</text>") && !scratch.plot("a.csv --filter n100").contains(">10</text>")
    );
}

#[test]
fn the_metric_and_the_speed_up_set_the_axis() {
    let scratch = three_solvers();
    assert!(scratch.plot("a.csv --metric memory").contains(">4 MiB<"));
    assert!(scratch.plot("a.csv --metric work").contains(">10k<"));
    assert!(scratch.plot("a.csv a.csv a.csv --kind trend --metric memory").contains(">4 MiB<"));
    assert!(scratch.plot("a.csv a.csv --kind ratios --metric work").contains("change in work"));
    let speedup = scratch.plot("a.csv --relative-to cube --solver square");
    assert!(
        speedup.contains("time of cube ÷")
            && speedup.contains(">1000×<")
            && !speedup.contains(">line<")
    );
}

#[test]
fn a_summary_is_plotted_like_the_timings_behind_it() {
    let run = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1/run");
    let scratch = Scratch::new();
    for file in ["summary.csv", "timings.csv"] {
        scratch.file(file, fs::read_to_string(format!("{run}/{file}")).unwrap());
    }
    scratch.file("excel.csv", scratch.read("summary.csv").replace(',', ";").replace('\n', "\r\n"));
    let plots = ["timings.csv", "summary.csv", "excel.csv"]
        .map(|file| scratch.plot(&format!("{file} --puzzle bomberman --kind cactus")));
    assert!(plots[0] == plots[1] && plots[0] == plots[2]);
}

#[test]
fn several_puzzles_and_several_runs_share_one_file() {
    let scratch = three_solvers();
    let csv = scratch.read("a.csv");
    scratch.file("b.csv", csv.clone() + &csv[HEADER.len()..].replace("task,", "other,"));
    let both = scratch.plot("b.csv");
    assert!(both.contains("size: other</text>") && both.contains("size: task</text>"));
    assert!(!scratch.plot("b.csv --puzzle other").contains("size: task"));
    let runs = scratch.plot("a.csv b.csv --puzzle task --solver cube");
    assert!(
        runs.contains(">cube (a.csv)<")
            && runs.contains(">cube (b.csv)<")
            && !runs.contains("square")
    );
    assert!(scratch.plot("a.csv b.csv --kind ratios --solver cube").contains("no change"));
}

#[test]
fn the_trend_is_labelled_by_commit() {
    let json = include_str!("../formats/1/run/run.json");
    let commit = between(json, "\"commit\": \"", "\"");
    let scratch = Scratch::new();
    for letter in ["a", "b", "c"] {
        scratch.file(&format!("runs/{letter}/timings.csv"), timings(&["s"], |_, size| right(size)));
        scratch.file(&format!("runs/{letter}/run.json"), json.replace(commit, &letter.repeat(40)));
    }
    let trend = scratch.plot("runs --kind trend");
    assert!(
        [">aaaaaaa<", ">bbbbbbb<", ">ccccccc<"].map(|label| trend.find(label).unwrap()).is_sorted()
    );
}

#[test]
fn what_cannot_be_plotted_is_refused_with_what_there_is() {
    let scratch = three_solvers();
    let ending = |solver: &str, size| match (solver, size) {
        ("cheat", 1000) => "finished,invalid,,,".into(),
        _ => right(size),
    };
    scratch.file("wrong.csv", timings(&["cheat", "fair"], ending)).file("empty.csv", HEADER);
    let refusals = [
        ("a.csv --solver nobody", "the choices are cube, line and square"),
        ("a.csv --relative-to nobody", "the choices are cube, line and square"),
        ("a.csv --puzzle chess", "the choices are task"),
        ("a.csv --filter spiral", "the choices are task/maze-n10,"),
        ("a.csv --family spiral", "the choices are maze"),
        ("a.csv --size 7", "the choices are 10, 100 and 1000"),
        ("a.csv --metric instructions", "no instructions"),
        ("a.csv --kind trend", "three runs"),
        ("a.csv --kind gap", "meets its lower bound"),
        ("a.csv --kind cactus --relative-to cube", "--relative-to goes with"),
        ("wrong.csv --relative-to cheat", "gets no ratio"),
        ("empty.csv", "no results"),
    ];
    for (arguments, cause) in refusals {
        let message = scratch.refusal(&format!("plot {arguments} --out p.svg"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert!(scratch.refusal("plot a.csv --out p.pdf").contains(".svg or .png"));
    assert_eq!(files(scratch.0.path()), ["a.csv", "empty.csv", "wrong.csv"]);
}

#[test]
fn a_timeout_is_not_drawn_as_a_speed_up() {
    let csv = timings(&["a", "b"], |solver, size| match (solver, size) {
        ("b", 1000) => "timeout,,,,".into(),
        _ => right(size),
    });
    let scratch = Scratch::new();
    scratch.file("a.csv", csv);
    assert!(scratch.plot("a.csv").contains(">timeout<"));
    assert!(!scratch.plot("a.csv --relative-to a").contains(">timeout<"));
}
