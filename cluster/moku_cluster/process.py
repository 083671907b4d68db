"""The `moku` program as a child process, and the files that it shares with its actor."""

import ctypes
import fcntl
import json
import os
import shutil
import signal
import subprocess
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import IO

PR_SET_PDEATHSIG = 1
SECONDS_TO_STOP = 120
# How `moku` ends when it is told to: in good order, at a second signal, or before it can handle the first.
ENDED_FROM_OUTSIDE = (0, 130, -signal.SIGHUP, -signal.SIGINT, -signal.SIGKILL, -signal.SIGTERM)


class Failure(Exception):
    """Something that another try will not mend. `status` is 2 for bad input, as in `moku`."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message, status)
        self.message = message
        self.status = status


def find(moku: str) -> str:
    found = shutil.which(moku)
    if found is None:
        raise Failure(f"there is no program `{moku}` on {os.uname().nodename}; put it on the PATH, or give --moku")
    return found


def identity(moku: str, run: Path) -> str:
    """The run's game and the versions of its formats, as this machine's `moku` understands them."""
    status = subprocess.run(
        [find(moku), "status", "--json", f"--run={run}"], capture_output=True, text=True, check=False
    )
    if status.returncode != 0:
        raise Failure(status.stderr.strip().removeprefix("error: "))
    fields = json.loads(status.stdout)
    return f"{fields['game']} with formats {json.dumps(fields.get('formats'), sort_keys=True)}"


def write_whole(path: Path, content: bytes) -> None:
    """Writes as `moku` does, so that nobody sees a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex}")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)


def lock(path: Path, wait: bool) -> IO[bytes] | None:
    """Locks a file until all processes that hold the result have closed it or ended."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        file.close()
        return None
    return file


class Process:
    """One stage. It is told to end if its actor dies, so none is left behind."""

    def __init__(self, moku: str, arguments: Sequence[str], holds: IO[bytes] | None = None) -> None:
        self.command = [find(moku), *arguments]
        self.holds = holds
        self.child = self._start()

    def _start(self) -> "subprocess.Popen[bytes]":
        prctl = ctypes.CDLL(None).prctl
        return subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[self.holds.fileno()] if self.holds else [],
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, int(signal.SIGTERM)),  # noqa: PLW1509 - it takes no lock
        )

    def keep_alive(self) -> None:
        """Starts it again if it was ended from outside, and raises if it has failed, crashed or could not load."""
        status = self.child.poll()
        if status is None:
            return
        if status not in ENDED_FROM_OUTSIDE:
            raise self._failure(status)
        print(f"warning: moku {self.command[1]} was ended from outside, and starts again", flush=True)
        self.child = self._start()

    def stop(self) -> None:
        """Lets it save what it has finished."""
        self.child.terminate()
        try:
            self.child.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()

    def finish(self) -> None:
        """Waits for it to end by itself."""
        if (status := self.child.wait()) != 0:
            raise self._failure(status)

    def _failure(self, status: int) -> Failure:
        return Failure(
            f"moku {self.command[1]} ended with status {status}; its message is above", 2 if status == 2 else 1
        )
