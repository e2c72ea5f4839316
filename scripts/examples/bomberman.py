#!/usr/bin/env python3
"""An external Bomberman solver: a board on stdin, an answer on stdout.

It tries every bomb, so it is right on every board and in time only on small ones.
"""

import sys
from collections import deque

MOVES = {"L": (0, -1), "P": (0, 1), "G": (-1, 0), "D": (1, 0)}
Cell = tuple[int, int]


def blast(board: dict[Cell, str], bomb: Cell) -> set[Cell]:
    reached = set()
    for down, right in MOVES.values():
        cell = bomb
        while cell in board:
            reached.add(cell)
            cell = (cell[0] + down, cell[1] + right)
    return reached


def walk(free: set[Cell], start: Cell, goal: Cell) -> str | None:
    paths, queue = {start: ""}, deque([start])
    while queue and goal not in paths:
        here = queue.popleft()
        for letter, (down, right) in MOVES.items():
            there = (here[0] + down, here[1] + right)
            if there in free and there not in paths:
                paths[there] = paths[here] + letter
                queue.append(there)
    return paths.get(goal)


def main() -> None:
    rows = sys.stdin.read().split()[1:]
    board = {(r, c): x for r, row in enumerate(rows, 1) for c, x in enumerate(row, 1) if x != "X"}
    where = {x: cell for cell, x in board.items()}
    empty = {cell for cell, x in board.items() if x != "#"}
    walks = ((walk(empty | blast(board, bomb), where["P"], where["K"]), bomb) for bomb in board)
    best = min(((len(path), bomb, path) for path, bomb in walks if path), default=None)
    print(f"{best[0]}\n{best[1][0]} {best[1][1]}\n{best[2]}" if best else "NIE")


if __name__ == "__main__":
    main()
