#!/usr/bin/env python3
"""Measure `run --against`, `bisect` and `nightly` on a C++ and on a Cargo repository.

Each has ten commits that all change the program. One does not build, and one gives a single case
20% more work. The others only add code that never runs, and so move the code that does.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMITS = 10
BROKEN = 4
GUILTY = 7
SLOWED_SIZE = 300_000

RECIPE = """\
cases = [{{ sizes = [100000, 200000, 300000, 400000] }}]
solvers = [{{ name = "walk", build = "{build}", command = "{command}" }}]
[task]
name = "walk"
generator = "echo {{size}}"
reference = "python3 reference.py"
"""

# The task: sum a xorshift sequence over n blocks of 20 steps.
REFERENCE = """\
import pathlib
n = int(input())
known = pathlib.Path(f"answer-{n}.txt")
if not known.exists():
    x, total = 1, 0
    for _ in range(20 * n):
        x ^= x << 13 & 0xFFFFFFFF; x ^= x >> 17; x ^= x << 5 & 0xFFFFFFFF
        total += x
    known.write_text(str(total))
print(known.read_text())
"""

CPP = """\
#include <cstdio>
{unused}
__attribute__((noinline)) unsigned long walk(long blocks) {{
    unsigned x = 1;
    unsigned long total = 0;
    for (long i = 0; i < 20 * blocks; i++) {{ x ^= x << 13; x ^= x >> 17; x ^= x << 5; total += x; }}
    return total;
}}
int main(int count, char**) {{
    long n;
    if (scanf("%ld", &n) != 1) return 1;
    {calls}
    if (n == {slowed}) {{ volatile unsigned long wasted = walk(n / 5); }}
    printf("%lu\\n", walk(n));
}}
"""

RUST = """\
{unused}
#[inline(never)]
fn walk(blocks: u64) -> u64 {{
    let (mut x, mut total) = (1u32, 0);
    for _ in 0..20 * blocks {{ x ^= x << 13; x ^= x >> 17; x ^= x << 5; total += u64::from(x); }}
    total
}}
fn main() {{
    let n: u64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    let count = std::env::args().count() as u64;
    {calls}
    if n == {slowed} {{ std::hint::black_box(walk(n / 5)); }}
    println!("{{}}", walk(n));
}}
"""


@dataclass
class Language:
    source_file: str
    source: str
    unused: str
    call: str
    build: str
    command: str


LANGUAGES = {
    "cpp": Language(
        "walk.cpp", CPP,
        '__attribute__((noinline)) void unused{0}(int k) {{ for (int i = 0; i < k; i++) printf("%d {0}", i); }}\n',
        "if (count > 9) unused{0}(count);",
        "g++ -O2 -o walk walk.cpp", "./walk",
    ),
    "cargo": Language(
        "src/main.rs", RUST,
        '#[inline(never)] fn unused{0}(k: u64) {{ for i in 0..k {{ println!("{{i}} {0}"); }} }}\n',
        "if count > 9 {{ unused{0}(count); }}",
        "cargo build --quiet --release --offline --target-dir target", "target/release/walk",
    ),
}  # fmt: skip


class Project:
    def __init__(self, binary: Path, language: Language, scratch: Path) -> None:
        self.binary, self.scratch, self.root = binary, scratch, scratch / "repository"
        (self.root / "src").mkdir(parents=True)
        self.git("init", "--quiet")
        (self.root / ".gitignore").write_text("walk\ntarget\nCargo.lock\nanswer-*\n")
        (self.root / "Cargo.toml").write_text('[package]\nname = "walk"\nedition = "2021"\n')
        (self.root / "reference.py").write_text(REFERENCE)
        (self.root / "bench.toml").write_text(RECIPE.format(build=language.build, command=language.command))
        for size in range(100_000, 500_000, 100_000):
            subprocess.run([sys.executable, "reference.py"], input=str(size), cwd=self.root, text=True,
                           stdout=subprocess.DEVNULL, check=True)  # fmt: skip
        self.hashes = [self.commit(language, number) for number in range(COMMITS)]

    def git(self, *arguments: str) -> str:
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.root, text=True).strip()

    def commit(self, language: Language, number: int) -> str:
        source = language.source.format(
            unused="".join(language.unused.format(k) for k in range(number)),
            calls="".join(language.call.format(k) for k in range(number)),
            slowed=SLOWED_SIZE if number >= GUILTY else 7,
        )
        (self.root / language.source_file).write_text(source + ("no code" if number == BROKEN else ""))
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", f"Commit {number}")
        return self.git("rev-parse", "HEAD")

    def gridbench(self, at: int, *arguments: str) -> subprocess.CompletedProcess[str]:
        self.git("checkout", "--quiet", self.hashes[at])
        return subprocess.run([self.binary, *arguments], cwd=self.root, text=True, capture_output=True)


def unrelated_commits_pass(project: Project) -> bool:
    building = [number for number in range(COMMITS) if number != BROKEN]
    pairs = [(old, new) for old, new in zip(building, building[1:]) if new != GUILTY]
    codes = []
    for old, new in pairs:
        out = str(project.scratch / f"against-{new}")
        codes.append(project.gridbench(new, "run", "bench.toml", "--against", project.hashes[old], "--out", out).returncode)
    print(f"  unrelated commits: {codes.count(0)} of {len(codes)} pass")
    return not any(codes)


def bisect_finds_the_commit(project: Project, tries: int) -> bool:
    found, seconds = 0, []
    for _ in range(tries):
        start = time.monotonic()
        arguments = ["bisect", "bench.toml", f"{project.hashes[0]}..HEAD", "--format", "json"]
        ended = project.gridbench(COMMITS - 1, *arguments)
        seconds.append(time.monotonic() - start)
        if ended.returncode == 3 and json.loads(ended.stdout)["culprit"] == project.hashes[GUILTY]:
            found += 1
        else:
            print(ended.stdout, ended.stderr)
    print(f"  bisect: the guilty commit in {found} of {tries} tries, in {min(seconds):.0f} to {max(seconds):.0f} s")
    return found == tries


def nights_exit_as_they_should(project: Project) -> bool:
    nightly = ["nightly", "bench.toml", "--store", str(project.scratch / "store")]
    nights = [project.gridbench(at, *nightly) for at in (0, BROKEN - 1, COMMITS - 1)]
    project.gridbench(COMMITS - 1, *nightly, "--accept")
    nights.append(project.gridbench(COMMITS - 1, *nightly))
    codes, named = [night.returncode for night in nights], project.hashes[GUILTY] in nights[2].stdout
    print(f"  nights exit {codes}; the third {'names' if named else 'does not name'} the guilty commit")
    return codes == [0, 0, 3, 0] and named


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/gridbench")
    parser.add_argument("--tries", type=int, default=10)
    parser.add_argument("--language", choices=LANGUAGES, action="append")
    options = parser.parse_args()
    results = []
    for name in options.language or LANGUAGES:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            project = Project(options.binary.resolve(), LANGUAGES[name], Path(scratch))
            results.append(unrelated_commits_pass(project))
            results.append(bisect_finds_the_commit(project, options.tries))
            results.append(nights_exit_as_they_should(project))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
