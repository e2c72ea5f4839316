#!/usr/bin/env python3
"""Time `gridbench report` on a million rows. Exits 1 over 10 s, 1 GiB or a page of 10 MB."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from synthetic_run import Shape, write_run

SHAPES = {
    "rounds": Shape(cases=500, solvers=8, rounds=250, faults=True),
    "paired": Shape(cases=2500, solvers=4, rounds=50, faults=True, paired=True),
    "cases": Shape(cases=250_000, solvers=4, rounds=1, faults=True),
    "both": Shape(cases=250_000, solvers=2, rounds=1, faults=True, paired=True),
}


def measure(binary: Path, run: Path) -> bool:
    command = [str(binary), "report", str(run), "--out", str(run / "report")]
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    child = os.posix_spawn(binary, command, os.environ, file_actions=silence)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    mebibytes = usage.ru_maxrss / 1024
    megabytes = (run / "report" / "index.html").stat().st_size / 1e6
    print(f"{run.name:8}{seconds:6.2f} s {mebibytes:6.0f} MiB   page {megabytes:.1f} MB")
    return seconds < 10 and mebibytes < 1024 and megabytes < 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/gridbench"))
    parser.add_argument("--keep", type=Path, help="keep the runs here, and reuse them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = [Path(options.keep or scratch, name) for name in SHAPES]
        for run in runs:
            if not (run / "run.json").exists():
                write_run(run, SHAPES[run.name])
        passed = [measure(options.binary, run) for run in runs]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
