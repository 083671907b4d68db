"""Studies solved games without the solver, and holds each answer on best play against the known value.

The studies stay in --out, so the same command continues. It fails if an answer is wrong.
"""

import argparse
import sys
from pathlib import Path

from commands import ROOT, whole_study

# The quick ones first. Those without a source are by exhaustive enumeration.
KNOWN = [
    ("tic-tac-toe", "draw", ""),
    ("mnk:m=4,n=3", "first", ""),
    ("mnk:m=4,n=3,opening=pie", "second", ""),
    ("connect-four:size=4", "draw", ""),
    ("dual-tic-tac-toe", "second", ""),
    ("shift-tic-tac-toe", "first", ""),
    ("quixo:size=3", "first", ""),
    ("gomullo:size=4", "first", ""),
    ("nought-or-cross", "draw", ""),
    ("mnk:m=4,n=4,k=4", "draw", "Uiterwijk and van den Herik 2000"),
    ("mnk:m=5,n=5,k=4", "draw", "Berlekamp, Conway and Guy 1982"),
    ("mnk:m=6,n=5,k=4", "first", "Uiterwijk and van den Herik 2000"),
    ("mnk:m=30,n=4,k=4", "first", "Berlekamp, Conway and Guy 1982"),
    ("mnk:m=9,n=4,k=4", "first", "Uiterwijk 2019"),
    ("mnk:m=8,n=4,k=4", "draw", "Uiterwijk 2019"),
    ("connect-four:columns=6,rows=4", "second", "Tromp"),
    ("squava", "first", "stratigery.com"),
    ("three-musketeers", "second", "Laire 2009"),
    ("qubic", "first", "Patashnik 1980"),
    ("connect-four", "first", "Allen 1988; Allis 1988"),
    ("connect-four:size=6", "second", "Tromp"),
    ("mnk:m=6,n=6,k=5", "draw", "Uiterwijk and van den Herik 2000"),
    ("mnk:m=7,n=7,k=5", "draw", "Hsu, Ko, Hsueh and Wu 2020"),
    ("mnk:m=8,n=8,k=5", "draw", "Hsu, Ko, Hsueh and Wu 2020"),
    ("gomoku-freestyle", "first", "Allis, van den Herik and Huntjens 1993"),
    ("gomoku", "first", "Allis, van den Herik and Huntjens 1993"),
    ("renju", "first", "Wágner and Virág 2001"),
    ("quarto", "draw", "Goossens 1998"),
    ("neutreeko", "draw", "Haugland"),
    ("teeko", "draw", "Steele 1998"),
    ("pentago", "first", "Irving 2014"),
    ("quixo:size=4", "first", "Tanaka, Bonnet, Tixeuil and Tamura 2020"),
    ("quixo", "draw", "Tanaka, Bonnet, Tixeuil and Tamura 2020"),
    ("eight-in-a-row", "draw", "Zetters 1980"),
    ("nine-in-a-row", "draw", "Pollak and Shannon 1954"),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="by default all")
    parser.add_argument("--moku", type=Path, default=ROOT / "target/release/moku")
    parser.add_argument("--out", type=Path, default=ROOT / "runs/known-values")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()
    if unknown := set(options.games) - {game for game, _, _ in KNOWN}:
        parser.error(f"no value is listed for {', '.join(sorted(unknown))}")

    right = wrong = undecided = 0
    print("| Game | Known | Best play, by seed |\n|---|---|---|")
    for game, value, source in KNOWN:
        if options.games and game not in options.games:
            continue
        answers = []
        for seed in options.seeds:
            best = whole_study(options.moku, options.out, game, seed)["best_play"]
            right += best["value"] == value
            undecided += best["value"] is None
            wrong += best["value"] not in (value, None)
            answers.append(f"{best['value'] or 'open'}{' (proved)' if best['proved'] else ''}")
        print(f"| `{game}` | {value}{f' ({source})' if source else ''} | {', '.join(answers)} |", flush=True)
    print(f"\n{right} right, {wrong} wrong, {undecided} open")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
