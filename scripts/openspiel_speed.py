"""Prints the simulations a second of OpenSpiel's C++ rollout search on 15x15 Gomoku.

The search matches the one in `moku bench`: the empty board, 10,000 simulations, one random game each.
"""

import time

import pyspiel  # type: ignore[import-not-found]

SIMULATIONS = 10_000
SECONDS = 3.0


def measure() -> float:
    game = pyspiel.load_game("gomoku", {"size": 15})
    evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=0)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, SIMULATIONS, 1000, True, 0, False)
    started, simulations = time.perf_counter(), 0
    while time.perf_counter() - started < SECONDS:
        simulations += bot.mcts_search(game.new_initial_state()).explore_count
    return simulations / (time.perf_counter() - started)


if __name__ == "__main__":
    print(round(measure()))
