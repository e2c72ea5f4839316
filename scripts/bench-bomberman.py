#!/usr/bin/env python3
"""Measures `gridbench solve bomberman` against the C++ yardstick, and prints Markdown tables.

Both programs run as whole processes, in random order within each round, under `gridbench run`,
which checks every answer. Exit 1: a target was missed. Needs g++ and a release build.
"""
import argparse
import csv
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
MEAN_SPEEDUP, BOARD_SPEEDUP, MOST_MIB = 20.0, 8.0, 24.0
# What `fast` must keep on the boards that were built against it.
HARD_SPEEDUP = 4.0
MOST_GROWTH = 13.0
SCALED_FAMILIES = ["random", "two-tails", "labyrinth"]


@dataclass(frozen=True)
class Timing:
    family: str
    size: int
    ms: float
    mib: float


# By case, then by solver.
Timings = dict[str, dict[str, Timing]]


@dataclass(frozen=True)
class Bench:
    binary: Path
    scratch: Path
    rounds: int | None

    def run(self, name: str, rounds: int, arguments: list[str]) -> Timings:
        out = self.scratch / f"run-{name}"
        command = [str(self.binary), "run", *arguments, "--puzzle", "bomberman", "--jobs", "1"]
        command += ["--rounds", str(self.rounds or rounds), "--time-limit", "60s", "--out", str(out)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        timings: Timings = defaultdict(dict)
        with open(out / "summary.csv", newline="") as summary:
            for row in csv.DictReader(summary):
                if row["verdict"] != "confirmed":
                    sys.exit(f"{row['solver']} on {row['case']}: {row['outcome']} {row['note']}")
                ms, mib = int(row["median_ns"]) / 1e6, int(row["peak_rss_bytes"]) / 2**20
                timing = Timing(row["family"], int(row["size"]), ms, mib)
                timings[row["case"]][row["solver"]] = timing
        return timings

    def rivals(self) -> list[str]:
        baseline = self.scratch / "baseline"
        subprocess.run(["g++", "-O2", "-o", baseline, HERE / "yardstick/baseline.cpp"], check=True)
        ours = shlex.join([str(self.binary), "solve", "bomberman"])
        return ["--external", f"ours={ours}", "--external", f"baseline={shlex.quote(str(baseline))}"]

    def race(self, rounds: int, script: str, *arguments: str) -> Timings:
        """Times the rivals on the boards that a script writes, and prints the table."""
        boards = self.scratch / "boards"
        subprocess.run([sys.executable, "-B", HERE / "yardstick" / script, boards, *arguments], check=True)
        timings = self.run("race", rounds, ["--input", str(boards), *self.rivals()])
        comparison(timings, "board")
        return timings

    def recipe(self, *keys: str) -> str:
        path = self.scratch / "recipe.toml"
        path.write_text("\n".join(["[[cases]]", 'puzzle = "bomberman"', *keys, ""]))
        return str(path)


def table(*rows: list[str]) -> None:
    for row in [rows[0], ["---"] + ["---:"] * (len(rows[0]) - 1), *rows[1:]]:
        print("|", " | ".join(row), "|")
    print()


def speedup(pair: dict[str, Timing]) -> float:
    return pair["baseline"].ms / pair["ours"].ms


def comparison(pairs: dict[str, dict[str, Timing]], heading: str) -> None:
    """A row for each pair, and their geometric means."""
    times = {name: (pair["baseline"].ms, pair["ours"].ms) for name, pair in pairs.items()}
    theirs, ours = map(geometric_mean, zip(*times.values()))
    times["geometric mean"] = (theirs, ours)
    memory = {name: f"{pair['ours'].mib:.1f}" for name, pair in pairs.items()}
    table(
        [heading, "baseline, ms", "gridbench, ms", "speed-up", "gridbench, MiB"],
        *([name, f"{old:.0f}", f"{new:.1f}", f"{old / new:.1f}×", memory.get(name, "")]
          for name, (old, new) in times.items()),
    )


def misses(timings: Timings, least: float) -> list[str]:
    return [
        f"{case}: {speedup(pair):.1f}× in {pair['ours'].mib:.1f} MiB; "
        f"expected {least}× in {MOST_MIB} MiB"
        for case, pair in timings.items()
        if speedup(pair) < least or pair["ours"].mib > MOST_MIB
    ]


def mean_misses(timings: Timings) -> list[str]:
    mean = geometric_mean(map(speedup, timings.values()))
    return [f"geometric mean: {mean:.1f}×; expected {MEAN_SPEEDUP}×"] if mean < MEAN_SPEEDUP else []


def yardstick(bench: Bench) -> list[str]:
    """The ten boards of yardstick/boards.py."""
    timings = bench.race(15, "boards.py")
    return mean_misses(timings) + misses(timings, BOARD_SPEEDUP)


def large(bench: Bench) -> list[str]:
    """The same boards with ten times the cells."""
    return mean_misses(bench.race(3, "boards.py", "3162"))


def hard(bench: Bench) -> list[str]:
    """The boards of yardstick/hard.py."""
    return misses(bench.race(15, "hard.py"), HARD_SPEEDUP)


def families(bench: Bench) -> list[str]:
    """Every family at n = 1000, each shown in the symmetry where the speed-up is least."""
    recipe = bench.recipe("sizes = [1000]", 'symmetries = "all"')
    timings = bench.run("families", 3, [recipe, *bench.rivals()])
    worst: Timings = {}
    for pair in sorted(timings.values(), key=speedup):
        worst.setdefault(pair["ours"].family, pair)
    comparison(worst, "family")
    return misses(timings, BOARD_SPEEDUP)


def scaling(bench: Bench) -> list[str]:
    """The linear solvers, around the solve alone, at n = 1000 and with ten times the cells."""
    solvers = {"fast": 15, "segments": 3, "layered": 3}
    recipe = bench.recipe(f"families = {SCALED_FAMILIES}", "sizes = [1000, 3162]")
    found: dict[tuple[str, str, int], Timing] = {}
    # One at a time. In turns, a solver would rest for seconds at the larger size alone, and the
    # host of a virtual machine may take idle memory back in that time.
    for solver, rounds in solvers.items():
        for case in bench.run(solver, rounds, [recipe, "--solver", solver]).values():
            found[solver, case[solver].family, case[solver].size] = case[solver]
    rows = [["solver, family", "ms at 1000", "at 3162", "growth", "MiB at 1000", "at 3162", "growth"]]
    for solver in solvers:
        for family in SCALED_FAMILIES:
            small, large = found[solver, family, 1000], found[solver, family, 3162]
            row = [f"`{solver}`, {family}"]
            for before, after in (small.ms, large.ms), (small.mib, large.mib):
                row += [f"{before:.1f}", f"{after:.0f}", f"{after / before:.1f}×"]
            rows.append(row)
    table(*rows)
    growths = {family: found["fast", family, 3162].ms / found["fast", family, 1000].ms
               for family in SCALED_FAMILIES}
    return [f"`fast` on {family}: {growth:.1f}× the time; expected at most {MOST_GROWTH}×"
            for family, growth in growths.items() if growth > MOST_GROWTH]


PARTS = {part.__name__: part for part in (yardstick, large, hard, families, scaling)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS, nargs="?", default="yardstick",
                        help=" ".join(f"{name}: {part.__doc__}" for name, part in PARTS.items()))
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/gridbench")
    parser.add_argument("--rounds", type=int, help="default: 15 for yardstick, hard and the scaling of `fast`, else 3")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.binary.resolve(), Path(scratch), arguments.rounds)
        try:
            missed = PARTS[arguments.part](bench)
        except (OSError, subprocess.CalledProcessError) as error:
            print(error, file=sys.stderr)
            sys.exit(2)
    if missed:
        sys.exit("\n".join(missed))


if __name__ == "__main__":
    main()
