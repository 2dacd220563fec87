import shutil

import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.external import external_game
from rinkside_envs.external.godot import godot_command
from tests.godot.engine import edit, fresh_copy, godot


@pytest.fixture(scope="package", autouse=True)
def _godot_in_a_private_home(tmp_path_factory):
    binary, home = godot(), tmp_path_factory.mktemp("godot-home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GODOT", binary)
        patch.setenv("XDG_DATA_HOME", str(home))
        patch.setenv("XDG_CONFIG_HOME", str(home))
        yield


@pytest.fixture(scope="package")
def first_launch(tmp_path_factory):
    """A copy that no editor has opened, whose scene only works once it is imported."""
    folder = fresh_copy(tmp_path_factory.mktemp("godot") / "my game")
    arena = folder / "example/arena.gd"
    arena.write_text("extends RinksideArena\n" + arena.read_text().split("\n", 1)[1])
    uid = (folder / "addons/rinkside/autoload.gd.uid").read_text().strip()
    edit(folder / "project.godot", "res://addons/rinkside/autoload.gd", uid)  # as the editor has it
    with connect(Endpoint(godot_command(folder), seats=0)) as link:
        return folder, link.game


@pytest.fixture(scope="package")
def game(first_launch):
    return external_game(first_launch[1])


@pytest.fixture
def project(first_launch, tmp_path):
    return shutil.copytree(first_launch[0], tmp_path / "my game")
