"""Real Godot, and copies of envs/godot to run in it."""

import functools
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from rinkside_envs.external.godot import FLAGS

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(__file__).parent / "scripts"
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://tests/{name}.gd" id="1"]
[node name="Root" type="Node2D"]
script = ExtResource("1")
"""


@functools.cache
def godot():
    return subprocess.check_output([ROOT / ".ci/install-godot"], text=True).strip()


def fresh_copy(folder):
    """The project as git has it, with a scene for each script in `scripts`."""
    shutil.copytree(ROOT / "envs/godot", folder, ignore=shutil.ignore_patterns(".godot"))
    shutil.copytree(SCRIPTS, folder / "tests")
    for script in SCRIPTS.iterdir():
        scene = SCENE.format(name=script.stem)
        (folder / "tests" / script.name).with_suffix(".tscn").write_text(scene)
    return folder


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def use_scene(project, setting, name):
    """Point main_scene or arena_scene at one of the test scenes."""
    file = project / "project.godot"
    file.write_text(
        re.sub(f'{setting}=".*"', f'{setting}="res://tests/{name}.tscn"', file.read_text())
    )
    return project


def run_job(command, job):
    """Run a test scene, and return the JSON that it prints last, and its error output."""
    done = subprocess.run(
        command, env=os.environ | {"JOB": job}, capture_output=True, text=True, timeout=280
    )
    assert done.returncode == 0, done.stderr
    assert "SCRIPT ERROR" not in done.stderr, done.stderr
    return json.loads(done.stdout.splitlines()[-1]), done.stderr


def scene_command(project, name):
    return [godot(), *FLAGS, "--path", project, f"res://tests/{name}.tscn"]


def tournament(command, player, seeds, rival="keeper", decisions=0, **more):
    job = {"player": player, "rival": rival, "seeds": [*map(int, seeds)], "decisions": decisions}
    return run_job(command, json.dumps(job | more))[0]
