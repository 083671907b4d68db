"""A real Slurm of one node."""

import os
import subprocess

import pytest
from conftest import MOKU, ROOT, SETTINGS, await_that, games_in, moku, shards, steps, workers_of

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket={base}/munge.socket
StateSaveLocation={base}/state
SlurmdSpoolDir={base}/spool
SlurmctldPidFile={base}/slurmctld.pid
SlurmdPidFile={base}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost CPUs=4 Gres=gpu:3
PartitionName=all Nodes=localhost Default=YES State=UP
"""


@pytest.fixture(scope="module")
def slurm(start, tmp_path_factory):
    base = tmp_path_factory.mktemp("slurm")
    (base / "slurm.conf").write_text(CONFIGURATION.format(base=base))
    # Slurm wants a device file for each GPU, and any will do.
    (base / "gres.conf").write_text("".join(f"Name=gpu File=/dev/{name}\n" for name in ("null", "zero", "full")))
    (base / "munge.key").write_bytes(os.urandom(128))
    (base / "munge.key").chmod(0o600)
    environment = os.environ | {"SLURM_CONF": str(base / "slurm.conf"), "MOKU": MOKU}
    files = [f"--{kind}-file={base}/munge.{kind}" for kind in ("key", "pid", "seed", "log")]
    with (base / "log").open("w") as log:
        start(["munged", "--foreground", "--force", f"--socket={base}/munge.socket", *files], stderr=log)
        await_that((base / "munge.socket").exists)
        for daemon in (["slurmctld", "-D"], ["slurmd", "-D", "-N", "localhost"]):
            start(daemon, env=environment, stdout=log, stderr=log)

    def slurm(*command, check=True):
        words = [str(word) for word in command]
        return subprocess.run(
            words, cwd=base, env=environment, stdout=subprocess.PIPE, text=True, check=check
        ).stdout.strip()

    await_that(lambda: slurm("sinfo", "--noheader", "--format=%T", check=False) == "idle", 60)
    return slurm


def test_a_run_continues_after_pre_emption_and_after_cancelling(slurm, tmp_path):
    run, config = tmp_path / "a run", tmp_path / "small.toml"
    config.write_text(SETTINGS)

    def submit():
        options = ["--parsable", "--array=0-2", "--cpus-per-task=1", f"--output={tmp_path}/%a.log"]
        return slurm("sbatch", *options, ROOT / "cluster/moku.sbatch", run, "--game=connect-four", "--config", config)

    def await_progress():
        """Until a worker that is new has played with a checkpoint that is new."""
        known, before = workers_of(shards(run)), steps(run)
        await_that(lambda: workers_of(name for name in shards(run) if int(name[:10]) > before) - known)
        return shards(run)

    def cancel(job):
        slurm("scancel", job)
        await_that(lambda: not slurm("squeue", "--noheader"))
        assert not (run / "pace.json").exists(), "the trainer ended in good order"

    job = submit()
    first = await_progress()
    # Pre-emption requeues a job in the same way. Slurm would then hold it back for two minutes.
    slurm("scontrol", "requeue", job)
    await_that(lambda: slurm("squeue", "--noheader", "--array", "--format=%T").split() == ["PENDING"] * 3)
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now")
    second = await_progress()
    cancel(job)
    job = submit()
    third = await_progress()
    cancel(job)

    status = moku("status", "--run", run)
    assert first < second < third <= shards(run) and status["games"] == games_in(shards(run))
    assert status["best"] and (run / "player/pbrain-moku").exists()
    logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert "warning" not in logs and "\nerror" not in logs, logs
    print(f"{len(shards(run))} shards from {len(workers_of(shards(run)))} workers, and {status['steps']} steps")


def test_an_array_that_cannot_use_its_gpus_ends(slurm, tmp_path):
    run = tmp_path / "run"
    options = ["--array=0-2", "--cpus-per-task=1", "--gpus=1", f"--output={tmp_path}/%a.log"]
    slurm("sbatch", *options, ROOT / "cluster/moku.sbatch", run, "--game=gomoku")
    await_that(lambda: not slurm("squeue", "--noheader"))
    trainer, *others = ((tmp_path / f"{task}.log").read_text() for task in range(3))
    assert "device `cuda` is not there" in trainer and not run.exists()
    assert all("the trainer has ended" in log for log in others)
