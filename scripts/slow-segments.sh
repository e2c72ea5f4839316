#!/usr/bin/env bash
# Makes `segments` slower in a scratch copy of the source, to test the gate with.
#
# usage: slow-segments.sh SOURCE_FOLDER FRACTION
# FRACTION is a Rust expression that may look at `board`. Each solve then spins for that fraction
# of its own time, so the true slowdown is known exactly and the machine's noise is kept.
set -euo pipefail

file=${1:?the folder of a scratch copy}/src/puzzles/bomberman/solvers/segments.rs
signature='pub fn solve(board: &Board) -> Solution<Answer> {'
if ! grep -qxF "$signature" "$file"; then
    echo "slow-segments.sh: $file has no line \`$signature\`" >&2
    exit 2
fi
sed -i 's/^pub fn solve(/fn solve_promptly(/' "$file"
cat >>"$file" <<END

$signature
    let fraction: f64 = ${2:?a fraction};
    let started = std::time::Instant::now();
    let solution = solve_promptly(board);
    let due = started.elapsed().mul_f64(1.0 + fraction);
    while started.elapsed() < due {}
    solution
}
END
