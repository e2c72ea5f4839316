#!/usr/bin/env python3
"""Prints what SciPy makes of some samples; the tests of src/stats must agree.

Needs SciPy 1.15 or later:  scripts/scipy_reference.py > src/stats/scipy.jsonl
"""

import importlib
import json
import random
from typing import Any

stats: Any = importlib.import_module("scipy.stats")  # It ships no types.


def samples() -> list[list[float]]:
    rng = random.Random(1)
    tiny: list[list[float]] = [[2], [1, 2], [-1, 3], [1, 2, 3], [1, 2, 3, 4, 5], [1, 2, 3, 4, 5, 6]]
    tied: list[list[float]] = [[1, 1, 1, 1], [-1, 1], [0, 0, 2, 2, -2, 5], [3, -3, 3, 3, 0, 1, 1, 7]]
    tied += [[rng.randint(-3, 6) for _ in range(n)] for n in (9, 13, 80, 200)]
    heavy = [
        [round(shift + rng.gauss(0, 1) / rng.uniform(0.1, 1), 6) for _ in range(n)]
        for n, shift in ((4, 0), (7, 1), (10, 0), (16, 3), (32, 4), (50, 1), (51, 1), (128, 2))
    ]
    return tiny + tied + heavy


def describe(sample: list[float], other: list[float]) -> dict[str, object]:
    found: dict[str, object] = {
        "sample": sample,
        "other": other,
        "median": stats.quantile(sample, 0.5),
    }
    if len(sample) >= 6:
        found["median_interval"] = list(stats.quantile_test(sample).confidence_interval(0.95))
    if len(set(sample)) >= 2:
        line = stats.linregress(range(len(sample)), sample)
        found["line"] = [line.slope, line.intercept]
        yuen = stats.ttest_ind(sample, other, equal_var=False, trim=0.125)
        found["yuen"] = [yuen.pvalue, *yuen.confidence_interval(0.95)]
    return found


def main() -> None:
    for sample in samples():
        print(json.dumps(describe(sample, [0.5, -1.25, 9, 0.25, 1, -0.5, 2, 0]), default=float))


if __name__ == "__main__":
    main()
