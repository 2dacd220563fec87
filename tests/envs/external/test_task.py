import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rinkside_envs.external import external_game
from rinkside_envs.game import Players
from rinkside_proto.errors import UserError
from rinkside_proto.table import Channel, Field, GameInfo, Kind, as_floats, new_board

INFO = GameInfo(
    name="duel",
    rules_version=1,
    tick_rate=60,
    decision_ticks=4,
    seats=2,
    bots=(),
    channels=(
        Channel(8, "observations", (Field("distance"), Field("kind")), (2, 2)),
        Channel(9, "rewards", (Field("hit"), Field("miss")), (2,)),
    ),
    commands=(
        Field("throttle", 0, 10),
        Field("gear", -1, 3, whole=True),
        Field("steer", -0.1, 0.3),
        Field("horn", 0, 1, whole=True),
    ),
)
GAME = external_game(INFO)
PLAYERS = Players(np.array([2, 0], np.int32), np.array([1, 0], np.int32))


def test_the_handshake_gives_the_spaces():
    assert GAME.spaces.observations == ("distance_0", "kind_0", "distance_1", "kind_1")
    assert GAME.spaces.actions == {"gear": ("-1", "0", "1", "2", "3"), "horn": ("0", "1")}
    assert GAME.spaces.amounts == ("throttle", "steer")
    assert GAME.rewards == {"hit": 1, "miss": 1}


def test_each_player_reads_its_own_seat():
    board = new_board(INFO.channels, 3)
    for records in board.values():
        as_floats(records).flat = np.arange(as_floats(records).size)
    seen, totals = np.empty((2, 4), np.float32), np.empty((2, 2), np.float32)
    GAME.task().observe(board, PLAYERS, seen)
    GAME.task().tally(board, PLAYERS, totals)
    assert seen.tolist() == [[20, 21, 22, 23], [0, 1, 2, 3]]
    assert totals.tolist() == [[10, 11], [0, 1]]


def test_branches_and_amounts_reach_their_own_fields():
    out = new_board(INFO.command_channels, 3)["commands"]
    actions = np.array([[4, 0, -1, 1], [0, 1, 0.5, 0]], np.float32)
    GAME.task().command({}, PLAYERS, actions, out)
    assert out[2, 1].tolist() == pytest.approx((0, 3, 0.3, 0))
    assert out[0, 0].tolist() == pytest.approx((7.5, -1, 0.1, 1))
    assert np.count_nonzero(as_floats(out)) == 6


@given(st.floats(-1e30, 1e30), st.floats(0, 1e30), st.sampled_from([-1, 1]) | st.floats(-1, 1))
def test_an_amount_never_leaves_the_range_that_the_host_enforces(low, span, amount):
    info = dataclasses.replace(INFO, commands=(Field("push", low, low + span),))
    out = new_board(info.command_channels, 3)["commands"]
    external_game(info).task().command({}, PLAYERS, np.full((2, 1), amount, np.float32), out)
    assert np.float32(low) <= out["push"][0, 0] <= np.float32(low + span)


def test_an_unbounded_amount_counts_from_its_nearest_value_to_0():
    info = dataclasses.replace(INFO, commands=(Field("push"), Field("pull", low=5)))
    out, game = new_board(info.command_channels, 3)["commands"], external_game(info)
    game.task().command({}, PLAYERS, np.float32([[-70, 70], [0, -1]]), out)
    assert out[PLAYERS].tolist() == [(-70, 75), (0, 5)]
    assert game.spaces.unbounded == ("push", "pull")


def extra(kind, *shape):
    channel = Channel(20, "more", (Field("a"), Field("b")), shape, kind=kind)
    return {"channels": (*INFO.channels, channel)}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (extra(Kind.GRID, 2, 9), r"shape \[seat, row, column\]"),
        (extra(Kind.GRID, 2, 129, 9), "129 × 9 × 2"),
        (extra(Kind.ENTITIES, 2, 257), "257 entities"),
        (extra(Kind.MASK, 2, 99), "one mask, of its"),
        ({"commands": (Field("key", 0, 2_000, whole=True),)}, "more than 1,024 choices"),
        ({"channels": INFO.channels[:1]}, "no channel 'rewards'"),
        ({"seats": 3}, "one record per seat"),
    ],
)
def test_a_declaration_that_cannot_be_trained_is_refused(changes, words):
    with pytest.raises(UserError, match=words):
        external_game(dataclasses.replace(INFO, **changes))
