"""Sensor nodes and input actions, which connect a game without changing its scripts."""

import contextlib
import re

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external import external_game
from rinkside_envs.external.godot import godot_command
from rinkside_proto.errors import GameError
from rinkside_proto.table import as_values
from tests.godot.engine import edit, use_scene

pytestmark = pytest.mark.godot

NOTHING, TURN, VANISH = range(3)
NEAR = (1 - 60 / 500) ** 3


@contextlib.contextmanager
def playing(project, scene, slots=2):
    """Yields a function that takes one decision in every slot, and returns the last slot's view."""
    with connect(Endpoint(godot_command(use_scene(project, "arena_scene", scene)), slots)) as link:
        env = Env(external_game(link.game), link)

        def step(*action):
            if action:
                env.act(np.array([action] * link.matches, np.float32))
            else:
                env.begin(env.slots, env.slots, None)
            env.step()
            return {name: own[-1, 0] for name, own in link.board.items() if own.ndim > 1}

        yield step


def cells(grid, layer):
    return np.argwhere(grid[layer]).tolist()


@pytest.mark.parametrize("physics", ["2D", "GodotPhysics3D", "Jolt Physics"])
def test_rays_a_grid_and_the_nearest_see_their_own_copy_and_turn_with_their_body(
    project, monkeypatch, physics
):
    flat = physics == "2D"
    monkeypatch.setenv("SPACE", "2D" if flat else "3D")
    engine = f'[physics]\n3d/physics_engine="{"DEFAULT" if flat else physics}"\n[rinkside]'
    edit(project / "project.godot", "[rinkside]", engine)
    ahead, right, left = ([2, 4], [3, 2], [0, 2]) if flat else ([0, 2], [2, 3], [2, 0])
    with playing(project, "sensors") as step:
        seen = step()
        assert seen["observations"].tolist() == pytest.approx([100, 55, 150, 150, 0, 1, 0, 0])
        assert (cells(seen["grid"], "layer_1"), cells(seen["grid"], "layer_2")) == (
            [ahead],
            [right],
        )
        foe = (
            [1, 0, 60, 3, 0, 60, 0, NEAR, 2] if flat else [1, 60, 0, 0, 0, 0, -3, 60, NEAR, 0, 0, 2]
        )
        assert as_values(seen["nearest"]) == pytest.approx(np.array([foe, [0] * len(foe)]))

        seen = step(TURN)
        assert seen["observations"].tolist() == pytest.approx([55, 150, 150, 100, 1, 0, 0, 0])
        assert cells(seen["grid"], "layer_1") == [left]
        foe = (
            [1, 60, 0, 0, -3, 60, NEAR, 0, 2]
            if flat
            else [1, 0, 0, -60, -3, 0, 0, 60, 0, 0, -NEAR, 2]
        )
        assert as_values(seen["nearest"])[0] == pytest.approx(foe, abs=1e-3)

        seen = step(VANISH)
        assert seen["observations"].tolist() == (150,) * 4 + (0,) * 4
        assert not as_values(seen["grid"]).any()
        assert not as_values(seen["nearest"]).any()
        assert step()["observations"][0] == pytest.approx(100)  # in a new instance of the scene


@pytest.mark.parametrize("space", ["2D", "3D"])
def test_a_camera_gets_a_display_and_shows_this_step(project, monkeypatch, space):
    monkeypatch.setenv("SPACE", space)
    monkeypatch.setenv("CAMERA", "1")
    monkeypatch.delenv("DISPLAY", raising=False)

    def red(seen):
        return np.argwhere((seen["camera"]["red"] > 200) & (seen["camera"]["green"] < 50))

    with playing(project, "sensors") as step:
        assert red(step()).mean(0) == pytest.approx([7.5, 11.5 if space == "2D" else 7.5], abs=1)
        turned = red(step(TURN))
        assert (
            turned.mean(0) == pytest.approx([3.5, 7.5], abs=1) if space == "2D" else not len(turned)
        )


def test_two_sensors_of_one_name_and_seat_are_refused(project, monkeypatch):
    monkeypatch.setenv("SPACE", "2D")
    twin = '\tfoe.add_child(body.get_node("Rays").duplicate())\n\tif OS.has_environment'
    edit(project / "tests/sensors.gd", "\tif OS.has_environment", twin)
    with (
        pytest.raises(GameError, match="both the sensor 'rays' of seat 0"),
        playing(project, "sensors"),
    ):
        pass


def test_a_bot_presses_the_projects_input_actions_in_the_real_main_scene(project):
    with playing(project, "walker") as step:
        first = step()["observations"].copy()
        assert (first["x"], first["is_main"]) == (480, 1)
        assert step(1, 1)["observations"]["x"] == pytest.approx(420)
        step(0, 1)
        step(0, 0)
        seen = step(2, 1)["observations"]
        assert (seen["x"], seen["hops"], seen["events"]) == pytest.approx((480, 2, 2))
        assert (seen["ui_left-ui_right_held_1"], seen["ui_accept_held_0"]) == (1, 1)
        assert [step(2, 0)["observations"]["exits"] for _ in range(10)] == [0] * 8 + [1] * 2
        assert step()["observations"] == first
        assert step(0, 0)["observations"] == first  # no key is left down


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('["ui_accept"]', '["jmup"]', "'jmup', which is not in the project's input map"),
        ("max_seconds = 3", "seats = 2", "seats 0 and 1 would both press 'ui_left'"),
        ("max_seconds = 3", 'add_amount("aim")', r"no act\(\) to obey it"),
    ],
)
def test_a_mistake_with_input_actions_is_named(project, old, new, words):
    edit(project / "tests/walker.gd", old, new)
    command = godot_command(use_scene(project, "arena_scene", "walker"))
    with pytest.raises(GameError, match=words), connect(Endpoint(command)) as link:
        list(link.play(matches=1))


def test_the_editor_knows_what_each_sensor_extends_and_so_offers_it(project):
    classes = (project / ".godot/global_script_class_cache.cfg").read_text()
    bases = re.findall(
        r'"base": &"(\w*)",\n"class": &"Rinkside(?:Rays|Grid|Nearest|Camera)', classes
    )
    assert sorted(bases) == ["RinksideSensor2D"] * 4 + ["RinksideSensor3D"] * 4
