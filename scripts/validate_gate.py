#!/usr/bin/env python3
"""Measures how often the gate is right, on real builds, with no valgrind on the path.

  suite     The default suite, between two links of HEAD. In the new one, one solver takes 8% longer
            on one board of n = 1000. That case must fail, and no other.
  programs  A C++ source file and a Python program, each against its last commit, after one edit.

Each part runs on a quiet machine and beside neighbour.c. Builds and finished runs are kept in DIR,
and a second call goes on from there. Nothing else should run meanwhile.
Exit: 0 if every target is met, 1 if one is missed, 2 on an error.
"""

import argparse
import csv
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

SCRIPTS = Path(__file__).resolve().parent
LINKS = 6
REGRESSION = 3

# The binary `link-1_segments_777` spins for 8% of the time of `segments` on the board whose `work`
# is 777. `work` itself stays as it was, or it would give the slowdown away.
SOLVERS = "src/puzzles/bomberman/solvers/mod.rs"
SLOWED = """
static PROGRAM: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
    let path = std::env::current_exe().unwrap();
    path.file_name().unwrap().to_str().unwrap().split('_').map(Into::into).collect()
});
// Set once the board is known to be another. Reading the clock would slow its shortest solves.
static OTHER: std::sync::OnceLock<()> = std::sync::OnceLock::new();

fn slowed(name: &str, board: &super::Board, solve: impl Fn() -> Solution<Answer>) -> Solution<Answer> {
    if board.size() < 1000 || PROGRAM.get(1).is_none_or(|slow| slow != name) || OTHER.get().is_some() {
        return solve();
    }
    let before = crate::exec::cpu_time();
    let solution = solve();
    if PROGRAM[2].parse() == Ok(solution.work) {
        let due = before + (crate::exec::cpu_time() - before).mul_f64(1.08);
        while crate::exec::cpu_time() < due {}
    } else {
        OTHER.get_or_init(|| ());
    }
    solution
}
"""

# Its input is the number of a case, from 1 to 10. The cases take about 20 to 100 ms.
CPP = """#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <thread>
#include <vector>
// UNRELATED
__attribute__((noinline)) uint64_t mix(uint64_t state, const std::vector<uint32_t> &table) {
    state = (state ^ state >> 29) * 0x9E3779B97F4A7C15 + 1;
    return state + table[state >> 20 & (table.size() - 1)];
}
uint64_t walk(long steps, size_t cells) {
    std::vector<uint32_t> table(cells);
    std::iota(table.begin(), table.end(), 0);
    uint64_t state = 1;
    for (long step = 0; step < steps; step++) state = mix(state, table);
    return state;
}
volatile uint64_t sink;
int main() {
    long number, threads = 1;
    if (std::scanf("%ld", &number) != 1) return 1;
    long steps = (number + 1) * 2000000, cells = 1 << 10;
    // EDIT
    std::vector<std::thread> others;
    for (long at = 1; at < threads; at++) others.emplace_back([=] { sink = walk(steps / threads, cells); });
    sink = walk(steps / threads, cells);
    for (auto &other : others) other.join();
    std::printf("%ld\\n", number);
}
"""
UNRELATED = """__attribute__((noinline, used)) long unrelated(std::vector<long> &values) {
    std::sort(values.begin(), values.end());
    return values[%d];
}"""
PYTHON = """import time
number = int(input())
total = 0
for step in range((number + 1) * 60000):
    total += step * step
# EDIT
print(number)
"""
PYTHON_EDIT = """due = 1.05 * time.process_time()
while number == {case} and time.process_time() < due:
    pass"""

Verdict = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """An edit of a program, and what the gate has to say of it. `{case}` is a case's number."""

    name: str
    new: str
    is_right: Callable[[Verdict, str], bool]
    old: str = ""
    file: str = "program.cpp"


def failures(verdict: Verdict) -> set[tuple[str, str | None]]:
    slower = [one for one in verdict["cases"] + verdict["totals"] if one["verdict"] == "slower"]
    found = slower + [finding for finding in verdict["findings"] if finding["fails"]]
    return {(one["solver"], one["case"]) for one in found}


def names_the_case(verdict: Verdict, case: str) -> bool:
    return {name for _, name in failures(verdict) if name} == {case}


def passes(verdict: Verdict, _case: str) -> bool:
    return bool(verdict["status"] == "pass")


def shows_overall_rise(verdict: Verdict, _case: str) -> bool:
    return bool(verdict["status"] == "pass" and verdict["totals"][0]["low"] > 1)


def is_slower(verdict: Verdict, case: str) -> bool:
    return any(one["verdict"] == "slower" and one["case"] == case for one in verdict["cases"])


SLEEP = "std::this_thread::sleep_for(std::chrono::milliseconds(number + 1))"
TRIALS = [
    Trial("five-percent", "if (number == {case}) steps += steps / 20;", names_the_case),
    Trial("unrelated", "", passes),
    Trial("one-percent", "steps += steps / 100;", shows_overall_rise),
    Trial("python", PYTHON_EDIT, names_the_case, file="program.py"),
    Trial("sleep", "if (number == {case}) " + SLEEP + ";", names_the_case),
    Trial("lost-thread", "", is_slower, old="threads = 2;"),
    Trial("cache", "cells = number == {case} ? 1 << 18 : 1 << 16;", is_slower, old="cells = 1 << 16;"),
]


def fail(message: str) -> NoReturn:
    print(f"validate_gate.py: {message}", file=sys.stderr)
    sys.exit(2)


def build(root: Path) -> None:
    """Builds HEAD once, links it in several orders, and makes a PATH without valgrind."""
    if (root / "neighbour").exists():
        return
    source = root / "source"
    shutil.rmtree(source, ignore_errors=True)
    subprocess.run(["git", "clone", "--quiet", SCRIPTS.parent, source], check=True)
    call = r"\|board, _\| ((\w+)::solve\(.*\)),"
    table, found = re.subn(call, r'|board, _| slowed("\2", board, || \1),', (source / SOLVERS).read_text())
    if found != 3:
        fail(f"{SOLVERS} no longer lists its solvers as this script expects")
    (source / SOLVERS).write_text(table + SLOWED)
    target = Path(os.environ.get("CARGO_TARGET_DIR", root / "target")).resolve()
    for seed in range(LINKS):
        cargo = ["cargo", "rustc", "--release", "--locked", "--bin", "gridbench"]
        shuffle = ["--", "-C", f"link-arg=-Wl,--shuffle-sections=.text*={seed + 1}"]
        subprocess.run([*cargo, "--target-dir", target, *shuffle], cwd=source, check=True)
        shutil.copy(target / "release" / "gridbench", root / f"link-{seed}")
    (root / "path").mkdir(exist_ok=True)
    for tool in ["git", "g++", "gcc", "cc", "as", "ld", "sh", "cat", "echo"]:
        (root / "path" / tool).symlink_to(shutil.which(tool) or fail(f"{tool} is missing"))
    (root / "path" / "python3").symlink_to(sys.executable)
    subprocess.run(["gcc", "-O2", "-pthread", "-o", root / "neighbour", SCRIPTS / "neighbour.c"], check=True)


@contextmanager
def machine(root: Path, state: str) -> Iterator[None]:
    neighbour = subprocess.Popen([root / "neighbour", "86400"]) if state == "busy" else None
    try:
        yield
    finally:
        if neighbour:
            neighbour.kill()
            neighbour.wait()


def run(root: Path, name: str, binary: Path, *words: str | Path) -> Verdict:
    """The verdict of a run, with the seconds that it took."""
    out, kept = root / "runs" / name, root / "runs" / f"{name}.json"
    if not kept.exists():
        shutil.rmtree(out, ignore_errors=True)
        variables = {**os.environ, "PATH": str(root / "path"), "XDG_CACHE_HOME": str(out) + "-cache"}
        command = [binary, "run", *words, "--format", "json", "--out", out]
        started = time.monotonic()
        ended = subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True)
        if ended.returncode not in (0, REGRESSION):
            fail(f"{command} exited {ended.returncode}:\n{ended.stderr}")
        kept.write_text(json.dumps(json.loads(ended.stdout) | {"seconds": time.monotonic() - started}))
    verdict: Verdict = json.loads(kept.read_text())
    return verdict


def show(what: str, met: bool) -> bool:
    print(what + ("" if met else "  MISSED"), flush=True)
    return met


def show_count(what: str, results: list[bool], share: float) -> bool:
    return show(f"{what}: {sum(results)} of {len(results)}", sum(results) >= share * len(results))


def large_boards(root: Path) -> list[dict[str, str]]:
    """The timings of n = 1000 that can be slowed alone, since no other has their `work`."""
    survey = root / "runs" / "survey"
    if not survey.exists():
        words = ["run", "--puzzle", "bomberman", "--filter=-n1000-", "--rounds", "1"]
        subprocess.run([root / "link-0", *words, "--out", survey], check=True, capture_output=True)
    with open(survey / "summary.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["median_ns"]]
    works = [(row["solver"], row["work"]) for row in rows]
    return [row for row in rows if works.count((row["solver"], row["work"])) == 1]


def suite(root: Path, state: str, runs: int) -> list[bool]:
    boards = random.Random(state).sample(large_boards(root), runs)
    caught, clean, unsettled, seconds = [], [], [], []
    for at, row in enumerate(boards):
        old, new = random.Random(f"{state} {at}").sample(range(LINKS), 2)
        slowed = root / f"link-{new}_{row['solver']}_{row['work']}"
        if not slowed.exists():
            slowed.hardlink_to(root / f"link-{new}")
        verdict = run(root, f"suite-{state}-{at}", slowed, "--baseline", root / f"link-{old}")
        planted = (row["solver"], row["case"])
        caught.append(planted in failures(verdict))
        clean.append(failures(verdict) <= {planted})
        unsettled.append(statistics.mean(one["verdict"] == "unsettled" for one in verdict["cases"]))
        seconds.append(verdict["seconds"])
    return [
        show_count(f"{state}: runs without a false alarm", clean, 1),
        show_count(f"{state}: runs that name the case with 8% more time", caught, 0.9),
        show(f"{state}: unsettled {min(unsettled):.0%} to {max(unsettled):.0%}", max(unsettled) <= 0.15),
        show(f"{state}: {min(seconds):.0f} to {max(seconds):.0f} s", max(seconds) <= 120),
    ]


def edit_and_run(root: Path, name: str, trial: Trial, at: int) -> bool:
    folder, number = root / "repositories" / name, at % 10 + 1
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tests").mkdir(parents=True)
    for case in range(1, 11):
        for ending in ["in", "ans"]:
            (folder / "tests" / f"case{case}.{ending}").write_text(f"{case}\n")
    solver = f'solvers = [{{ name = "mine", command = "{trial.file}" }}]'
    (folder / "bench.toml").write_text(f'{solver}\ncases = [{{ inputs = ["tests"] }}]\n')
    text, mark = (PYTHON, "# EDIT") if trial.file.endswith(".py") else (CPP, "// EDIT")
    (folder / trial.file).write_text(text.replace(mark, trial.old))
    git = ["git", "-c", "user.name=me", "-c", "user.email=me@localhost"]
    for words in [["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]]:
        subprocess.run(git + words, cwd=folder, check=True)
    # Every edit also moves the code, each time differently.
    text = text.replace("// UNRELATED", "\n".join(UNRELATED.replace("unrelated", f"f{n}") % n for n in range(at + 1)))
    (folder / trial.file).write_text(text.replace(mark, trial.new.replace("{case}", str(number))))
    verdict = run(root, name, root / "link-0", folder / "bench.toml", "--against", "HEAD")
    return trial.is_right(verdict, f"case{number}") and verdict["seconds"] <= 60


def programs(root: Path, state: str, runs: int, trials: list[Trial]) -> list[bool]:
    met = []
    for trial in trials:
        results = [edit_and_run(root, f"{trial.name}-{state}-{at}", trial, at) for at in range(runs)]
        share = 1 if trial.is_right is passes else 0.9
        met.append(show_count(f"{state}: {trial.name}, right within 60 s", results, share))
    return met


def main() -> int:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parts = ["build", "suite", *(trial.name for trial in TRIALS)]
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--machine", choices=["quiet", "busy"], action="append")
    parser.add_argument("--runs", type=int, default=10, help="of each kind")
    options = parser.parse_args()
    root, only = options.dir.resolve(), options.only or parts
    root.mkdir(parents=True, exist_ok=True)
    build(root)
    met: list[bool] = []
    for state in options.machine or ["quiet", "busy"]:
        with machine(root, state):
            met += suite(root, state, options.runs) if "suite" in only else []
            met += programs(root, state, options.runs, [it for it in TRIALS if it.name in only])
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
