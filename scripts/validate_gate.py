#!/usr/bin/env python3
"""Measures how often the gate is right, on real runs of real builds.

Five builds of HEAD are made with a plain `cargo build --release`. They differ only in a function
that never runs. In all of them `segments` reads from the binary's file name whether to be slower.
Builds and finished runs are kept in DIR, and a second call goes on from there.

  build      make the five builds
  unchanged  default runs of two different builds: false alarms, and the cost of a paired run
  caught     5% more work, or 20% more time spent waiting, in one case of a different build
  counts     2% more instructions in one case of forty, on a machine that this script loads
  identical  copies of one build: no change, 5% on one case, and 0.5% on all
  stored     separate default runs of one build, compared with each other

All but `build` and `counts` need an otherwise idle machine.
Exit: 0 if every target is met, 1 if one is missed, 2 on an error.
"""

import argparse
import csv
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

SCRIPTS = Path(__file__).resolve().parent
TWELVE_CASES = str(SCRIPTS / "validation.toml")
FORTY_CASES = f"""rounds = 1
[[cases]]
puzzle = "bomberman"
family = "random"
sizes = {list(range(20, 60))}
solvers = ["segments"]
"""
SEGMENTS = "src/puzzles/bomberman/solvers/segments.rs"
SIGNATURE = "pub fn solve(board: &Board) -> Solution<Answer> {"
# Each build has its unused function in another file.
UNUSED_IN = ["src/lib.rs", SEGMENTS, "src/puzzles/boggle/mod.rs", "src/units.rs", "src/task/mod.rs"]
PAIRS = list(itertools.combinations(range(len(UNUSED_IN)), 2))
REGRESSION = 3

# `gridbench_wait_0.2_777` waits for a fifth of its time on the case whose `work` is 777, or on
# every case if that is 0. `work` itself stays as it was, or it would give the slowdown away.
SLOWDOWN = """
static ORDER: std::sync::LazyLock<(String, f64, u64)> = std::sync::LazyLock::new(|| {
    let name = std::env::current_exe().unwrap().file_name().unwrap().to_owned();
    let parts: Vec<&str> = name.to_str().unwrap().split('_').collect();
    (parts[1].into(), parts[2].parse().unwrap(), parts[3].parse().unwrap())
});

#[inline(never)]
fn extra_work(steps: u64) -> u64 {
    let mix = |state: u64, step: u64| (state ^ step).wrapping_mul(0x9E37_79B9).rotate_left(5);
    let (a, b) = (0..steps).fold((1, 2), |(a, b), step| (mix(a, step), mix(b, step)));
    a ^ b
}

pub fn solve(board: &Board) -> Solution<Answer> {
    let started = std::time::Instant::now();
    let solution = solve_promptly(board);
    let (how, amount, case) = &*ORDER;
    if *case == 0 || *case == solution.work {
        let extra = || started.elapsed().mul_f64(*amount);
        // The kernel adds about this much to every sleep.
        let slack = std::time::Duration::from_micros(55);
        match how.as_str() {
            "work" => _ = std::hint::black_box(extra_work(*amount as u64)),
            "wait" => std::thread::sleep(extra().saturating_sub(slack)),
            "spin" => {
                let due = started.elapsed() + extra();
                while started.elapsed() < due {}
            }
            _ => {}
        }
    }
    solution
}
"""


@dataclass(frozen=True)
class Side:
    build: int
    how: str = "plain"
    amount: float = 0
    work: int = 0


@dataclass(frozen=True)
class Case:
    name: str
    work: int
    cost: float


@dataclass(frozen=True)
class Result:
    folder: Path
    seconds: float
    verdict: Any


def fail(message: str) -> NoReturn:
    print(f"validate_gate.py: {message}", file=sys.stderr)
    sys.exit(2)


def unused_function(index: int) -> str:
    body = "".join(f"std::hint::black_box({line}_u64);" for line in range(7 + 11 * index))
    return f"\nfn never_runs() {{ {body} }}\n#[used]\nstatic NEVER_RUNS: fn() = never_runs;\n"


def build(root: Path) -> None:
    source = root / "source"
    if not source.exists():
        subprocess.run(["git", "clone", "--quiet", SCRIPTS.parent, source], check=True)
    target = Path(os.environ.get("CARGO_TARGET_DIR", root / "target")).resolve()
    for index, file in enumerate(UNUSED_IN):
        if (root / f"build-{index}").exists():
            continue
        subprocess.run(["git", "checkout", "--quiet", "."], cwd=source, check=True)
        solver = (source / SEGMENTS).read_text()
        if SIGNATURE not in solver:
            fail(f"{SEGMENTS} has no line `{SIGNATURE}`")
        renamed = solver.replace("pub fn solve(board", "fn solve_promptly(board")
        (source / SEGMENTS).write_text(renamed + SLOWDOWN)
        with open(source / file, "a") as text:
            text.write(unused_function(index))
        command = ["cargo", "build", "--release", "--locked", "--target-dir", str(target)]
        subprocess.run(command, cwd=source, check=True)
        shutil.copy(target / "release" / "gridbench", root / f"build-{index}")
    if len({path.read_bytes() for path in root.glob("build-*")}) < len(UNUSED_IN):
        fail("two builds are the same: the unused function was dropped")


def binary(root: Path, side: Side) -> str:
    path = root / "sides" / f"{side.build}_{side.how}_{side.amount}_{side.work}"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.hardlink_to(root / f"build-{side.build}")
    return str(path)


def gridbench(root: Path, side: Side, *words: str | Path) -> str:
    """Every call has an empty cache, so it pays for its own counts."""
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "XDG_CACHE_HOME": cache}
        command = [binary(root, side), *words]
        ended = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    if ended.returncode not in (0, REGRESSION):
        fail(f"{command} exited {ended.returncode}:\n{ended.stdout}{ended.stderr}")
    return ended.stdout


def compare(root: Path, *runs: Path) -> Any:
    return json.loads(gridbench(root, Side(0), "compare", *runs, "--format", "json"))


def run(root: Path, name: str, old: Side | None, new: Side, *words: str) -> Result:
    folder = root / "runs" / name
    if not (folder / "seconds").exists():
        shutil.rmtree(folder, ignore_errors=True)
        baseline = ["--baseline", binary(root, old)] if old else []
        started = time.monotonic()
        gridbench(root, new, "run", *words, *baseline, "--out", folder)
        (folder / "seconds").write_text(str(time.monotonic() - started))
    verdict = compare(root, folder) if old else None
    return Result(folder, float((folder / "seconds").read_text()), verdict)


def rows(folder: Path) -> list[dict[str, str]]:
    with open(folder / "timings.csv") as file:
        return list(csv.DictReader(file))


def survey(root: Path, suite: str, metric: str) -> tuple[list[Case], float]:
    """The cases of `segments` in a suite, and what one step of extra work costs."""
    steps = 1_000_000
    words = [suite, "--puzzle", "bomberman", "--solver", "segments", "--metric", metric]
    name = f"survey-{Path(suite).stem}-{metric}"
    slowed = Side(0, "work", steps)
    # Five rounds would put the planted 5% anywhere from 4% to 6%.
    rounds = ["--rounds", "60"] if metric == "wall" else []
    found = run(root, name, Side(1), slowed, *words, *rounds, "--follow-up-budget", "1ms")
    works = {row["case"]: int(row["work"]) for row in rows(found.folder)}
    measured = sorted(found.verdict["cases"], key=lambda case: case["old_ns"])
    alone = [case for case in measured if list(works.values()).count(works[case["case"]]) == 1]
    step = statistics.median(case["new_ns"] - case["old_ns"] for case in measured[:12]) / steps
    return [Case(case["case"], works[case["case"]], case["old_ns"]) for case in alone], step


def failures(verdict: Any) -> set[tuple[str, str]]:
    slower = [case for case in verdict["cases"] if case["verdict"] == "slower"]
    found = slower + [finding for finding in verdict["findings"] if finding["fails"]]
    return {(one["solver"], one["case"]) for one in found}


def alarms(verdicts: list[Any]) -> int:
    return sum(verdict["status"] != "pass" for verdict in verdicts)


def show(what: str, count: int, total: int, met: bool) -> bool:
    print(f"{what}: {count} of {total}" + ("" if met else "  MISSED"), flush=True)
    return met


def show_catches(what: str, trials: list[tuple[Case, Result]]) -> bool:
    hits = sum(("segments", case.name) in failures(result.verdict) for case, result in trials)
    ratios = [
        measured["ratio"]
        for case, result in trials
        for measured in result.verdict["cases"]
        if (measured["solver"], measured["case"]) == ("segments", case.name)
    ]
    what = f"{what} (the median measured {statistics.median(ratios):.3f}), caught in that case"
    return show(what, hits, len(trials), hits >= 0.9 * len(trials))


def without_counts(root: Path, folder: Path) -> Any:
    with tempfile.TemporaryDirectory() as copy:
        shutil.copy(folder / "run.json", copy)
        uncounted = [row | {"instructions": ""} for row in rows(folder)]
        with open(Path(copy) / "timings.csv", "w") as file:
            writer = csv.DictWriter(file, list(uncounted[0]))
            writer.writeheader()
            writer.writerows(uncounted)
        return compare(root, Path(copy))


def unchanged(root: Path, runs: int, _suite: str) -> list[bool]:
    pairs = itertools.islice(itertools.cycle(PAIRS), runs)
    results = [run(root, f"unchanged-{at}", Side(a), Side(b)) for at, (a, b) in enumerate(pairs)]
    verdicts = [result.verdict for result in results]
    moved = [c for verdict in verdicts for c in verdict["cases"] if c["verdict"] == "unsettled"]
    for allowance in sorted({case["placement"] for case in moved}):
        ratios = [case["ratio"] for case in moved if case["placement"] == allowance]
        print(f"{len(ratios)} unsettled cases within {allowance:.0%}, up to {max(ratios):.3f}")
    unpaired = run(root, "usual-0", None, Side(0)).seconds
    longest = max(result.seconds for result in results)
    print(f"an unpaired run took {unpaired:.0f} s, and the longest paired one {longest:.0f} s")
    cheap = sum(result.seconds <= 5 * unpaired for result in results)
    uncounted = alarms([without_counts(root, result.folder) for result in results])
    return [
        show("alarms between different builds", alarms(verdicts), runs, alarms(verdicts) == 0),
        show("alarms in the same runs without their counts", uncounted, runs, uncounted == 0),
        show("paired runs within five times an unpaired one", cheap, runs, cheap == runs),
    ]


def caught(root: Path, runs: int, suite: str) -> list[bool]:
    cases, step = survey(root, suite, "wall")
    cases = [case for case in cases if case.cost > 1e6]
    met = []
    for how, what in [("work", "5% more work"), ("wait", "20% more time spent waiting")]:
        trials = []
        for at in range(runs):
            (old, new), case = PAIRS[at % len(PAIRS)], cases[at * len(cases) // runs]
            amount = round(0.05 * case.cost / step) if how == "work" else 0.2
            slowed, name = Side(new, how, amount, case.work), f"{how}-{Path(suite).stem}-{at}"
            trials.append((case, run(root, name, Side(old), slowed, suite)))
        met.append(show_catches(what, trials))
        blind = [
            ("segments", case.name) in failures(without_counts(root, result.folder))
            for case, result in trials
        ]
        print(f"  in the same runs without their counts: {sum(blind)} of {runs}")
    return met


def counts(root: Path, runs: int, _suite: str) -> list[bool]:
    suite = root / "forty.toml"
    suite.write_text(FORTY_CASES)
    cases, step = survey(root, str(suite), "instructions")
    spin = [sys.executable, "-c", "while True: pass"]
    load = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    alone = named = 0
    try:
        for at in range(runs):
            (old, new), case = PAIRS[at % len(PAIRS)], cases[at * len(cases) // runs]
            slowed = Side(new, "work", round(0.02 * case.cost / step), case.work)
            words = [str(suite), "--metric", "instructions"]
            result = run(root, f"counts-{at}", Side(old), slowed, *words)
            alone += failures(result.verdict) == {("segments", case.name)}
            explained = gridbench(root, Side(0), "explain", result.folder, "--case", case.name)
            named += any("extra_work" in line for line in explained.splitlines()[:10])
    finally:
        for process in load:
            process.kill()
    return [
        show("2% more instructions fail that case and no other", alone, runs, alone == runs),
        show("`explain` has the function in its first ten lines", named, runs, named == runs),
    ]


def identical(root: Path, runs: int, _suite: str) -> list[bool]:
    cases, _ = survey(root, TWELVE_CASES, "wall")
    same, half, trials = [], [], []
    for at in range(runs):
        case = cases[at % len(cases)]
        slowed, slightly = Side(0, "spin", 0.05, case.work), Side(0, "spin", 0.005)
        same.append(run(root, f"same-{at}", Side(0), Side(0), TWELVE_CASES).verdict)
        half.append(run(root, f"half-{at}", Side(0), slightly, TWELVE_CASES).verdict)
        trials.append((case, run(root, f"five-{at}", Side(0), slowed, TWELVE_CASES)))
    return [
        show("alarms with identical builds", alarms(same), runs, alarms(same) <= runs // 50),
        show_catches("5% on one case", trials),
        show("alarms with 0.5% on every case", alarms(half), runs, alarms(half) <= runs // 50),
    ]


def stored(root: Path, runs: int, _suite: str) -> list[bool]:
    usual = [run(root, f"usual-{at}", None, Side(0)).folder for at in range(runs + 1)]
    slow = Side(0, "spin", 1)
    doubled = [run(root, f"doubled-{at}", None, slow).folder for at in range(max(1, runs // 5))]
    every = [compare(root, *pair) for pair in itertools.permutations(usual, 2)]
    slowed = [compare(root, *pair) for pair in itertools.product(usual, doubled)]
    hits = sum(
        total["solver"] == "segments" and total["verdict"] == "slower"
        for verdict in slowed
        for total in verdict["totals"]
    )
    wrong = alarms(every)
    return [
        show("alarms between any two stored runs", wrong, len(every), wrong <= len(every) // 20),
        show("a doubled solver, caught", hits, len(slowed), hits == len(slowed)),
    ]


# Each part with its usual number of runs.
PARTS: dict[str, tuple[Callable[[Path, int, str], list[bool]], int]] = {
    "unchanged": (unchanged, 10),
    "caught": (caught, 10),
    "counts": (counts, 10),
    "identical": (identical, 50),
    "stored": (stored, 10),
}


def main() -> int:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=["build", *PARTS], action="append")
    parser.add_argument("--runs", type=int, help="of each kind, in place of the usual number")
    parser.add_argument("--suite", default=TWELVE_CASES, help="for `caught`, such as quick")
    options = parser.parse_args()
    root = options.dir.resolve()
    root.mkdir(parents=True, exist_ok=True)
    build(root)
    met: list[bool] = []
    for name, (measure, runs) in PARTS.items():
        if options.only is None or name in options.only:
            met += measure(root, options.runs or runs, options.suite)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
