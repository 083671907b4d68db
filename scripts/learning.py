"""Trains and plays the tables under "Learning" in docs/benchmarks.md.

Training counts in processor time, so other work on the machine only delays it. The matches go by the clock, and need
an idle machine. All stays in --out, so the same command continues.
"""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from commands import FIVE_GAMES, FREESTYLE, OPENINGS_HELP, ROOT, elo_of, moku, openings_of, require_files, whole_match

CORES = 2
DOUBLINGS = [15, 30, 60, 120, 240]
SHARE_OF_THE_HOUR = 60 // len(FIVE_GAMES)
# A run ends a little before its time, and what is left would not pay for another start.
SLACK_SECONDS = 20
RELEASED_NETWORK = "102e490:infer/networks/gomoku-freestyle.safetensors.gz"


@dataclass
class Lab:
    program: Path
    out: Path
    openings: Path | None
    games: int

    def network(self, games: list[str], minutes: int) -> Path:
        """The newest checkpoint of the run of these games, when it has had so many minutes on two cores."""
        run = self.out / ("five" if len(games) > 1 else games[0].replace(":size=", ""))
        network = run.with_name(f"{run.name}-{minutes}m.safetensors")
        if not network.exists():
            # The run passes the other tables' marks only once.
            earlier = [mark for mark in (DOUBLINGS if len(games) > 1 else [SHARE_OF_THE_HOUR]) if mark < minutes]
            if earlier:
                self.network(games, earlier[-1])
            self.train(run, games, minutes)
            shutil.copy(max((run / "checkpoints").glob("step-*.safetensors")), network)
        return network

    def train(self, run: Path, games: list[str], minutes: int) -> None:
        times, due = run.with_name(f"{run.name}-seconds.json"), 60 * CORES * minutes
        spent, by_clock = json.loads(times.read_text()) if times.exists() and run.exists() else (0, 0)
        if run.exists():
            # Of training that was cut off, only the time by the clock is known.
            spent += CORES * (moku(self.program, "status", "--run", str(run))[0]["seconds"] - by_clock)
        if spent > due + 3 * SLACK_SECONDS:
            sys.exit(f"{run} has had more than {minutes} minutes; remove it to train it again")
        while spent < due - SLACK_SECONDS:
            print(f"{run}: {spent / 60 / CORES:.0f} of {minutes} minutes", file=sys.stderr)
            options = ["--run", str(run), "--for", f"{(due - spent) / CORES:.0f}s", "--threads", str(CORES)]
            options += ["--device", "cpu", "--seed", "1", *(f"--game={game}" for game in games)]
            status, seconds = moku(self.program, "train", *options)
            spent += seconds
            times.write_text(json.dumps([spent, status["seconds"]]))

    def row(self, title: str, game: str, players: tuple[Path, Path], milliseconds: int) -> str:
        out = self.out / "matches" / "-".join([*(player.stem for player in players), game.replace(":size=", "")])
        options = ["--game", game, "--games", str(self.games), "--threads", str(CORES), "--adjudicate"]
        timed = (f"{player}@{milliseconds}ms" for player in players)
        match = whole_match(self.program, out, *timed, *options, openings=openings_of(game, self.openings))
        return f"| {title} | {match['wins']}, {match['draws']}, {match['losses']} | {elo_of(match)} |"

    def doublings(self) -> Iterator[str]:
        for before, after in pairwise(DOUBLINGS):
            earlier, later = (self.network(list(FIVE_GAMES), minutes) for minutes in (before, after))
            yield self.row(f"{after} minutes against {before}", FREESTYLE, (later, earlier), 100)

    def several(self) -> Iterator[str]:
        together = self.network(list(FIVE_GAMES), 60)
        for game in FIVE_GAMES:
            yield self.row(f"`{game}`", game, (together, self.network([game], SHARE_OF_THE_HOUR)), 50)

    def release(self) -> Iterator[str]:
        released = self.out / "released.safetensors"
        released.write_bytes(gzip.decompress(subprocess.check_output(["git", "show", RELEASED_NETWORK], cwd=ROOT)))
        players = (self.network([FREESTYLE], 20), released)
        yield self.row("20 minutes against the network of 0.1.0", FREESTYLE, players, 100)


def main() -> None:
    tables = {"doublings": Lab.doublings, "several": Lab.several, "release": Lab.release}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--openings", type=Path, help=OPENINGS_HELP)
    parser.add_argument("--games", type=int, default=400, help="of each match")
    parser.add_argument("--moku", type=Path, default=ROOT / "target/release/moku")
    parser.add_argument("--out", type=Path, default=ROOT / "runs/learning")
    options = parser.parse_args()
    require_files(parser, [options.moku, *(openings_of(game, options.openings) for game in FIVE_GAMES)])
    options.out.mkdir(parents=True, exist_ok=True)
    lab = Lab(options.moku, options.out, options.openings, options.games)
    for name in options.tables:
        print(f"\n| {name.capitalize()} | Wins, draws, losses | Elo |\n|---|---|---|")
        for row in tables[name](lab):
            print(row, flush=True)


if __name__ == "__main__":
    main()
