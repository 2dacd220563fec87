"""Grids, entities, masks and memory in Godot: over the link, and in an export."""

import dataclasses
import json

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.external import external_game
from rinkside_envs.external.godot import godot_command
from rinkside_envs.spaces import MASK, Entities, Grid
from rinkside_rl.check import check_game
from rinkside_rl.check.random_play import Limits
from rinkside_rl.export.godot_resource import godot_resource
from rinkside_rl.model.inference import Inference
from tests.godot.engine import run_job, scene_command, use_scene
from tests.godot.policies import random_policy
from tests.support.learning import trained

pytestmark = pytest.mark.godot


@pytest.fixture
def senses(project):
    return use_scene(project, "arena_scene", "senses")


@pytest.fixture
def spaces(senses):
    with connect(Endpoint(godot_command(senses), seats=0)) as link:
        return external_game(link.game).spaces


def play(senses, policy, decisions):
    (senses / "bot.tres").write_bytes(godot_resource(policy.by_role))
    job = json.dumps({"policy": "res://bot.tres", "decisions": decisions})
    return run_job(scene_command(senses, "senses"), job)[0]


def test_the_arena_declares_each_kind_and_trains(senses, spaces):
    assert spaces.observations == ("place_x", "place_y", "health")
    assert spaces.grids == (
        Grid("camera", 3, 17, ("red", "green", "blue")),
        Grid("tiles", 2, 5, ("height",)),
    )
    assert [grid.holds_bytes for grid in spaces.grids] == [True, False]
    assert spaces.entities == (Entities("shots", 4, ("offset_x", "offset_y", "speed")),)
    report = check_game(None, [f"godot={senses}", "matches_per_worker=8"], None, Limits(50, 60))
    assert report.faults == []
    assert (report.ranges["camera.blue"], report.ranges["shots.count"]) == ((0, 9), (0, 4))
    loop, exam = trained(f"godot={senses}", "exam.matches=16", "model.memory=8", steps=3_000)
    assert exam.run(loop.policy)[1].mean_return > 19


def test_godot_chooses_as_the_policy_does_over_10000_decisions(senses, spaces):
    policy = random_policy("senses", spaces, memory=7)
    _, seen, legal, actions = zip(*play(senses, policy, 10_000), strict=True)
    groups = spaces.allocate(len(seen))
    groups["inputs"] = np.array([[*each["place"], each["health"]] for each in seen], "f")
    groups[MASK][:, :3], groups[MASK][:, 3:] = legal, True
    for row, each in enumerate(seen):
        groups["camera"][row].flat, groups["tiles"][row].flat = each["camera"], each["tiles"]
        groups["shots"][row, : len(each["shots"])].flat = each["shots"]
    found = np.array([[each["move"] + 1, each["fire"], each["aim"]] for each in actions])
    inference, memory = Inference(policy), np.zeros((500, 7), "f")
    for step in range(20):  # of all 500 matches
        now = {name: array[step::20].copy() for name, array in groups.items()}
        expected = inference.likeliest(now | {"memory": memory.copy()}, memory)
        np.testing.assert_allclose(found[step::20], expected, atol=1e-4)
    assert found.std(0).min() > 0.1


def test_a_policy_for_other_entities_is_refused(senses, spaces):
    other = dataclasses.replace(spaces, entities=(Entities("shots", 4, ("speed",)),))
    refusal = play(senses, random_policy("senses", other), 1)
    assert "'shots (speed)' as grid or list 3, where the arena has 'shots (offset_x" in refusal


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("crowd", "gives 5 'shots', but add_entities() allows 4"),
        ("short", "gives 5 numbers as 'tiles'"),
        ("stuck", "allows no choice of 'move'"),
    ],
)
def test_a_mistake_in_the_arena_is_named(senses, monkeypatch, fault, words):
    monkeypatch.setenv("JOB", json.dumps({"fault": fault}))
    report = check_game(None, [f"godot={senses}", "matches_per_worker=2"], None, Limits(9, 60))
    assert report.faults
    assert words in " ".join(finding.message for finding in report.findings)
