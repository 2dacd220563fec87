"""How soon we reach a given return on one of Godot RL Agents' example projects.

python -m benchmarks.godot_examples EXAMPLES/BallChase BallChase.tscn --target 1280 [KEY=VALUE]...

The game keeps its own observations, actions, rewards and 8 ticks a decision. Each checkpoint is
judged as peers/godot_rl_agents.py judges the peer, and is timed from the start of the command.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

from rinkside_envs.external.godot import import_project
from rinkside_rl.storage.policy_file import read_policy, write_policy
from rinkside_rl.storage.run_folder import CHECKPOINTS
from tests.godot.engine import ROOT, godot
from tests.support.cli import rinkside_json

MATCHES = 64
ARENA = """extends "res://addons/rinkside/arena.gd"

@onready var controller := get_parent().find_child("AIController*", true, false)

func _init() -> void:
	decision_ticks = 8
	max_seconds = 333  # its own limit is 20,000 ticks
	spacing = {spacing}

func _ready() -> void:
	controller.heuristic = "model"
	var space: Dictionary = controller.get_action_space()
	for action: String in space:
		for axis: int in space[action].size:
			add_amount("%s %d" % [action, axis])

func _physics_process(_delta: float) -> void:
	if controller.done:
		finish()

func reset() -> void:
	controller._player.game_over()
	controller.done = false
	controller.reward = 0

func observe(_seat: int) -> Dictionary:
	return {{obs = PackedFloat32Array(controller.get_obs().obs)}}

func act(_seat: int, action: Dictionary) -> void:
	var lists := {{}}
	for amount: String in action:
		lists.get_or_add(amount.get_slice(" ", 0), []).append(action[amount])
	controller.set_action(lists)

func reward(_seat: int) -> Dictionary:
	return {{reward = controller.reward}}
"""
SCENE = """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://{scene}" id="1"]
[ext_resource type="Script" path="res://arena.gd" id="2"]
[node name="Match" instance=ExtResource("1")]
[node name="Arena" type="Node" parent="."]
script = ExtResource("2")
"""
SETTINGS = """
[autoload]
Rinkside="*res://addons/rinkside/autoload.gd"
[rinkside]
arena_scene="res://match.tscn"
"""


def connect_example(source, scene, spacing, project):
    shutil.copytree(source, project)
    shutil.copytree(ROOT / "envs/godot/addons/rinkside", project / "addons/rinkside")
    (project / "arena.gd").write_text(ARENA.format(spacing=spacing))
    (project / "match.tscn").write_text(SCENE.format(scene=scene))
    settings = (project / "project.godot").read_text() + SETTINGS
    # Its main scene holds the peer's trainer, which would take over Godot's clock.
    (project / "project.godot").write_text(settings.replace("BatchEnvs.tscn", "match.tscn"))
    import_project(project, godot())


def judge(checkpoint, run):
    """By sampled actions alone, although the peer counts with the better of both ways."""
    write_policy(
        file := run / "judged.safetensors", read_policy(checkpoint).changed(stochastic=True)
    )
    return rinkside_json("eval", file, "--matches", MATCHES)["mean_return"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", type=Path)
    parser.add_argument("scene", help="of one copy")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--target", type=float, required=True)
    parser.add_argument("--spacing", type=float, default=0)
    parser.add_argument("--seconds", type=float, default=135)
    parser.add_argument("--every", type=float, default=30, help="seconds between checkpoints")
    options = parser.parse_intermixed_args()
    os.environ["GODOT"] = godot()
    with tempfile.TemporaryDirectory() as scratch:
        project, run = Path(scratch, "project"), Path(scratch, "run")
        connect_example(options.project, options.scene, options.spacing, project)
        words = [f"godot={project}", f"stop={{seconds: {options.seconds}, steps: null}}"]
        words += [f"checkpoint={{seconds: {options.every}, keep: 1000}}", "exam.matches=0"]
        started = time.time()
        rinkside_json("train", *words, *options.overrides, "--out", run)
        for checkpoint in sorted((run / CHECKPOINTS).iterdir()):
            seconds, mean = checkpoint.stat().st_mtime - started, judge(checkpoint, run)
            steps = read_policy(checkpoint).metadata.steps
            print(f"{seconds:4.0f} s {steps:10,} steps: mean return {mean:,.0f}", flush=True)
            if mean >= options.target:
                break


if __name__ == "__main__":
    main()
