#!/bin/sh
# sbatch select.sbatch TABLE TARGET: a selection with a permutation test, on four nodes.
# If the job runs out of time or is preempted, submit it again, on any number of nodes.
#SBATCH --job-name=evowatt
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=1:00:00
#SBATCH --signal=TERM@120

srun --mpi=pmix --cpu-bind=none --kill-on-bad-exit \
    evowatt select "${1:?name a table}" --target "${2:?name its target}" \
    --repeats 10 --permutations 999 --out selection --resume
