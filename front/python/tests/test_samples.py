import numpy as np
import pytest
import torch
from conftest import RELEASE, command_json, uniform

import moku


def test_a_runs_samples_are_those_of_the_command_line():
    command_json("samples", "--run", RELEASE / "run", "--out=a.npz", "--count=30")
    ours, theirs = moku.Samples(RELEASE / "run", 30).batch(), np.load("a.npz")
    assert set(theirs) == {"format", *ours} and all(np.array_equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.parametrize("player", ["mcts@8", uniform("connect-four")])
def test_a_sample_is_the_position_that_its_moves_lead_to(player):
    samples = moku.SelfPlay(player, "connect-four", parallel=8, seed=1).play(100)
    arrays, games = samples.batch(), samples.games(range(len(samples)))
    assert np.array_equal(arrays["planes"], [game.planes() for game in games])
    assert np.array_equal(arrays["legal"], [game.mask() for game in games])
    for index in np.flatnonzero(np.diff(arrays["game"]) == 0):
        before = [*games[index].actions, arrays["action"][index]]
        assert games[index + 1].actions[: len(before)] == before


def test_a_symmetry_turns_planes_and_targets_alike():
    samples = moku.SelfPlay("mcts@8", "connect-four", seed=1).play(40)
    plain, turned = samples.batch(), samples.batch(None, [1] * len(samples))
    assert np.array_equal(turned["planes"], plain["planes"][..., ::-1])
    assert np.array_equal(
        turned["policy"][:, :42].reshape(-1, 6, 7), plain["policy"][:, :42].reshape(-1, 6, 7)[..., ::-1]
    )
    assert np.array_equal(turned["action"] % 7, 6 - plain["action"] % 7)
    assert np.array_equal(turned["value"], plain["value"])


def test_samples_are_a_sequence_and_a_dataset():
    samples, more = (moku.SelfPlay("mcts@8", "connect-four", seed=seed).play(40) for seed in (1, 2))
    whole = samples.batch()
    assert np.array_equal(samples[::-2].batch()["planes"], whole["planes"][::-2])
    assert np.array_equal(samples[-1]["policy"], whole["policy"][-1])
    assert np.array_equal((samples[:2] + samples[2:]).batch()["game"], whole["game"])
    assert len(set((samples + more).batch()["game"])) == len(set(whole["game"])) + len(set(more.batch()["game"]))
    assert len(samples[:0].batch()["planes"]) == 0
    loaded = torch.cat([batch["planes"] for batch in torch.utils.data.DataLoader(samples, batch_size=7)])
    assert np.array_equal(loaded, whole["planes"])
    with pytest.raises(IndexError):
        samples[len(samples)]
