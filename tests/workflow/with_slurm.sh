#!/usr/bin/env bash
# Usage: unshare --net --mount --pid --fork --mount-proc with_slurm.sh STATE_FOLDER COMMAND...
# Runs COMMAND beside a one-node Slurm. The namespaces hide any real one, and end the daemons.
# Slurm's record of every job is left in STATE_FOLDER/jobs.txt.
set -euo pipefail
[ $$ -eq 1 ] || { echo "start this under unshare, as its usage says" >&2; exit 2; }
state=$1 host=$(hostname -s)
shift

ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p /run/munge "$state"/{controller,node}

echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
echo Name=gpu File=/dev/zero >/etc/slurm/gres.conf # a stand-in, which Slurm only counts
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
MinJobAge=86400
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 Gres=gpu:1
PartitionName=debug Nodes=ALL Default=YES State=UP
CONF

mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
for _ in {1..30}; do
    [ "$(sinfo --noheader --format %t)" = idle ] && break
    sleep 1
done
status=0
"$@" || status=$?
scontrol --oneliner show jobs >"$state/jobs.txt"
exit $status
