"""The commands that show and play a game, on one that has teams."""

import os

import pytest

from rinkside_envs.launcher import HostProcess, host_command
from rinkside_envs.polypuck import DOUBLES
from rinkside_envs.replay.file import read_replay
from rinkside_rl.config.settings import Model
from rinkside_rl.model.network import new_policy
from rinkside_rl.storage.policy_file import write_policy
from tests.support.cli import rinkside, rinkside_json

SHORT = ("--experiment", "short.yaml")


@pytest.fixture
def folder(tmp_path):
    write_policy(tmp_path / "novice", new_policy(DOUBLES, Model(), 1))
    (tmp_path / "short.yaml").write_text("game: polypuck-doubles\noptions: {seconds: 1}")
    return tmp_path


def test_eval_gives_each_player_a_whole_team_on_either_side(folder):
    found = rinkside_json("eval", "novice", *SHORT, "--matches", 2, "--record", ".", cwd=folder)
    assert (found["draws"], found["terms"].keys()) == (2, DOUBLES.rewards.keys())
    names = [read_replay(file).names for file in sorted(folder.glob("*.replay"))]
    assert names == [("novice", "goap") * 2, ("goap", "novice") * 2]


def test_watch_shows_team_against_team(folder):
    words = "novice", "--against", "keeper", "--gif", "a.gif", *SHORT
    assert "novice against keeper, seed" in rinkside("watch", *words, cwd=folder).stdout


def test_a_person_plays_with_a_policy(folder):
    words = "keeper", "--with", "novice", *SHORT, "--matches", 1, "--record", "."
    rinkside("play", *words, cwd=folder, env={**os.environ, "SDL_VIDEODRIVER": "dummy"})
    assert read_replay(folder / "0001-drew.replay").names == ("You", "keeper", "novice", "keeper")


def test_a_bot_takes_a_whole_team(folder):
    with HostProcess(host_command(DOUBLES.info.name), 1) as host:
        words = "novice", "--connect", host.address(), "--team", "--matches", 1
        done = rinkside("bot", *words, cwd=folder, env={**os.environ, "RINKSIDE_TOKEN": host.token})
    assert "on seats 0, 2 at" in done.stdout
    assert "match 1: lost" in done.stdout
