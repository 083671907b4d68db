"""Shared by the tests, which `make test-cluster` and `make test-torch` run."""

import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MOKU = os.environ.get("MOKU", str(ROOT / "target/release/moku"))
# Few, long searches, so that the tests write little and the trainer keeps up.
SETTINGS = """
selfplay = { first_simulations = 100, patience_seconds = 6 }
training.reuse = 1
evaluation = { games = 2, simulations = 2 }
"""


def moku(*arguments):
    done = subprocess.run([MOKU, *map(str, arguments), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def await_that(holds, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return result


def shards(run):
    return {path.name for path in run.glob("samples/*.shard")}


def workers_of(names):
    return {name.split("-")[2] for name in names}


def games_in(names):
    return sum(int(name.split("-")[3].removesuffix("g")) for name in names)


def steps(run):
    return max((int(path.stem.removeprefix("step-")) for path in run.glob("checkpoints/step-*")), default=0)


@pytest.fixture(scope="module")
def start():
    """Starts a program in a process group that ends with the module's tests."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("these tests start servers, so they run only in the namespace that `make test-cluster` makes")
    started = []

    def start(command, **options):
        started.append(subprocess.Popen([str(word) for word in command], start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
