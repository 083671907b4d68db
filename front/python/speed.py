"""Prints the random steps a second of Moku and of OpenSpiel, and the leaves a second of searches that call Python."""

import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyspiel  # type: ignore[import-not-found]
from numpy.typing import NDArray

import moku

GAMES = {"gomoku-freestyle": "gomoku(size=15)", "connect-four": "connect_four", "tic-tac-toe": "tic_tac_toe"}
TURNS, SECONDS, VECTOR = 5, 0.3, 256

Work = Callable[[], int]


def rates(*works: Work) -> list[float]:
    """Each one's count a second. They take turns, so that a machine's drift falls on all alike."""
    sums = np.zeros((len(works), 2))
    for _ in range(TURNS):
        for own, work in zip(sums, works, strict=True):
            started, count = time.perf_counter(), 0
            while time.perf_counter() - started < SECONDS:
                count += work()
            own += count, time.perf_counter() - started
    return [count / seconds for count, seconds in sums]


def open_spiel_game(rules: Any, observes: bool) -> int:
    state, steps = rules.new_initial_state(), 0
    while not state.is_terminal():
        if observes:
            state.observation_tensor()
            state.legal_actions_mask()
        state.apply_action(random.choice(state.legal_actions()))
        steps += 1
    return steps


def moku_game(variant: moku.Variant, observes: bool) -> int:
    game, steps = moku.Game(variant), 0
    while not game.is_over:
        if observes:
            game.planes()
            game.mask()
        game.play(random.choice(game.legal()))
        steps += 1
    return steps


def vector_step(games: moku.VectorEnv, observes: bool) -> int:
    if observes:
        games.planes()
        games.masks()
    games.step(games.sample())
    return len(games)


def print_steps(name: str, observes: bool) -> None:
    variant = moku.Variant(name)
    theirs, single, vector = rates(
        partial(open_spiel_game, pyspiel.load_game(GAMES[name]), observes),
        partial(moku_game, variant, observes),
        partial(vector_step, moku.VectorEnv(variant, VECTOR), observes),
    )
    print(
        f"{name}{', observed' if observes else ''}: OpenSpiel {theirs:,.0f}; Game {single:,.0f} "
        f"({single / theirs:.1f}x); VectorEnv {vector:,.0f} ({vector / theirs:.1f}x)"
    )


def print_leaves(name: str) -> None:
    variant, asked = moku.Variant(name), [0]
    logits = np.random.default_rng(1).normal(size=(1024, variant.policy_size)).astype(np.float32)

    def free(planes: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        asked[0] += len(planes)
        return logits[: len(planes)], np.zeros(len(planes), np.float32)

    def leaves_of(work: Callable[[], object]) -> int:
        before = asked[0]
        work()
        return asked[0] - before

    self_play, game = moku.SelfPlay(free, variant), moku.Game(variant)
    alone, batched = rates(
        partial(leaves_of, lambda: moku.Player(free, 20_000).analyze(game)),
        partial(leaves_of, lambda: self_play.play(200)),
    )
    print(f"{name}, leaves: one search {alone:,.0f}; self-play {batched:,.0f}")


if __name__ == "__main__":
    for name in GAMES:
        print_steps(name, observes=False)
        print_steps(name, observes=True)
    for name in ["gomoku-freestyle", "connect-four"]:
        print_leaves(name)
