#!/usr/bin/env python3
"""Measures how often the gate is right, on real runs of a solver whose slowdown is known.

One aligned build of HEAD is made, in which `segments` reads from the binary's file name how much
slower to be. Copies under different names are then the old and the new build, so nothing else
differs between them. Finished runs are kept in DIR, and a second call goes on from there.

Exit: 0 if every target is met, 1 if one is missed, 2 on an error, 4 if runs remain to be made.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

SCRIPTS = Path(__file__).resolve().parent
SUITE = SCRIPTS / "validation.toml"
ALIGNED = "-C llvm-args=-align-all-functions=6 -C llvm-args=-align-loops=64"
REGRESSION = 3

# `gridbench_5_160` is 5% slower at n = 160; a size of 0 means at every size.
SLOWDOWN = """{
    static ORDER: std::sync::LazyLock<Vec<f64>> = std::sync::LazyLock::new(|| {
        let name = std::env::current_exe().unwrap().file_name().unwrap().to_owned();
        name.to_str().unwrap().split('_').skip(1).map(|part| part.parse().unwrap()).collect()
    });
    if ORDER[1] == 0.0 || ORDER[1] == board.size() as f64 { ORDER[0] / 100.0 } else { 0.0 }
}"""


@dataclass(frozen=True)
class Trial:
    name: str
    index: int
    percent: float
    size: int = 0

    def folder(self, root: Path) -> Path:
        return root / self.name / f"{self.index:02}"


def fail(message: str) -> NoReturn:
    print(f"validate_gate.py: {message}", file=sys.stderr)
    sys.exit(2)


def paired_trials() -> Iterator[Trial]:
    groups = tomllib.loads(SUITE.read_text())["cases"]
    sizes = [size for group in groups for size in group["sizes"]]
    for index in range(50):
        yield Trial("identical", index, 0)
        yield Trial("five-percent", index, 5, sizes[index % len(sizes)])
        yield Trial("half-percent", index, 0.5)


def stored_trials() -> Iterator[Trial]:
    for index in range(21):
        yield Trial("usual", index, 0)
        if index % 5 == 2:
            yield Trial("doubled", index, 100)


def build(root: Path) -> None:
    source = root / "source"
    shutil.rmtree(source, ignore_errors=True)
    subprocess.run(["git", "clone", "--quiet", SCRIPTS.parent, source], check=True)
    subprocess.run([SCRIPTS / "slow-segments.sh", source, SLOWDOWN], check=True)
    target = Path(os.environ.get("CARGO_TARGET_DIR", root / "target")).resolve()
    command = ["cargo", "build", "--release", "--locked", "--target-dir", str(target)]
    subprocess.run(command, cwd=source, env={**os.environ, "RUSTFLAGS": ALIGNED}, check=True)
    shutil.copy(target / "release" / "gridbench", root / "gridbench")


def binary(root: Path, name: str) -> Path:
    if not (root / name).exists():
        shutil.copy(root / "gridbench", root / name)
    return root / name


def perform(root: Path, trial: Trial, paired: bool) -> None:
    draft = root / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    command: list[str | Path] = [binary(root, f"gridbench_{trial.percent}_{trial.size}"), "run"]
    if paired:
        command += [SUITE, "--baseline", binary(root, "baseline_0_0")]
    ended = subprocess.run([*command, "--out", draft], cwd=root, capture_output=True, text=True)
    if ended.returncode not in (0, REGRESSION):
        fail(f"{trial} exited {ended.returncode}:\n{ended.stdout}{ended.stderr}")
    trial.folder(root).parent.mkdir(exist_ok=True)
    draft.rename(trial.folder(root))


def compare(root: Path, *trials: Trial) -> Any:
    folders = [trial.folder(root) for trial in trials]
    command: list[str | Path] = [root / "gridbench", "compare", *folders, "--format", "json"]
    ended = subprocess.run(command, capture_output=True, text=True)
    if ended.returncode not in (0, REGRESSION):
        fail(f"compare exited {ended.returncode}:\n{ended.stderr}")
    return json.loads(ended.stdout)


def alarms(verdicts: list[Any]) -> int:
    return sum(verdict["status"] != "pass" for verdict in verdicts)


def show(what: str, count: int, total: int, target: range) -> bool:
    print(f"{what}: {count} of {total}" + ("" if count in target else "  MISSED"))
    return count in target


def judge_paired(root: Path) -> list[bool]:
    found: dict[str, list[Any]] = {}
    caught = []
    for trial in paired_trials():
        verdict = compare(root, trial)
        found.setdefault(trial.name, []).append(verdict)
        caught += [
            case
            for case in verdict["cases"]
            if case["verdict"] == "slower" and f"-n{trial.size}-" in case["case"]
        ]
    if caught:
        ratio, pairs = (statistics.median(c[key] for c in caught) for key in ("ratio", "samples"))
        print(f"the median catch measured {ratio:.3f} on {pairs:.0f} pairs")
    return [
        show("alarms with identical builds", alarms(found["identical"]), 50, range(2)),
        show("5% on one case, caught in that case", len(caught), 50, range(45, 51)),
        show("alarms with 0.5% on every case", alarms(found["half-percent"]), 50, range(2)),
    ]


def judge_stored(root: Path) -> list[bool]:
    usual = [trial for trial in stored_trials() if trial.percent == 0]
    doubled = [trial for trial in stored_trials() if trial.percent > 0]
    neighbours = [compare(root, *pair) for pair in itertools.pairwise(usual)]
    every = [compare(root, *pair) for pair in itertools.permutations(usual, 2)]
    slowed = [compare(root, *pair) for pair in itertools.product(usual, doubled)]
    caught = sum(
        total["solver"] == "segments" and total["verdict"] == "slower"
        for verdict in slowed
        for total in verdict["totals"]
    )
    worst = max(total["ratio"] for verdict in every for total in verdict["totals"])
    print(f"the worst geometric mean between two runs of one build is {worst:.3f}")
    return [
        show("alarms between consecutive runs", alarms(neighbours), len(neighbours), range(2)),
        show("alarms between any two runs", alarms(every), len(every), range(len(every) // 20 + 1)),
        show("a doubled solver, caught", caught, len(slowed), range(len(slowed), len(slowed) + 1)),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=["build", "paired", "stored"])
    parser.add_argument("--seconds", type=float, help="start no run after this long")
    options = parser.parse_args()
    root = options.dir.resolve()
    root.mkdir(parents=True, exist_ok=True)
    if not (root / "gridbench").exists():
        build(root)

    started = time.monotonic()
    met: list[bool] = []
    parts = [("paired", paired_trials, judge_paired), ("stored", stored_trials, judge_stored)]
    for part, trials, judge in parts:
        if options.only not in (None, part):
            continue
        waiting = [trial for trial in trials() if not trial.folder(root).exists()]
        for done, trial in enumerate(waiting):
            if options.seconds is not None and time.monotonic() - started > options.seconds:
                print(f"{len(waiting) - done} {part} runs remain")
                return 4
            perform(root, trial, part == "paired")
        met += judge(root)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
