import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

import moku

ROOT = Path(__file__).parents[3]
RELEASE = ROOT / "tests/releases/0.1.0"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    return subprocess.run(
        [ROOT / "target/release/moku", *map(str, arguments)], capture_output=True, text=True, check=False
    )


def command_json(*arguments):
    ran = command(*arguments, "--json")
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def positions(game, count, seed=1):
    """Unfinished positions of random games, past the first few turns."""
    rng, found = random.Random(seed), []
    while len(found) < count:
        position = moku.Game(game)
        for _ in range(rng.randint(8, 30)):
            position.play(rng.choice(position.legal()))
            if position.is_over:
                position.undo()
                break
        found.append(position)
    return found


def uniform(game):
    """A function that knows nothing."""
    variant = moku.Variant(game)
    return lambda planes: (np.zeros((len(planes), variant.policy_size)), np.zeros((len(planes), variant.seats + 1)))
