#!/usr/bin/env bash
# Plays several nights of gridbench itself in a scratch clone of HEAD. It makes several release builds.
set -euo pipefail

repository=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet "$repository" "$scratch/clone"
cd "$scratch/clone"
store=results/nightly
export XDG_CACHE_HOME=$scratch/cache
cargo install --quiet --locked --path . --root "$scratch"

check() {
    "${@:2}" || { cat "$scratch/output" && echo "FAILED: $1" && exit 1; } >&2
    echo "ok: $1"
}

night_exits() {
    local code=0
    "$scratch/bin/gridbench" nightly scripts/validation.toml --store $store "${@:2}" >"$scratch/output" 2>&1 || code=$?
    ((code == $1))
}

accepted_is() {
    [[ $(<$store/accepted) == "$(git rev-parse "$1")" ]]
}

commit() {
    git -c user.name=test -c user.email=test@localhost commit --quiet --all --message "$1"
}

check "the first night passes" night_exits 0
check "it accepts HEAD" accepted_is HEAD
check "it writes the history and the report" test -s $store/history.md -a -s $store/report/index.html

echo >>README.md
commit "Change nothing that runs"
check "an unrelated commit passes" night_exits 0
check "it is accepted" accepted_is HEAD

scripts/slow-segments.sh . 0.2
commit "Slow segments down"
check "a commit that slows segments exits 3" night_exits 3
check "the verdict names segments" grep -q '^Regression in .*segments' "$scratch/output"
check "it is not accepted" accepted_is HEAD~

exec 8>$store/lock
flock 8
check "a night that finds the lock taken exits 2" night_exits 2
exec 8>&-

check "the slowdown can be accepted" night_exits 0 --accept
check "the night after that passes" night_exits 0
runs=("$store"/runs/*)
check "every night is stored" test ${#runs[@]} = 4
check "creep is measured from the night after the acceptance" test "$(<$store/pin)" = "${runs[3]##*/}"
