#!/usr/bin/env bash
# The nightly gate: times HEAD against the last accepted commit, and exits with the gate's code.
set -Eeuo pipefail
shopt -s inherit_errexit nullglob
trap 'exit 2' ERR

# Unaligned, two builds of the same solver differ by a percent or two.
readonly ALIGNED='-C llvm-args=-align-all-functions=6 -C llvm-args=-align-loops=64'

usage() {
    cat <<'END'
usage: nightly.sh [--store DIR] [--suite SUITE] [-- OPTIONS OF `gridbench run`]
       nightly.sh [--store DIR] --accept [COMMIT]

  --store DIR    where builds, runs, the history and the report are kept [default: results/nightly]
  --suite SUITE  an embedded suite or the path of a recipe [default: nightly]
  --accept       run nothing; make COMMIT the baseline, though it is slower [default: HEAD]
END
}

fail() {
    echo "nightly.sh: $*" >&2
    exit 2
}

# Replaces the file $1 of the store with the line $2.
remember() {
    echo "$2" >"$store/.$1"
    mv "$store/.$1" "$store/$1"
}

resolve() {
    git -C "$repository" rev-parse --quiet --verify "$1^{commit}"
}

# Prints the path of an aligned build of commit $1. Every commit is built from the same folder
# into the same target, so paths agree and dependencies are compiled once.
build() {
    local flags="${RUSTFLAGS:+$RUSTFLAGS }$ALIGNED" source=$store/source toolchain binary
    local target=${CARGO_TARGET_DIR:-$store/target}
    toolchain=$({ rustc -vV && echo "$flags"; } | cksum)
    binary=$store/builds/$1-${toolchain%% *}
    if [[ ! -x $binary ]]; then
        echo "Building ${1:0:12}" >&2
        rm -rf "$source"
        mkdir "$source"
        # Cargo goes by file times, so the files must look new.
        git -C "$repository" archive "$1" | tar -x --touch -C "$source"
        env -u CARGO_ENCODED_RUSTFLAGS RUSTFLAGS="$flags" GRIDBENCH_COMMIT="$1" \
            cargo build --quiet --release --locked --manifest-path "$source/Cargo.toml" \
            --target-dir "$target" >&2 9>&- || fail "commit ${1:0:12} does not build"
        cp "$target/release/gridbench" "$binary.part"
        mv "$binary.part" "$binary"
    fi
    echo "$binary"
}

accept() {
    local commit
    commit=$(resolve "$1") || fail "there is no commit $1"
    remember accepted "$commit"
    # The next run becomes the one that creep is measured from.
    rm -f "$store/pin"
    echo "Accepted ${commit:0:12}."
}

# Updates the history and the report with the binary $1, after the run $2.
publish() {
    local runs=() timings pin
    [[ -s $store/pin && -d $store/runs/$(<"$store/pin") ]] || remember pin "${2##*/}"
    pin=$(<"$store/pin")
    ln -sfn "runs/${2##*/}" "$store/latest"
    # Exit 3 is a creep. It is shown, but the code of the night is the paired gate's.
    "$1" history "$store/runs" --pin "$pin" --format markdown >"$store/history.md" || (($? == 3)) ||
        return
    echo
    "$1" history "$store/runs" --pin "$pin" || (($? == 3)) || return
    for timings in "$store"/runs/*/timings.csv; do runs+=("${timings%/*}"); done
    "$1" report "${runs[@]}" --pin "$store/runs/$pin" --out "$store/report"
}

night() {
    local head accepted new old run stale code=0
    head=$(resolve HEAD) || fail "$repository has no commit"
    accepted=$head
    if [[ -s $store/accepted ]]; then
        accepted=$(resolve "$(<"$store/accepted")") ||
            fail "the accepted commit $(<"$store/accepted") is gone; choose another with --accept"
    else
        echo "No commit has been accepted yet, so ${head:0:12} is compared with itself."
    fi
    old=$(build "$accepted")
    new=$(build "$head")
    for stale in "$store"/builds/*; do
        [[ $stale == "$old" || $stale == "$new" ]] || rm "$stale"
    done

    run=$store/runs/$(date -u +%Y-%m-%dT%H%M%S.%3NZ)-${head:0:12}
    "$new" run "$suite" --baseline "$old" --out "$run" "$@" || code=$?
    case $code in
    0) remember accepted "$head" ;;
    1) ;;
    3) echo "If that is deliberate: $0 --store $store --accept ${head:0:12}" ;;
    *) exit "$code" ;;
    esac
    if ! publish "$new" "$run"; then
        echo "nightly.sh: the history or the report could not be updated" >&2
        ((code != 0)) || code=2
    fi
    exit "$code"
}

main() {
    repository=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
    store=$repository/results/nightly
    suite=nightly
    local accepting=
    while (($#)); do
        case $1 in
        --store | --suite)
            [[ -n ${2:-} ]] || fail "$1 needs a value"
            printf -v "${1#--}" %s "$2"
            shift
            ;;
        --accept)
            accepting=HEAD
            if [[ ${2:--} != -* ]]; then accepting=$2 && shift; fi
            ;;
        -h | --help) usage && exit ;;
        --) shift && break ;;
        *) usage >&2 && fail "unknown argument $1" ;;
        esac
        shift
    done

    # Cron's PATH is bare.
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    store=$(realpath -m "$store")
    mkdir -p "$store/builds" "$store/runs"
    exec 9>"$store/lock"
    flock --nonblock 9 || fail "another night is still running in $store"
    if [[ $accepting ]]; then accept "$accepting"; else night "$@"; fi
    exit
}

main "$@"
