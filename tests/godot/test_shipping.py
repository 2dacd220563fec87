"""Difficulties and many bots, in the real game."""

import json
import re
from collections import Counter

import numpy as np
import pytest

from rinkside_envs.spaces import Spaces
from rinkside_rl.evaluation.difficulty import LEVELS
from rinkside_rl.export.godot_resource import godot_resource
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.spec import INPUTS
from tests.godot.engine import run_job, scene_command
from tests.godot.policies import random_policy

pytestmark = pytest.mark.godot

DEVIATION = 0.005


@pytest.fixture
def policy(project):
    policy = random_policy("crowd", Spaces(1, ("wave",), {}, ("aim",)))
    policy.weights["log_std"][:] = np.log(DEVIATION)
    policy.weights["head.weight"] /= 3  # so that nothing is clipped
    (project / "bot.tres").write_bytes(godot_resource(policy.by_role))
    return policy


def play(project, seats=1, difficulty=5, ticks=60):
    job = {"policy": "res://bot.tres", "seats": seats, "difficulty": difficulty, "ticks": ticks}
    return run_job(scene_command(project, "crowd"), json.dumps(job))[0]


@pytest.mark.parametrize("level", LEVELS)
def test_a_difficulty_delays_and_loosens_the_bot_as_in_python(project, policy, level):
    ticks, _, aims = np.array(play(project, difficulty=level, ticks=3_000)).T
    delay, temperature = LEVELS[level]
    seen = np.maximum(ticks - 6 * round(delay * 10), 0)
    wanted = Inference(policy).likeliest({INPUTS: 5 * np.sin(seen**2)[:, None].astype("f")})[:, 0]
    assert wanted.std() > 5 * DEVIATION
    assert (aims - wanted).std() == pytest.approx(temperature * DEVIATION, rel=0.2, abs=1e-4)


def test_an_older_export_plays_only_at_full_strength(project, policy):
    file = project / "bot.tres"
    file.write_text(re.sub(r'(?s)"difficulties": \[.*?\],\n', "", file.read_text()))
    assert len(play(project)) == 10
    assert "export it again" in play(project, difficulty=4)


@pytest.mark.parametrize(("seats", "busiest"), [(4, 4), (24, 4), (48, 8)])
def test_many_bots_decide_in_different_ticks_and_each_as_often(project, policy, seats, busiest):
    ticks, deciders, _ = zip(*play(project, seats), strict=True)
    assert max(Counter(ticks).values()) == busiest
    assert Counter(deciders) == dict.fromkeys(range(seats), 10)
