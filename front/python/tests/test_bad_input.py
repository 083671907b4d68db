from pathlib import Path

import numpy as np
import pytest
from conftest import RELEASE, command, uniform

import moku
import moku.torch

GAME, OVER = moku.Game("connect-four"), moku.Game("tic-tac-toe", "a1 b1 a2 b2 a3")
SAMPLES = moku.Samples(RELEASE / "run")


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        (lambda: moku.Game("gomokku"), "show --game=gomokku"),
        (lambda: moku.Game("gomoku:size=999"), "show --game=gomoku:size=999"),
        (lambda: moku.env("bad.toml"), "show --game=bad.toml"),
        (lambda: moku.Game("gomoku", "h8h8"), "show --game=gomoku --moves=h8h8"),
        (lambda: moku.Game("gomoku", "z99"), "show --game=gomoku --moves=z99"),
        (lambda: moku.read("bad.sgf"), "show --file=bad.sgf"),
        (lambda: moku.Player("mtcs"), "analyze --game=gomoku --player=mtcs"),
        (lambda: moku.Player("mcts", 0), "analyze --game=gomoku --player=mcts@0"),
        (lambda: moku.Player("builtin").analyze(moku.Game("quixo")), "analyze --game=quixo --player=builtin"),
        (lambda: moku.Player("random").analyze(GAME), "analyze --game=connect-four --player=random"),
        (lambda: moku.torch.load("bad.sgf"), "analyze --game=gomoku --player=bad.sgf"),
        (lambda: moku.match(["mcts"], "gomoku"), "match mcts --game=gomoku"),
        (lambda: moku.match(["mcts", "pbrain:./no"], "gomoku"), "match mcts pbrain:./no --game=gomoku"),
        (lambda: moku.Samples("nowhere"), "samples --run=nowhere --out=a.npz"),
    ],
)
def test_the_message_is_the_command_lines(call, arguments):
    Path("bad.toml").write_text("[board]\ncolums = 3\n")
    Path("bad.sgf").write_text("(;GM[4]SZ[15];B[hh];W[hh])")
    with pytest.raises(moku.InputError) as raised:
        call()
    ran = command(*arguments.split())
    assert (ran.returncode, ran.stderr) == (2, f"error: {raised.value}\n")


def answers(policy=lambda count: np.zeros((count, 43)), value=np.zeros):
    return moku.Player(lambda planes: (policy(len(planes)), value(len(planes)))).analyze(GAME)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: answers(policy=lambda count: np.zeros((count, 7))), r"must have \[1, 43\]"),
        (lambda: answers(policy=lambda count: np.full((count, 43), np.nan)), "NaN"),
        (lambda: answers(value=lambda count: np.zeros((count, 2))), r"must have \[1, 3\]"),
        (lambda: answers(value=lambda count: np.full(count, 2)), "tanh"),
        (lambda: moku.Player(lambda planes: None).choose(GAME), "a pair"),
        (lambda: moku.Player("mcts", explore=1).choose(GAME), "exploration"),
        (lambda: moku.Player("mcts").choose(OVER), "over"),
        (lambda: moku.Player("mcts").analyze(GAME, top=0), "top is from 1"),
        (lambda: moku.Player("mcts").evaluate([GAME]), "no network"),
        (lambda: moku.Player("mcts").evaluate([]), "at least one"),
        (lambda: moku.Player("mcts").evaluate([GAME, moku.Game("renju")]), "game 1 is renju"),
        (lambda: moku.Player(uniform("tic-tac-toe")).evaluate([OVER]), "is over"),
        (lambda: moku.match(["mcts", "mcts"], "gomoku", 0), "games is from 1"),
        (lambda: moku.SelfPlay("random", "gomoku"), "cannot play itself"),
        (lambda: moku.SelfPlay(uniform("mnk:m=4,n=4,k=2"), "mnk:m=4,n=4,k=2"), "no samples"),
        (lambda: moku.SelfPlay("mcts@1s", "gomoku"), "counts simulations"),
        (lambda: moku.SelfPlay(uniform("gomoku"), "gomoku", parallel=10**9), "parallel is from 1"),
        (lambda: moku.VectorEnv("gomoku", 10**12), "count is from 1"),
        (lambda: moku.Game("gomoku").undo(), "no move"),
        (lambda: moku.Variant("gomoku").action("h8 i9"), "not one action"),
        (lambda: moku.write("a.doc", [GAME]), "names no format"),
        (lambda: moku.write("a.sgf", []), "no games"),
        (lambda: SAMPLES.batch([0], [99]), "symmetry is from 0"),
        (lambda: SAMPLES.batch(np.zeros(10**7, int)), "2 GiB"),
        (lambda: SAMPLES + moku.SelfPlay("mcts@2", "quarto").play(1), "cannot be joined"),
        (lambda: moku.torch.new("quarto", "pattern", channels=48), "32 or 64 channels"),
        (lambda: moku.torch.new("gomoku", channels=10**9), "multiple of 32"),
        (lambda: moku.torch.new("gomoku").inputs([GAME]), "games of gomoku"),
        (lambda: moku.Player(moku.torch.new("gomoku", "pattern")), "save it"),
    ],
)
def test_other_bad_input_names_its_cause(call, cause):
    with pytest.raises(moku.InputError, match=cause):
        call()
