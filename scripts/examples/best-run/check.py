"""usage: check.py INPUT OUTPUT ANSWER. As in testlib: exit 0 right, 1 wrong, 2 malformed, 3 our fault."""

import sys
from pathlib import Path
from typing import NoReturn


def verdict(code: int, comment: str) -> NoReturn:
    print(comment, file=sys.stderr)
    sys.exit(code)


def run_sum(numbers: list[int], path: str, code_if_malformed: int) -> int:
    words = Path(path).read_bytes().split()
    if len(words) != 2 or not all(word.isdigit() and len(word) < 10 for word in words):
        verdict(code_if_malformed, "expected two positions")
    first, last = map(int, words)
    if not 1 <= first <= last <= len(numbers):
        verdict(code_if_malformed, f"{first} to {last} is no run")
    return sum(numbers[first - 1 : last])


given = list(map(int, Path(sys.argv[1]).read_text().split()[1:]))
found, best = run_sum(given, sys.argv[2], 2), run_sum(given, sys.argv[3], 3)
if found != best:
    verdict(1 if found < best else 3, f"the sum is {found}; the reference has {best}")
