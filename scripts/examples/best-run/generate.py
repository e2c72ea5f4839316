"""usage: generate.py SIZE SEED. The same two numbers must give the same input."""

import random
import sys

size, seed = map(int, sys.argv[1:])
rng = random.Random(f"{size} {seed}")
top = rng.choice([-1, 5, 20])
print(size)
print(*(rng.randint(-20, top) for _ in range(size)))
