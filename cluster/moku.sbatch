#!/usr/bin/env bash
# Trains a run on a shared file system as a Slurm job array: task 0 trains, task 1 rates, and the others play.
#
#   sbatch --array=0-9 --gpus=1 --time=12:00:00 cluster/moku.sbatch RUN --game GAME [--config FILE]
#
# The arguments after RUN go to the trainer. MOKU names the program if it is not on the PATH. The tasks work until
# Slurm ends them; the same command continues the run, and an array without tasks 0 and 1 adds workers to it. A task
# that was given GPUs uses them, or fails.
#
#SBATCH --job-name=moku
#SBATCH --array=0-3
#SBATCH --cpus-per-task=8
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=moku-%A-%a.log
set -euo pipefail

if [[ $# == 0 || $1 == -* || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "usage: sbatch [--array=0-N] [--gpus=1] moku.sbatch RUN [--game GAME] [--config FILE]" >&2
    exit 2
fi
run=$1
shift
moku=${MOKU:-moku}
options=(--run "$run" --threads "${SLURM_CPUS_PER_TASK:-1}")
device=()
[[ -z ${SLURM_JOB_GPUS:-}${SLURM_GPUS_ON_NODE:-} ]] || device=(--device cuda)

# A task that was pre-empted or cancelled may still be saving its work. If its role is taken for longer, moku says so.
await_predecessor() {
    [[ ! -e $run/.$1.lock ]] || flock --wait 120 "$run/.$1.lock" true || true
}

# The trainer makes the run, and writes pace.json while it works.
await_trainer() {
    local waited=0
    until [[ -e $run/pace.json ]]; do
        # A squeue that fails says nothing about task 0.
        if ((${SLURM_ARRAY_TASK_MIN:-0} == 0 && waited % 10 == 5)) &&
            tasks=$(squeue --noheader --array --jobs "$SLURM_ARRAY_JOB_ID" --format %K) && ! grep -qx 0 <<<"$tasks"; then
            echo "error: the trainer has ended; see the log of task 0" >&2
            exit 1
        fi
        if ((waited++ == 3600)); then
            echo "error: no trainer has worked on $run for an hour; see the log of task 0" >&2
            exit 1
        fi
        sleep 1
    done
}

# With exec, moku gets Slurm's SIGTERM once, and saves what it has finished. Slurm keeps the time.
case $SLURM_ARRAY_TASK_ID in
0)
    await_predecessor trainer
    [[ " $*" != *" --device"* ]] || device=()
    exec "$moku" fit "${options[@]}" "${device[@]}" --for 9years "$@"
    ;;
1)
    await_trainer
    await_predecessor evaluator
    exec "$moku" evaluate "${options[@]}" "${device[@]}" --for 9years
    ;;
*)
    await_trainer
    exec "$moku" selfplay "${options[@]}" "${device[@]}"
    ;;
esac
