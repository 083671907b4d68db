"""Trains and plays the tables under "Learning" in docs/benchmarks.md.

Training counts in processor time, so other work on the machine only delays it. The matches go by the clock, and need
an idle machine. All stays in --out, so the same command continues.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from commands import ROOT, elo_of, moku, whole_match

CORES = 2
FREESTYLE = "gomoku-freestyle"
# Each with the name of its file of openings.
FIVE_GAMES = {
    FREESTYLE: "freestyle15",
    "gomoku": "standard15",
    "renju": "renju15",
    "caro": "standard15",
    "gomoku-freestyle:size=20": "freestyle20",
}
DOUBLINGS = [15, 30, 60, 120, 240]
SHARE_OF_THE_HOUR = 60 // len(FIVE_GAMES)
# A run ends a little before its time, and what is left would not pay for another start.
SLACK_SECONDS = 20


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

    def row(self, title: str, game: str, players: tuple[Path, Path | str], milliseconds: int) -> str:
        out = self.out / "matches" / "-".join([*(Path(player).stem for player in players), game.replace(":size=", "")])
        options = ["--game", game, "--games", str(self.games), "--threads", str(CORES), "--adjudicate"]
        options += ["--openings", str(self.openings / f"{FIVE_GAMES[game]}.txt")] if self.openings else []
        match = whole_match(self.program, out, *(f"{player}@{milliseconds}ms" for player in players), *options)
        return f"| {title} | {match['wins']}, {match['draws']}, {match['losses']} | {elo_of(match)} |"

    def doublings(self) -> Iterator[str]:
        for before, after in pairwise(DOUBLINGS):
            earlier, later = (self.network(list(FIVE_GAMES), minutes) for minutes in (before, after))
            yield self.row(f"{after} minutes against {before}", FREESTYLE, (later, earlier), 100)

    def several(self) -> Iterator[str]:
        together = self.network(list(FIVE_GAMES), 60)
        for game in FIVE_GAMES:
            yield self.row(f"`{game}`", game, (together, self.network([game], SHARE_OF_THE_HOUR)), 50)

    def builtin(self) -> Iterator[str]:
        yield self.row("20 minutes against `builtin`", FREESTYLE, (self.network([FREESTYLE], 20), "builtin"), 100)


def main() -> None:
    tables = {"doublings": Lab.doublings, "several": Lab.several, "builtin": Lab.builtin}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--openings", type=Path, help="a folder with freestyle15.txt and so on; by default Moku's own")
    parser.add_argument("--games", type=int, default=400, help="of each match")
    parser.add_argument("--moku", type=Path, default=ROOT / "target/release/moku")
    parser.add_argument("--out", type=Path, default=ROOT / "runs/learning")
    options = parser.parse_args()
    books = [options.openings / f"{book}.txt" for book in FIVE_GAMES.values() if options.openings]
    # Before the first run, as the last match starts hours later.
    for needed in (options.moku, *books):
        if not needed.is_file():
            parser.error(f"{needed} is not a file")
    options.out.mkdir(parents=True, exist_ok=True)
    lab = Lab(options.moku, options.out, options.openings, options.games)
    for name in options.tables:
        print(f"\n| {name.capitalize()} | Wins, draws, losses | Elo |\n|---|---|---|")
        for row in tables[name](lab):
            print(row, flush=True)


if __name__ == "__main__":
    main()
