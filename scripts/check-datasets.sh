#!/usr/bin/env bash
# Generates every embedded suite and holds it against the manifest in datasets/.
# With --update, replaces the manifests instead.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --quiet --release --locked
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for recipe in generators/*.toml; do
    suite=$(basename "$recipe" .toml)
    "${CARGO_TARGET_DIR:-target}/release/gridbench" generate "$suite" --kept "$scratch/none" --out "$scratch/$suite"
    if [[ ${1:-} == --update ]]; then
        install -D -m 644 "$scratch/$suite/manifest.csv" "datasets/$suite/manifest.csv"
    else
        diff "datasets/$suite/manifest.csv" "$scratch/$suite/manifest.csv"
    fi
    rm -r "${scratch:?}/$suite"
done
