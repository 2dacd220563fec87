"""Sliders, limits, strength, difficulties and many bots, in the real game."""

import json
import re
from collections import Counter

import numpy as np
import pytest

from rinkside_envs.spaces import Spaces
from rinkside_rl.evaluation.difficulty import LEVELS
from rinkside_rl.export.godot_resource import godot_resource
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.limits import Limits
from rinkside_rl.model.spec import INPUTS
from tests.godot.engine import run_job, scene_command
from tests.godot.policies import SCALE, SLIDERS, played, random_policy

pytestmark = pytest.mark.godot

DEVIATION = 0.005
SPACES = Spaces(1, ("wave",), {"turn": ("0", "1", "2")}, ("aim",))


@pytest.fixture
def policy(project):
    policy = random_policy("crowd", SPACES)
    policy.weights["log_std"][:] = np.log(DEVIATION)
    policy.weights["head.weight"] /= 3  # so that nothing is clipped
    (project / "bot.tres").write_bytes(godot_resource(policy.by_role))
    return policy


def play(project, seats=1, ticks=60, **bot):
    job = {"policy": "res://bot.tres", "seats": seats, "bot": bot, "ticks": ticks}
    return run_job(scene_command(project, "crowd"), json.dumps(job))[0]


@pytest.mark.parametrize("level", LEVELS)
def test_a_difficulty_delays_and_loosens_the_bot_as_in_python(project, policy, level):
    ticks, _, aims, _ = np.array(play(project, difficulty=level, ticks=3_000)).T
    delay, temperature = LEVELS[level]
    seen = np.maximum(ticks - 6 * round(delay * 10), 0)
    wanted = Inference(policy).likeliest({INPUTS: 5 * np.sin(seen**2)[:, None].astype("f")})[:, 1]
    assert wanted.std() > 5 * DEVIATION
    assert (aims - wanted).std() == pytest.approx(temperature * DEVIATION, rel=0.2, abs=1e-4)


def test_an_older_export_plays_only_at_full_strength(project, policy):
    file = project / "bot.tres"
    file.write_text(re.sub(r'(?s)"difficulties": \[.*?\],\n', "", file.read_text()))
    assert len(play(project)) == 10
    assert "export it again" in play(project, difficulty=4)


@pytest.mark.parametrize(("seats", "busiest"), [(4, 4), (24, 4), (48, 8)])
def test_many_bots_decide_in_different_ticks_and_each_as_often(project, policy, seats, busiest):
    ticks, deciders, *_ = zip(*play(project, seats), strict=True)
    assert max(Counter(ticks).values()) == busiest
    assert Counter(deciders) == dict.fromkeys(range(seats), 10)


@pytest.mark.parametrize(
    ("limits", "memory"), [(Limits(), 0), (Limits(2, 1), 0), (Limits(1, 3), 5)]
)
def test_sliders_and_limits_act_as_in_python(project, limits, memory):
    policy = random_policy("crowd", SPACES, memory=memory, sliders=SLIDERS, limits=limits)
    (project / "bot.tres").write_bytes(godot_resource(policy.by_role))
    ticks, _, aims, turns = np.array(play(project, ticks=600, **{"sliders/calm": 0.9})).T
    seen = 5 * np.sin(ticks**2)[:, None, None].astype("f")
    wanted = played(policy, seen, np.array([[0.5, 0.9]], np.float32))[:, 0]
    np.testing.assert_allclose(np.column_stack([turns, aims]), wanted, atol=2e-3)
    unset = played(policy, seen, np.array([[0.5, 0.5]], np.float32))[:, 0]
    assert abs(unset - wanted).max() > 0.01  # so a slider that was ignored would show above


@pytest.mark.parametrize(("bot", "strength"), [({"strength": 0.1}, 0.1), ({"difficulty": 3}, 0.5)])
def test_strength_follows_the_measured_scale(project, policy, bot, strength):
    assert "run `rinkside calibrate`" in play(project, strength=0.5)
    (project / "bot.tres").write_bytes(godot_resource(policy.changed(calibration=SCALE).by_role))
    ticks, _, aims, _ = np.array(play(project, ticks=3_000, **bot)).T
    wanted = Inference(policy).likeliest({INPUTS: 5 * np.sin(ticks**2)[:, None].astype("f")})[:, 1]
    assert (aims - wanted).std() == pytest.approx(SCALE.temperature(strength) * DEVIATION, rel=0.15)
