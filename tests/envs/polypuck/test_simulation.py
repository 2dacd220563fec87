"""What holds in every match: it can be replayed, it is fair, and nothing leaves its bounds."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rinkside_envs.polypuck import rules
from rinkside_proto.table import End
from tests.envs.polypuck.rink import INFO, Rink

SEEDS = st.integers(0, 2**24 - 1)
HOLDERS = st.sampled_from([None, *INFO.bots])
ROUNDING = 1e-4  # cells, or cells/s


def examples(count):
    return settings(max_examples=count, deadline=None, derandomize=True, database=None)


def test_importing_the_game_loads_no_numba():
    code = "import sys, rinkside_envs.polypuck; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@examples(30)
@given(SEEDS, st.tuples(HOLDERS, HOLDERS))
def test_a_match_depends_on_neither_its_slot_nor_earlier_matches(seed, bots):
    fresh, used = Rink([seed], bots), Rink([1, 2, 3], ("goap", "random"))
    used.run(7200)
    used.seat(bots)
    used.start([4, 5, seed])
    for ticks in (0, 2000):
        fresh.run(ticks)
        used.run(ticks)
        assert used.snapshot(2) == fresh.snapshot(0)


@examples(30)
@given(SEEDS, st.lists(st.tuples(HOLDERS, HOLDERS, st.lists(st.integers(0, 50))), min_size=1))
def test_splitting_ticks_changes_nothing_even_as_seats_change_hands(seed, spells):
    whole, split = Rink([seed]), Rink([seed])
    for *bots, pieces in spells:
        for rink in (whole, split):
            rink.seat(bots)
            rink.order(0, -len(pieces), 3, len(pieces) % 3)
        whole.run(sum(pieces))
        for ticks in pieces:
            split.run(ticks)
        assert split.snapshot() == whole.snapshot()


def test_the_board_and_the_hidden_rows_are_a_complete_snapshot():
    original, copy = Rink(range(8), ("goap", "random")), Rink(range(8, 16))
    original.run(1003)
    for name, records in {**original.board, **original.simulation.hidden}.items():
        {**copy.board, **copy.simulation.hidden}[name][:] = records
    original.run(2000)
    copy.run(2000)
    assert copy.snapshot() == original.snapshot()


@pytest.mark.parametrize("bots", [("goap", "keeper"), ("chaser", "goap"), ("goap", "goap")])
def test_a_mirrored_match_plays_out_as_the_mirror_image(bots):
    straight, mirrored = (Rink(range(64), bots, goals_to_win=1) for _ in range(2))
    mirrored.mirror()
    for rink in (straight, mirrored):
        rink.run(7200)
        rink["puck"][:] = 0  # a serve after the last goal is drawn afresh, not mirrored
        rink["moods"][:] = 0
    mirrored.mirror()
    assert mirrored.snapshot() == straight.snapshot()


def give_wild_commands(rink, random):
    """Some paddles go anywhere at all. The others hunt the puck, to pin it if they can."""
    shape = rink.commands.shape
    hunting = (rink.slots % 2 == 0)[:, None]
    for axis in "xy":
        anywhere = random.uniform(-1, 1, shape) * random.choice([16, 1000], shape)
        rink.commands[axis] = np.where(hunting, rink["puck"][axis][:, None], anywhere)
    rink.commands["ability"] = random.integers(0, 3, shape)


def assert_in_declared_ranges(rink):
    for channel in INFO.state_channels:
        for field in channel.fields:
            values = rink[channel.name][field.name]
            assert field.low <= values.min() <= values.max() <= field.high, field
            assert not field.whole or (values == values.round()).all(), field


def assert_clear_of_blocks(rink, bodies, radius):
    reach = radius + 0.5 - ROUNDING
    in_rows = abs(np.arange(rules.ROWS) - 8.5 - bodies["y"][:, None]) < reach
    in_columns = abs(np.arange(rules.COLUMNS) - 15.5 - bodies["x"][:, None]) < reach
    assert not rink["blocks"]["health"][in_rows[:, :, None] & in_columns[:, None, :]].any()
    assert abs(bodies["y"]).max() <= rules.HALF_WIDTH - radius + ROUNDING


@examples(6)
@given(SEEDS, st.integers(0, rules.MAX_BLOCK_COLUMNS), st.sampled_from([0, 6000, 20000]))
def test_no_commands_break_the_rules(seed, columns, first_tick):
    random = np.random.default_rng(seed)
    rink = Rink(
        random.integers(2**24, size=32), block_columns=columns, goals_to_win=99, seconds=999
    )
    rink["clock"]["tick"] = first_tick
    health = rink["blocks"]["health"].sum(axis=(1, 2))
    for tick in range(600):
        if tick % 20 == 0:
            give_wild_commands(rink, random)
        before, goals = rink["puck"].copy(), rink["score"]["goals"].sum(axis=1)
        rink.run(1)
        puck, in_rally = rink["puck"], rink["score"]["goals"].sum(axis=1) == goals
        # The puck is never in a block and its stride is shorter than one, so it cannot tunnel.
        stride = np.hypot(puck["x"] - before["x"], puck["y"] - before["y"])
        assert stride[in_rally].max() <= 0.5 + ROUNDING
        assert_clear_of_blocks(rink, puck, rules.PUCK_RADIUS)
        assert np.hypot(puck["vx"], puck["vy"]).min() >= rules.PUCK_MIN_SPEED - ROUNDING
        for seat, sign in enumerate((-1, 1)):
            paddles = rink["paddles"][:, seat]
            assert_clear_of_blocks(rink, paddles, rules.PADDLE_RADIUS)
            assert (sign * paddles["x"]).min() >= rules.PADDLE_RADIUS - ROUNDING
        assert_in_declared_ranges(rink)
        # The host looks for changed blocks only where the score has changed.
        lost = health - rink["blocks"]["health"].sum(axis=(1, 2))
        assert (lost == rink["score"]["damage"].sum(axis=1)).all()


@pytest.mark.parametrize("columns", [0, 4, 8])
def test_the_puck_never_sticks(columns):
    random = np.random.default_rng(columns)
    rink = Rink(range(128), block_columns=columns, goals_to_win=99)
    for _ in range(20):
        path, damage = [], rink["score"]["damage"].sum(axis=1)
        for _ in range(30):
            give_wild_commands(rink, random)
            rink.run(6)
            path.append(rink["puck"]["x"].copy())
        digging = rink["score"]["damage"].sum(axis=1) > damage
        assert (digging | (np.ptp(path, axis=0) > 2)).all()
    assert (rink["match"]["end"] == End.RUNNING).all()
