"""The best run that ends at each position starts just after the lowest prefix sum before it."""

import sys
from itertools import accumulate

numbers = list(map(int, sys.stdin.read().split()[1:]))
lowest, runs = (0, 0), []
for last, total in enumerate(accumulate(numbers), 1):
    runs.append((total - lowest[0], lowest[1] + 1, last))
    lowest = min(lowest, (total, last))
print(*max(runs)[1:])
