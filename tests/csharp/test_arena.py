"""RinksideArena.cs, compiled against a stand-in for Godot. None of this runs the engine."""

import json
import subprocess

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.launcher import HostProcess
from rinkside_envs.spaces import Spaces
from rinkside_proto import End, Link
from rinkside_proto.errors import GameError
from rinkside_rl.model.limits import Limits
from rinkside_rl.model.spec import INPUTS
from tests.csharp.player import exported, python_actions
from tests.godot.policies import SCALE, SLIDERS, random_policy
from tests.godot.policies import played as python_match
from tests.support.cli import rinkside_json

pytestmark = pytest.mark.dotnet

SPACES = Spaces(1, ("x",), {}, ("speed",))
SLOT = np.array([0])


@pytest.fixture(scope="module")
def race(build):
    return build("tests/csharp/Arena")


def positions(link, seed, speed):
    """Both seats' at each step of a match in which seat 1 is the scripted walker."""
    link.holders[0] = 0, 1
    link.commands["speed"] = speed
    link.request_match(SLOT, np.array([seed]))
    seen = []
    while not seen or link.board["match"]["end"][0] == End.RUNNING:
        link.step()
        seen.append(link.board["observations"]["x"][0].tolist())
    assert link.board["rewards"]["distance"][0].tolist() == seen[-1]
    return seen


def play_for_real(race, file, contents, **settings):
    file.write_bytes(contents)
    done = subprocess.run(
        [*race, file, json.dumps(settings)], capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout), done.stderr


def test_it_hosts_one_match_whose_scene_moves_only_while_it_runs(race):
    with HostProcess(race, 8) as host, Link(host.address(), token=host.token, seats=2) as link:
        assert link.matches == 1
        # The fourth step ends after its first tick, when seat 0 crosses the line at 40.
        assert positions(link, 2, 4) == [[2, 2], [14, 2.75], [26, 3.5], [38, 4.25], [42, 4.5]]
        assert link.board["seats"]["result"].tolist() == [[1, -1]]
        assert positions(link, 1, 1) == [[1 + 3 * step, 1 + 0.75 * step] for step in range(11)]
        assert link.board["match"]["end"].tolist() == [End.CUT]


def test_it_runs_in_real_time(race):
    with connect(Endpoint(race, realtime=True)) as link:
        link.commands["speed"] = 4
        for _ in link.play(matches=1):
            pass
        assert link.board["observations"]["x"].max() > 4


def test_check_finds_no_fault(race):
    assert rinkside_json("check", f"command={json.dumps(race)}", "--steps=100")["faults"] == []


def test_an_exception_ends_the_game_and_is_shown(race):
    with (
        pytest.raises(GameError, match="unknown action 'sped'; choose from: speed"),
        connect(Endpoint([*race, "misspell"])) as link,
    ):
        list(link.play(matches=1))


def test_a_policy_plays_the_real_game_through_pauses(race, tmp_path):
    policy = random_policy("race", SPACES)
    played, errors = play_for_real(race, tmp_path / "bot.tres", exported(policy))
    x, speed = np.float32(played["decisions"]).T
    expected = 2 + 2 * python_actions(policy, {INPUTS: x[:, None]})[:, 0]
    np.testing.assert_allclose(speed, expected, atol=1e-3)
    np.testing.assert_allclose(np.diff(x), 3 * speed[:-1], atol=1e-3)
    assert (played["results"], played["finishes"], played["driven"]) == ([1, -1], 1, True)
    assert errors == ""


def test_the_difficulty_reaches_the_bot(race, tmp_path):
    file = exported(random_policy("race", SPACES))
    played, _ = play_for_real(race, tmp_path / "bot.tres", file, difficulty=1)
    assert len({speed for _, speed in played["decisions"][:7]}) == 1  # 0.3 s is six decisions


def python_speeds(policy, played, sliders=()):
    seen = np.float32(played["decisions"])[:, None, :1]
    return 2 + 2 * python_match(policy, seen, np.float32([sliders]))[:, 0, 0]


def speeds(played):
    return np.float32(played["decisions"])[:, 1]


def test_the_inspectors_sliders_and_the_limits_reach_the_bot(race, tmp_path):
    policy = random_policy("race", SPACES, sliders=SLIDERS, limits=Limits(1, 2))
    played, errors = play_for_real(
        race, tmp_path / "bot.tres", exported(policy), sliders={"bold": 1}
    )
    np.testing.assert_allclose(speeds(played), python_speeds(policy, played, (1, 0.5)), atol=1e-3)
    assert errors == ""


def test_a_slider_moves_during_a_match_and_an_unknown_one_is_reported(race, tmp_path):
    policy = random_policy("race", SPACES, sliders=SLIDERS)
    played, errors = play_for_real(
        race, tmp_path / "bot.tres", exported(policy), laterSliders={"bald": 1, "calm": 0}
    )
    before, after = (python_speeds(policy, played, (0.5, calm)) for calm in (0.5, 0))
    np.testing.assert_allclose(speeds(played), [before[0], *after[1:]], atol=1e-3)
    assert errors == "ERROR: Rinkside: the policy has no slider 'bald', only [bold, calm]\n"


def test_the_strength_reaches_the_bot_at_the_start_and_during_a_match(race, tmp_path):
    policy = random_policy("race", SPACES, calibration=SCALE)
    played, _ = play_for_real(
        race, tmp_path / "bot.tres", exported(policy), strength=0, laterStrength=1
    )
    first, *rest = np.abs(speeds(played) - python_speeds(policy, played))
    assert first > 1e-4 > max(rest)


@pytest.mark.parametrize("setting", ["strength", "laterStrength"])
def test_a_strength_without_a_scale_leaves_no_bot(race, tmp_path, setting):
    file = exported(random_policy("race", SPACES))
    played, errors = play_for_real(race, tmp_path / "bot.tres", file, **{setting: 0.5})
    assert errors.count("run `rinkside calibrate`") == 1
    assert not played["driven"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (exported(random_policy("golf", SPACES)), "does not fit, as it was trained on golf"),
        (b"[resource]", "is not a text resource from `rinkside export --godot`"),
    ],
    ids=["misfit", "another resource"],
)
def test_a_refused_policy_is_reported_once_and_the_game_goes_on(race, tmp_path, contents, message):
    played, errors = play_for_real(race, tmp_path / "bot.tres", contents)
    assert errors.count(f"ERROR: Rinkside: res://bot.tres {message}") == 1
    assert (played["decisions"], played["driven"], played["finishes"]) == ([], False, 1)


def test_a_refused_difficulty_leaves_no_bot(race, tmp_path):
    file = exported(random_policy("race", SPACES))
    played, errors = play_for_real(race, tmp_path / "bot.tres", file, difficulty=6)
    assert "must be from 1 to 5" in errors
    assert not played["driven"]
