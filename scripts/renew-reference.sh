#!/usr/bin/env bash
# Replaces results/reference with a fresh default run, and prints the lines that open the README.
# Run it on a still machine, from a committed tree. GRIDBENCH names a binary to use in place of a
# fresh release build.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z ${GRIDBENCH:-} ]]; then
    cargo build --quiet --release --locked
    GRIDBENCH=${CARGO_TARGET_DIR:-target}/release/gridbench
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$GRIDBENCH" run --kept "$scratch/none" --out "$scratch/reference" >/dev/null
rm -rf results/reference
mv "$scratch/reference" results/reference

echo "For the top of README.md, above results/reference/report/scaling-bomberman.png:"
echo
COLUMNS=120 "$GRIDBENCH" report results/reference
