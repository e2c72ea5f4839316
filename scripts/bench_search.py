#!/usr/bin/env python3
"""Measure how well `stress` shrinks and `worst` climbs: the figures of docs/stress.md and docs/worst.md.

Needs a release build and g++. A search is interrupted as soon as it has reached its target.
"""

import argparse
import csv
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from planted_bugs import TASKS

SCRIPTS = Path(__file__).resolve().parent
# These were made from what `worst` found, so it is measured against the others.
FOUND_FAMILIES = ("late-trap", "trap-chain", "open-field", "rubble")
BUDGET = "60s"


class Bench:
    def __init__(self, binary: Path, seeds: int) -> None:
        self.binary, self.seeds = str(binary), range(1, seeds + 1)

    def rows(self, *words: str) -> list[dict[str, str]]:
        shutil.rmtree("run", ignore_errors=True)
        subprocess.run([self.binary, "run", *words, "--rounds", "1", "--out", "run"], capture_output=True, check=True)
        with open("run/timings.csv") as file:
            return list(csv.DictReader(file))

    def best_family(self, puzzle: str, solver: str, size: int, seeds: int) -> int:
        """The most work on any family but the found ones."""
        table = f"[[cases]]\npuzzle = '{puzzle}'\nsolvers = ['{solver}']\nsizes = [{size}]\n"
        Path("all.toml").write_text(table)
        subprocess.run([self.binary, "generate", "all.toml", "--out", "all"], capture_output=True, check=True)
        with open("all/manifest.csv") as file:
            families = [row["family"] for row in csv.DictReader(file) if row["family"] not in FOUND_FAMILIES]
        Path("all.toml").write_text(f"{table}families = {families}\nseeds = {seeds}\ntime-limit = '60s'")
        return max(int(row["work"]) for row in self.rows("all.toml"))

    def work(self, puzzle: str, solver: str, text: bytes) -> int:
        job = {"protocol": 1, "puzzle": puzzle, "solver": solver, "threads": 1, "budget_ns": None, "batch_ns": 0}
        report = subprocess.check_output([self.binary, "worker", json.dumps(job)], input=text)
        return int(json.loads(report.splitlines()[0])["work"])

    def search(self, words: list[str], seed: int, work: Callable[[bytes], int], target: float) -> tuple[int, float]:
        """The work on the best input, and the seconds until it was found."""
        record = Path("found/worst.in")
        record.unlink(missing_ok=True)
        options = ["--metric", "work", "--budget", BUDGET, "--time-limit", BUDGET, "--seed", str(seed), "--out", "found"]
        began, text, best, seconds, running = time.perf_counter(), b"", 0, 0.0, True
        with subprocess.Popen([self.binary, "worst", *words, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as search:
            while running and best < target:
                time.sleep(0.1)
                running = search.poll() is None
                if record.exists() and (latest := record.read_bytes()) != text:
                    text, seconds, best = latest, time.perf_counter() - began, work(latest)
            search.send_signal(signal.SIGINT)
        if search.returncode not in (0, 130):
            raise SystemExit(f"worst {shlex.join(words)} exited {search.returncode}")
        return best, seconds

    def climb(self, label: str, words: list[str], work: Callable[[bytes], int], base: int, ratio: float) -> None:
        works, times = zip(*(self.search(words, seed, work, ratio * base) for seed in self.seeds))
        reached = sum(found >= ratio * base for found in works)
        print(
            f"{label}: {ratio}x {base} reached with {reached} of {len(works)} seeds; least {min(works) / base:.2f}x; "
            f"found after {median(times):.1f} s, at most {max(times):.1f} s",
            flush=True,
        )

    def climb_puzzle(self, puzzle: str, solver: str, size: int, ratio: float) -> None:
        base, words = self.best_family(puzzle, solver, size, 20), [puzzle, "--solver", solver, "--size", str(size)]
        self.climb(f"{solver}, size {size}", words, lambda text: self.work(puzzle, solver, text), base, ratio)


def length(text: str) -> int:
    """Numbers and letters."""
    return sum(1 if token.isdigit() else len(token) for token in text.split())


def shrink(bench: Bench) -> None:
    for name, task in TASKS.items():
        assert task.is_valid(task.smallest) and task.solve(task.smallest, True) != task.solve(task.smallest, False)
        program = shlex.join([sys.executable, str(SCRIPTS / "planted_bugs.py"), name])
        words = ["--generator", f"{program} generate {{seed}}", "--reference", f"{program} right", "--external", f"it={program} wrong"]
        for validator in ([], ["--validator", f"{program} validate"]):
            found, times = [], []
            for seed in bench.seeds:
                began = time.perf_counter()
                search = subprocess.run([bench.binary, "stress", *words, *validator, "--seed", str(seed), "--out", "found"], capture_output=True)
                times.append(time.perf_counter() - began)
                if search.returncode == 1:
                    found.append(Path("found/counterexample.in").read_text())
            print(
                f"{name:7}{'with' if validator else 'without':8}a validator: {len(found)} of {len(times)} found, "
                f"{sum(map(task.is_valid, found))} valid, length {max(map(length, found), default=0)} at most "
                f"(the least is {length(task.smallest)}), in {max(times):.1f} s at most",
                flush=True,
            )


def words(bench: Bench) -> None:
    for solver, ratio in (("dp", 30), ("propagate", 4)):
        for size in (15, 18, 20, 25):
            bench.climb_puzzle("boggle", solver, size, ratio)


def board(bench: Bench) -> None:
    bench.climb_puzzle("bomberman", "fast", 1000, 1.3)


def sort(bench: Bench) -> None:
    example = SCRIPTS / "examples/insertion-sort"
    subprocess.run(["g++", "-O2", "-o", "sort", example / "sort.cpp"], check=True)
    words = ["--external", "sort=./sort", "--size", "64"]
    for flag, script in (("--generator", "generate.py"), ("--reference", "reference.py"), ("--validator", "validate.py")):
        words += [flag, shlex.join([sys.executable, str(example / script)])]

    def swaps(text: bytes) -> int:
        return int(subprocess.run("./sort", input=text, capture_output=True, check=True).stderr.split(b"=")[1])

    bench.climb("insertion sort, 64 numbers", words, swaps, 64 * 63 // 2, 0.95)


def suites(bench: Bench) -> None:
    """The 1000-letter words that are slow for `dp`, and those that separate the solvers."""
    for row in bench.rows("quick", "--puzzle", "boggle", "--filter", "n1000", "--solver", "dp"):
        print(f"quick {row['case']:40}{int(row['wall_ns'] or 0) / 1e6:8.1f} ms {row['verdict'] or row['outcome']}")
    for family in ("late-trap-gap0", "late-trap-gap3", "star-rays40", "hidden-board-side9"):
        rows = bench.rows("adversarial", "--filter", f"{family}-n1000")
        proved = sorted(row["solver"] for row in rows if row["verdict"] == "confirmed" and row["lower_bound"] == row["objective"])
        print(f"adversarial {family:20} is proved by {', '.join(proved)}")


PARTS = {part.__name__: part for part in (shrink, words, board, sort, suites)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=SCRIPTS.parent / "target/release/gridbench")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    options = parser.parse_args()
    bench = Bench(options.binary.resolve(), options.seeds)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in options.parts:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
