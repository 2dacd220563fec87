"""Games whose copies would affect each other get a process each, and play as they do alone."""

import contextlib
import os
import re

import numpy as np
import pytest

from rinkside_envs.connection import Connection, Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external import external_game
from rinkside_envs.external.godot import godot_command
from rinkside_proto import End, LinkError
from rinkside_rl.check import check_game
from rinkside_rl.check.random_play import Limits
from tests.godot.engine import edit, use_scene

pytestmark = pytest.mark.godot

DIG, READY, RESET = "gold += 1  # dig", "pass  # ready", "pass  # reset"
REWARD = "return {gold = gold}"
BUS = {READY: "Bus.dug.connect(func() -> void: gold += 1)", DIG: "Bus.dug.emit()"}
SHARING = {  # the edits, and the words that the user is told
    "signal bus": (BUS, r"the signal Bus.dug reaches all of them \(res://tests/miner.gd:\d+\)"),
    "autoload": (
        {DIG: "Bus.gold += 1", RESET: "Bus.gold = 0", REWARD: "return {gold = Bus.gold}"},
        r"(?s)rewards.gold was not what it is alone.*miner.gd:\d+: Bus.gold \+= 1",
    ),
    "static": ({"var gold": "static var gold"}, r"miner.gd:\d+: static var gold"),
    "first of a group": (
        {READY: 'add_to_group("m")', DIG: 'get_tree().get_first_node_in_group("m").gold += 1'},
        r"miner.gd:\d+: get_tree\(\).get_first_node_in_group",
    ),
    "resource": (
        {
            "var luck": 'var box := load("res://tests/bus.gd")\nvar luck',
            DIG: 'box.set_meta("gold", box.get_meta("gold") + 1)',
            RESET: 'box.set_meta("gold", 0)',
            REWARD: 'return {gold = box.get_meta("gold")}',
        },
        "rewards.gold was not what it is alone",
    ),
    "current scene": (
        {DIG: "get_tree().current_scene.gold += 1"},
        r"stopped at an error: Invalid access .* \(res://tests/miner.gd:\d+\)",
    ),
    "pausing": ({"\t\tfinish()": "\t\tfinish()\n\t\tget_tree().paused = true"}, "tree is paused"),
    "slow motion": (
        {
            "\t\tfinish()": "\t\tfinish()\n\t\tEngine.time_scale = 0.2",
            DIG: "gold += int(Engine.time_scale)",
        },
        "time_scale is changed",
    ),
    "reloading to end": (
        {
            "\t\tfinish()": "\t\tget_tree().reload_current_scene()",
            REWARD: "return {gold = gold * int(is_inside_tree())}",
        },
        "reloads or changes the scene",
    ),
    "reloading to reset": (
        {"\tgold = 0\n": "", RESET: "get_tree().reload_current_scene()"},
        "reloads or changes the scene",
    ),
}
HARMLESS = {
    "plain": {},
    "no reset": {"func reset()": "func unused()"},
    "global random numbers": {DIG: "gold += 1\n\tluck = randf()", RESET: "luck = randf()"},
    "its own random numbers": {DIG: "gold += 1\n\tluck = RandomNumberGenerator.new().randf()"},
    "reading an autoload": {DIG: "gold += 1 + Bus.gold"},
}


def miner(project, edits):
    (project / "tests/bus.gd").write_text("extends Node\nsignal dug\nvar gold := 0\n")
    edit(project / "project.godot", "[autoload]\n", '[autoload]\nBus="*res://tests/bus.gd"\n')
    for old, new in edits.items():
        edit(project / "tests/miner.gd", old, new)
    return godot_command(use_scene(project, "arena_scene", "miner"))


def dig_twice(link):
    """Slots 0 and 2 dig for two whole matches, while slot 1 rests."""
    env, returns = Env(external_game(link.game), link), []
    for _ in range(2):
        env.begin(env.slots, env.slots, None)
        env.act(np.array([[1], [0], [1]], np.float32))
        while not (env.step(), env.end.all())[1]:
            pass
        assert env.end.tolist() == [End.FINISHED] * 3
        returns.append(env.returns.tolist())
    return returns


@pytest.mark.parametrize("way", SHARING)
def test_copies_that_would_meet_get_a_process_each_and_the_line_is_named(project, way):
    edits, words = SHARING[way]
    with (connection := Connection(Endpoint(miner(project, edits), 3, processes=4))).job() as link:
        assert connection.is_grouped
        assert re.search(words, "\n".join(connection.notes))
        assert dig_twice(link) == [[20, 0, 20]] * 2


@pytest.mark.parametrize("way", HARMLESS)
def test_copies_that_leave_each_other_alone_share_a_process(project, way):
    with (connection := Connection(Endpoint(miner(project, HARMLESS[way]), 3))).job() as link:
        assert (connection.is_grouped, connection.notes) == (False, [])
        assert dig_twice(link) == [[20, 0, 20]] * 2


def test_a_term_that_random_play_never_earns_is_not_taken_on_trust(project):
    edits = {REWARD: "return {gold = gold, jackpot = Bus.gold}"}
    with (connection := Connection(Endpoint(miner(project, edits), 3))).job():
        assert connection.is_grouped
        assert "never earned jackpot" in connection.notes[1]


def test_sharing_that_only_good_play_reaches_stops_the_game_and_is_remembered(project):
    edits = {READY: BUS[READY], DIG: "if gold == 19:\n\t\tBus.dug.emit()\n\telse:\n\t\tgold += 1"}
    connection = Connection(Endpoint(miner(project, edits), 3, processes=4))
    with contextlib.closing(connection):
        with pytest.raises(LinkError, match="each copy gets a process of its own"):
            dig_twice(connection.open())
        assert dig_twice(connection.open()) == [[20, 0, 20]] * 2
        assert "Bus.dug" in connection.notes[1]


def test_a_mended_game_shares_a_process_again_and_check_tells_of_both(project):
    def copies():
        report = check_game(None, [f"godot={project}"], None, Limits(500, 60, allowed=("luck",)))
        assert report.faults == []
        return [finding.message for finding in report.findings if finding.check == "copies"]

    miner(project, {"var gold": "static var gold"})
    assert "static var gold" in copies()[0]
    edit(project / "tests/miner.gd", "static var", "var")
    assert copies() == []


def test_the_processes_are_as_many_as_keep_the_cores_busy(project):
    with connect(Endpoint(miner(project, BUS), 1_000)) as link:
        assert link.matches == 2 * os.process_cpu_count()


@pytest.mark.parametrize("ticks", [1, 2, 6])
@pytest.mark.parametrize("slots", [1, 3])
def test_a_match_starts_clean(project, monkeypatch, slots, ticks):
    monkeypatch.setenv("TICKS", str(ticks))
    command = godot_command(use_scene(project, "arena_scene", "leftovers"))
    with connect(Endpoint(command, slots)) as link:
        env, rng = Env(external_game(link.game), link), np.random.default_rng(0)
        due, firsts = env.slots, []
        while len(firsts) < 40:  # so that some end in the very tick in which the next starts
            env.begin(due, due, None)
            env.act(rng.uniform(-1, 1, (slots, 1)).astype(np.float32))
            begun, due = due, env.step()
            firsts += link.board["observations"][begun, 0].tolist()
        assert link.board["rewards"]["entries"].ravel().tolist() == [1] * slots
    assert set(firsts) == {(0, 0, 200)}


def test_check_notices_what_only_shows_late_in_a_match(project):
    miner(project, {DIG: "gold += 1\n\tif tick > 170:\n\t\tluck = Time.get_ticks_usec()"})
    edit(project / "tests/miner.gd", "TICKS := 60", "TICKS := 200")
    report = check_game(None, [f"godot={project}", "matches_per_worker=8"], None, Limits(500, 60))
    [seeds] = [finding for finding in report.findings if finding.check == "seeds"]
    assert "luck differed after 57 steps" in seeds.message
