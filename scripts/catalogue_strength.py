"""Trains each game of the catalogue with this Moku and with a released one, plays the two players against each other
at equal time, and keeps the rows in a page.

A game that has a row is passed over, so the same command continues. To measure one anew, remove its row and its runs.
"""

import argparse
import json
import os
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from commands import ROOT, moku

HEADER = "| Game | Core-seconds: new, released | Wins, draws, losses | Score | Mean ms a turn | Note |\n" + "|---" * 6 + "|\n"


@dataclass
class Trial:
    new: Path
    released: Path
    runs: Path
    seconds: int
    games: int
    milliseconds: int

    def train(self, program: Path, run: Path, game: str) -> tuple[str, int]:
        """The PLAYER of a run, and the processor time that it had."""
        trained = run.with_name(f"{run.name}.json")
        if not trained.exists():
            shutil.rmtree(run, ignore_errors=True)
            options = ["--for", f"{self.seconds}s", "--device", "cpu", "--threads", "1", "--seed", "1"]
            status, seconds = moku(program, "train", "--game", game, "--run", str(run), *options)
            # A whole run stops a little early, to leave time for its last rating.
            if status["seconds"] < 0.8 * self.seconds:
                raise RuntimeError("its training was interrupted")
            trained.write_text(json.dumps(round(seconds)))
        player = shlex.quote(str(run.resolve() / "player/pbrain-moku"))
        return f"pbrain:{player}@{self.milliseconds}ms", json.loads(trained.read_text())

    def measure(self, game: str) -> str:
        new, new_seconds = self.train(self.new, self.runs / "new" / game, game)
        released, released_seconds = self.train(self.released, self.runs / "released" / game, game)
        options = ["--games", str(self.games), "--threads", "1", "--seed", "1", "--out", f"{self.runs}/new/{game}/match"]
        result, _ = moku(self.new, "match", new, released, "--game", game, *options)
        if result["interrupted"]:
            raise RuntimeError("its match was interrupted")
        record = ", ".join(str(result[key]) for key in ("wins", "draws", "losses"))
        times = ", ".join(f"{time:.0f}" for time in result["mean_move_ms"])
        note = "Forfeits: {}, {}".format(*result["forfeits"]) if any(result["forfeits"]) else ""
        return f"| `{game}` | {new_seconds}, {released_seconds} | {record} | {result['score']:.0%} | {times} | {note} |\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="the `moku` of the release")
    parser.add_argument("ids", nargs="*", help="by default all games that the release has")
    parser.add_argument("--moku", type=Path, default=ROOT / "target/release/moku")
    parser.add_argument("--runs", type=Path, default=ROOT / "runs/catalogue")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/catalogue-strength.md")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="games at once, on a thread each")
    parser.add_argument("--seconds", type=int, default=60, help="of training")
    parser.add_argument("--games", type=int, default=40, help="of each match")
    parser.add_argument("--milliseconds", type=int, default=20, help="a turn")
    options = parser.parse_args()
    trial = Trial(options.moku, options.released, options.runs, options.seconds, options.games, options.milliseconds)

    def rows() -> tuple[str, dict[str, str]]:
        introduction, _, table = options.page.read_text().partition(HEADER)
        return introduction, {row.split("`")[1]: row for row in table.splitlines(keepends=True) if "`" in row}

    catalogue = [game["id"] for game in moku(options.released, "games")[0]]
    due = [game for game in options.ids or catalogue if game not in rows()[1]]
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = {pool.submit(trial.measure, game): game for game in due}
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
