//! Bomberman: the shortest walk from `P` to `K` after one bomb.
