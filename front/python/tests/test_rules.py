import copy
import html
import pickle
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from conftest import command_json, positions

import moku


def test_tic_tac_toe_has_its_published_games():
    def count(game, outcomes):
        outcomes.update([game.outcome] if game.is_over else [])
        for action in game.legal():
            child = game.copy()
            child.play(action)
            count(child, outcomes)
        return outcomes

    assert count(moku.Game("tic-tac-toe"), Counter()) == {"first": 131_184, "second": 77_904, "draw": 46_080}


def test_connect_four_and_its_named_planes_agree_with_open_spiel():
    rng, variant = random.Random(1), moku.Variant("connect-four")
    for _ in range(50):
        ours, theirs = moku.Game(variant), pyspiel.load_game("connect_four").new_initial_state()
        while not theirs.is_terminal():
            assert (ours.seat, sorted(action % 7 for action in ours.legal())) == (
                theirs.current_player(),
                theirs.legal_actions(),
            )
            board = np.array([list(row) for row in reversed(str(theirs).split())])
            planes = dict(zip(variant.planes, ours.planes(), strict=True))
            assert (planes["mover: stone"] == (board == "xo"[ours.seat])).all()
            assert (planes["next: stone"] == (board == "ox"[ours.seat])).all()
            action = rng.choice(ours.legal())
            ours.play(action)
            theirs.apply_action(action % 7)
        assert ours.is_over and ours.winner == {1: 0, -1: 1, 0: None}[theirs.returns()[0]]


@pytest.mark.parametrize("name", moku.games())
def test_every_plane_and_action_has_a_name_of_its_own(name):
    variant = moku.Variant(name)
    assert len(set(variant.planes)) == variant.shape[0] == len(variant.planes)
    game = moku.Game(variant)
    assert game.planes().shape == variant.shape and game.planes().flags.c_contiguous
    assert np.flatnonzero(game.mask()).tolist() == sorted(game.legal())
    assert [variant.action(variant.name(action)) for action in game.legal()] == game.legal()
    assert all(isinstance(variant.name(action), str) for action in range(variant.action_count))


def test_planes_of_the_general_engine_show_what_they_are_named():
    game = moku.Game("pente", "j10 k10 a1 l10 m10")
    planes = dict(zip(game.variant.planes, game.planes(), strict=True))
    assert [planes[name].sum() for name in ("mover: stone", "next: stone")] == [0, 3]
    assert planes["white to move"].all() and not planes["mover: captures, up to 3"].any()
    assert planes["next: captures, up to 3"].all()


def test_the_choices_of_an_opening_follow_the_policy():
    game = moku.Game("gomoku:opening=swap2", "h8 i9 j10")
    variant = game.variant
    assert [variant.name(action) for action in game.legal()] == ["take-black", "take-white", "place-more"]
    assert min(game.legal()) == variant.policy_size
    game.play(variant.action("take-black"))
    assert (game.seat, variant.colours[game.colour]) == (0, "white")


def test_a_variant_is_an_id_a_file_or_its_text():
    variant = moku.Variant("mnk:m=4,n=3,k=3")
    Path("mine.toml").write_bytes(b"\xef\xbb\xbf" + variant.to_toml().replace("\n", "\r\n").encode())
    same = [moku.Variant(game) for game in (variant, variant.to_toml(), "mine.toml", Path("mine.toml"))]
    assert set(same) == {variant} != {moku.Variant("tic-tac-toe")}
    assert pickle.loads(pickle.dumps(same[2])) == variant


@pytest.mark.parametrize("name", ["renju:opening=soosyrv-8", "quixo", "quarto"])
def test_copies_are_equal_and_independent(name):
    (game,) = positions(name, 1)
    for twin in (game.copy(), copy.copy(game), copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        twin.play(twin.legal()[0])
        assert twin.actions[:-1] == game.actions
        twin.undo()
        assert (str(twin), twin.moves, twin.legal()) == (str(game), game.moves, game.legal())


def test_an_illegal_move_changes_nothing():
    game = moku.Game("gomoku", "h8")
    for move in ["i9 h8", game.actions[0], -1, 226, 65_535, "take-black"]:
        with pytest.raises(moku.InputError):
            game.play(move)
    assert game.moves == "h8"


def test_records_are_read_and_written():
    command_json("match", "random", "mcts@5", "--game=renju", "--games=4", "--true-start", "--out=m")
    games = moku.read("m/games.sgf")
    assert all(game.outcome and len(game.players) == 2 for game in games)
    moku.write("copy.sgf", games)
    command_json("convert", "m/games.sgf", "converted.sgf")
    assert Path("copy.sgf").read_text() == Path("converted.sgf").read_text()
    with pytest.raises(moku.InputError, match="force=True"):
        moku.write("copy.sgf", games[:1])
    moku.write("copy.sgf", games[:1], force=True)
    assert [game.moves for game in moku.read("copy.sgf")] == [games[0].moves]


def test_a_set_up_position_and_a_resignation_are_kept():
    Path("a.sgf").write_text("(;GM[4]SZ[15]RU[gomoku]RE[W+R]AB[hh][ii][jj]PL[W];W[aa])")
    game = pickle.loads(pickle.dumps(moku.read("a.sgf", "gomoku")[0]))
    assert (game.is_over, game.outcome, game.planes()[0].sum()) == (False, "second", 3)
    assert "h8" in game._repr_html_()
    game.play("b2")
    assert game.outcome is None


def test_a_picture_keeps_a_users_text_as_text():
    text = moku.Variant("tic-tac-toe").to_toml()
    name = '</script><b>\\"x'
    lines = [line for line in text.splitlines() if not line.startswith("name")]
    picture = moku.Game("\n".join([f'name = "{name}"', *lines]), "b2")._repr_html_()
    assert picture.count("<") == 2 and "<b>" not in html.unescape(picture.split("srcdoc=")[1])
    assert '"last":["b2"]' in html.unescape(picture)
