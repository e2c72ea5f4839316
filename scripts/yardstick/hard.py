#!/usr/bin/env python3
"""Writes the boards on which `fast` leads the baseline least.

Their routes wind too much for the flood and for tiles, and have too many bricks or forks for the
graph of corridors. Most are so regular that the baseline mispredicts few branches.

usage: hard.py DIR
"""
import random
import sys
from collections.abc import Callable
from pathlib import Path

from boards import Grid, maze

SIDE = 1000


def lanes(rng: random.Random, width: int, brick: float) -> Grid:
    """A serpentine of some width."""
    grid = [["."] * SIDE for _ in range(SIDE)]
    for wall, r in enumerate(range(width, SIDE - 1, width + 1)):
        grid[r] = rng.choices("#X", (brick, 1 - brick), k=SIDE)
        grid[r][0 if wall % 2 else -1] = "."
    return grid


def studded(rng: random.Random) -> Grid:
    grid = lanes(rng, 3, 0)
    for r in range(1, SIDE, 4):
        grid[r][2::4] = "#" * (SIDE // 4)
    return grid


def tails(rng: random.Random) -> Grid:
    """A field that both searches come to only after 75 lanes."""
    tail = lanes(rng, 1, 0)[:151]
    field = [rng.choices(".#", (0.82, 0.18), k=SIDE) for _ in range(SIDE - 2 * len(tail))]
    return tail + field + [row[::-1] for row in reversed(tail)]


def halved(grid: Grid) -> Grid:
    """Rock seals P and K into a winding half each."""
    grid[1][1], grid[SIDE // 2 + 1] = "#", ["X"] * SIDE
    return grid


BOARDS: dict[str, Callable[[random.Random], Grid]] = {
    "lanes-1": lambda rng: lanes(rng, 1, 0.03),
    "lanes-2": lambda rng: lanes(rng, 2, 0.03),
    "lanes-4": lambda rng: lanes(rng, 4, 0.03),
    "studded": studded,
    "tails": tails,
    "halved-lanes": lambda rng: halved(lanes(rng, 1, 0.03)),
    "halved-maze": lambda rng: halved(maze(SIDE, rng, 0)),
}

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in BOARDS.items():
        board = make(random.Random(name))
        board[0][0], board[-1][-1] = "P", "K"
        for suffix, rows in ("", map("".join, board)), ("-transposed", map("".join, zip(*board))):
            (folder / f"{name}{suffix}.in").write_text("\n".join([str(SIDE), *rows, ""]))
