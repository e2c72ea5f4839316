#!/usr/bin/env python3
"""Write made-up runs of any shape, to try the report on. No solver is run."""

import argparse
import csv
import datetime
import hashlib
import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

COLUMNS = (
    "puzzle family case size seed input_sha256 solver build round scope outcome verdict "
    "objective lower_bound wall_ns cpu_ns iterations peak_rss_bytes work note"
).split()
SOLVERS = "segments layered naive bitboard astar frontier tiled lazy".split()
FAMILIES = "random maze spiral serpentine bricks empty percolation snake late-nie arms".split()
AWKWARD = ["<script>", "a&b", "$x$", "żółw", "</title>\"'<!--", "a-very-long-name-" * 8, "W" * 60]
SIZES = [10, 30, 100, 300, 1000]
LIMIT_NS = 2_000_000_000

Row = dict[str, object]


@dataclass
class Shape:
    cases: int = 30
    solvers: int = 3
    rounds: int = 5
    runs: int = 1
    paired: bool = False
    awkward: bool = False
    faults: bool = False
    failed: bool = False


def names(plain: list[str], count: int, awkward: bool) -> list[str]:
    pool = AWKWARD + plain if awkward else plain
    numbered = (f"{plain[index % len(plain)]}-{index}" for index in range(len(pool), count))
    return [*pool[:count], *numbered]


def ending(shape: Shape, case: int, solver: int, size: int, time: float, bounds: bool) -> Row:
    """The columns that say how an execution ended."""
    if shape.failed or time > LIMIT_NS:
        return {"outcome": "timeout"}
    if shape.faults and (case % 23, solver) == (7, 1):
        return {"outcome": "finished", "verdict": "invalid", "note": "step 4 walks into a rock"}
    if shape.faults and (case % 29, solver) == (2, 2):
        return {"outcome": "crash", "note": "killed by SIGSEGV"}
    gap = size // (40 - 4 * (solver % 8)) * (1 + case % 3) // 4 if bounds and size > 100 else 0
    return {
        "outcome": "finished",
        "verdict": "unconfirmed" if gap else "confirmed",
        "objective": size // 2 + gap,
        "lower_bound": size // 2 if bounds else "",
        "wall_ns": round(time),
    }


def executions(shape: Shape, night: int) -> Iterator[Row]:
    """Every third family is Boggle. The first solver slows down in the second half of the runs."""
    noise = random.Random(night)
    solvers = names(SOLVERS, shape.solvers, shape.awkward)
    families = names(FAMILIES, min(math.ceil(shape.cases / len(SIZES)), 50), shape.awkward)
    for case in range(shape.cases):
        seed, kind = divmod(case // len(SIZES), len(families))
        size = SIZES[case % len(SIZES)]
        name = f"{families[kind]}-n{size}-s{seed}"
        row: Row = {
            "puzzle": "boggle" if kind % 3 == 2 else "bomberman",
            "family": families[kind],
            "case": name,
            "size": size,
            "seed": seed,
            "input_sha256": hashlib.sha256(name.encode()).hexdigest(),
            "scope": "solve",
        }
        for index, solver in enumerate(solvers):
            usual = (3 + (index * 5 + kind * 3) % 7 * index) * size ** (3.2 if index == 2 else 2)
            for build in ["baseline", "current"] if shape.paired else ["current"]:
                late = 2 * night >= shape.runs or (shape.paired and kind == 1)
                slowdown = 1.4 if index == 0 and build == "current" and late else 1
                memory = 2_500_000 + size * size * (4 + 9 * index)
                row |= {"solver": solver, "build": build, "peak_rss_bytes": memory}
                for number in range(shape.rounds):
                    time = (900 + usual) * slowdown * noise.lognormvariate(0, 0.01 + 0.004 * index)
                    end = ending(shape, case, index, size, time, kind % 3 == 2)
                    yield row | end | {"round": number}


def write_run(folder: Path, shape: Shape, night: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "timings.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(executions(shape, night))
    started = f"{datetime.date(2026, 1, 1) + datetime.timedelta(days=night)}T02:00:00Z"
    rows = shape.cases * shape.solvers * shape.rounds * (1 + shape.paired)
    suite = {"name": "synthetic", "sha256": "", "seed": 0, "executions": rows}
    info = {
        "format": 1,
        "version": "0",
        "commit": hashlib.sha1(started.encode()).hexdigest(),
        "compiler": "none",
        "binary_sha256": "",
        "host": "nowhere",
        "cpu": "none",
        "cores": 1,
        "os": "none",
        "jobs": 1,
        "pinned": False,
        "limits": {"time_ns": LIMIT_NS, "memory_bytes": 1 << 29},
        "suite": suite | {"rounds": shape.rounds, "cases": shape.cases},
        "solvers": [],
        "started": started,
        "finished": started,
        "complete": True,
        "shards": [],
    }
    (folder / "run.json").write_text(json.dumps(info))


def write_runs(out: Path, shape: Shape) -> list[Path]:
    folders = [out / f"night-{night:03}" for night in range(shape.runs)]
    for night, folder in enumerate(folders):
        write_run(folder, shape, night)
    return folders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="gets a folder for each run")
    for option, default in vars(Shape()).items():
        if isinstance(default, bool):
            parser.add_argument(f"--{option}", action="store_true")
        else:
            parser.add_argument(f"--{option}", type=int, default=default)
    options = vars(parser.parse_args())
    write_runs(options.pop("out"), Shape(**options))


if __name__ == "__main__":
    main()
