"""Running `moku` from the scripts that measure it."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FREESTYLE = "gomoku-freestyle"
# Each with its file in a folder of openings.
FIVE_GAMES = {
    FREESTYLE: "freestyle15.txt",
    "gomoku": "standard15.txt",
    "renju": "renju15.txt",
    "caro": "standard15.txt",
    "gomoku-freestyle:size=20": "freestyle20.txt",
}
OPENINGS_HELP = "a folder with freestyle15.txt and so on; by default Moku's own"


def openings_of(game: str, folder: Path | None) -> Path | None:
    return folder / FIVE_GAMES[game] if folder else None


def require_files(parser: argparse.ArgumentParser, files: Iterable[Path | None]) -> None:
    """Before any work, as the last match starts hours later."""
    for file in files:
        if file and not file.is_file():
            parser.error(f"{file} is not a file")


def moku(program: Path, *arguments: str) -> tuple[Any, float]:
    """A command's result, and the processor time that it took."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([program, *arguments, "--json"], stdout=subprocess.PIPE, stderr=errors)
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            raise RuntimeError(errors.read().strip().rpartition("\n")[2] or f"status {process.returncode}")
    return json.loads(output), usage.ru_utime + usage.ru_stime


def whole_match(program: Path, out: Path, *arguments: str, openings: Path | None = None) -> Any:
    """The result of a match under AVX2, whose progress is shown. The script ends unless every game was played out."""
    command = [str(program), "match", *arguments, "--seed", "1", "--out", str(out), "--json"]
    command += ["--openings", str(openings)] if openings else []
    finished = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | {"MOKU_SIMD": "avx2"}, check=False)
    if finished.returncode != 0:
        sys.exit(f"the match in {out} ended with status {finished.returncode}")
    result = json.loads(finished.stdout)
    if result["interrupted"]:
        sys.exit("interrupted; the same command continues")
    if any(result["forfeits"]):
        sys.exit(f"the match in {out} has a forfeit, so its score is not one of strength; remove it to play again")
    return result


def whole_study(program: Path, folder: Path, game: str, seed: int, *arguments: str) -> Any:
    """The findings of a study without the solver, whose progress is shown. The script ends unless it was completed."""
    out = folder / f"{game.replace(':', '-')}-{seed}"
    command = [str(program), "balance", game, *arguments, "--solve-for", "0", "--seed", str(seed), "--out", str(out)]
    finished = subprocess.run([*command, "--json"], stdout=subprocess.PIPE, check=False)
    if finished.returncode != 0:
        sys.exit(f"the study in {out} ended with status {finished.returncode}")
    found = json.loads(finished.stdout)[0]
    if found["games"] == 0 or any(warning["kind"] == "incomplete" for warning in found["warnings"]):
        sys.exit("interrupted; the same command continues")
    return found


def elo_of(match: Any) -> str:
    """The first player's lead, with its interval."""
    return "{:+.0f} [{:+.0f}, {:+.0f}]".format(match["elo"], *match["elo_interval"])
