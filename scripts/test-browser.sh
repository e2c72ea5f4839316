#!/usr/bin/env bash
# Opens reports in headless Chromium: sorts and filters the table, looks for text that overlaps
# or is cut off, and fails on any console message or network request.
#
# Needs Python 3.11 and Chromium; run as root on Debian, it installs a missing Chromium.
# GRIDBENCH names a binary to test in place of a fresh build; SCREENSHOTS a folder for pictures.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z $(command -v chromium chromium-browser google-chrome) ]]; then
    if [[ $EUID -ne 0 ]] || ! command -v apt-get >/dev/null; then
        echo "test-browser.sh: found no chromium on PATH; please install it" >&2
        exit 2
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
fi

if [[ -z ${GRIDBENCH:-} ]]; then
    cargo build --quiet --locked
    export GRIDBENCH=${CARGO_TARGET_DIR:-target}/debug/gridbench
fi

PYTHONPATH=scripts:tests/browser exec timeout 900 python3 -B -m unittest "$@" test_page
