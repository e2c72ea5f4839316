#!/usr/bin/env bash
# Installs HEAD from a git URL and from the packaged crate, and runs each in an empty folder.
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Sharing the target folder spares two more builds of every dependency.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}

try() {
    mkdir "$scratch/$1-empty"
    cd "$scratch/$1-empty"
    "$scratch/$1/bin/gridbench" run | tail -n 3
    grep -q '^bomberman,.*,1000,.*,confirmed,' results/*/timings.csv
    grep -q '^boggle,.*,1000,.*,confirmed,' results/*/timings.csv
    test -s results/*/report/index.html
}

git clone --quiet "$repository" "$scratch/clone"
cargo install --quiet --locked --git "file://$scratch/clone" --root "$scratch/git"
try git

cd "$scratch/clone"
cargo package --quiet --locked --no-verify --target-dir "$scratch/packaged"
tar -xzf "$scratch"/packaged/package/gridbench-*.crate -C "$scratch"
cargo install --quiet --locked --path "$scratch"/gridbench-*/ --root "$scratch/crate"
try crate
echo '2 passed, 0 failed'
