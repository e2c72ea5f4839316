#!/usr/bin/env python3
"""Measure the harness itself: the figures of docs/measuring.md and docs/stress.md.

Needs a release build, hyperfine, cc, g++ and rustc, and a machine with nothing else to do.
"""

import argparse
import csv
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import geometric_mean, median

ROOT = Path(__file__).resolve().parent.parent
BOARD = "2\nPK\n..\n"
# Prints a right answer to BOARD after spinning for 10 ms, so that its own time hardly varies.
TEN_MS = """#include <stdio.h>
#include <time.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(void) { for (double end = now() + 0.0095; now() < end;); puts("1 1 1 P"); }
"""
Row = dict[str, str]


class Bench:
    def __init__(self, binary: Path) -> None:
        self.binary = str(binary)
        self.numbers: Iterator[int] = count()
        Path("board.in").write_text(BOARD)

    def start(self, *words: str) -> tuple["subprocess.Popen[bytes]", Path]:
        out = Path(f"out{next(self.numbers)}")
        return subprocess.Popen([self.binary, *words, "--out", str(out)], stdout=subprocess.DEVNULL), out

    def run(self, *words: str) -> tuple[float, list[Row]]:
        """Seconds for the whole command, and its rows."""
        began = time.perf_counter()
        runner, out = self.start("run", *words)
        if runner.wait() > 1:
            raise SystemExit(f"run {' '.join(words)} failed")
        return time.perf_counter() - began, rows_of(out)


def rows_of(out: Path) -> list[Row]:
    with (out / "timings.csv").open() as file:
        return list(csv.DictReader(file))


def medians(rows: list[Row], column: str) -> dict[tuple[str, str], float]:
    samples: dict[tuple[str, str], list[int]] = {}
    for row in rows:
        samples.setdefault((row["case"], row["solver"]), []).append(int(row[column]))
    return {key: median(values) for key, values in samples.items()}


def recipe(text: str) -> str:
    Path("recipe.toml").write_text(f"time-limit = '60s'\nmemory-limit = '4GiB'\n[[cases]]\npuzzle = 'bomberman'\n{text}")
    return "recipe.toml"


def status_mib(pid: int, field: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith(field)), 0)


def watch_peak(runner: "subprocess.Popen[bytes]", until: Callable[[], bool] = lambda: False) -> float:
    """The runner's own peak in MiB, without its children's."""
    peak = 0.0
    while runner.poll() is None and not until():
        peak = max(peak, status_mib(runner.pid, "VmHWM"))
        time.sleep(0.002)
    return peak


def hyperfine(bench: Bench) -> None:
    subprocess.run(["cc", "-O2", "-xc", "-o", "ten", "-"], input=TEN_MS, text=True, check=True)
    ours, theirs = [], []
    for _ in range(10):
        _, rows = bench.run("--input", "board.in", "--external", "ten=./ten", "--rounds", "50", "--jobs", "1")
        ours += [int(row["wall_ns"]) / 1e6 for row in rows]
        subprocess.run(["hyperfine", "-N", "--runs", "50", "--export-json", "h.json", "./ten"], capture_output=True, check=True)
        theirs += [seconds * 1e3 for seconds in json.loads(Path("h.json").read_text())["results"][0]["times"]]
    print(f"median {median(ours):.3f} ms, hyperfine {median(theirs):.3f} ms: {median(ours) / median(theirs) - 1:+.1%}")
    seconds, rows = bench.run("--input", "board.in", "--external", "ten=./ten", "--rounds", "500", "--jobs", "1")
    spare = seconds * 1e3 - sum(int(row["wall_ns"]) for row in rows) / 1e6
    print(f"all else, the report included: {spare / len(rows):.2f} ms an execution")


def overhead(bench: Bench) -> None:
    """Whole commands, so checking, storing and the report are included."""
    for cases, rounds in ((1, 2000), (400, 5)):
        texts = json.dumps([str(number) for number in range(cases)])
        Path("echo.toml").write_text(f"[task]\nname = 'any'\nreference = '/bin/echo 1'\n[[cases]]\ntexts = {texts}\n")
        ours, theirs = [], []
        for _ in range(7):
            ours.append(bench.run("echo.toml", "--external", "echo=/bin/echo 1", "--rounds", str(rounds), "--jobs", "1")[0])
            began = time.perf_counter()
            subprocess.run(["hyperfine", "-N", "--runs", "2000", "/bin/echo 1"], capture_output=True, check=True)
            theirs.append(time.perf_counter() - began)
        ratios = [a / b for a, b in zip(ours, theirs)]
        print(f"{cases} x {rounds} executions: {median(ours):.2f} s, hyperfine {median(theirs):.2f} s: ", end="")
        print(f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")


def limit(bench: Bench) -> None:
    """The solver notes the time until it is killed, so its last note shows how long it lived."""
    Path("clock.sh").write_text("trap '' TERM; while :; do echo $EPOCHREALTIME; done > clock")
    lived = []
    for _ in range(20):
        bench.run("--input", "board.in", "--external", "clock=bash clock.sh", "--rounds", "1", "--time-limit", "200ms")
        notes = Path("clock").read_text().split()
        lived.append((float(notes[-2]) - float(notes[0])) * 1e3)
    print(f"under a limit of 200 ms, a spinning solver lived {median(lived):.1f} ms, at most {max(lived):.1f} ms")
    _, hogs = bench.run("--input", "board.in", "--external", "hog=tail /dev/zero", "--rounds", "20", "--memory-limit", "256MiB")
    print(f"under a limit of 256 MiB, a hog reached at most {max(int(row['peak_rss_bytes']) for row in hogs) / 2**20:.0f} MiB")


def own_memory(bench: Bench) -> None:
    """Inputs that come down pipes stay in the runner, which is how it is made to hold 1 GiB."""
    Path("task.toml").write_text("[task]\nname = 'any'\n")
    pipes = " ".join(["--input <(head -c 230M /dev/zero)"] * 5)
    line = f"exec {bench.binary} run task.toml {pipes} --external true=/bin/true --rounds 3 --out held"
    held = watch_peak(subprocess.Popen(["bash", "-c", line], stdout=subprocess.DEVNULL))
    peak = max(int(row["peak_rss_bytes"]) for row in rows_of(Path("held")))
    print(f"/bin/true shows {peak / 2**20:.1f} MiB under a runner that holds 1150 MiB (peak {held:.0f} MiB)")


def flat(bench: Bench) -> None:
    for seeds in (50, 500):
        suite = recipe(f"family = 'random'\nsizes = 1000\nseeds = {seeds}\nsolvers = ['fast']")
        runner, out = bench.start("run", suite, "--rounds", "2")
        running = watch_peak(runner, (out / "summary.csv").exists)
        print(f"{seeds} boards of n = 1000: the runner peaks at {running:.1f} MiB, {watch_peak(runner):.1f} MiB with the report")


def growth(bench: Bench) -> None:
    for size in (1000, 3162):
        suite = recipe(f"families = ['random', 'maze', 'serpentine']\nsizes = {size}\nsolvers = ['segments', 'layered', 'fast']")
        began = time.perf_counter()
        runner, out = bench.start("run", suite, "--rounds", "3", "--jobs", "1")
        peak = watch_peak(runner, (out / "summary.csv").exists)
        seconds = time.perf_counter() - began
        runner.wait()
        solver = max(int(row["peak_rss_bytes"]) for row in rows_of(out)) / 2**20
        print(f"n = {size}: {seconds:.2f} s, the runner {peak:.1f} MiB, the largest solver {solver:.0f} MiB")


def jobs(bench: Bench) -> None:
    suite = recipe("families = ['random', 'maze']\nsizes = 1000\nseeds = 8\nsolvers = ['segments', 'layered', 'fast']")
    speedups, shifts = [], []
    for _ in range(5):
        (one, alone), (two, beside) = (bench.run(suite, "--rounds", "3", "--jobs", jobs) for jobs in "12")
        before, after = medians(alone, "wall_ns"), medians(beside, "wall_ns")
        speedups.append(one / two)
        shifts.append(geometric_mean(after[key] / before[key] for key in before) - 1)
    print(f"two jobs: {median(speedups):.2f}x as fast ({min(speedups):.2f} to {max(speedups):.2f})")
    print(f"their timings: {median(shifts):+.1%} ({min(shifts):+.1%} to {max(shifts):+.1%})")


def stress_rate(bench: Bench) -> None:
    subprocess.run(["g++", "-O2", "-o", "baseline", ROOT / "scripts/yardstick/baseline.cpp"], check=True)
    for options in (["--max-size", "20", "--budget", "5s"], []):
        subprocess.run([bench.binary, "stress", "bomberman", "--external", "baseline=./baseline", *options], check=True)


def stress_finds(bench: Bench) -> None:
    for puzzle in ("bomberman", "boggle"):
        subprocess.run(["rustc", "-O", "--edition=2024", ROOT / f"tests/solvers/{puzzle}.rs"], check=True)
        for mistake in subprocess.check_output([f"./{puzzle}", "--list"], text=True).split():
            times, sizes = [], []
            for seed in range(1, 11):
                began = time.perf_counter()
                hunter, out = bench.start("stress", puzzle, "--external", f"it=./{puzzle} {mistake}", "--seed", str(seed))
                if hunter.wait() == 1:
                    times.append(time.perf_counter() - began)
                    first = (out / "counterexample.in").read_text().split()[0]
                    sizes.append(len(first) if puzzle == "boggle" else int(first))
            slowest, largest = max(times, default=math.nan), max(sizes, default=0)
            print(f"{puzzle:10}{mistake:18}{len(times):3}/10 found, shrunk within {slowest:5.1f} s to size {largest} or less", flush=True)


PARTS = {part.__name__: part for part in (hyperfine, overhead, limit, own_memory, flat, growth, jobs, stress_rate, stress_finds)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/gridbench")
    parser.add_argument("parts", nargs="+", choices=PARTS)
    options = parser.parse_args()
    binary = options.binary.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        bench = Bench(binary)
        for name in options.parts:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
