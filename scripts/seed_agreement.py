"""Studies unsolved games with several seeds, and counts how often the intervals of the first seat's score agree.

The studies stay in --out, so the same command continues.
"""

import argparse
from itertools import combinations
from pathlib import Path
from statistics import fmean

from commands import ROOT, whole_study

# Short games that neither seat nearly always wins, so that the scores can scatter.
UNSOLVED = [
    "gomoku-freestyle:size=9",
    "connect-four:columns=9,rows=7",
    "bolix",
    "campaign",
    "ergo",
    "gravity",
    "hex-pentago",
    "gomoku-neutral-stone",
    "quad-motu",
    "keryo-pente",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", default=UNSOLVED)
    parser.add_argument("--moku", type=Path, default=ROOT / "target/release/moku")
    parser.add_argument("--out", type=Path, default=ROOT / "runs/seed-agreement")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--rounds", default="2")
    options = parser.parse_args()
    if len(set(options.seeds)) < max(2, len(options.seeds)):
        parser.error("give two seeds or more, each once")

    overlaps: list[bool] = []
    covers: list[bool] = []
    print("| Game | The first seat's score in percent, by seed |\n|---|---|")
    for game in options.games:
        seats = [
            whole_study(options.moku, options.out, game, seed, "--rounds", options.rounds)["first_seat"]
            for seed in options.seeds
        ]
        intervals = [seat["interval"] for seat in seats]
        overlaps += [one[0] <= other[1] and other[0] <= one[1] for one, other in combinations(intervals, 2)]
        for seat in seats:
            low, high = seat["interval"]
            covers.append(low <= fmean(other["score"] for other in seats if other is not seat) <= high)
        cells = ("{:.0f} [{:.0f}, {:.0f}]".format(*(100 * x for x in (s["score"], *s["interval"]))) for s in seats)
        print(f"| `{game}` | {', '.join(cells)} |", flush=True)
    print(f"\n{sum(overlaps)} of {len(overlaps)} pairs overlap.")
    print(f"{sum(covers)} of {len(covers)} intervals hold the mean of the other seeds.")


if __name__ == "__main__":
    main()
