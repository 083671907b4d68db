"""The benchmarks of docs/gpu-and-cluster.md that take several commands.

Usage: scale_benchmarks.py MOKU [precision] [distillation] [workers] [shards]
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

GAME = "--game=gomoku-freestyle"
SMALL_GAME = f"{GAME}:size=9"


class Bench:
    def __init__(self, moku: str, scratch: Path) -> None:
        self.program, self.scratch = os.path.abspath(moku), scratch

    def start(self, arguments: str, settings: str = "") -> "subprocess.Popen[str]":
        command = [self.program, *arguments.split(), "--json"]
        if settings:
            (self.scratch / "settings.toml").write_text(settings)
            command.append("--config=settings.toml")
        return subprocess.Popen(command, cwd=self.scratch, stdout=subprocess.PIPE, text=True)

    def moku(self, arguments: str, settings: str = "") -> Any:
        return result(self.start(arguments, settings))

    def precision(self) -> None:
        """The same games, batches and first weights, through the code that trains on a GPU."""
        self.moku(
            f"selfplay {SMALL_GAME} --run=games --from=builtin --games=800 --threads=1 --seed=1",
            "selfplay.first_simulations = 16",
        )
        for precision in ["full", "half"]:
            shutil.copytree(
                self.scratch / "games", self.scratch / precision, ignore=shutil.ignore_patterns("checkpoints")
            )
            settings = (
                "network.family = 'residual'\nselfplay.inference = 'libtorch'\n"
                f"training = {{ precision = '{precision}', window_share = 1.0, hold_out_every = 10 }}"
            )
            status = self.moku(f"fit --run={precision} --device=cpu --threads=1", settings)
            print(f"{precision}: {status['steps']} steps")
            # A second call has nothing to train, and only validates.
            (self.scratch / precision / "progress.json").unlink()
            latest = self.moku(f"fit --run={precision} --device=cpu --threads=1")["latest"]
            print(f"  held-out losses {latest['validation/policy']:.4f} + {latest['validation/value']:.4f}")

    def distillation(self) -> None:
        """The teacher is a residual network. It learns from the built-in one, in place of hours on a GPU.

        A small board tells nothing, because both students draw nearly every game there.
        """
        work = f"{GAME} --device=cpu --threads=1 --seed=1"
        settings = "network = { family = 'residual', blocks = 2, channels = 32 }\ntraining.reuse = 2\n"
        settings += "selfplay = { first_simulations = 24, most_simulations = 24 }\nevaluation.games = 2\n"
        self.moku(f"distil builtin --run=teacher {work} --games=1200", settings)
        for command in ["distil teacher --run=distilled", "train --run=alone"]:
            before = processor_seconds()
            self.moku(f"{command} {work} --for=20s")
            print(f"{command}: {processor_seconds() - before:.1f} s of processor time")
        self.moku(f"openings {GAME} --player=builtin@32 --stones=4 --count=100 --seed=1 --out=book.txt")
        match = self.moku(f"match distilled@32 alone@32 {GAME} --games=200 --openings=book.txt --seed=1")
        low, high = match["elo_interval"]
        print(f"the distilled one scores {match['score']:.1%}: Elo {match['elo']:+.0f} [{low:.0f}, {high:.0f}]")
        print(f"  ({match['wins']} wins, {match['draws']} draws, {match['losses']} losses)")

    def workers(self) -> None:
        games = {}
        for count in [1, 2]:
            run = f"--run=workers{count} --device=cpu --threads=1"
            self.moku(f"selfplay {GAME} {run} --from=builtin --games=1")
            for worker in [self.start(f"selfplay {run} --for=20s") for _ in range(count)]:
                result(worker)
            games[count] = self.moku(f"status --run=workers{count}")["games"] - 1
        print(f"one worker plays {games[1]} games in 20 s, and two {games[2]}: {games[2] / games[1]:.2f} times as many")

    def shards(self) -> None:
        """Each shard is a copy of one game, and a third of them are read into the window."""
        for count in [100, 100_000]:
            run = f"--run=shards{count} --device=cpu --threads=1"
            self.moku(f"selfplay --game=connect-four {run} --games=1 --seed=4")
            samples = self.scratch / f"shards{count}/samples"
            (first,) = samples.iterdir()
            content, (steps, _, *rest) = first.read_bytes(), first.name.split("-")
            for number in range(1, count):
                (samples / "-".join([steps, f"{number:06}", *rest])).write_bytes(content)
            before = processor_seconds()
            self.moku(f"fit {run} --for=1ms", "training.reuse = 1000\ntraining.least_window = 256")
            started, first_step = processor_seconds(), self.moku(f"status --run=shards{count}")["steps"]
            clock = time.monotonic()
            taken = self.moku(f"fit {run} --for=30s")["steps"] - first_step
            cost = (processor_seconds() - started - (started - before)) / taken
            print(
                f"{count} shards: {started - before:.2f} s of processor time to start and stop, {1000 * cost:.2f} ms a step"
            )
            print(f"  ({taken} steps in {time.monotonic() - clock:.1f} s)")


def result(process: "subprocess.Popen[str]") -> Any:
    output = process.communicate()[0]
    if process.returncode != 0:
        sys.exit(process.returncode)
    return json.loads(output)


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[2:]) <= {"precision", "distillation", "workers", "shards"}:
        sys.exit(__doc__)
    for name in sys.argv[2:]:
        print(f"== {name}", flush=True)
        with tempfile.TemporaryDirectory() as directory:
            getattr(Bench(sys.argv[1], Path(directory)), name)()
