"""Launching Godot, running its physics, and failing with its own words."""

import os
import re
import subprocess

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external import external_game
from rinkside_envs.external.godot import FLAGS, godot_command
from rinkside_envs.launcher import HostProcess
from rinkside_proto import End, Link
from rinkside_proto.errors import GameError, UserError
from rinkside_rl.check import check_game
from rinkside_rl.check.random_play import Limits
from tests.godot.engine import edit, godot, use_scene
from tests.support.relay import relay
from tests.support.weather import Weather

pytestmark = pytest.mark.godot

PATIENCE = Limits(steps=5_000, seconds=250, wait=120)
OBSERVE = "var mirror := Vector2(Rink.forward(seat), 1)"
FAULTS = {
    "parse error": (
        "arena.gd",
        OBSERVE,
        "var mirror := )",
        r"arena\.gd:\d+: Parse Error: Closing",
    ),
    "deep parse error": (
        "paddle.gd",
        "func glide",
        "fun glide",
        r"paddle\.gd:\d+: Parse Error: Unexpected",
    ),
    "missing method": ("arena.gd", "func reward(", "func rewards(", r"must implement.*reward"),
    "error in play": (
        "rink.gd",
        "seconds += delta",
        "seconds += delta\n\tif seconds > 1:\n\t\t_blocks[99].hide()",
        r"Out of bounds.*\n.*rink\.gd:\d+",
    ),
    "changing size": (
        "arena.gd",
        "velocity = velocity * mirror,",
        "velocity = range(int(rink.seconds)),",
        r"observe\(\) must always return the same names and sizes",
    ),
    "text": (
        "arena.gd",
        "velocity = velocity * mirror,",
        'velocity = "fast",',
        r"gives 'velocity' as String",
    ),
    "no arena": ("../project.godot", "rink.tscn", "block.tscn", "one RinksideArena, but holds 0"),
    "no scene": ("../project.godot", "rink.tscn", "gone.tscn", r"cannot load .*gone\.tscn"),
}


def test_a_project_that_no_editor_has_opened_declares_its_game(game):
    assert (game.info.name, game.info.bots) == ("puck-and-blocks", ("chaser", "keeper"))
    assert game.spaces.observations[:2] == ("puck_x", "puck_y")
    assert game.spaces.actions == {"anchor": ("0", "1", "2")}
    assert game.spaces.amounts == ("offset", "advance")
    assert list(game.rewards) == ["win", "broken", "lost"]


def test_check_finds_no_fault_in_the_example(project):
    verdict = check_game(None, [f"godot={project}", "matches_per_worker=16"], None, PATIENCE)
    assert verdict.faults == []
    assert set(verdict.warnings) <= {"speed"}, verdict.findings


def test_check_finds_no_fault_through_a_lossy_relay(project, monkeypatch):
    weather = Weather(drop=0.05, duplicate=0.05, reorder=0.05)
    with HostProcess(godot_command(project), 16) as host, relay(host.address(), weather) as address:
        monkeypatch.setenv("RINKSIDE_TOKEN", host.token)
        assert check_game(None, ["link.datagram_bytes=1200"], address, PATIENCE).faults == []


@pytest.mark.parametrize("spacing", [0, 1_024])
@pytest.mark.parametrize("physics", ["2D", "GodotPhysics3D", "Jolt Physics"])
def test_bodies_hold_between_matches_and_copies_never_meet(project, monkeypatch, physics, spacing):
    monkeypatch.setenv("SPACING", str(spacing))
    use_scene(project, "arena_scene", "race")
    if physics != "2D":
        edit(
            project / "project.godot",
            "[rinkside]",
            f'[physics]\n3d/physics_engine="{physics}"\n[rinkside]',
        )
        edit(project / "tests/race.tscn", "2D", "3D")
        script = project / "tests/race.gd"
        edit(script, "2D", "3D")
        edit(script, "RectangleShape", "BoxShape")
        script.write_text(re.sub(r"Vector2(\(.*?, (.*?))\)", r"Vector2\1, \2)", script.read_text()))
        edit(script, "Vector2", "Vector3")
    with connect(Endpoint(godot_command(project), 3)) as link:
        env, seen = Env(external_game(link.game), link), link.board["observations"][:, 0]
        for _ in range(3):  # a match must not inherit the last one's bodies in the goal
            env.begin(np.arange(3), np.arange(3), None)
            env.step()
            assert seen.tolist() == [(0, 0)] * 3
            env.act(np.array([[1], [-0.5], [-1]], np.float32))  # 600, 150 and 0 pixels a second
            ended_at = {int(slot): step for step in range(25) for slot in env.step()}
            assert ended_at == {0: 3, 1: 6, 2: 19}
            assert env.end.tolist() == [End.FINISHED, End.FINISHED, End.CUT]
            assert seen["runner"] == pytest.approx([210, 100, 0], abs=11)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_the_game_with_godots_own_words(project, fault):
    file, old, new, words = FAULTS[fault]
    edit(project / "example" / file, old, new)
    with pytest.raises(GameError, match=words), connect(Endpoint(godot_command(project))) as link:
        list(link.play(matches=3))


def test_it_exits_when_its_input_closes_even_from_an_endless_loop(project):
    edit(
        project / "example/arena.gd", OBSERVE, f'printerr("stuck")\n\twhile true: pass\n\t{OBSERVE}'
    )
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = os.environ | {"RINKSIDE_MATCHES": "1"}
    with subprocess.Popen([godot(), *FLAGS, "--path", project], env=env, **pipes) as process:
        try:
            assert process.stderr.readline() == "stuck\n"
            process.stdin.close()
            process.wait(120)
        finally:
            process.kill()


def test_a_person_can_start_a_host(project):
    command = [*godot_command(project), "--", "--rinkside-host", "--rinkside-matches=3"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            address = process.stderr.readline().decode().removeprefix("listening on ")
            with Link(address, wait=60) as link:
                assert link.matches == 3
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("bind=0.0.0.0", "lets other machines in; set RINKSIDE_TOKEN"),
        ("bind=*", "must be an IP address"),
        ("matches=0", "must be from 1 to 16384"),
        ("prot=7777", "--rinkside-prot=7777 is unknown"),
    ],
)
def test_a_bad_flag_is_refused_before_it_listens(project, monkeypatch, flag, words):
    monkeypatch.delenv("RINKSIDE_TOKEN", raising=False)
    command = [*godot_command(project), "--", "--rinkside-host", f"--rinkside-{flag}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode
    assert words in done.stderr
    assert "\nlistening on" not in done.stderr


def test_what_cannot_be_launched_is_named(project, monkeypatch):
    with pytest.raises(UserError, match="neither a project's folder nor an export"):
        godot_command(project / "example")
    monkeypatch.setenv("GODOT", str(project / "godot4"))
    with pytest.raises(UserError, match="set GODOT to the path"):
        godot_command(project / "project.godot")
    edit(project / "project.godot", "Rinkside=", "Other=")
    with pytest.raises(UserError, match="enable it under Project"):
        godot_command(project)
