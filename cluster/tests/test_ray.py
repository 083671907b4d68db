"""A real Ray cluster, whose other nodes cannot see the run's directory."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from conftest import MOKU, SETTINGS, await_that, games_in, moku, shards, steps, workers_of

from moku_cluster.command import make_plan, parser
from moku_cluster.launcher import room

BIN = Path(sys.executable).parent
ADDRESS = "127.0.0.1:6379"
SMALL = ["--object-store-memory=100000000", "--disable-usage-stats", "--block"]
# A moku of another version, as far as the launcher can tell.
OTHER_MOKU = f"""#!/bin/sh
"{MOKU}" "$@" | sed 's/"shard": [0-9]*/"shard": 99/'
"""


class Cluster:
    def __init__(self, start, base):
        self.start, self.base, self.nodes = start, base, 0
        self.home = base / "home"
        self.home.mkdir()
        (self.home / "small.toml").write_text(SETTINGS)
        subprocess.run([BIN / "ray", "get-auth-token", "--generate"], stdout=subprocess.DEVNULL, check=True)
        head = ["--head", "--port=6379", "--include-dashboard=false", "--node-ip-address=127.0.0.1", "--num-cpus=2"]
        self.environment = self._node([BIN / "ray", "start", *head, f"--temp-dir={base}/ray", *SMALL], None)

    def _node(self, command, script):
        self.nodes += 1
        own = self.base / f"node{self.nodes}"
        own.mkdir()
        if script:
            (own / "moku").write_text(script)
            (own / "moku").chmod(0o755)
        else:
            (own / "moku").symlink_to(MOKU)
        environment = os.environ | {"TMPDIR": str(own), "PATH": f"{own}:{os.environ['PATH']}"}
        with (own / "log").open("w") as log:
            node = self.start(command, env=environment, stdout=log, stderr=log)
        await_that(lambda: "Ray runtime started" in (own / "log").read_text() or node.poll() is not None)
        assert node.poll() is None, (own / "log").read_text()
        return environment

    def add_node(self, script=None, gpus=0):
        """With room for one worker, and an empty file system where the others have the run."""
        hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs "$0" && exec "$@"', self.home]
        join = [sys.executable, Path(__file__).with_name("ray_node.py"), ADDRESS, f"127.0.0.{self.nodes + 1}", gpus]
        return Path(self._node([*hide, *join], script)["TMPDIR"])

    def launch(self, arguments):
        self.log = self.base / "launcher.log"
        with self.log.open("w") as log:
            command = [BIN / "moku-cluster", f"--address={ADDRESS}", "--json", *arguments.split()]
            return self.start(command, cwd=self.home, env=self.environment, stdout=subprocess.PIPE, stderr=log)


@pytest.fixture(scope="module")
def cluster(start):
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(prefix="moku-", ignore_cleanup_errors=True) as base:
        cluster = Cluster(start, Path(base))
        yield cluster
        print(cluster.log.read_text())


def stage(name, place):
    """The process of a stage that works in `place`, and its actor's."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_text().split("\0")
            if words[1:2] == [name] and words[2].startswith(f"--run={place}"):
                return int(process.name), int((process / "stat").read_text().rsplit(")", 1)[1].split()[1])
        except OSError:
            continue
    return None


def spooled(node):
    return {path.name for path in node.glob("moku-cluster-*/*/samples/*.shard")}


def test_needs_follow_the_machines():
    def plan(nodes, arguments=""):
        plan = make_plan(parser().parse_args(["--run=a", *arguments.split()]), nodes, "home")
        return plan.trainer.gpus + plan.evaluator.gpus, plan.worker.cpus, plan.worker.gpus, room(plan, nodes, "home")

    eight = {"CPU": 64.0, "GPU": 8.0}
    assert plan({"home": eight, "other": eight}) == (1, 7, 1, 15)
    assert plan({"home": {"CPU": 4.0}, "other": eight}, "--trainer-gpus=0") == (0, 8, 1, 8)
    assert plan({"home": eight, "other": eight}, "--worker-gpus=4") == (1, 32, 4, 3)
    assert plan({"home": {"CPU": 16.0}, "other": {"CPU": 16.0}}) == (0, 4, 0, 6)


def test_bad_input_is_refused_with_mokus_words(cluster):
    assert cluster.launch("--run=bad --game=gomoko").wait() == 2
    assert "did you mean `gomoku`" in cluster.log.read_text()
    assert not (cluster.home / "bad").exists()


def test_a_trainer_that_cannot_load_is_not_started_again(cluster):
    starts, broken = cluster.base / "starts", cluster.base / "broken-moku"
    broken.write_text(f'#!/bin/sh\necho >>"{starts}"\necho "error while loading shared libraries" >&2\nexit 127\n')
    broken.chmod(0o755)
    assert cluster.launch(f"--run=broken --game=gomoku --moku={broken}").wait(120) == 1
    assert "ended with status 127" in cluster.log.read_text() and starts.read_text() == "\n"


def test_training_outlives_its_workers_and_its_trainer(cluster):
    run, second = cluster.home / "run", cluster.add_node()
    launcher = cluster.launch("--run=run --game=connect-four --config=small.toml")
    await_that(lambda: any(not name.startswith("0000000000") for name in shards(run)))

    rival = subprocess.run(
        [BIN / "moku-cluster", f"--address={ADDRESS}", f"--run={run}", f"--moku={MOKU}"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert rival.returncode == 2 and "another trainer" in rival.stderr

    # A worker dies with shards that it has not sent, and with one that it has sent and not yet deleted.
    _, actor = stage("selfplay", second)
    os.kill(actor, signal.SIGSTOP)
    unsent = await_that(lambda: spooled(second) - shards(run))
    spool, sent = next(second.glob("moku-cluster-*/*/samples")), min(shards(run))
    (spool / sent).write_bytes((run / "samples" / sent).read_bytes())
    torn = "0000000000-000000-00000000000000ff-5g-50s.shard"
    (spool / torn).write_bytes(b"MOKUSHRD")
    first_workers = workers_of(shards(run))
    os.kill(actor, signal.SIGKILL)
    await_that(lambda: unsent <= shards(run) and workers_of(shards(run) - {torn}) - first_workers)
    await_that(lambda: "rejected" in cluster.log.read_text())

    # One machine joins, and another is refused.
    third, before = cluster.add_node(), steps(run)
    await_that(lambda: len(workers_of(shards(run))) >= 3 and steps(run) > before)
    foreign = cluster.add_node(OTHER_MOKU)
    await_that(lambda: "a worker is refused" in cluster.log.read_text())
    assert stage("selfplay", foreign) is None

    # While the trainer is silent the workers pause, and they go on with the one that replaces it.
    _, actor = stage("fit", run)
    os.kill(actor, signal.SIGSTOP)
    await_that(lambda: "paused: no trainer" in cluster.log.read_text())
    time.sleep(5)
    waiting, before = spooled(second) | spooled(third), steps(run)
    time.sleep(3)
    assert waiting and waiting == spooled(second) | spooled(third)
    os.kill(actor, signal.SIGKILL)
    await_that(lambda: waiting < shards(run) and steps(run) > before and "is back" in cluster.log.read_text())

    launcher.send_signal(signal.SIGINT)
    status = json.loads(launcher.communicate()[0])
    assert launcher.returncode == 0 and not spooled(second) | spooled(third)
    assert stage("selfplay", cluster.base) is None and stage("fit", run) is None
    # Each worker numbers its shards, so a gap would be a loss, and the same number twice a copy.
    names = shards(run)
    for worker in workers_of(names):
        numbers = sorted(int(name.split("-")[1]) for name in names if worker in name)
        assert numbers == list(range(len(numbers)))
    assert status["games"] == games_in(names) and torn not in names
    print(f"{len(names)} shards from {len(workers_of(names))} workers, and {status['steps']} steps")

    assert (run / "player/pbrain-moku").exists()
    assert moku("train", "--run", run, "--games", 20, "--threads", 1)["games"] == status["games"] + 20


def test_a_declared_gpu_is_used_or_the_job_stops(cluster):
    """The last test, since its node stays. The GPU is only declared, so nothing can use it."""
    cluster.add_node(gpus=1)
    assert cluster.launch("--run=gpu --game=gomoku").wait(120) == 2
    assert "this machine has none to train on" in cluster.log.read_text() and not (cluster.home / "gpu").exists()

    assert cluster.launch("--run=gpu --game=gomoku --trainer-gpus=0").wait(240) == 2
    log = cluster.log.read_text()
    assert "each worker: 1 CPUs, 1 GPUs" in log and "no worker is left" in log and not shards(cluster.home / "gpu")
