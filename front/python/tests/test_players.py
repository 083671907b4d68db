import gc
import os
import signal
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from conftest import RELEASE, ROOT, command_json, positions, uniform

import moku


def test_reports_are_those_of_the_command_line():
    game, same = moku.Game("gomoku", "h8 i9 h9 j9"), ["--game=gomoku", "--seed=3"]
    player, analyze = (
        moku.Player("builtin", 300, exploration=0.8),
        ["analyze", *same, f"--moves={game.moves}", "--set=exploration=0.8"],
    )
    expected = command_json(*analyze, "--player=builtin@300", "--top=3") | {"player": "builtin@300 exploration=0.8"}
    assert player.analyze(game, top=3, seed=3) == expected
    assert game.variant.name(player.choose(game, seed=3)) == expected["best"]
    assert player.review(game, seed=3)["moves"] == command_json(*analyze, "--player=builtin@300", "--mistakes")["moves"]
    ours = moku.match(["builtin@20", "mcts@200"], "gomoku", 6, seed=3)
    theirs = command_json("match", "builtin@20", "mcts@200", *same, "--games=6")
    assert [ours[key] for key in ("players", "pairs", "seat_wins")] == [
        theirs[key] for key in ("players", "pairs", "seat_wins")
    ]


def test_every_kind_of_player_moves():
    for name in [
        "random",
        "mcts@50",
        "builtin@5ms",
        f"pbrain:{ROOT}/target/release/pbrain-moku@20ms",
        uniform("gomoku"),
    ]:
        game = moku.Game("gomoku", "h8 a1 h9 a2 h10 a3 h11 h7")
        game.play(moku.Player(name).choose(game))
        assert game.winner == 0 or name == "random"
    game = moku.Game(moku.Samples(RELEASE / "run").variant)
    assert moku.Player(RELEASE / "run", 10).choose(game) in game.legal()


@pytest.mark.parametrize("name", [*moku.games(), "mnk:size=9,k=7"])
def test_a_function_sees_the_planes_and_its_answer_reaches_the_search(name):
    variant, games, seen = moku.Variant(name), positions(moku.Variant(name).without_opening(), 40), []
    rng = np.random.default_rng(1)
    logits, chances = rng.normal(size=(40, variant.policy_size)), rng.dirichlet([1] * (variant.seats + 1), 40)

    def function(planes):
        rows = slice(len(seen), len(seen) + len(planes))
        seen.extend(planes)
        return logits[rows], np.log(chances[rows])

    policy, value = moku.Player(function).evaluate(games)
    assert np.array_equal(seen, [game.planes() for game in games])
    expected = np.exp(logits) * [game.mask() for game in games]
    assert policy == pytest.approx(expected / expected.sum(1, keepdims=True), abs=1e-5)
    assert value == pytest.approx(chances, abs=1e-5)


def test_a_single_value_is_the_movers_and_steers_the_search():
    game = moku.Game("gomoku:size=7", "d4 e5 c3")
    variant = game.variant

    def likes_a_corner(planes):
        mover, other = (planes[:, variant.planes.index(f"{who}: stone"), 0, 0] for who in ("mover", "next"))
        # A node keeps its likeliest moves alone, so the corner shares the highest prior with a few others.
        return np.tile(np.arange(variant.policy_size) < 9, (len(planes), 1)), 0.9 * (mover - other.astype(float))

    player = moku.Player(likes_a_corner, 400)
    assert player.evaluate([moku.Game(variant, "a1")])[1][0] == pytest.approx([0.05, 0.95, 0])
    best = player.analyze(game, seed=1)["moves"][0]
    assert best["move"] == "a1" and best["score"] > 0.9


def test_a_match_batches_the_games_of_two_functions_on_the_callers_thread():
    calls, function = [], uniform("connect-four")

    def recorded(planes):
        calls.append((threading.get_ident(), len(planes)))
        return function(planes)

    players = [moku.Player(recorded, 100), moku.Player(function, 2)]
    result = moku.match(players, "connect-four", 40, out="m", seed=1)
    assert result["games"] == len(moku.read("m/games.sgf")) == 40 and result["wins"] > result["losses"]
    assert {thread for thread, _ in calls} == {threading.get_ident()} and max(size for _, size in calls) > 8
    with pytest.raises(moku.InputError, match="another `out`"):
        moku.match(players, "connect-four", 42, out="m")


def uses(player):
    return [
        lambda: player.analyze(moku.Game("gomoku")),
        lambda: player.review(moku.Game("gomoku", "h8 i9")),
        lambda: player.choose(moku.Game("gomoku")),
        lambda: moku.match([player, player], "gomoku", true_start=True),
        lambda: moku.SelfPlay(player, "gomoku", parallel=2).play(1_000_000),
    ]


@pytest.mark.parametrize("calls", [0, 5])
def test_a_functions_exception_is_the_callers(calls):
    def fails(planes):
        left[0] -= 1
        assert left[0] >= -1, "it was called again"
        return uniform("gomoku")(planes) if left[0] >= 0 else 1 / 0

    for use in uses(moku.Player(fails, 1000)):
        left = [calls]
        with pytest.raises(ZeroDivisionError):
            use()


@pytest.mark.parametrize("source", ["builtin", uniform("gomoku")])
def test_other_threads_run_during_a_search_and_ctrl_c_ends_it(source):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts with it ignored.
    # Unless both hold, the signal is never sent or never seen, and the search takes a day.
    *timed, _ = uses(moku.Player(source, "24h"))
    for use in [*timed, uses(moku.Player(source, 10_000))[-1]]:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            use()


def test_self_play_calls_nothing_between_calls_and_goes_on_after_an_exception():
    state = {"is_open": True}

    def function(planes):
        assert state["is_open"]
        return uniform("connect-four")(planes)

    self_play = moku.SelfPlay(function, "connect-four", parallel=16)
    assert len(self_play.play(50)) >= 50
    state["is_open"] = False
    with pytest.raises(AssertionError):
        self_play.play(500)
    state["is_open"] = True
    assert len(self_play.play(5)) > 0


def test_self_play_that_is_under_way_is_collected_and_lets_the_interpreter_end():
    class Agent:
        def __init__(self):
            self.self_play = moku.SelfPlay(self.evaluate, "connect-four")

        def evaluate(self, planes):
            return uniform("connect-four")(planes)

    agent = Agent()
    agent.self_play.play(1)
    agent = weakref.ref(agent)
    gc.collect()
    assert agent() is None
    script = "import moku; s = moku.SelfPlay(lambda p: (p.reshape(len(p), -1)[:, :43], [0] * len(p)), 'connect-four'); s.play(1)"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_self_play_goes_on_in_a_fork():
    script = """
import moku, os
games = moku.SelfPlay(lambda p: (p.reshape(len(p), -1)[:, :43], [0] * len(p)), 'connect-four', parallel=2)
games.play(1)
if os.fork():
    assert os.wait()[1] == 0
assert len(games.play(20)) >= 20
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, timeout=60).stderr == b""
