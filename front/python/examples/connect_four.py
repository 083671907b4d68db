"""A network in plain PyTorch learns Connect Four through Moku's self-play, and then plays rollout search."""

import argparse

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

import moku

GAME = moku.Variant("connect-four")
SAMPLES_A_ROUND, WINDOW, BATCH, REUSE = 4_500, 30_000, 128, 4


class Net(nn.Module):
    def __init__(self, channels: int = 32) -> None:
        super().__init__()
        planes, rows, columns = GAME.shape
        self.stem = nn.Conv2d(planes, channels, 3, padding=1)
        self.layers = nn.ModuleList(nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
        self.hidden = nn.Linear(channels * rows * columns, 128)
        self.policy = nn.Linear(128, GAME.policy_size)
        self.value = nn.Linear(128, 3)  # the mover wins, the other wins, a draw

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        image = self.stem(planes).relu()
        for layer in self.layers:
            image = image + layer(image).relu()
        hidden = self.hidden(image.flatten(1)).relu()
        return self.policy(hidden), self.value(hidden)


def fit(net: Net, optimiser: torch.optim.Optimizer, samples: moku.Samples, rng: np.random.Generator) -> float:
    arrays = samples.batch(rng.integers(len(samples), size=BATCH), rng.integers(GAME.symmetries, size=BATCH))
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
    policy, value = net(batch["planes"].float())
    policy = policy.masked_fill(batch["legal"] == 0, -1e4)
    loss = F.cross_entropy(policy, batch["policy"]) + F.cross_entropy(value, batch["value"])
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    return loss.item()


def score(net: Net, games: int) -> str:
    player = moku.Player(net, budget=100)
    result = moku.match([player, "mcts@1000"], GAME, games, seed=1)
    return "+{wins} ={draws} -{losses} against mcts@1000: {score:.1%}".format(**result)


def main(rounds: int, games: int) -> None:
    torch.manual_seed(1)
    net, rng = Net(), np.random.default_rng(1)
    optimiser = torch.optim.AdamW(net.parameters(), lr=2e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, rounds)
    print("untrained:", score(net, games))
    self_play = moku.SelfPlay(moku.Player(net, budget=32), GAME, seed=1)
    window: moku.Samples | None = None
    for number in range(1, rounds + 1):
        new = self_play.play(SAMPLES_A_ROUND)
        window = (window + new)[-WINDOW:] if window else new
        losses = [fit(net, optimiser, window, rng) for _ in range(REUSE * len(new) // BATCH)]
        schedule.step()
        print(f"round {number}: {len(new)} samples, loss {np.mean(losses):.3f}")
    print("trained:", score(net, games))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--games", type=int, default=200, help="of each match")
    main(**vars(parser.parse_args()))
