//! Source files, sweeps and the other settings of a user's own solvers.

use crate::support::{Folder, Said, columns, is_installed, sorted};

/// The task is to repeat the number 7.
fn run_solvers(folder: &Folder, tables: &str, options: &str) -> Said {
    let task = "[task]\nname = 't'\nreference = 'cat'\n[[cases]]\ntexts = [\"7\\n\"]";
    folder
        .write("t.toml", format!("rounds = 1\ntime-limit = '60s'\n{task}\n[[solvers]]\n{tables}"));
    folder.run(&format!("run t.toml --out out {options}"))
}

/// Each prints 7, and all but Python's after recursing 200,000 deep.
const SOURCES: [(&str, &str, &str); 6] = [
    ("rustc", "my main.rs", "fn main() { println!(\"7\") }"),
    (
        "gcc",
        "a.c",
        "#include <stdio.h>\n#include <math.h>\nint main(int n, char **v) { printf(\"%.0f\", sqrt(48 + n)); }",
    ),
    (
        "g++",
        "a.cc",
        "#include <cstdio>\nint main() { auto [a, b] = *new int[1][2]{{7, 8}}; std::printf(\"%d\", a); }",
    ),
    ("python3", "a.py", "import helper\nprint(helper.seven)"),
    ("node", "a.js", "const f = n => n ? f(n - 1) + 0 : 7; console.log(f(200000))"),
    (
        "javac",
        "a.java",
        "public class Main { static int f(int n) { return n == 0 ? 7 : f(n - 1); }
        public static void main(String[] words) { System.out.println(f(200000)); } }",
    ),
];

#[test]
fn a_source_file_is_built_and_leaves_nothing_behind() {
    for (_, name, code) in SOURCES.into_iter().filter(|(tool, ..)| is_installed(tool)) {
        let folder = Folder::new();
        folder.write(&format!("src/{name}"), code);
        folder.write("src/helper.py", "seven = 7");
        folder.write("1.out", "7");
        folder.write("1.in", "1 2");
        let solver = format!("--external \"it='src/{name}'\" --rounds 1 --time-limit 60s");
        folder
            .shell(&format!(
                "mkdir tmp; TMPDIR=$PWD/tmp \"$G\" run --input 1.in {solver} --out out"
            ))
            .exits(0);
        let left = folder.shell("find src tmp -mindepth 1").stdout;
        assert_eq!(left.lines().count(), 2, "{left}");
    }
}

#[test]
fn a_full_heap_is_the_memory_limit_and_no_crash() {
    let hogs = [
        (
            "javac",
            "A.java",
            "class A { public static void main(String[] a) { var b = new long[1 << 28]; } }",
        ),
        ("node", "a.js", "const all = []; for (;;) all.push(new Array(1e5).fill(0.5))"),
    ];
    for (_, name, code) in hogs.into_iter().filter(|(tool, ..)| is_installed(tool)) {
        let folder = Folder::new();
        folder.write(name, code);
        let solver =
            format!("name = 'hog'\ncommand = '{name}'\nexpect = [{{ outcome = 'Memory' }}]");
        run_solvers(&folder, &solver, "--memory-limit 256MiB").exits(0);
        assert_eq!(columns(&folder.rows(), "outcome"), ["memory"]);
    }
}

#[test]
fn a_source_file_that_cannot_be_built_stops_the_run_with_the_cause() {
    let folder = Folder::new();
    folder.write("a.rs", "fn main() { nonsense }");
    let run = "run --input board.in --reference a.rs --external it=a.rs --out out";
    folder.run(run).exits(2).says("the build of the reference").says("nonsense");
    folder.shell(&format!("PATH=/nowhere \"$G\" {run}")).exits(2).says("`rustc` is not installed");
    folder.run("run --input board.in --external it=b.rs").exits(2).says("b.rs does not exist");
    assert!(!folder.path("out").exists());
}

#[test]
fn a_matrix_fills_names_builds_commands_and_the_environment() {
    let folder = Folder::new();
    folder.write("it.sh", "cat; echo \"$(cat built-$1) $2 $WORD $3\" >> log");
    let table = "name = 'it-{n}-{word}'\nmatrix = { n = [1, 2], word = ['a b', '$(x);'] }
        build = 'sh -c \"echo {n} >> built-{n}\"'\nenv = { WORD = '<{word}>' }
        command = 'sh it.sh {n} ={word} {other}'";
    run_solvers(&folder, table, "").exits(0);
    assert_eq!(
        sorted(columns(&folder.rows(), "solver")),
        ["it-1-$(x);", "it-1-a b", "it-2-$(x);", "it-2-a b"]
    );
    assert_eq!(
        sorted(folder.read("log").lines().collect()),
        [
            "1 =$(x); <$(x);> {other}",
            "1 =a b <a b> {other}",
            "2 =$(x); <$(x);> {other}",
            "2 =a b <a b> {other}"
        ]
    );
}

#[test]
fn bad_solver_settings_are_refused_with_their_cause() {
    let hundred = format!("{:?}", Vec::from_iter(0..100));
    let wide = format!("name = '{{a}}-{{b}}'\nmatrix = {{ a = {hundred}, b = {hundred}");
    let narrower = wide.replacen("[0, ", "[", 1);
    for (keys, cause) in [
        ("name = 'x'\nmatrix = { a = [1, 2] }".into(), "put `{a}` into `name`"),
        ("name = '{a}'\nmatrix = { a = [] }".into(), "`a` has no values"),
        ("name = '{a}'\nmatrix = { a = [1, 1] }".into(), "`1` is defined twice"),
        ("name = '{a}'\nmatrix = { a = [[1]] }".into(), "expected a number"),
        ("name = '{a}'\nmatrix = { a = [''] }".into(), "name is empty"),
        ("name = '{input}'\nmatrix = { input = [1] }".into(), "another name"),
        ("name = '{tmp}'\nmatrix = { tmp = [1] }".into(), "another name"),
        ("name = '{a}'\nmatrix = { a = [1, 2] }\nbuild = 'make {a}'".into(), "the last build"),
        (format!("{wide}, c = {hundred} }}"), "over 10000 choices"),
        (format!("command = 'cat'\n{wide} }}\n[[solvers]]\nname = 'x'"), "over 10000 solvers"),
        (
            format!(
                "command = 'cat'\n{narrower} }}\n[[cases]]\ntexts = {:?}\n[[solvers]]\nname = 'x'",
                ["1"; 102]
            ),
            "may not exceed 1000000",
        ),
        ("name = 'x'\nenv = { 'A=B' = 1 }".into(), "cannot be a name in `env`"),
        ("name = 'x'\nwarmup = -1".into(), "from 0 to"),
        ("name = 'x'\nscope = 'all'".into(), "solve"),
        ("name = 'x'\nexpect = [{ outcome = 'anything' }]".into(), "unknown variant"),
    ] {
        let keys: String = keys;
        run_solvers(&Folder::new(), &format!("{keys}\ncommand = 'cat'"), "")
            .exits(2)
            .says("t.toml: line ")
            .says(cause);
    }
}

#[test]
fn a_solver_may_take_its_input_as_a_file_of_its_own() {
    let folder = Folder::new();
    folder.write("it.sh", "[ -f \"${1#--in=}\" ] && cat \"${1#--in=}\" && rm \"${1#--in=}\"");
    run_solvers(&folder, "name = 'it'\ncommand = 'sh it.sh --in={input}'", "--rounds 2").exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"; 2]);
}

#[test]
fn warm_up_is_untimed_but_judged() {
    let folder = Folder::new();
    let table = "name = 'it'\ncommand = 'sh it.sh'\nwarmup = 3";
    folder.write("it.sh", "echo >> log; cat");
    run_solvers(&folder, table, "--rounds 2").exits(0);
    assert_eq!((folder.read("log").len(), folder.rows().len()), (5, 2));

    let folder = Folder::new();
    folder.write("it.sh", "[ -f warm ] && cat; touch warm");
    run_solvers(&folder, table, "").exits(1);
    assert_eq!(columns(&folder.rows(), "verdict"), ["invalid"]);
}

#[test]
fn a_solver_may_report_its_own_count_and_clock() {
    let reporting = |line: &str, keys: &str, options: &str| {
        let folder = Folder::new();
        folder.write("it.sh", format!("cat; echo noise >&2; echo '{line}' >&2"));
        let said =
            run_solvers(&folder, &format!("name = 'it'\ncommand = 'sh it.sh'\n{keys}"), options);
        (said, folder.rows())
    };
    let (line, solve) = ("gridbench: work=123 solve_ns=456", "scope = 'solve'");
    assert_eq!(columns(&reporting(line, solve, "").1, "scope work wall_ns"), ["solve 123 456"]);
    for (keys, options) in [("", ""), (solve, "--scope process")] {
        let rows = reporting(line, keys, options).1;
        assert_eq!(columns(&rows, "scope work"), ["process 123"]);
        assert_ne!(rows[0]["wall_ns"], "456");
    }
    for (line, cause) in [
        ("gridbench: work=1", "needs a last line"),
        ("gridbench: solve_ns=1.5", "no whole number"),
        ("gridbench: solve_ns=99000000000000", "longer than the process ran"),
    ] {
        let (said, rows) = reporting(line, solve, "");
        said.exits(2).says(cause);
        assert!(rows.is_empty());
    }
}

#[test]
fn a_program_of_several_busy_processes_keeps_all_cpus() {
    let folder = Folder::new();
    let spin = "timeout 0.4 sh -c 'while :; do :; done'";
    folder.write("it.sh", format!("nproc >> cpus; {spin} & {spin}; wait; cat"));
    run_solvers(&folder, "name = 'it'\ncommand = 'sh it.sh'", "--rounds 2").exits(0);
    assert_eq!(folder.read("cpus"), folder.shell("nproc").stdout.repeat(2));
}

#[test]
fn a_threaded_program_gets_all_cpus_unless_it_is_granted_fewer() {
    // It logs how many CPUs it has, and keeps two threads busy if it is told to.
    let source = "fn main() {
        let (start, spins) = (std::time::Instant::now(), std::env::args().count() > 1);
        let spin = move || while spins && start.elapsed().as_millis() < 400 {};
        if spins { std::thread::spawn(spin); }
        spin();
        let cpus = std::thread::available_parallelism().unwrap();
        eprintln!(\"gridbench: work={cpus}\");
        println!(\"7\");
    }";
    let tables = "name = 'threaded'\ncommand = 'it.rs spin'
        [[solvers]]\nname = 'granted'\ncommand = 'it.rs spin once'\nthreads = 1
        [[solvers]]\nname = 'single'\ncommand = 'it.rs'";
    let folder = Folder::new();
    folder.write("it.rs", source);
    let said = run_solvers(&folder, tables, "--rounds 2").exits(0);
    said.says("`granted` runs several threads at once, but is pinned to one core");
    let all = std::thread::available_parallelism().unwrap();
    assert_eq!(
        sorted(columns(&folder.rows(), "solver round work")).join(", "),
        format!(
            "granted 0 1, granted 1 1, single 0 {all}, single 1 1, threaded 0 {all}, threaded 1 {all}"
        )
    );
}

#[test]
fn a_solvers_variable_replaces_the_inherited_one_and_leaves_the_others() {
    let folder = Folder::new();
    let solver = "name = 'it'\ncommand = 'env'\nenv = { OWN = 'new' }";
    folder.write("r.toml", format!("[task]\nreference = 'echo 1'\n[[solvers]]\n{solver}"));
    folder.shell("OWN=old KEPT=yes \"$G\" run r.toml --rounds 1 --out out").exits(1);
    let seen = folder.shell("cat $(find out -name answer.out) | grep -E '^(OWN|KEPT)=' | sort");
    assert_eq!(seen.stdout, "KEPT=yes\nOWN=new\n");
}
