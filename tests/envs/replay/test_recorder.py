"""Recording over a real link, from what a client can see."""

import dataclasses

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.launcher import host_command
from rinkside_envs.polypuck import GAME
from rinkside_envs.replay.file import read_replay
from rinkside_envs.replay.playback import Playback
from rinkside_envs.replay.recorder import REALTIME_TOLERANCE, Recorder
from rinkside_proto.errors import UserError
from rinkside_proto.table import as_floats
from tests.envs.replay.matches import FULL_LENGTH, noisy, without_snapshots


@pytest.fixture(scope="module")
def link():
    with connect(Endpoint(host_command("polypuck"), matches=2)) as link:
        yield link


def record(env, recorder, until_ended, slot=0):
    """Step until so many matches have ended. Returns the boards seen while `slot` was in play."""
    seen, ended = [], 0
    while ended < until_ended:
        over = env.step()
        recorder.note(env)
        ended += len(over)
        if env.acting[slot] or slot in over:
            seen.append(
                {name: rows[slot : slot + 1].copy() for name, rows in env.link.board.items()}
            )
    return seen


def assert_shows(playback, seen, slack=1):
    first_tick = seen[0]["clock"]["tick"][0]
    for board in seen:
        playback.go_to(int(board["clock"]["tick"][0] - first_tick))
        for channel in GAME.info.state_channels:
            error = as_floats(playback.board[channel.name]) - as_floats(board[channel.name])
            assert abs(error).max() <= slack * channel.threshold, (channel.name, playback.tick)


@pytest.mark.parametrize(
    ("opponent", "delay"), [("goap", 0), (noisy(1), 4)], ids=["bot", "delayed"]
)
def test_a_lockstep_match_is_recorded_exactly_and_fits_50_kb(link, tmp_path, opponent, delay):
    env = Env(GAME, link)
    with Recorder(GAME, tmp_path, "me", "other") as recorder:
        seeds = np.array([3, 4])
        env.begin(
            env.players.slots, seeds, opponent, player=noisy(), options=FULL_LENGTH, delays=delay
        )
        seen = record(env, recorder, until_ended=2)
    assert max(path.stat().st_size for path in recorder.saved) <= 50_000
    first, second = map(read_replay, recorder.saved)
    rival = "goap" if opponent == "goap" else "other"
    assert (first.seed, first.names) == (3, ("me", rival))
    assert (second.seed, second.names) == (4, (rival, "me"))
    assert [snapshot.tick for snapshot in first.snapshots] == list(range(0, 7201, 300))
    assert_shows(Playback(without_snapshots(first)), seen)


def test_commands_that_the_recorder_cannot_know_are_made_up_for_by_snapshots(link, tmp_path):
    class Blind(Recorder):
        def note(self, env):
            env.link.commands[:, 1] = 0  # as if another client held that seat
            super().note(env)

    env, slot = Env(GAME, link), np.array([0], np.int32)
    with Blind(GAME, tmp_path, "me") as recorder:
        env.begin(slot, np.array([3]), noisy(1), player=noisy(), options={"seconds": 30})
        seen = record(env, recorder, until_ended=1)
    replay = read_replay(*recorder.saved)
    assert_shows(Playback(replay), seen)
    with pytest.raises(AssertionError):
        assert_shows(Playback(without_snapshots(replay)), seen)


def test_files_are_named_for_the_result_and_numbered_on(link, tmp_path):
    (tmp_path / "0007-won.replay").write_text("earlier")
    env, slot = Env(GAME, link), np.array([1], np.int32)
    with Recorder(GAME, tmp_path, "me") as recorder:
        (tmp_path / "0008-won.replay").write_text("another recorder's")
        for player, opponent in (("goap", "idle"), ("idle", "goap")):
            env.begin(slot, np.array([1]), opponent, player=player, options={"block_columns": 0})
            record(env, recorder, until_ended=1)
        for _ in range(2):  # the first is cut short by the second, and that by leaving
            env.begin(slot, np.array([1]), "goap", player="goap")
            for _ in range(3):
                env.step()
                recorder.note(env)
    names = ["0009-won", "0010-lost", "0011-unfinished", "0012-unfinished"]
    assert [path.stem for path in recorder.saved] == names
    assert (tmp_path / "0008-won.replay").read_text() == "another recorder's"
    assert read_replay(recorder.saved[-1]).ticks == 12


def test_a_real_time_match_shows_what_its_client_saw(tmp_path):
    where = Endpoint(host_command("polypuck"), realtime=True, interval=1 / 30)
    with connect(where) as link, Recorder(GAME, tmp_path, "me") as recorder:
        env = Env(GAME, link)
        env.begin(env.players.slots, np.array([5]), "goap", player=noisy(), options={"seconds": 2})
        seen = record(env, recorder, until_ended=1)
    playback = Playback(read_replay(*recorder.saved))
    assert_shows(playback, seen[:-1] or seen, REALTIME_TOLERANCE)
    playback.seek(playback.seconds)
    for name in ("match", "seats", "score", "blocks", "clock"):
        assert (playback.board[name] == seen[-1][name]).all()


def test_a_folder_that_cannot_be_made_is_refused_before_play(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="cannot make the folder"):
        Recorder(GAME, tmp_path / "file", "me")


def test_a_game_whose_rules_are_elsewhere_is_refused(tmp_path):
    game = dataclasses.replace(GAME, info=dataclasses.replace(GAME.info, name="racer"))
    with pytest.raises(UserError, match="those of racer are outside"):
        Recorder(game, tmp_path, "me")
