"""The three stages as actors. Each keeps one `moku` process alive, and the launcher calls its `tend` in turns.

The trainer and the evaluator share the run directory. A worker has a directory of its own, where the trainer's files
arrive and from which its shards leave.
"""

import contextlib
import hashlib
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import ray
from ray.exceptions import GetTimeoutError, ObjectLostError, RayActorError

from .process import Failure, Process, identity, lock, write_whole

# The launcher keeps the time. Without a limit, `fit` and `evaluate` would end when they had caught up.
ENDLESS = "--for=9years"
SHARDS_IN_A_CALL = 64
SECONDS_FOR_A_CALL = 60


@dataclass(frozen=True)
class Stage:
    """How to run one stage."""

    moku: str
    run: Path
    cpus: int
    gpus: float
    arguments: tuple[str, ...] = ()

    def start(self, name: str, *more: str, run: Path | None = None, holds: IO[bytes] | None = None) -> Process:
        # Ray shows an actor only the GPUs that it was given.
        place = [f"--run={run or self.run}", f"--threads={self.cpus}", f"--device={'cuda' if self.gpus else 'cpu'}"]
        return Process(self.moku, [name, *place, *self.arguments, *more], holds)

    def await_predecessor(self, role: str) -> None:
        """The process of an actor that died may still be saving its work."""
        path = self.run / f".{role}.lock"
        if path.exists() and (held := lock(path, wait=True)):
            held.close()


@dataclass(frozen=True)
class News:
    """What a worker needs from the trainer."""

    settings: bytes
    identity: str
    pace: bytes | None
    # The name of the newest checkpoint, and a reference to its bytes in Ray's object store.
    checkpoint: tuple[str, Any] | None


class Trainer:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.process: Process | None = None
        self.identity: str | None = None
        self.checkpoint: tuple[str, Any] | None = None
        self.last_pace = self._pace()
        self.is_training = False

    def _pace(self) -> bytes | None:
        try:
            return (self.stage.run / "pace.json").read_bytes()
        except FileNotFoundError:
            return None

    def tend(self) -> bool:
        """Says whether training has begun, and with it the run's settings are final."""
        if self.process is None:
            self.stage.await_predecessor("trainer")
            self.process = self.stage.start("fit", ENDLESS)
        self.process.keep_alive()
        if not self.is_training and self._pace() not in (None, self.last_pace):
            self.identity, self.is_training = identity(self.stage.moku, self.stage.run), True
        newest = max(self.stage.run.glob("checkpoints/step-*.safetensors"), default=None)
        if newest and (self.checkpoint is None or self.checkpoint[0] != newest.name):
            with contextlib.suppress(FileNotFoundError):
                self.checkpoint = (newest.name, ray.put(newest.read_bytes()))
        return self.is_training

    def news(self) -> News | None:
        if self.identity is None:
            return None
        return News((self.stage.run / "run.toml").read_bytes(), self.identity, self._pace(), self.checkpoint)

    def store(self, shards: dict[str, bytes]) -> None:
        """A shard's name is its own for ever, so one that is sent twice is stored once. `moku` checks the contents."""
        for name, content in shards.items():
            path = self.stage.run / "samples" / Path(name).name
            if not path.exists() and not path.with_suffix(".rejected").exists():
                write_whole(path, content)

    def stop(self) -> None:
        if self.process:
            self.process.stop()


class Evaluator:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.process: Process | None = None

    def tend(self) -> bool:
        if self.process is None:
            self.stage.await_predecessor("evaluator")
            self.process = self.stage.start("evaluate", ENDLESS)
        self.process.keep_alive()
        return True

    def stop(self) -> None:
        """Rates the last checkpoint, and exports the best."""
        if self.process:
            self.process.stop()
        self.stage.start("evaluate").finish()


def _spools(run_key: str) -> Path:
    """The directory that holds this machine's workers' directories for one run."""
    return Path(tempfile.gettempdir(), f"moku-cluster-{os.getuid()}-{run_key}")


def run_key(run: Path) -> str:
    """The same whenever this run is continued, and for no other that takes its place."""
    lines = (run / "run.toml").read_text().splitlines()
    seed = [line for line in lines if line.startswith(("seed", "game"))]
    return hashlib.sha256(repr((os.uname().nodename, str(run), seed)).encode()).hexdigest()[:16]


def _send_shards(directory: Path, trainer: Any) -> None:
    """A shard is deleted only when the trainer has it on its disk."""
    paths = sorted(directory.glob("samples/*.shard"))
    for first in range(0, len(paths), SHARDS_IN_A_CALL):
        batch = paths[first : first + SHARDS_IN_A_CALL]
        ray.get(trainer.store.remote({path.name: path.read_bytes() for path in batch}), timeout=SECONDS_FOR_A_CALL)
        for path in batch:
            path.unlink()


def rescue_shards(run_key: str, trainer: Any) -> None:
    """Sends what workers that have ended left on this machine, and removes their directories."""
    for claim in _spools(run_key).glob("*/.worker.lock"):
        with contextlib.suppress(FileNotFoundError):  # Another worker was first.
            if held := lock(claim, wait=False):
                with held:
                    _send_shards(claim.parent, trainer)
                    shutil.rmtree(claim.parent, ignore_errors=True)


class Worker:
    def __init__(self, stage: Stage, run_key: str) -> None:
        self.stage, self.run_key = stage, run_key
        self.process: Process | None = None
        _spools(run_key).mkdir(mode=0o700, exist_ok=True)
        if _spools(run_key).lstat().st_uid != os.getuid():
            raise Failure(f"{_spools(run_key)} is another user's; set TMPDIR for Ray on that machine")
        self.directory = Path(tempfile.mkdtemp(prefix="worker-", dir=_spools(run_key)))
        # It gets its name only once it is locked, or another worker might take the directory for abandoned.
        self.claim = lock(self.directory / ".new.lock", wait=True)
        (self.directory / ".new.lock").rename(self.directory / ".worker.lock")

    def tend(self, trainer: Any) -> bool:
        """Trades shards for news. Without news from the trainer, `moku selfplay` pauses by itself."""
        try:
            news = ray.get(trainer.news.remote(), timeout=SECONDS_FOR_A_CALL)
            if news:
                self._take(news)
            _send_shards(self.directory, trainer)
            rescue_shards(self.run_key, trainer)
        except (RayActorError, GetTimeoutError, ObjectLostError):
            return False
        if self.process:
            self.process.keep_alive()
        return self.process is not None

    def _take(self, news: News) -> None:
        if news.pace:
            write_whole(self.directory / "pace.json", news.pace)
        checkpoints = self.directory / "checkpoints"
        if news.checkpoint and not (checkpoints / news.checkpoint[0]).exists():
            write_whole(checkpoints / news.checkpoint[0], ray.get(news.checkpoint[1], timeout=SECONDS_FOR_A_CALL))
            for old in sorted(checkpoints.glob("step-*"))[:-2]:
                old.unlink()
        if self.process is None:
            write_whole(self.directory / "run.toml", news.settings)
            if (own := identity(self.stage.moku, self.directory)) != news.identity:
                raise Failure(f"it would play {own}, and the run is of {news.identity}; install the same moku")
            self.process = self.stage.start("selfplay", run=self.directory, holds=self.claim)

    def stop(self, trainer: Any) -> None:
        if self.process:
            self.process.stop()
        if self.claim:
            self.claim.close()
        rescue_shards(self.run_key, trainer)
