"""Trains a Moku run on a Ray cluster. Start it on the machine that is to train and to keep the run."""

import argparse
import logging
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import ray

from .actors import Stage
from .launcher import Launcher, Plan, machines, note, this_machine
from .process import Failure, find

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
# The trainer and the evaluator share one GPU in these parts.
TRAINER_SHARE = 0.75
CPUS_FOR_A_GPU = 8
CPUS_WITHOUT_A_GPU = 4


def duration(text: str) -> float:
    is_whole = re.fullmatch(r"(\d+\s*[smhd]\s*)+", text, re.IGNORECASE)
    seconds = sum(int(count) * SECONDS[unit] for count, unit in re.findall(r"(\d+)\s*([smhd])", text.lower()))
    if not is_whole or seconds == 0:
        raise argparse.ArgumentTypeError(f"`{text}` is not a time above zero; write it as 90s, 10m or 1h30m")
    return seconds


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 100_000:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number from 1 to 100000")
    return int(text)


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="moku-cluster", description=__doc__)
    add = parser.add_argument
    add("--run", type=Path, required=True, metavar="DIR", help="the run's directory; an existing run is continued")
    add("--game", help="the game; needed only to start a run")
    add("--for", dest="seconds", type=duration, metavar="TIME", help="how long to work [default: until Ctrl-C]")
    add("--config", type=Path, metavar="FILE", help="a TOML file of settings to change")
    add("--seed", type=int, help="the seed of a new run")
    add("--address", default="auto", help="the Ray cluster [default: the one that this machine is in]")
    add("--moku", default="moku", metavar="PROGRAM", help="its path on every machine [default: moku, on the PATH]")
    add("--workers", type=count, metavar="N", help="[default: as many as there is room for]")
    add("--worker-cpus", type=count, metavar="N", help="[default: a GPU's share of its machine, or 4 without GPUs]")
    add("--worker-gpus", type=int, choices=range(9), metavar="N", help="[default: 1 if the cluster has GPUs]")
    add("--trainer-cpus", type=count, metavar="N", help="[default: a quarter of this machine's, up to 8]")
    add(
        "--trainer-gpus",
        type=int,
        choices=(0, 1),
        help="shared with the evaluator [default: 1 if this machine has one]",
    )
    add("--json", action="store_true", help="print the run's status as JSON")
    return parser


def make_plan(options: argparse.Namespace, nodes: dict[str, dict[str, float]], home: str) -> Plan:
    """Fills in the needs that the options leave open, from the machines that there are now."""
    trainer_cpus = options.trainer_cpus or min(max(int(nodes[home].get("CPU", 0)) // 4, 1), CPUS_FOR_A_GPU)
    trainer_gpus = min(nodes[home].get("GPU", 0), 1) if options.trainer_gpus is None else options.trainer_gpus
    free = {node: [resources.get("CPU", 0), resources.get("GPU", 0)] for node, resources in nodes.items()}
    free[home] = [free[home][0] - trainer_cpus - 1, free[home][1] - trainer_gpus]
    has_gpus = any(resources.get("GPU") for resources in nodes.values())
    worker_gpus = int(has_gpus) if options.worker_gpus is None else options.worker_gpus
    if worker_gpus and not trainer_gpus and options.trainer_gpus is None:
        raise Failure(
            "the cluster has GPUs, but this machine has none to train on. Start moku-cluster on a machine with a GPU; "
            "or give --worker-gpus 0 to use none; or give --trainer-gpus 0, and a --config with a residual network, "
            "to train on this machine's CPU"
        )
    if worker_gpus:
        shares = [cpus // (gpus // worker_gpus) for cpus, gpus in free.values() if gpus >= worker_gpus]
        worker_cpus = min(shares, default=CPUS_FOR_A_GPU)
    else:
        worker_cpus = min([CPUS_WITHOUT_A_GPU, *(cpus for cpus, _ in free.values() if cpus >= 1)])

    # The actors have another working directory.
    def whole(path: str) -> str:
        return os.path.abspath(path) if os.sep in path or ".toml" in path.lower() else path

    moku, run = whole(options.moku), options.run.resolve()
    given = {
        "game": options.game and whole(options.game),
        "config": options.config and options.config.resolve(),
        "seed": options.seed,
    }
    arguments = tuple(f"--{name}={value}" for name, value in given.items() if value is not None)
    return Plan(
        trainer=Stage(moku, run, trainer_cpus, TRAINER_SHARE * trainer_gpus, arguments),
        evaluator=Stage(moku, run, 1, (1 - TRAINER_SHARE) * trainer_gpus),
        worker=Stage(moku, run, options.worker_cpus or max(int(worker_cpus), 1), worker_gpus),
        workers=options.workers,
        seconds=options.seconds,
    )


def launch(options: argparse.Namespace) -> int:
    moku = find(options.moku)
    try:
        ray.init(address=options.address, logging_level=logging.WARNING)
    except (ConnectionError, ValueError) as error:
        raise Failure(
            f"there is no Ray cluster at `{options.address}` ({error}); start one with `ray start --head`"
        ) from None
    interrupt = threading.Event()

    def on_signal(*_: object) -> None:
        if interrupt.is_set():
            os._exit(130)
        interrupt.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    plan = make_plan(options, machines(), this_machine())
    for name, stage in [("trainer", plan.trainer), ("evaluator", plan.evaluator), ("each worker", plan.worker)]:
        note(f"{name}: {stage.cpus} CPUs, {stage.gpus:g} GPUs")
    Launcher(plan).work(interrupt)
    return subprocess.call([moku, "status", f"--run={options.run}", *["--json"] * options.json], stdout=sys.__stdout__)


def main() -> int:
    options = parser().parse_args()
    # Ray prints what its actors say, and standard output is for the result alone.
    sys.stdout = sys.stderr
    try:
        return launch(options)
    except Failure as failure:
        note(f"error: {failure.message}")
        return failure.status
    finally:
        ray.shutdown()
