"""Any game as a PettingZoo environment."""

from os import PathLike
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from moku._moku import Game, InputError, Variant

Observation = dict[str, NDArray[Any]]
RENDER_MODES = ("ansi", "human")


class Environment(AECEnv[str, Observation, Any]):  # type: ignore[misc]
    """Seat N is the agent `player_N`. A winner gets 1, and the others share -1. `game` is the game under way."""

    def __init__(self, game: Variant | str | PathLike[str], render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode is `ansi`, `human` or None, not `{render_mode}`")
        self.variant = variant = Variant(game)
        self.render_mode = render_mode
        self.metadata = {"name": str(variant), "render_modes": list(RENDER_MODES), "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(variant.seats)]
        self.action_spaces = {agent: spaces.Discrete(variant.action_count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 255, variant.shape, np.uint8),
                action_mask=spaces.Box(0, 1, (variant.action_count,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.reset()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """No game has an element of chance, so the seed changes nothing."""
        self.game = Game(self.variant)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, self.game.is_over)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self.game.seat]

    def observe(self, agent: str) -> Observation:
        """The planes are those of the colour to move, and only the agent that acts has any legal action."""
        acts = agent == self.possible_agents[self.game.seat]
        return {"observation": self.game.planes(), "action_mask": (self.game.mask() & acts).view(np.int8)}

    def step(self, action: Any) -> None:
        """An illegal action raises `InputError`, and changes nothing."""
        if self.game.is_over:
            self._was_dead_step(action)
            return
        self.game.play(action)
        self.agent_selection = self.possible_agents[self.game.seat]
        if (winner := self.game.winner) is not None:
            loss = -1 / (len(self.agents) - 1)
            self.rewards = {agent: 1.0 if seat == winner else loss for seat, agent in enumerate(self.agents)}
            self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, self.game.is_over)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.game)
            return None
        return str(self.game)

    def close(self) -> None:
        """There is nothing to release."""


def env(game: Variant | str | PathLike[str], render_mode: str | None = None) -> Environment:
    """A PettingZoo AEC environment with action masks, for any GAME or variant."""
    return Environment(game, render_mode)
