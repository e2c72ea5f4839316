#!/usr/bin/env bash
#SBATCH --job-name=gridbench
#SBATCH --ntasks=1
#SBATCH --threads-per-core=1
#SBATCH --requeue
# One task of the array that submit.sh starts: shard.sbatch DIR SHARDS [ARGUMENTS OF `run`]
set -euo pipefail

out=$1
shards=$2
shift 2
folder=$out/shard-$SLURM_ARRAY_TASK_ID
options=(--shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$folder")
# Without Slurm's task plugins a task sees every core of its node, and not only its own.
[[ " $* " == *" --jobs"* ]] || options+=(--jobs "$SLURM_CPUS_ON_NODE")
# A task that was requeued, or submitted again, goes on where it stopped.
[[ ! -e $folder/run.json ]] || options+=(--resume)
exec "$out/gridbench" run "$@" "${options[@]}"
