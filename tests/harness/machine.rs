//! The machine's failure is never stored as the solver's.

use std::fs;
use std::process::Child;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, RIGHT, Said, await_that, columns, signal};

const RUN: &str = "run --input board.in --rounds 1 --jobs 1 --out out";
const SCRIPT: &str = "--external 'it=sh it.sh'";

/// Runs `solver` after the shell command `limit`.
fn run_under(folder: &Folder, limit: &str, solver: &str) -> Said {
    let _ = fs::remove_dir_all(folder.path("out"));
    folder.shell(&format!("{limit}; exec \"$G\" {RUN} --time-limit 60s --external 'it={solver}'"))
}

/// Compiles `it` from the body of a C `main`, which then prints the right answer.
fn compile(folder: &Folder, options: &str, functions: &str, body: &str) -> bool {
    let headers = "stdio stdlib string unistd pthread sys/mman sys/wait".split(' ');
    let headers = String::from_iter(headers.map(|name| format!("#include <{name}.h>\n")));
    let main = format!("int main(int count, char **words) {{ {body}; puts(\"4 2 2 DPPG\"); }}");
    folder.write("it.c", format!("{headers}{functions}\n{main}"));
    folder.shell(&format!("cc -g -pthread {options} it.c -o it")).code == Some(0)
}

/// `root` and every process below it, parents first.
fn family(root: &Child) -> Vec<Pid> {
    let mut all = vec![root.id() as i32];
    let mut next = 0;
    while let Some(parent) = all.get(next) {
        for task in fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            all.extend(children.split_whitespace().map(|id| id.parse::<i32>().unwrap()));
        }
        next += 1;
    }
    all.into_iter().filter_map(Pid::from_raw).collect()
}

/// Starts a run whose solver sleeps in its first execution, and answers at once in the next.
fn start_sleeper(folder: &Folder, first_line: &str, limit: &str) -> Child {
    let sleep = "mkdir slept 2> /dev/null && { sleep 600 & echo $$ > pids; wait; }";
    folder.write("it.sh", format!("{first_line}\n{sleep}\n{RIGHT}"));
    let runner = folder.start(&format!("{RUN} {SCRIPT} --time-limit {limit}"));
    folder.await_lines("pids", 1);
    runner
}

#[test]
fn a_program_that_cannot_start_leaves_no_row() {
    let folder = Folder::new();
    let refused = |cause: &str| {
        run_under(&folder, ":", "./it").exits(2).says("could not be started").says(cause);
        assert_eq!(folder.rows().len(), 0);
    };
    folder.write_program("it", "\x7fELF\0\0\0 of another machine");
    refused("Exec format error");
    folder.write_program("it", "#!/usr/bin/env no-such-interpreter\n");
    refused("no-such-interpreter");
    assert!(compile(&folder, "-Wl,--dynamic-linker=/no/such/loader", "", ""));
    refused("loader");
    assert!(compile(&folder, "", "", ""));
    run_under(&folder, "exec 9>> it", "./it").exits(2).says("Text file busy");
    folder.run(&format!("{RUN} --time-limit 60s --external it=./it --resume")).exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"]);
}

#[test]
fn a_script_without_an_interpreter_line_is_run_by_sh() {
    let folder = Folder::new();
    folder.write_program("it", RIGHT);
    run_under(&folder, ":", "./it").exits(0);
}

#[test]
fn a_failure_under_an_inherited_limit_leaves_no_row() {
    let recursion =
        "int down(int n) { volatile char a[999]; a[0] = 1; return n ? down(n - 1) + a[0] : 0; }";
    for (option, amount, body) in [
        ("-f", 2000, "printf(\"%3000000s\", \"\")"),
        ("-f", 2000, "fprintf(fopen(\"big\", \"w\"), \"%3000000s\", \"\")"),
        ("-f", 2000, "if (system(\"head -c 3000000 /dev/zero > big; true\") == 0) return 0"),
        ("-t", 1, "for (;;) {}"),
        ("-v", 400_000, "memset(malloc(450 << 20), 1, 9999)"),
        ("-d", 400_000, "if (!malloc(450 << 20)) return 1"),
        ("-v", 4_000_000, "if (!malloc(5l << 30)) return perror(\"it\"), 1"),
        ("-s", 8192, "down(40000)"),
        ("-n", 40, "for (int i = 0; i < 50; i++) if (dup(0) < 0) return perror(\"it\"), 1"),
        ("-p", 4000, "return fputs(\"fork: Resource temporarily unavailable\", stderr), 1"),
    ] {
        let folder = Folder::new();
        assert!(compile(&folder, "", recursion, body));
        // The limit on processes is -p in dash and -u elsewhere.
        let named = option.replace("-p", "-u");
        let limit = format!("ulimit {named} {amount} || ulimit {option} {amount}");
        run_under(&folder, &limit, "./it").exits(2).says(&format!("`ulimit {named}`"));
        assert_eq!(folder.rows().len(), 0, "{body}");
    }
}

#[test]
fn a_limit_that_was_not_reached_excuses_nothing() {
    let folder = Folder::new();
    assert!(compile(&folder, "", "", "*(volatile int *)0 = 1"));
    let limits = "ulimit -v 4000000; ulimit -t 600; ulimit -f 99999; ulimit -n 200; ulimit -s 8192";
    run_under(&folder, limits, "./it").exits(1);
    assert_eq!(columns(&folder.rows(), "outcome note"), ["crash killed by signal 11 (SIGSEGV)"]);
}

#[test]
fn threads_and_a_deep_stack_both_fit_a_limited_address_space() {
    let folder = Folder::new();
    let functions = "void *idle(void *none) { pause(); return none; }
        int down(int n) { volatile char a[999]; a[0] = 1; return n ? down(n - 1) + a[0] : 0; }";
    let body = "pthread_t thread;
        for (int i = 0; i < 40; i++) if (pthread_create(&thread, 0, idle, 0)) return 1;
        down(40000)";
    assert!(compile(&folder, "", functions, body));
    if folder.shell("ulimit -Hs").stdout.trim() != "unlimited" {
        return eprintln!("skipped: the stack has a hard limit");
    }
    run_under(&folder, "ulimit -v 4000000", "./it").exits(0);
}

#[test]
fn a_sanitizer_build_runs_and_its_crash_names_the_cause() {
    let folder = Folder::new();
    let body = "int *four = malloc(16); four[count > 1 ? 4 : 0] = 1; free(four)";
    if !compile(&folder, "-fsanitize=address", "", body) || folder.shell("./it").code != Some(0) {
        return eprintln!("skipped: AddressSanitizer does not work here");
    }
    run_under(&folder, ":", "./it").exits(0);
    run_under(&folder, ":", "./it bad").exits(1);
    assert!(folder.rows()[0]["note"].contains("AddressSanitizer: heap-buffer-overflow"));
    run_under(&folder, "ulimit -v 4000000", "./it").exits(2).says("`ulimit -v`");
}

#[test]
fn a_suspended_execution_is_repeated() {
    let folder = Folder::new();
    let runner = start_sleeper(&folder, "", "10m");
    let all = family(&runner);
    for sent in [Signal::STOP, Signal::CONT] {
        all.iter().for_each(|&pid| _ = kill_process(pid, sent));
    }
    Said::from(runner.wait_with_output().unwrap()).exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"]);
}

#[test]
fn an_execution_is_repeated_if_its_solver_or_launcher_is_killed_from_outside() {
    for (victim, sent) in
        [(1, Signal::KILL), (1, Signal::TERM), (2, Signal::KILL), (2, Signal::TERM)]
    {
        let folder = Folder::new();
        let runner = start_sleeper(&folder, "", "10m");
        kill_process(family(&runner)[victim], sent).unwrap();
        Said::from(runner.wait_with_output().unwrap()).exits(0);
        assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"]);
        assert_eq!(folder.survivors(), [""; 0]);
    }
}

#[test]
fn a_terminated_job_stores_no_failure_whatever_its_solver_makes_of_the_signal() {
    for trap in ["", "trap 'exit 1' TERM", "trap 'exit 0' TERM"] {
        let folder = Folder::new();
        let runner = start_sleeper(&folder, trap, "10m");
        std::thread::sleep(Duration::from_millis(100));
        let all = family(&runner);
        // The runner is held back, so that the solver has ended before it gets its own signal.
        kill_process(all[0], Signal::STOP).unwrap();
        kill_process(all[2], Signal::TERM).unwrap();
        await_that("the solver is gone", || folder.survivors().is_empty());
        kill_process(all[0], Signal::TERM).unwrap();
        signal(runner, Signal::CONT);
        assert!(folder.rows().iter().all(|row| row["verdict"] == "confirmed"), "{trap}");
    }
}

#[test]
fn memory_is_counted_once_and_in_full() {
    let functions = "char *touched(int flags) {
            return memset(mmap(0, 30 << 20, 3, flags | MAP_ANONYMOUS, -1, 0), 1, 30 << 20);
        }";
    for (child, least, most) in [
        ("", 30, 40),
        ("memset(held, 2, 30 << 20)", 120, 130),
        ("munmap(held, 30 << 20); touched(MAP_SHARED)", 120, 130),
    ] {
        let folder = Folder::new();
        let body = format!(
            "char *held = touched(MAP_PRIVATE), byte; int ready[2]; pipe(ready);
            for (int i = 0; i < 3; i++) if (!fork()) {{ {child}; write(ready[1], &byte, 1); pause(); }}
            for (int i = 0; i < 3; i++) read(ready[0], &byte, 1);
            usleep(900000)"
        );
        assert!(compile(&folder, "", functions, &body));
        run_under(&folder, ":", "./it").exits(0);
        let peak = folder.rows()[0]["peak_rss_bytes"].parse::<u64>().unwrap() >> 20;
        assert!((least * 4 / 5..most).contains(&peak), "{peak} MiB with `{child}`");
    }
}

#[test]
fn a_proc_of_another_pid_namespace_misleads_nothing() {
    let folder = Folder::new();
    let inside = "unshare --user --map-root-user --pid --fork --kill-child";
    if folder.shell(&format!("{inside} true")).code != Some(0) {
        return eprintln!("skipped: PID namespaces cannot be made here");
    }
    folder.write("it.sh", format!("sleep 600 & cmp - board.in && {RIGHT}"));
    folder.write("hog.sh", "tail /dev/zero & sleep 600");
    let solvers = format!("{SCRIPT} --external 'hog=sh hog.sh'");
    folder
        .shell(&format!("{inside} \"$G\" {RUN} {solvers} --time-limit 60s --memory-limit 48MiB"))
        .exits(0);
    let mut rows = columns(&folder.rows(), "solver outcome verdict");
    rows.sort();
    assert_eq!(rows, ["hog memory ", "it finished confirmed"]);
}

#[test]
fn a_checker_gets_real_files_that_outlive_nothing() {
    let folder = Folder::new();
    let recipe = "rounds = 1\n[task]\nname = 't'\nreference = 'cat'\nchecker = 'sh check.sh'
        [[solvers]]\nname = 'it'\ncommand = 'cat'\ntime-limit = '60s'\n[[cases]]\ntexts = ['a']";
    folder.write("t.toml", recipe);
    let check = "for file; do test -f \"$(realpath \"$file\")\" || exit 3; done
        cmp -s \"$2\" \"$3\" || exit 1; [ ! -e hang ] || { echo $$ > pids; sleep 600; }";
    folder.write("check.sh", check);
    fs::create_dir(folder.path("tmp")).unwrap();
    let left = || fs::read_dir(folder.path("tmp")).unwrap().count();
    let start = |out: &str| {
        let mut command = folder.command(&format!("run t.toml --out {out}"));
        command.env("TMPDIR", folder.path("tmp"));
        command
    };
    Said::from(start("out").output().unwrap()).exits(0);
    assert_eq!(left(), 0);

    folder.write("hang", "");
    let mut runner = start("killed").spawn().unwrap();
    folder.await_lines("pids", 1);
    assert_eq!(left(), 1);
    runner.kill().unwrap();
    runner.wait().unwrap();
    await_that("the files are gone", || left() == 0);
}

#[test]
fn a_build_for_another_system_stops_with_one_sentence() {
    let folder = Folder::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/build.rs");
    folder.shell(&format!("rustc --edition=2024 '{script}' -o build")).exits(0);
    for system in ["macos", "windows"] {
        let said = folder.shell(&format!("CARGO_CFG_TARGET_OS={system} ./build")).stdout;
        assert!(said.starts_with("cargo::error=gridbench runs only on Linux"), "{said}");
        assert_eq!(said.lines().count(), 1);
    }
}

#[test]
fn a_launcher_that_was_killed_while_idle_is_replaced() {
    let folder = Folder::new();
    // Three executions run at once, so there are three launchers. Then only one goes on sleeping.
    let meet = "echo $PPID >> launchers; until [ $(wc -l < launchers) -ge 3 ]; do sleep 0.01; done";
    let sleep = "mkdir slept 2> /dev/null && { echo $PPID > busy; sleep 600; }";
    folder.write("it.sh", format!("{meet}\n{sleep}\ncat"));
    let recipe = "rounds = 1\ntask = { reference = 'cat' }\ncases = [{ texts = ['a', 'b', 'c'] }]
        solvers = [{ name = 'it', command = 'sh it.sh' }]";
    folder.write("r.toml", recipe);
    // With more jobs than cores, none is pinned, so any job may take any idle launcher.
    let jobs = std::thread::available_parallelism().unwrap().get() + 2;
    let runner = folder.start(&format!("run r.toml --jobs {jobs} --out out"));
    folder.await_lines("out/timings.csv", 3);
    folder.await_lines("busy", 1);
    let (launchers, busy) = (folder.read("launchers"), folder.read("busy"));
    for id in launchers.lines().filter(|&id| id != busy.trim()).chain([busy.trim()]) {
        kill_process(Pid::from_raw(id.parse().unwrap()).unwrap(), Signal::KILL).unwrap();
    }
    Said::from(runner.wait_with_output().unwrap()).exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"; 3]);
}
