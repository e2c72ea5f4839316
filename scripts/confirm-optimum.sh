#!/usr/bin/env bash
# Solves Boggle words, one a line on stdin, and has the SAT solver cadical (Debian: apt install cadical)
# confirm that no layout is smaller. The argument is the CPU seconds that cadical gets for a word.
#
#   echo MISSISSIPPI | scripts/confirm-optimum.sh
#   jq -r 'select(.lower == .upper).word' datasets/fixtures/boggle-*.jsonl | sort -u | scripts/confirm-optimum.sh
#
# It exits 0 if all are confirmed, 1 if a smaller layout exists, 2 on an error and 4 if cadical ran out of time.
set -euo pipefail
gridbench=${GRIDBENCH:-gridbench}
seconds=${1:-60}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
confirmed=0 refuted=0 undecided=0

while read -r word; do
    # Exit code 4 means that gridbench did not prove its layout best. cadical may still do so.
    "$gridbench" solve boggle --text "$word" --proof "$scratch" >"$scratch/layout" || [[ $? == 4 ]] || exit 2
    status=$(prlimit --cpu="$seconds" cadical -q -n "$scratch/smaller-layout.cnf" >/dev/null; echo $?) 2>/dev/null
    case $status in
    20) verdict=confirmed confirmed=$((confirmed + 1)) ;;
    10) verdict='not optimal' refuted=$((refuted + 1)) ;;
    137) verdict=undecided undecided=$((undecided + 1)) ;;
    *) echo "cadical failed with exit code $status; is it installed?" >&2 && exit 2 ;;
    esac
    printf '%-12s%4d cubes  %.50s\n' "$verdict" "$(tr -d ' \n' <"$scratch/layout" | wc -c)" "$word"
done

echo "$confirmed confirmed, $refuted not optimal, $undecided undecided"
exit $((refuted > 0 ? 1 : undecided > 0 ? 4 : 0))
