import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import moku


# These are PettingZoo's matters of taste, such as that an observation with a mask is no plain array.
@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize("game", [*moku.games(), "gomoku:opening=swap2", "renju:opening=taraguchi-10"])
def test_pettingzoo_accepts(game):
    api_test(moku.env(game))
    seed_test(lambda: moku.env(game))


def test_it_renders():
    render_test(lambda render_mode=None: moku.env("connect-four", render_mode))


def test_the_winner_is_rewarded_and_an_illegal_action_is_refused():
    env = moku.env("tic-tac-toe")
    for action in [0, 3, 1, 4]:
        env.step(action)
    with pytest.raises(moku.InputError, match="occupied"):
        env.step(4)
    assert not env.observe("player_1")["action_mask"].any()
    env.step(2)
    rewards = {}
    for agent in env.agent_iter():
        _, rewards[agent], is_over, *_ = env.last()
        assert is_over
        env.step(None)
    assert rewards == {"player_0": 1, "player_1": -1}


@pytest.mark.parametrize("name", ["connect-four", "renju:opening=swap2,size=9", "quarto", "three-player-four:size=6"])
def test_the_vector_form_plays_as_single_games_do(name):
    vector, ended = moku.VectorEnv(name, 4, seed=1), 0
    games = [moku.Game(name) for _ in range(len(vector))]
    while ended < 12:
        assert vector.seats().tolist() == [game.seat for game in games]
        assert np.array_equal(vector.planes(), [game.planes() for game in games])
        assert np.array_equal(vector.masks(), [game.mask() for game in games])
        actions = vector.sample()
        for index, (action, rewards, is_done) in enumerate(zip(actions, *vector.step(actions), strict=True)):
            games[index].play(action)
            assert is_done == games[index].is_over and rewards.sum() == 0
            assert np.flatnonzero(rewards == 1).tolist() == [seat for seat in [games[index].winner] if seat is not None]
            if is_done:
                games[index], ended = moku.Game(name), ended + 1


def test_a_bad_step_of_the_vector_form_changes_no_game():
    vector = moku.VectorEnv("tic-tac-toe", 2)
    vector.step([4, 4])
    before = vector.planes()
    for actions, cause in [
        ([0, 4], "game 1: b2 is illegal"),
        ([0], "each of the 2"),
        ([0.5, 1], "whole"),
        ([0, -1], "no action"),
    ]:
        with pytest.raises(moku.InputError, match=cause):
            vector.step(actions)
    assert np.array_equal(vector.planes(), before)
    vector.reset(seed=1)
    assert np.array_equal(vector.sample(), moku.VectorEnv("tic-tac-toe", 2, seed=1).sample())


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("connect-four", "a1 a2 a3 a4 a5 a6 b1"),
        ("tic-tac-toe", "a1 b1 c1 a2 b2 c3"),
        ("renju:size=7", "c4 a1 e4 a7 d3 g1 d5 g7"),
        ("quarto", ""),
    ],
)
def test_random_actions_are_legal_and_equally_likely(name, moves):
    game, vector = moku.Game(name, moves), moku.VectorEnv(name, 20_000, seed=1)
    for action in game.actions:
        vector.step([action] * len(vector))
    actions, counts = np.unique(vector.sample(), return_counts=True)
    assert actions.tolist() == sorted(game.legal())
    assert np.abs(counts - counts.mean()).max() < 4 * counts.mean() ** 0.5
