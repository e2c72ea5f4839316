#!/usr/bin/env python3
"""Holds the steps that `gridbench history` lists against those that Mozilla's tests expect.

usage: mozilla_steps.py GRIDBENCH TREEHERDER_CHECKOUT

The series and their expected steps are read from a checkout of mozilla/treeherder. A listed step is
expected if it lies within five runs of one that the tests name. If asv is installed, its steps of
5% or more are scored too. Last comes the CPU time for a tenth of the longest series and for all.
"""

import importlib
import importlib.util
import json
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

HEADER = (
    "puzzle,family,case,size,seed,input_sha256,solver,build,round,scope,outcome,verdict,"
    "objective,lower_bound,wall_ns,cpu_ns,iterations,peak_rss_bytes,work"
)
NEAR = 5
THRESHOLD = 1.05


def read_series(checkout: Path) -> list[tuple[list[float], list[int]]]:
    """Each series in the order of time, with the places of its expected steps."""
    tests = (checkout / "tests/perfalert/test_analyze.py").read_text()
    graphs = checkout / "tests/sample_data/artifacts/performance/graphs"
    series = []
    for name, expected in re.findall(r'\("(\w+\.json)", (\[[\d, ]*\])\)', tests):
        runs = sorted(json.loads((graphs / name).read_text())["test_runs"], key=lambda run: run[2])
        times = [run[2] for run in runs]
        series.append(([run[3] for run in runs], [times.index(at) for at in json.loads(expected)]))
    return series


def history_steps(binary: str, values: list[float]) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        for at, value in enumerate(values):
            ns = round(value * 1000)
            row = f"t,f,c,1,1,{'a' * 64},s,current,0,process,finished,confirmed,,,{ns},{ns},1,1,"
            Path(folder, f"{at}.csv").write_text(f"{HEADER}\n{row}\n")
        command = [binary, "history", folder, "--format", "json"]
        said = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    return [step["night"] for step in json.loads(said)["totals"][0]["steps"]]


def asv_steps(values: list[float]) -> list[int]:
    # A level is (start, end, value, least value, error).
    levels = importlib.import_module("asv.step_detect").detect_steps(values)
    steps = [(new[0], new[2] / old[2]) for old, new in zip(levels, levels[1:])]
    return [at for at, ratio in steps if max(ratio, 1 / ratio) >= THRESHOLD]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binary, series = sys.argv[1], read_series(Path(sys.argv[2]))
    finders: dict[str, Callable[[list[float]], list[int]]] = {
        "history": lambda values: history_steps(binary, values)
    }
    if importlib.util.find_spec("asv"):
        finders["asv"] = asv_steps
    for name, find in finders.items():
        found = unexpected = 0
        for values, expected in series:
            steps = find(values)
            found += sum(any(abs(at - step) <= NEAR for step in steps) for at in expected)
            unexpected += sum(all(abs(at - step) > NEAR for at in expected) for step in steps)
        total = sum(len(expected) for _, expected in series)
        print(f"{name}: {found} of {total} expected steps, and {unexpected} others")

    longest = max((values for values, _ in series), key=len)
    for values in (longest[: len(longest) // 10], longest):
        before = children_cpu()
        history_steps(binary, values)
        print(f"{len(values)} runs: {children_cpu() - before:.3f} s of CPU time")


if __name__ == "__main__":
    main()
