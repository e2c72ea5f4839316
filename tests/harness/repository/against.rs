//! `run --against`: what each side is built from, and how.

use super::{BROKEN, BUILD, FAST, Project, RECIPE, SLOW, costing};
use crate::support::{GRIDBENCH, columns, sorted};

#[test]
fn against_pairs_the_working_tree_with_the_revision() {
    let project = Project::new();
    let (first, second) = (project.hash("first"), project.commit("second", &costing(FAST)));
    project.gridbench("run bench/r.toml --against first --out ../out").exits(0);
    let info = project.0.info();
    assert_eq!([&info["commit"], &info["baseline"]["commit"]], [&second[..], &first[..]]);
    assert_eq!((&info["dirty"], &info["commit_depth"]), (&false.into(), &2.into()));
    assert_ne!(info["solvers"][0]["program_sha256"], info["solvers"][0]["baseline_sha256"]);

    project.0.write("repo/mine.sh", costing(SLOW));
    let before = project.state();
    let line = "run bench/r.toml --against first --format markdown --out ../slow";
    let verdict = project.gridbench(line).exits(3).stdout;
    assert!(verdict.starts_with("**Regression in mine") && verdict.contains("large"), "{verdict}");
    assert!(project.0.read("slow/run.json").contains("\"dirty\": true"));
    assert_eq!(project.state(), before);
}

#[test]
fn the_old_side_is_judged_by_todays_reference() {
    let project = Project::new();
    project.0.write("repo/bench/r.toml", RECIPE.replace("'cat'", "'tr a-z A-Z'"));
    project.0.write("repo/mine.sh", costing(FAST).replace("echo $x;", "echo $x | tr a-z A-Z;"));
    project.gridbench("run bench/r.toml --against HEAD --rounds 1 --filter small --out ../out");
    let verdicts = sorted(columns(&project.0.rows(), "build verdict"));
    assert_eq!(verdicts, ["baseline invalid", "current confirmed"]);
}

#[test]
fn a_plain_run_records_the_commit_of_the_recipes_repository() {
    let project = Project::new();
    project.shell("cd .. && \"$G\" run repo/bench/r.toml --rounds 1 --out out").exits(0);
    assert_eq!(project.0.info()["commit"], project.hash("first"));
}

#[test]
fn what_cannot_be_built_or_found_is_named() {
    let project = Project::new();
    project.commit("broken", BROKEN);
    project.commit("mended", &costing(FAST));
    let against = |revision: &str| {
        project.gridbench(&format!("run bench/r.toml --against={revision}")).exits(2)
    };
    against("broken").says("does not build").says("yntax error");
    against("nowhere").says("unknown revision `nowhere`");
    against("--output=../written").says("unknown revision");
    assert!(!project.0.path("written").exists());
    project.gridbench("bisect bench/r.toml mended..first").exits(2).says("is not an ancestor");
    project.gridbench("bisect bench/r.toml first").exits(2).says("GOOD..BAD");
    project.gridbench("run bench/r.toml --baseline first").exits(2).says("--against");
    project
        .gridbench("run bench/r.toml --baseline /bin/true")
        .exits(2)
        .says("--against")
        .says("--compare");
    project.gridbench("run quick --against first").exits(2).says("checkout of gridbench");

    let shallow = "git clone --quiet --depth 1 file://$PWD ../shallow && cd ../shallow";
    project
        .shell(&format!("{shallow} && \"$G\" run bench/r.toml --against HEAD~2"))
        .exits(2)
        .says("shallow clone");
    project.shell("cd ../shallow && \"$G\" run bench/r.toml --against HEAD --out ../out").exits(0);
    project
        .shell(
            "rm -rf .git && GIT_CEILING_DIRECTORIES=$PWD/.. \"$G\" run bench/r.toml --against HEAD",
        )
        .exits(2)
        .says("in no git repository");
}

#[test]
fn a_program_that_all_commits_would_share_is_refused() {
    let project = Project::new();
    let line = "run bench/r.toml --against HEAD --external \"fixed=sh $PWD/mine.sh\"";
    project.gridbench(line).exits(2).says("at every commit");

    let installed = project.0.path("installed").display().to_string();
    project.0.write("repo/build.sh", format!("{BUILD}; cp mine {installed}"));
    project.0.write("repo/bench/r.toml", RECIPE.replace("./mine", &installed));
    project.commit("installs", &costing(FAST));
    project.against("HEAD").exits(2).says("installed at every commit");
}

#[test]
fn a_submodule_is_found_wherever_it_has_moved_or_else_refused_by_name() {
    let project = Project::new();
    project.0.write("library/cost", "100");
    let add = "git -c protocol.file.allow=always submodule --quiet add ../library lib";
    let library = "(cd ../library && git init --quiet && git add . && git commit --quiet -m one)";
    project.shell(&format!("{library} && {add}")).exits(0);
    project.commit("with-lib", &costing("$(cat ../lib/cost)"));
    project.shell("git mv lib vendor && echo 500 > vendor/cost").exits(0);
    project.commit("moved", &costing("$(cat ../vendor/cost)"));
    project.against("with-lib").exits(3);

    project.shell("git rm --quiet --force vendor && rm -rf .git/modules").exits(0);
    project.against("with-lib").exits(2).says("the submodule lib");
}

#[test]
fn a_partial_clone_fetches_the_old_files_and_passes_them_through_its_filters() {
    let project = Project::new();
    project.0.write("repo/.gitattributes", "mine.sh filter=cost");
    project.commit("fast", &costing("FAST"));
    project.commit("slow", &costing(SLOW));
    let clone = "git config uploadpack.allowFilter true && cd .. && mv repo origin &&
        git clone --quiet --filter=blob:none file://$PWD/origin repo && cd repo &&
        git config filter.cost.smudge 'sed s/FAST/100/'";
    project.shell(clone).exits(0);
    project.against("fast").exits(3);
    project.shell("git config filter.cost.smudge false").exits(0);
    project.against("fast").exits(2).says("cannot check out");
}

#[test]
fn a_build_sees_the_tags_and_the_commit_that_it_is_made_from() {
    let project = Project::new();
    project
        .0
        .write("repo/build.sh", format!("{BUILD}; git describe --tags --dirty >> \"$BUILD_LOG\""));
    project.commit("old", &costing(FAST));
    project.commit("new", &costing(FAST));
    project.against("old").exits(0);
    assert_eq!(project.0.read("builds"), "built\nold\nbuilt\nnew\n");
}

#[test]
fn the_old_side_is_built_with_todays_tools_and_its_own_build_line() {
    let project = Project::new();
    project
        .0
        .write("repo/build.sh", BUILD.replace("s/FLAG/$1/", "s/FLAG/$1$(cat $BUILD_LOG.tool)/"));
    let with_flag = |flag| RECIPE.replace("build.sh", &format!("build.sh {flag}"));
    project.0.write("repo/bench/r.toml", with_flag(1));
    project.commit("flagged", &costing("FLAG"));
    for tool in ["00", "000"] {
        project.0.write("builds.tool", tool);
        project.against("HEAD").exits(0);
    }
    project.0.write("repo/bench/r.toml", with_flag(5));
    project.against("HEAD").exits(3);

    project.0.write("repo/bench/r.toml", with_flag(1).replace("./mine", "./mine --new"));
    project.against("HEAD").exits(0).says("another `command`");
}

#[test]
fn a_run_resumes_though_the_old_build_holds_its_temporary_path() {
    let project = Project::new();
    project.0.write("repo/build.sh", format!("{BUILD}; echo \"# $PWD\" >> mine"));
    project.commit("path", &costing(FAST));
    project.against("HEAD").exits(0);
    project.gridbench("run bench/r.toml --against HEAD --out ../out --resume").exits(0);
}

#[test]
fn a_branch_is_compared_with_its_merge_base() {
    let project = Project::new();
    project.commit("faster", &costing(20));
    project.shell("git checkout --quiet first").exits(0);
    project.commit("topic", &costing(FAST));
    project.against("faster").exits(0).says("merge base");
    assert_eq!(project.0.info()["baseline"]["commit"], project.hash("first"));
}

#[test]
fn the_old_side_may_not_read_todays_code() {
    let project = Project::new();
    project.0.write("repo/library/cost", "100");
    project.commit("library", &costing("$(cat $LIBRARY/cost)"));
    project.0.write("repo/library/cost", "500");
    let with = |variable: &str| {
        project
            .shell(&format!("LIBRARY=../library {variable} \"$G\" run bench/r.toml --against HEAD"))
    };
    with("").exits(3);
    with("LIBRARY=$PWD/library").exits(2).says("reads library/cost of the working tree");
    with("TMPDIR=$PWD/bench").exits(2).says("set TMPDIR");
}

#[test]
fn a_python_module_of_the_working_tree_is_noticed_in_its_compiled_form() {
    if which::which("python3").is_err() {
        return eprintln!("skipped: python3 is not installed");
    }
    let project = Project::new();
    project
        .0
        .write("repo/bench/r.toml", "solvers = [{ name = 'py', command = 'python3 -m tool' }]");
    project.0.write("repo/tool.py", "print(1)");
    project.commit("python", "");
    project.0.write("repo/tool.py", "print(2)");
    let line = "python3 -m compileall -q tool.py && PYTHONPATH=$PWD \"$G\" run bench/r.toml --against HEAD";
    project.shell(line).exits(2).says("reads tool.py of the working tree");
}

#[test]
fn a_carried_benchmark_runs_on_commits_that_are_older_than_it() {
    let project = Project::new();
    project.shell("git rm --quiet -r bench && echo /perf/stale >> .gitignore").exits(0);
    for (tag, cost) in [("good", FAST), ("innocent", FAST), ("guilty", SLOW), ("later", SLOW)] {
        project.commit(tag, &costing(cost));
    }
    let recipe =
        RECIPE.replace("build = 'sh ../build.sh'", "").replace("./mine", "sh ../perf/drive.sh");
    project.0.write("repo/perf/drive.sh", "[ -e ../perf/stale ] || . ../mine.sh");
    project.0.write("repo/perf/stale", "");
    project.0.write("repo/bench/r.toml", &recipe);
    project.gridbench("bisect bench/r.toml good..").exits(2);
    project.0.write("repo/bench/r.toml", format!("carry = ['../perf']\n{recipe}"));
    assert_eq!(project.culprit("good.."), "guilty");

    for (path, cause) in
        [("..", "whole repository"), ("../..", "is outside"), ("none", "cannot find")]
    {
        project.0.write("repo/bench/r.toml", format!("carry = ['{path}']\n{recipe}"));
        project.against("good").exits(2).says("`carry`").says(cause);
    }
}

#[test]
fn a_gate_on_times_builds_each_side_once_for_each_layout() {
    let project = Project::new();
    project.0.write("repo/bench/r.toml", RECIPE.replace("build.sh", "build.sh {layout}"));
    project.commit("layouts", &costing("$(echo FLAG >> $BUILD_LOG.ran; echo $((100 + $$ % 50)))"));
    let numbers = |log: &str| {
        let text = project.0.read(log).replace("built", "");
        project.0.write(log, "");
        sorted(text.split_whitespace().map(|number| number.parse().unwrap()).collect::<Vec<u32>>())
    };
    project.gridbench("run bench/r.toml --out ../plain").exits(0);
    assert_eq!((numbers("builds"), numbers("builds.ran")), (vec![1], vec![1; 6]));
    project.gridbench("run bench/r.toml --against HEAD --rounds 2 --threshold 1% --follow-up-budget 3s --out ../out");
    assert_eq!(numbers("builds"), Vec::from_iter((1..=17).flat_map(|layout| [layout; 2])));
    assert!(numbers("builds.ran").last() > Some(&1), "no layout was run");
    assert!(project.0.read("repo/bench/mine").contains("echo 1 "));
}

#[test]
fn a_gate_builds_a_source_file_in_layouts() {
    let project = Project::new();
    let source = "int getchar(), putchar(int); int main() { for (int c; (c = getchar()) >= 0;) putchar(c); }";
    project.0.write("repo/bench/echo.c", source);
    project.commit("source", &costing(FAST));
    let options = "--external c=echo.c --rounds 2 --threshold 10000% --follow-up-budget 1s";
    for (out, gate) in [("a", "--against HEAD"), ("b", "--external d=echo.c --compare c,d")] {
        project
            .shell(&format!("cd bench && \"$G\" run r.toml {options} {gate} --out ../../{out}"))
            .exits(0);
        assert!(project.0.read(&format!("{out}/run.json")).contains("\"layouts\": 16"));
    }
}

#[test]
fn a_source_file_that_does_not_compile_is_named_or_skipped() {
    let project = Project::new();
    project.0.write("repo/bench/r.toml", "solvers = [{ name = 'c', command = 'a.c' }]");
    for (tag, body) in [("good", "puts(\"a\");"), ("broken", "!"), ("wrong", "puts(\"b\");")] {
        project.0.write("repo/bench/a.c", format!("#include <stdio.h>\nint main() {{ {body} }}"));
        project.commit(tag, "");
    }
    project.against("broken").exits(2).says("the baseline's solver `c`");
    let said = project.gridbench("bisect bench/r.toml good.. --metric memory --rounds 1");
    said.exits(3).says("does not build: broken").says(&project.hash("wrong"));
}

/// A real build of gridbench takes minutes, so this package of the same name passes every call on
/// to the binary under test, after it has noted which source it was built from and its file's name.
fn stand_in(version: &str) -> String {
    format!(
        "use std::os::unix::process::CommandExt;
        fn main() {{
            let own = std::env::current_exe().unwrap();
            let name = own.file_name().unwrap().to_str().unwrap();
            std::fs::write(format!(\"{{}}.{version}.{{name}}\", env!(\"BUILD_LOG\")), \"\").unwrap();
            panic!(\"{{}}\", std::process::Command::new({GRIDBENCH:?}).args(std::env::args().skip(1)).exec());
        }}"
    )
}

#[test]
fn in_a_checkout_of_gridbench_the_built_in_solvers_are_built_for_both_sides() {
    let project = Project::new();
    project.0.write("repo/Cargo.toml", "[package]\nname = 'gridbench'\nedition = '2021'");
    project.0.write("repo/src/main.rs", stand_in("old"));
    project.shell("cargo generate-lockfile --offline").exits(0);
    let old = project.commit("old", &costing(FAST));
    project.0.write("repo/src/main.rs", stand_in("edited"));
    // One round cannot settle the case, so further ones follow. Their verdict does not matter here.
    let options = "--filter maze-n10- --solver fast --rounds 1 --follow-up-budget 3s";
    project.shell(&format!("\"$G\" run quick --against old {options} --out ../out"));
    let layouts = project.0.info()["solvers"][0]["layouts"].as_u64().unwrap();
    if cfg!(target_arch = "x86_64") {
        assert_eq!(layouts, 16, "Rust links with lld here");
    }
    for side in ["old", "edited"] {
        let ran = |name: &str| project.0.path(&format!("builds.{side}.{name}")).exists();
        assert!(ran("gridbench") && (0..layouts).any(|seed| ran(&format!("layout-{seed}"))));
    }
    let info = project.0.info();
    assert_eq!((&info["baseline"]["commit"], &info["dirty"]), (&old[..].into(), &true.into()));
    assert_ne!(info["binary_sha256"], info["baseline"]["binary_sha256"]);

    project.0.write("repo/src/main.rs", stand_in("edited-again"));
    let newer = project.commit("newer", &costing(FAST));
    project.shell(&format!(
        "rm ../builds.*; \"$G\" run quick --against HEAD {options} --out ../again"
    ));
    let ran = project.0.shell("ls builds.*").stdout;
    assert!(
        ran.contains("layout") && ran.lines().all(|name| name.contains("edited-again")),
        "{ran}"
    );
    assert!(project.0.read("again/run.json").contains(&newer));
}

#[test]
fn a_checkout_of_gridbench_is_not_used_for_the_users_own_task() {
    let project = Project::new();
    let head = project.commit("head", &costing(FAST));
    let gridbench = "GRIDBENCH_SOURCE=/nowhere \"$G\"";
    project.shell(&format!("{gridbench} run bench/r.toml --against HEAD --out ../out")).exits(0);
    project.shell(&format!("{gridbench} nightly bench/r.toml --store ../store --accept")).exits(0);
    assert_eq!(project.accepted(), head);
}

#[test]
fn a_file_with_the_name_of_an_embedded_suite_is_not_its_recipe() {
    let project = Project::new();
    project.0.write_program("repo/quick", "#!/bin/sh\necho AB\n");
    project.0.write("repo/word", "AB\n");
    project.commit("head", &costing(FAST));
    let options = "--input word --external m=./quick --metric memory --out ../out";
    project.gridbench(&format!("run quick --puzzle boggle --against HEAD {options}")).exits(0);
}
