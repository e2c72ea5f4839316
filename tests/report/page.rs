//! The page and its files.

use super::*;

#[test]
fn a_bare_csv_gives_a_page_and_each_plot_in_both_formats() {
    let scratch = Scratch::new();
    let maze = quadratic_and_cubic();
    let csv = maze.clone() + &maze[HEADER.len()..].replace("maze", "open");
    let page = scratch.file("a.csv", csv).report("a.csv");
    assert_eq!(headline(&page), "All answers are right");
    let mut expected = vec!["index.html".to_owned()];
    for plot in ["families", "scaling"] {
        expected.extend(["png", "svg"].map(|format| format!("{plot}-task.{format}")));
        assert!(page.contains(&scratch.read(&format!("out/{plot}-task.svg"))), "{plot}");
        let png = fs::read(scratch.path(&format!("out/{plot}-task.png"))).unwrap();
        assert!(png.starts_with(b"\x89PNG"));
    }
    expected.sort();
    assert_eq!(files(&scratch.path("out")), expected);
    assert!(between(&page, "id=\"solvers\"", "</section>").contains(">100× faster<"));
    assert!(page.contains("All 120 answers were verified.") && page.contains("without a run.json"));
    assert!(!page.contains("No plot") && !page.contains("Trend"));
}

#[test]
fn the_order_of_the_rows_changes_nothing() {
    let one = quadratic_and_cubic();
    let two = one.clone() + &one[HEADER.len()..].replace("task,", "other,");
    let reversed: String = two[HEADER.len()..].split_inclusive('\n').rev().collect();
    let scratch = Scratch::new();
    let page = scratch.file("a.csv", two).report("a.csv");
    assert!(page == scratch.file("a.csv", HEADER.to_owned() + &reversed).report("a.csv"));
}

#[test]
fn without_a_folder_the_summary_of_the_chosen_cases_is_printed() {
    let scratch = Scratch::new();
    scratch.file("a.csv", quadratic_and_cubic());
    let printed = |arguments| String::from_utf8(scratch.gridbench(arguments).stdout).unwrap();
    assert!(printed("report a.csv").contains("100× faster"));
    assert!(printed("report a.csv --size 10 --markdown").contains("10.0× faster |"));
    assert!(scratch.refusal("report a.csv a.csv").contains("--out"));
    assert_eq!(files(scratch.0.path()), ["a.csv"]);
}

#[test]
fn a_gap_between_bounds_is_plotted_and_has_no_time() {
    let csv = timings(&["anytime"], |_, _| "finished,unconfirmed,20,15,777000000".into());
    let scratch = Scratch::new();
    let page = scratch.file("a.csv", csv).report("a.csv");
    assert!(scratch.read("out/gap-task.svg").contains(">20%<"));
    assert!(page.contains("15–20") && !page.contains("777 ms"));
    assert_eq!(headline(&page), "No wrong answer");
}

#[test]
fn names_appear_as_typed_and_stay_inside_the_folder() {
    let csv = timings(&["<script>", "a&b", "$x$", "żółw"], |_, size| right(size));
    let scratch = Scratch::new();
    let page = scratch.file("a.csv", csv.replace("task,", "../up,")).report("a.csv");
    assert_eq!(files(scratch.0.path()), ["a.csv", "out"]);
    let plots = files(&scratch.path("out")).into_iter().filter(|file| file.ends_with(".svg"));
    let plots: Vec<String> = plots.map(|file| scratch.read(&format!("out/{file}"))).collect();
    assert_eq!((plots.len(), page.matches("<script").count()), (1, 1));
    for name in ["&lt;script&gt;", "a&amp;b", "$x$", "żółw"] {
        assert!(
            plots.iter().chain([&page]).all(|text| text.contains(&format!(">{name}<"))),
            "{name}"
        );
    }
}

#[test]
fn empty_and_failed_runs_say_so() {
    let scratch = Scratch::new();
    assert_eq!(headline(&scratch.file("a.csv", HEADER).report("a.csv")), "Nothing was run");
    let page = scratch.file("a.csv", timings(&["a"], |_, _| "timeout,,,,".into())).report("a.csv");
    assert_eq!(headline(&page), "Nothing finished");
    assert!(page.contains(">0 of 3<") && page.contains("36 executions hit a limit or crashed."));
}

#[test]
fn extreme_figures_are_plotted() {
    let csv = timings(&["a", "b", "a@baseline"], |solver, size| match (solver, size) {
        ("a", 10) => right(0),
        ("a", _) => right(u64::MAX),
        _ => format!("finished,unconfirmed,{},0,1", u64::MAX),
    });
    let csv = csv.replace(",10,0", ",0,0").replace(",1000,0", &format!(",{},0", u64::MAX));
    let scratch = Scratch::new();
    let page = scratch.file("a.csv", csv.replace(",4000000,", ",0,")).report("a.csv");
    assert!(page.contains("scaling-task.svg") && !page.contains("NaN"));
}

#[test]
fn pictures_of_wrong_answers_are_embedded_while_they_fit() {
    let scratch = Scratch::new();
    scratch.file("run/timings.csv", timings(&["a"], |_, _| "finished,invalid,,,".into()));
    for (size, bytes) in [(10, 10), (100, 11_000_000), (1000, 10)] {
        let png = [&b"\x89PNG\r\n\x1a\n"[..], &vec![0; bytes]].concat();
        scratch.file(&format!("run/failures/task/maze-n{size}/a/picture.png"), png);
    }
    let page = scratch.report("run");
    assert_eq!(headline(&page), "3 wrong answers");
    assert_eq!(page.matches("data:image/png;base64,").count(), 2);
    assert!(page.len() < 1_000_000 && page.contains("does not fit"));
}

#[test]
fn a_paired_run_opens_with_its_regression_and_plots_the_worst_first() {
    let csv = timings(&["a", "a@baseline"], |solver, size| match (solver, size) {
        ("a", 100) => right(1500),
        ("a", 1000) => right(1200),
        _ => right(1000),
    });
    let scratch = Scratch::new();
    assert_eq!(headline(&scratch.file("a.csv", csv).report("a.csv")), "A regression");
    let plot = scratch.read("out/ratios-paired.svg");
    let places = ["+50.0%, slower", "+20.0%, slower", "+0.0%, no change"]
        .map(|row| plot.find(row).expect(row));
    assert!(places.is_sorted());
    assert_eq!(headline(&scratch.report("a.csv --threshold 60%")), "All answers are right");
}

#[test]
fn the_page_and_the_terminal_show_the_same_comparison_with_long_tables_cut() {
    let maze =
        timings(&["a", "a@baseline"], |solver, _| right(if solver == "a" { 1500 } else { 1000 }));
    let cases = (0..15).map(|family| maze[HEADER.len()..].replace("maze", &format!("f{family}")));
    let scratch = Scratch::new();
    let page = scratch.file("a.csv", HEADER.to_owned() + &String::from_iter(cases)).report("a.csv");
    let printed = |arguments| String::from_utf8(scratch.gridbench(arguments).stdout).unwrap();
    for text in [page, printed("compare a.csv --format markdown")] {
        assert!(text.contains("Of 45 timings: 45 slower.") && text.contains("+50.0% to +50.0%"));
        assert!(text.contains("6 rows left out; compare --all shows them."));
    }
    assert_eq!(printed("compare a.csv --all --format markdown").matches("| slower").count(), 46);
}

#[test]
fn two_solvers_are_compared_on_request_and_their_plot_does_not_outlive_it() {
    let scratch = Scratch::new();
    scratch.file("a.csv", quadratic_and_cubic()).file("out/mine.svg", "");
    assert!(headline(&scratch.report("a.csv --solvers square,cube")).contains("regression"));
    assert!(scratch.path("out/ratios-paired.png").exists());
    scratch.report("a.csv");
    assert!(
        !scratch.path("out/ratios-paired.png").exists() && scratch.path("out/mine.svg").exists()
    );
}

#[test]
fn two_runs_are_compared_and_many_make_a_trend() {
    let scratch = Scratch::new();
    for night in 0..10 {
        let time = if night < 6 { 1000 } else { 2000 };
        scratch
            .file(&format!("n{night}/timings.csv"), timings(&["a"], |_, size| right(size * time)));
    }
    assert!(headline(&scratch.report("n0 n9")).starts_with("A regression"));
    assert!(scratch.read("out/ratios-stored.svg").contains(">2.00× slower<"));
    assert_eq!(headline(&scratch.report("n9 n0")), "All answers are right");
    let page = scratch.report("n9 n8 n7 n6 n5 n4 n3 n2 n1 n0");
    assert_eq!(headline(&page), "A regression");
    assert!(page.contains("Regression: a slower than at n0."));
    assert!(scratch.read("out/trend-history.svg").contains(">2.00× slower at n6<"));
    assert!(scratch.read("out/trend-history.svg").contains(">2.00× slower since n0: slower<"));
    assert_eq!(headline(&scratch.report("n4 n5 n6 n7 n8 n9 --pin n6")), "All answers are right");
    assert!(scratch.report("n7 n8 n9 --pin n0").contains("History of 4 runs"));
}

#[test]
fn a_folder_of_runs_stands_for_the_runs_in_it() {
    let scratch = Scratch::new();
    for run in 1..=4 {
        let csv = timings(&["a"], |_, size| right(size * 1000));
        scratch.file(&format!("runs/n{run}/timings.csv"), csv);
    }
    let page = scratch.report("runs/n1 runs/n2 runs/n3 runs/n4");
    assert!(page.contains("History of 4 runs"));
    assert!(page == scratch.file("runs/n0/timings.csv", "junk").report("runs"));
    scratch.file("empty/notes.txt", "");
    assert!(scratch.refusal("report empty --out none").contains("empty holds no"));
}

#[test]
fn an_unconfirmed_time_is_marked_in_every_table_and_plot() {
    let csv = timings(&["sure", "unsure"], |solver, size| match solver {
        "sure" => right(size * size),
        _ => right(size * size * 3).replace("confirmed", "unconfirmed"),
    });
    let scratch = Scratch::new();
    let page = scratch.file("a.csv", csv).report("a.csv");
    for section in ["id=\"solvers\"", "id=\"results\""] {
        assert!(between(&page, section, "</section>").contains(">?3.00 ms<"), "{section}");
    }
    for file in files(&scratch.path("out")).iter().filter(|file| file.ends_with(".svg")) {
        assert!(scratch.read(&format!("out/{file}")).contains("unconfirmed)<"), "{file}");
    }
    scratch.report("a.csv a.csv a.csv --solvers sure,unsure");
    assert!(scratch.read("out/ratios-paired.svg").contains(">?3.00× slower<"));
    assert!(
        scratch.read("out/trend-history.svg").contains(">unsure on all of task (unconfirmed)<")
    );
}

#[test]
fn bad_input_is_named_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.file("a.csv", quadratic_and_cubic());
    for (arguments, cause) in
        [("absent.csv", "absent.csv"), ("a.csv --solvers square,nobody", "nobody")]
    {
        let output = scratch.gridbench(&format!("report {arguments} --out out"));
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause));
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn a_run_writes_its_own_report_with_a_picture_of_the_wrong_answer() {
    let scratch = Scratch::new();
    scratch.file("board.in", "3\nPX.\n.#.\n..K\n").file("rock.sh", r"printf '4\n2 2\nPPDD\n'");
    let mut run = Command::new(env!("CARGO_BIN_EXE_gridbench"));
    run.args(["run", "--puzzle", "bomberman", "--input", "board.in", "--out", "run"]);
    let output =
        run.args(["--external", "rock=sh rock.sh"]).current_dir(&scratch.0).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("run/report/index.html"));
    let page = scratch.read("run/report/index.html");
    assert_eq!(headline(&page), "1 wrong answer");
    assert!(
        between(&page, "id=\"failures\"", "</section>").contains("data:image/png;base64,iVBOR")
    );
}
