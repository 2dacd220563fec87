"""The contracts in game.py, checked on every built-in game. A new game's folder is enough."""

import itertools
import subprocess
import sys
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.game import Players
from rinkside_envs.launcher import host_command
from rinkside_envs.local_link import LocalLink
from rinkside_envs.registry import game_names, load_game, package_of
from rinkside_envs.replay.file import encode, read_replay
from rinkside_envs.replay.playback import Playback
from rinkside_envs.replay.recording import LocalSimulation, capture, restore
from rinkside_envs.replay.simulate import simulate_match
from rinkside_proto.table import CLIENT, End, as_floats
from rinkside_proto.welcome import check_game

SEEDS = st.integers(0, 2**24 - 1)
LONGEST_SECONDS = 600  # of a match with the default options


@pytest.fixture(scope="module", params=game_names())
def game(request):
    return load_game(request.param)


def begin(local, seeds, holders, options=()):
    for name, value in {"seed": seeds, **dict(options)}.items():
        local.board["match"][name] = value
    local.board["seats"]["holder"] = holders
    local.simulation.start(np.arange(len(seeds), dtype=np.int32))
    return local


def staged(game, seeds, holders, options=()):
    return begin(LocalSimulation(game, len(seeds)), seeds, holders, options)


def strongest(game):
    return len(game.info.bots)


def everyone(game, matches):
    return Players(*np.indices((matches, game.info.seats), np.int32).reshape(2, -1))


def random_actions(game, random, players):
    branches = [random.integers(len(each), size=players) for each in game.spaces.actions.values()]
    amounts = random.uniform(-1, 1, (len(game.spaces.amounts), players))
    return np.column_stack([*branches, *amounts]).astype(np.float32)


def random_player(game, seed):
    random, task = np.random.default_rng(seed), game.task()

    def play(board, players, commands):
        task.command(board, players, random_actions(game, random, len(players.slots)), commands)

    return play


def random_values(fields, random, shape):
    """For each field, values that include both ends of its range."""
    for field in fields:
        values = field.low + (field.high - field.low) * random.uniform(-0.1, 1.1, shape).clip(0, 1)
        yield field.name, values.round() if field.whole else values


def assert_in_range(fields, records):
    for field in fields:
        values = records[field.name]
        assert field.low <= values.min() <= values.max() <= field.high, field
        assert not field.whole or (values == values.round()).all(), field


def read(method, board, players, width):
    out = np.full((len(players.slots), width), np.nan, np.float32)
    method(board, players, out)
    return out


# Conformance


def test_the_declaration_is_sound(game):
    info, spaces = game.info, game.spaces
    check_game(info, matches=1_024)
    assert len(set(spaces.observations)) == len(spaces.observations)
    assert set(game.ratings) <= set(info.bots)
    assert set(game.training_options) <= {option.name for option in info.options}
    assert set(game.position or ()) <= set(spaces.observations)


def test_importing_it_loads_no_numba(game):
    code = f"import sys, {package_of(game.info.name)}; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_no_options_or_commands_take_the_state_out_of_its_declared_ranges(game):
    info, random = game.info, np.random.default_rng(0)
    holders = random.integers(strongest(game) + 1, size=(64, info.seats))
    local = staged(game, range(64), holders, random_values(info.options, random, 64))
    for _ in range(150):
        for name, values in random_values(info.commands, random, local.commands.shape):
            local.commands[name] = values
        local.advance(random.integers(60, size=64))
        for channel in info.state_channels:
            assert_in_range(channel.fields, local.board[channel.name])


def test_every_match_ends_with_a_result_and_then_holds_still(game):
    teams = itertools.product(range(strongest(game) + 1), repeat=len(game.info.team_seats))
    holders = [np.take(each, game.info.team_of) for each in teams]
    local = staged(game, range(len(holders)), holders)
    assert local.board["seats"]["acting"].any(axis=1).all()
    assert not local.board["seats"]["result"].any()
    local.advance(int(LONGEST_SECONDS * game.info.tick_rate))
    assert (local.board["match"]["end"] == End.FINISHED).all()
    assert not local.board["seats"]["acting"].any()
    assert {-1, 1} <= set(local.board["seats"]["result"].flat)
    before = [capture(local.arrays, slot) for slot in range(len(holders))]
    local.advance(100)
    assert [capture(local.arrays, slot) for slot in range(len(holders))] == before


def test_the_task_fills_its_spaces_row_by_row_and_leaves_the_board_alone(game):
    local, task = staged(game, range(16), CLIENT), game.task()
    players, play = everyone(game, 16), random_player(game, 0)
    last = Players(players.slots[-1:], players.seats[-1:])
    widths = {task.observe: len(game.spaces.observations), task.tally: len(game.rewards)}
    assert not read(task.tally, local.board, players, len(game.rewards)).any()
    for _ in range(100):
        before = capture(local.board, 15)
        for method, width in widths.items():
            rows = read(method, local.board, players, width)
            assert np.isfinite(rows).all()
            assert (read(method, local.board, last, width) == rows[-1]).all()
        if game.phases:
            assert set(task.phase(local.board, players)) <= set(range(len(game.phases)))
        play(local.board, players, local.commands)
        assert_in_range(game.info.commands, local.commands)
        assert capture(local.board, 15) == before
        local.advance(game.info.decision_ticks)


def test_the_bots_are_listed_with_the_strongest_last(game):
    for rival in range(1, strongest(game)):
        local = staged(game, range(50), np.where(game.info.team_of, rival, strongest(game)))
        local.advance(int(LONGEST_SECONDS * game.info.tick_rate))
        assert local.board["seats"]["result"][:, 0].mean() > 0.3


# Determinism


@settings(max_examples=20)
@given(seed=SEEDS)
def test_a_match_depends_on_neither_its_slot_nor_earlier_matches(game, seed):
    holders = np.random.default_rng(seed).integers(strongest(game) + 1, size=game.info.seats)
    fresh, used = staged(game, [seed], holders), staged(game, [1, 2, 3], strongest(game))
    used.advance(1_000)
    begin(used, [4, 5, seed], holders)
    for ticks in (0, 700, 2_000):
        fresh.advance(ticks)
        used.advance(ticks)
        assert capture(used.arrays, 2) == capture(fresh.arrays)


def test_other_seeds_give_other_matches(game):
    local = staged(game, range(20), strongest(game))
    states = [as_floats(local.board[channel.name]) for channel in game.info.channels]
    assert len(np.unique(np.hstack(states), axis=0)) == 20


@settings(max_examples=20)
@given(seed=SEEDS, training=st.booleans())
def test_splitting_ticks_changes_nothing_even_as_seats_change_hands(game, seed, training):
    info, random = game.info, np.random.default_rng(seed)
    options = game.training_options if training else {}
    whole, split = (staged(game, [seed], CLIENT, options) for _ in range(2))
    for _ in range(20):
        holders = random.integers(strongest(game) + 1, size=info.seats)
        commands, pieces = (
            dict(random_values(info.commands, random, 1)),
            random.integers(40, size=5),
        )
        for local, spells in ((whole, [pieces.sum()]), (split, pieces)):
            local.board["seats"]["holder"] = holders
            for name, value in commands.items():
                local.commands[name] = value
            for ticks in spells:
                local.advance(ticks)
        assert capture(split.arrays) == capture(whole.arrays)


@pytest.mark.parametrize("ticks", [1, 77, 503])
def test_the_board_and_the_hidden_arrays_are_the_whole_state(game, ticks):
    original, copy = staged(game, [1], strongest(game)), staged(game, [2], CLIENT)
    original.advance(ticks)
    restore(copy.arrays, capture(original.arrays))
    for local in (original, copy):
        local.advance(1_500)
    assert capture(copy.arrays) == capture(original.arrays)


@pytest.mark.parametrize("training", [False, True])
def test_a_grid_changes_only_with_the_fields_that_it_names(game, training):
    env, slots = Env(game, LocalLink(game, 32)), np.arange(32, dtype=np.int32)
    options, board = game.training_options if training else {}, env.link.board
    env.begin(slots, slots, game.info.bots[-1], player=random_player(game, 0), options=options)
    env.step()
    changes = 0
    for _ in range(400):
        before = deepcopy(board)
        env.step()
        for grid in (channel for channel in game.info.channels if channel.changes_with):
            for slot in (
                (as_floats(board[grid.name]) != as_floats(before[grid.name])).any(1).nonzero()[0]
            ):
                hints = grid.changes_with
                assert any((board[c][f][slot] != before[c][f][slot]).any() for c, f in hints)
                changes += 1
    assert changes or not any(channel.changes_with for channel in game.info.channels)


def test_a_match_over_the_link_is_the_match_played_in_process(game):
    """The host is another process, and the mirror is true to within each channel's threshold."""
    info, slots = game.info, np.arange(8, dtype=np.int32)
    with connect(Endpoint(host_command(info.name), len(slots))) as link:
        env = Env(game, link)
        env.begin(slots, slots + 100, info.bots[-1], player=random_player(game, 0))
        env.step()
        local = staged(game, slots + 100, link.board["seats"]["holder"])
        for _ in range(200):
            env.step()
            local.commands[:] = link.commands
            local.advance(info.decision_ticks)
            for channel in info.channels:
                gap = as_floats(link.board[channel.name]) - as_floats(local.board[channel.name])
                assert np.abs(gap).max() <= channel.threshold, channel.name


# Replays


@pytest.mark.parametrize("seed", [1, 2])
def test_a_saved_replay_gives_the_same_match_from_its_commands_alone(game, seed, tmp_path):
    seats, path = game.info.seats, tmp_path / "match.replay"
    contestants = [random_player(game, seed), *[game.info.bots[-1]] * (seats - 1)]
    played = simulate_match(game, contestants, ["player"] * seats, seed, {})
    path.write_bytes(encode(played))
    replay = read_replay(path)
    del replay.snapshots[1:]
    playback = Playback(replay)
    assert len(played.snapshots) > 2
    for tick, state in (*played.snapshots, *played.snapshots[::-2]):
        playback.go_to(tick)
        assert capture(playback.board).items() <= state.items()
    assert playback.seconds == played.ticks / game.info.tick_rate
