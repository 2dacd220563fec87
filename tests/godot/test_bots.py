"""Training against Godot, and the result playing inside it."""

import dataclasses
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external.godot import FLAGS, godot_command
from rinkside_envs.launcher import HostProcess
from rinkside_rl.export import export
from rinkside_rl.storage.policy_file import read_policy, write_policy
from tests.godot.engine import godot, run_job, scene_command, tournament, use_scene
from tests.godot.policies import assert_same_chances, disagreements, random_policy
from tests.support.cli import rinkside, rinkside_json
from tests.support.relay import relay
from tests.support.weather import Weather

pytestmark = pytest.mark.godot

SHIPPED = "res://example/bot.tres"
PRESET = """[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
"""


def install(policy, project):
    write_policy(project.parent / "policy.safetensors", policy)
    export(project.parent / "policy.safetensors", godot=project / "example/bot.tres")


def assert_same_actions(policy, game, decisions):
    for name, gaps in disagreements(policy, game, decisions).items():
        assert gaps.max() < 2e-3, name


@pytest.mark.parametrize("normalize", [True, False])
def test_godot_picks_the_same_actions_as_python(project, game, normalize):
    policy = random_policy(game.info.name, dataclasses.replace(game.spaces, normalize=normalize))
    scales = np.array([300] * 8 + [1] * 13, np.float32)  # of the inputs, so that they all matter
    if normalize:
        policy.weights["inputs.deviation"] *= scales / 10
        policy.weights["inputs.mean"] *= scales / 10
    else:
        policy.weights["trunk.0.weight"] /= scales / 3
    install(policy, project)
    report = tournament(scene_command(project, "tournament"), SHIPPED, range(8), decisions=600)
    assert len({action["anchor"] for _, action in report["decisions"]}) > 1
    assert_same_actions(policy, game, report["decisions"])


def test_a_policy_that_samples_does_so_in_godot_with_the_same_chances(project, game):
    policy = random_policy(game.info.name, game.spaces).changed(stochastic=True)
    install(policy, project)
    report = tournament(scene_command(project, "tournament"), SHIPPED, range(40), decisions=4_000)
    observations, chosen = zip(*report["decisions"], strict=True)
    fields = sorted(game.info.commands, key=lambda field: not field.whole)
    actions = np.array([[action[field.name] - field.low for field in fields] for action in chosen])
    for column, field in enumerate(fields):
        if not field.whole:
            actions[:, column] = 2 * actions[:, column] / (field.high - field.low) - 1
    assert_same_chances(actions, policy, np.array(observations, np.float32))


def test_a_match_in_the_real_game_is_the_match_that_a_trainer_sees(project, game):
    seeds = np.arange(24)
    with connect(Endpoint(godot_command(project), len(seeds))) as link:
        env = Env(game, link)
        env.begin(env.players.slots, seeds, "keeper", player="keeper")
        while not (env.step(), env.end.all())[1]:
            pass
        results = env.results(env.players.slots).tolist()
    assert {-1, 1} <= set(results)
    assert tournament(scene_command(project, "tournament"), "keeper", seeds)["results"] == results


def test_the_keeper_beats_the_chaser_and_the_shipped_bot_beats_the_keeper(project):
    command = scene_command(project, "tournament")
    assert tournament(command, "keeper", range(40), rival="chaser")["results"].count(1) >= 28
    assert tournament(command, SHIPPED, range(100))["results"].count(1) >= 80


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"observations": ("ball_x",)}, "'ball_x' as observation 1, where the arena has 'puck_x'"),
        ({"amounts": ("offset",)}, "nothing as action 3, where the arena has 'advance'"),
        ({"actions": {"anchor": ("0", "1")}}, "'anchor (0 to 1)' as action 1"),
        ({}, "rules version 2, but this is puck-and-blocks, rules version 1"),
    ],
)
def test_a_policy_for_another_game_is_refused_but_hinders_no_training(project, game, change, words):
    spaces = dataclasses.replace(game.spaces, **change)
    install(random_policy(game.info.name, spaces, rules_version=1 if change else 2), project)
    report = tournament(scene_command(project, "tournament"), SHIPPED, [0])
    assert words in report["refusals"][0]
    with connect(Endpoint(godot_command(project))) as link:  # the main scene holds that policy
        link.step()


def test_an_exported_game_runs_its_bot_and_hosts(project, game, tmp_path):
    wanted = tournament(scene_command(project, "tournament"), SHIPPED, range(4), decisions=50)
    use_scene(project, "main_scene", "tournament")
    (project / "export_presets.cfg").write_text(PRESET)
    packing = ["--headless", "--path", project, "--export-pack", "Linux", tmp_path / "game.pck"]
    subprocess.run([godot(), *packing], check=True, capture_output=True)
    program = tmp_path / "game.x86_64"
    template = Path(godot()).with_name("release-template")
    program.write_text(f'#!/bin/sh\ncd "{tmp_path}" && exec "{template}" "$@"\n')
    program.chmod(0o755)
    assert tournament([program, *FLAGS], SHIPPED, range(4), decisions=50) == wanted
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JOB", '{"seeds": []}')
        with connect(Endpoint(godot_command(program), 2)) as link:
            assert link.game == game.info
            assert list(link.play(matches=1))


def test_a_person_moves_the_left_paddle(project):
    moves, _ = run_job(scene_command(project, "person"), "")
    assert moves["keys"][1] < -50
    assert moves["mouse"] == pytest.approx([-280, 100], abs=1)


def test_a_short_training_through_a_lossy_relay_exports_and_plays(project, game, tmp_path):
    run, weather = tmp_path / "run", Weather(drop=0.02, duplicate=0.02, reorder=0.02)
    with HostProcess(godot_command(project), 64) as host, relay(host.address(), weather) as address:
        words = [f"godot={project}", f"hosts={address}", "workers=1", "link.datagram_bytes=1200"]
        words += ["stop.steps=16000", "exam.matches=0", "--out", run]
        env = os.environ | {"RINKSIDE_TOKEN": host.token}
        assert rinkside_json("train", project / "example.yaml", *words, env=env)["steps"] >= 16_000
    policy = read_policy(run / "policy.safetensors").changed(stochastic=False)  # to compare exactly
    write_policy(run / "policy.safetensors", policy)
    rinkside("export", run, "--godot", project / "example/bot.tres")
    report = tournament(scene_command(project, "tournament"), SHIPPED, range(4), decisions=200)
    assert_same_actions(policy, game, report["decisions"])
