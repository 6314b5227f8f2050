#!/bin/sh
# Runs a study on a Slurm cluster, and prints its table into the job's output. Give it the arguments of `situ compare`:
#
#     sbatch --ntasks=64 --time=2:00:00 study.sbatch model.yaml -o study.gpkg --replicates 1000
#
# For an analysis, put `sample` or `sensitivity` before them.
# Every node must see the model, the store's folder and the same situ. If time runs out, submit it again.
#SBATCH --job-name=situ
#SBATCH --ntasks=4

case $1 in
sample | sensitivity) ;;
*) set -- compare "$@" ;;
esac

# Each task runs its share into a shard. A run that fails must not end the other tasks.
srun --kill-on-bad-exit=0 situ "$@"

# This gathers the shards, runs whatever is missing, and prints the results.
exec situ "$@"
