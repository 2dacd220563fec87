import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rinkside_rl.config.games import game_folder, launch_command
from rinkside_rl.config.settings import Settings
from rinkside_rl.distributed import code_upload
from rinkside_rl.storage.location import kept_at
from rinkside_rl.storage.paths import JOB_CONFIG
from tests.cluster.hosts import ROOT


def runtime_env(settings):
    return code_upload.runtime_env(game_folder(settings))


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ | {"HOME": str(tmp_path)})
    (tmp_path / "project/game").mkdir(parents=True)
    shutil.copy(ROOT / "envs/godot/project.godot", tmp_path / "project/game")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path


def test_a_worker_launches_a_built_in_game_with_its_own_python(tmp_path):
    (tmp_path / "other").symlink_to(sys.prefix)
    python = str(tmp_path / "other/bin/python")
    receive = "import pickle, sys; print(*pickle.load(sys.stdin.buffer))"
    sent = pickle.dumps(code_upload.portable(launch_command(Settings())))
    words = subprocess.check_output([python, "-c", receive], input=sent).decode().split()
    assert words == [python, *launch_command(Settings())[1:]]


def test_a_built_in_game_takes_only_the_code_along(home):
    env = runtime_env(Settings())
    assert [Path(path).name for path in env["py_modules"]] == [
        "rinkside_proto",
        "rinkside_envs",
        "rinkside_rl",
    ]
    assert "working_dir" not in env


def test_a_command_takes_the_current_folder_along_and_points_into_the_copy(home):
    command = [str(home / "project/game/run"), "--fast", str(home / "project-2"), ""]
    assert runtime_env(Settings(command=command))["working_dir"] == str(home / "project")
    assert code_upload.portable(command) == ["./game/run", *command[1:]]


def test_a_home_folder_never_travels_but_a_godot_project_in_it_does(home, monkeypatch):
    monkeypatch.chdir(home)
    os.environ["GODOT"] = "true"  # any program will do: it is not started
    assert "working_dir" not in runtime_env(Settings(command=["./game"]))
    settings = Settings(godot=str(home / "project/game"))
    assert runtime_env(settings)["working_dir"] == settings.godot
    assert Path(code_upload.portable(launch_command(settings))[-2]) == Path()


def test_a_job_keeps_its_own_uploads_and_its_results_outlast_it(home):
    given = {"working_dir": "gcs://folder.zip", "py_modules": ["gcs://module.zip"]}
    os.environ[JOB_CONFIG] = json.dumps({"runtime_env": given})
    env = runtime_env(Settings(command=["./game"]))
    assert "working_dir" not in env
    assert env["py_modules"][0] == "gcs://module.zip"
    with kept_at("runs/first", resume=False) as path:
        assert path == home / "runs/first"
