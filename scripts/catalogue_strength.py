"""Trains each game of the catalogue for two minutes, plays it against rollouts, and keeps the rows in a page.

A game that has a row is passed over, so the same command continues. To measure one anew, remove its row and its run.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
HEADER = "| Game | Network | Core-seconds | Self-play games | Wins, draws, losses | Score | Note |\n" + "|---" * 7 + "|\n"
SECONDS, GAMES, SIMULATIONS = 120, 100, 200


def moku(program: Path, *arguments: str, limit: float = 1e6) -> tuple[Any, float]:
    """A command's result, and the processor time that it took. It is interrupted after `limit` seconds."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([program, *arguments, "--json"], stdout=subprocess.PIPE, stderr=errors)
        timer = threading.Timer(limit, os.kill, [process.pid, signal.SIGINT])
        timer.start()
        assert process.stdout
        output = process.stdout.read()
        timer.cancel()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            raise RuntimeError(errors.read().strip().rpartition("\n")[2] or f"status {process.returncode}")
    return json.loads(output), usage.ru_utime + usage.ru_stime


def measure(program: Path, run: Path, game: str, threads: int, limit: float) -> str:
    alike, trained = ["--game", game, "--threads", str(threads), "--seed", "1"], run / "trained.json"
    if not trained.exists():
        shutil.rmtree(run, ignore_errors=True)
        status, seconds = moku(program, "train", "--run", str(run), "--for", f"{SECONDS}s", "--device", "cpu", *alike)
        # A whole run stops a little early, to leave time for its last rating.
        if status["seconds"] < 0.8 * SECONDS:
            raise RuntimeError("its training was interrupted")
        trained.write_text(json.dumps([status["network"]["family"], round(seconds), status["games"]]))
    family, seconds, games = json.loads(trained.read_text())
    started, players = time.monotonic(), [f"{run}@{SIMULATIONS}", f"mcts@{SIMULATIONS}"]
    options = ["--games", str(GAMES), "--true-start", "--out", f"{run}/match"]
    result, _ = moku(program, "match", *players, *options, *alike, limit=limit)
    if result["interrupted"] and (time.monotonic() - started < limit or not result["games"]):
        raise RuntimeError("its match was interrupted")
    record = ", ".join(str(result[key]) for key in ("wins", "draws", "losses"))
    return f"| `{game}` | {family} | {seconds} | {games:,} | {record} | {result['score']:.1%} | |\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="ids; by default all")
    parser.add_argument("--moku", type=Path, default=ROOT / "target/release/moku")
    parser.add_argument("--runs", type=Path, default=ROOT / "runs/catalogue")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/catalogue.md")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="games at once")
    parser.add_argument("--threads", type=int, default=1, help="for each game")
    parser.add_argument("--match-for", type=float, default=1e6, help="seconds, after which a row has fewer games")
    options = parser.parse_args()

    def rows() -> tuple[str, dict[str, str]]:
        introduction, _, table = options.page.read_text().partition(HEADER)
        return introduction, {row.split("`")[1]: row for row in table.splitlines(keepends=True) if "`" in row}

    catalogue = [game["id"] for game in moku(options.moku, "games")[0]]
    due = [game for game in options.games or catalogue if game not in rows()[1]]
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        shared = options.threads, options.match_for
        jobs = {pool.submit(measure, options.moku, options.runs / game, game, *shared): game for game in due}
        try:
            for job in as_completed(jobs):
                if error := job.exception():
                    print(f"error: {jobs[job]}: {error}", file=sys.stderr)
                    failures += 1
                    continue
                introduction, table = rows()
                table[jobs[job]] = job.result()
                partial = options.page.with_suffix(".partial")
                partial.write_text(introduction + HEADER + "".join(table[game] for game in sorted(table)))
                partial.replace(options.page)
                print(job.result(), end="", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
