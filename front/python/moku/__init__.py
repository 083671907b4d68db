"""Moku's rules, engines, self-play and samples. Its networks are in `moku.torch`, which needs PyTorch."""

from moku._moku import (
    Game,
    InputError,
    Player,
    Samples,
    SelfPlay,
    Variant,
    VectorEnv,
    __version__,
    games,
    match,
    read,
    write,
)
from moku.environment import Environment, env

__all__ = [
    "Environment",
    "Game",
    "InputError",
    "Player",
    "Samples",
    "SelfPlay",
    "Variant",
    "VectorEnv",
    "__version__",
    "env",
    "games",
    "match",
    "read",
    "write",
]
