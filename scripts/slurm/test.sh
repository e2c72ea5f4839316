#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs submit.sh on it, and checks that the merged run holds
# the same executions as an unsharded one.
#
# Needs Debian's slurmctld, slurmd, slurm-client and munge.   usage: test.sh GRIDBENCH_BINARY
set -euo pipefail

GRIDBENCH=$(realpath "${1:?usage: test.sh GRIDBENCH_BINARY}")
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
daemons=()
PATH=$PATH:/usr/sbin
export GRIDBENCH SLURM_CONF=$scratch/slurm.conf

clean_up() {
    local code=$?
    ((code == 0)) || tail -n 20 "$scratch"/*.log "$scratch"/job/logs/* >&2 || true
    ((${#daemons[@]} == 0)) || kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT

start() {
    "$@" >"$scratch/$1.log" 2>&1 &
    daemons+=($!)
}

# Tries a command for up to half a minute.
await() {
    for _ in {1..150}; do
        if "$@"; then return; fi
        sleep 0.2
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

node_is_idle() {
    [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}

# What was run and what came of it, without the measurements.
executions() {
    python3 - "$1/timings.csv" <<'END' | sort
import csv, sys
for row in csv.DictReader(open(sys.argv[1])):
    print([row[name] for name in "puzzle case input_sha256 solver build round outcome verdict objective work".split()])
END
}

cd "$scratch"
# munged insists that anyone can reach its socket.
chmod 755 .
mkdir state spool
host=$(hostname -s)
# Ports of its own, so that it cannot be mistaken for a real Slurm on this machine.
read -r controller_port node_port < <(python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(one.getsockname()[1] for one in held))')
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$scratch/munge.sock
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=ALL Default=YES State=UP
END
cat >suite.toml <<'END'
rounds = 2

[[cases]]
puzzle = "bomberman"
family = ["random", "maze"]
sizes = [10, 20, 40]
seeds = 2

[[cases]]
puzzle = "boggle"
texts = ["MISSISSIPPI", "Oklahoma!"]
END

mungekey --create --keyfile="$scratch/munge.key"
start munged --foreground --key-file="$scratch/munge.key" --socket="$scratch/munge.sock" \
    --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed"
await test -S munge.sock
start slurmctld -D
start slurmd -D
await node_is_idle

timeout 300 "$here/submit.sh" --wait 3 job suite.toml >submit.log
"$GRIDBENCH" run suite.toml --out whole >whole.log
executions job/merged >merged.txt
executions whole >whole.txt
test -s whole.txt
diff merged.txt whole.txt
echo "Three shards merged into the same $(wc -l <whole.txt) executions as an unsharded run."
