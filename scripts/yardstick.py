"""Plays the table "Strength" of docs/benchmarks.md: a Moku player against Rapfi classical, under AVX2.

The matches stay in --out, so the same command continues. They go by the clock, and need an idle machine.
"""

import argparse
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from commands import OPENINGS_HELP, ROOT, elo_of, openings_of, require_files, whole_match

RAPFI_KEEPS_BACK_MS = 30


@dataclass
class Row:
    title: str
    game: str
    moku_ms: int
    rapfi_ms: int
    games: int
    as_black: bool = False
    """Whether Moku has Black and the centre in every game."""


# The quick ones first.
ROWS = {
    "freestyle": Row("Freestyle 15x15 at 100 ms", "gomoku-freestyle", 100, 100, 400),
    "standard": Row("Standard 15x15 at 100 ms", "gomoku", 100, 100, 400),
    "renju": Row("Renju 15x15 at 100 ms", "renju", 100, 100, 400),
    "large": Row("Freestyle 20x20 at 100 ms", "gomoku-freestyle:size=20", 100, 100, 400),
    "odds": Row("Freestyle 15x15, 50 ms against 500 ms", "gomoku-freestyle", 50, 500, 200),
    "slow": Row("Freestyle 15x15 at 1 s", "gomoku-freestyle", 1000, 1000, 200),
    "black": Row("As Black in freestyle 15x15, 1 s against 5 s", "gomoku-freestyle", 1000, 5000, 50, as_black=True),
}


def replies_to_the_centre() -> list[str]:
    """White's 35 first moves that differ up to symmetry, the nearest first."""
    offsets = [(right, down) for right in range(1, 8) for down in range(right + 1)]
    return [f"{chr(ord('h') + right)}{8 + down}" for right, down in offsets]


def play(options: argparse.Namespace, row: Row, out: Path, games: int, book: Path | None, threads: int) -> Any:
    rapfi = f"pbrain:{shlex.quote(str(options.rapfi.resolve()))}@{row.rapfi_ms + RAPFI_KEEPS_BACK_MS}ms"
    arguments = [f"{options.player}@{row.moku_ms}ms", rapfi, "--game", row.game, "--games", str(games)]
    return whole_match(options.moku, out, *arguments, "--threads", str(threads), openings=book)


def play_as_black(options: argparse.Namespace, row: Row, out: Path, games: int) -> list[Any]:
    """A match trades the seats after each game, so each game is a match of its own."""
    out.mkdir(parents=True, exist_ok=True)

    def one_game(number: int, reply: str) -> Any:
        book = out / f"{number}.pos"
        book.write_text(f"h8 {reply}\n")
        return play(options, row, out / str(number), 1, book, 1)

    with ThreadPoolExecutor(options.threads) as pool:
        return list(pool.map(one_game, range(games), islice(cycle(replies_to_the_centre()), games)))


def cells(matches: list[Any]) -> list[str]:
    wins, draws, losses = (sum(match[field] for match in matches) for field in ("wins", "draws", "losses"))
    score, elo = f"{(wins + draws / 2) / (wins + draws + losses):.1%}", ""
    if matches[0]["elo"] is not None:
        score += " [{:.1f}, {:.1f}]".format(*(100 * end for end in matches[0]["score_interval"]))
        elo = elo_of(matches[0])
    times = (sum(match["mean_move_ms"][player] for match in matches) / len(matches) for player in (0, 1))
    return [f"{wins}, {draws}, {losses}", score, elo, ", ".join(f"{time:.0f}" for time in times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rapfi", type=Path, help="pbrain-rapfi, set up for its classical evaluation")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--player", default="builtin", help="any PLAYER of `moku match`, without a budget")
    parser.add_argument("--openings", type=Path, help=OPENINGS_HELP)
    parser.add_argument("--games", type=int, help="for each row, in place of the table's numbers")
    parser.add_argument("--threads", type=int, default=2, help="games at once")
    parser.add_argument("--moku", type=Path, default=ROOT / "target/release/moku")
    parser.add_argument("--out", type=Path, default=ROOT / "runs/yardstick")
    options = parser.parse_args()
    if options.threads < 1 or (options.games is not None and options.games < 1):
        parser.error("--games and --threads must be 1 or more")
    books = {name: openings_of(ROWS[name].game, options.openings) for name in options.rows}
    require_files(parser, [options.moku, options.rapfi, *books.values()])

    print(f"| `{options.player}` against Rapfi classical | Wins, draws, losses | Score | Elo | Mean ms a move |")
    print("|---" * 5 + "|")
    for name in options.rows:
        row, out = ROWS[name], options.out / name
        games = options.games or row.games
        if row.as_black:
            matches = play_as_black(options, row, out, games)
        else:
            matches = [play(options, row, out, games, books[name], options.threads)]
        print(f"| {' | '.join([row.title, *cells(matches)])} |", flush=True)


if __name__ == "__main__":
    main()
