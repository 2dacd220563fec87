"""A game in a package of its own, which Rinkside finds through its entry point."""

import os
import shutil
import subprocess
import sys

import pytest

from rinkside_rl.storage.run_folder import saved_settings
from tests.support.cli import rinkside, rinkside_json

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "parlour"
version = "1"
entry-points."rinkside.games".cards = "parlour:GAME"
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Built as a wheel, which Python imports from once it is unpacked."""
    (package := tmp_path / "source/parlour").joinpath("experiments").mkdir(parents=True)
    (package.parent / "pyproject.toml").write_text(PROJECT)
    (package / "__init__.py").write_text("from tests.support.cards import game\nGAME = game(3)\n")
    defaults = "game: cards\nmatches_per_worker: 64\nppo: {batch: 1024, horizon: 8, minibatch: 128}"
    (package / "experiments/cards.yaml").write_text(defaults)
    (package / "experiments/cards-brief.yaml").write_text("game: cards\nstop: {steps: 3e4}\n")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=package.parent, check=True)
    shutil.unpack_archive(*package.parent.glob("dist/*.whl"), tmp_path / "site", "zip")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)


@pytest.mark.usefixtures("installed")
def test_its_experiment_trains_with_its_defaults_and_the_bot_plays(tmp_path):
    assert "did you mean 'cards'" in rinkside("train", "game=crads", status=2).stderr
    result = rinkside_json("train", "cards-brief", "--out", tmp_path / "run")
    assert result["exam"]["mean_return"] > 5.5
    assert saved_settings(tmp_path / "run").ppo.horizon == 8
    assert rinkside_json("eval", tmp_path / "run", "--matches", 30)["win_rate"] > 0.9
