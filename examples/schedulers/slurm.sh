#!/bin/sh
# Submits one campaign as a Slurm job array, and a job that merges the shards when they have all ended.
#
#   slurm.sh FOLDER SHARDS SEED FUZZ_OPTION...
#   SBATCH_TIMELIMIT=8:30:00 slurm.sh /scratch/night 16 "$(date +%Y%m%d)" --opt opt-22 --passes 'default<O2>' --time 8h
#
# Every node needs FOLDER, and the same halfcheck and compiler on its PATH. CPUS is the number of cores a shard.
set -eu

if [ $# -lt 3 ]; then
  echo "usage: $0 FOLDER SHARDS SEED FUZZ_OPTION..." >&2
  exit 2
fi
folder=$1 shards=$2 seed=$3
shift 3
mkdir -p "$folder"

# With --resume, a task that is requeued goes on where it stopped. With exec, Slurm's SIGTERM reaches halfcheck.
array=$(sbatch --parsable --job-name=halfcheck --array="0-$((shards - 1))" --cpus-per-task="${CPUS:-4}" \
  --requeue --open-mode=append --output="$folder/shard-%a.log" /dev/stdin "$folder" "$shards" "$seed" "$@" <<'JOB'
#!/bin/sh
folder=$1 shards=$2 seed=$3
shift 3
exec halfcheck fuzz --seed "$seed" --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "$SLURM_CPUS_PER_TASK" \
  --out "$folder/shard-$SLURM_ARRAY_TASK_ID" --resume --exit-zero "$@"
JOB
)

# After any ending, so that a failed shard is named in merge.log and the job does not wait for ever.
sbatch --job-name=halfcheck-merge --dependency="afterany:${array%%;*}" --output="$folder/merge.log" \
  /dev/stdin "$folder" <<'JOB'
#!/bin/sh
exec halfcheck merge "$1"/shard-*/ --out "$1/merged"
JOB
