"""A Godot game's own bots, and a person, as teachers."""

import numpy as np
import pytest

from rinkside_proto.errors import UserError
from rinkside_rl.evaluation.record import record
from rinkside_rl.storage.demonstration_file import read_demonstrations
from tests.godot.engine import edit, godot, use_scene

pytestmark = pytest.mark.godot


def test_a_bot_that_obeys_is_recorded_and_one_that_does_not_is_refused(project, tmp_path):
    experiment = str(project / "example.yaml")
    record("keeper", "chaser", experiment, 4, 0, file := tmp_path / "keeper.safetensors")
    tensors = read_demonstrations(file).tensors
    incoming = tensors["observations/inputs"][:, 2] < 0
    assert (tensors["actions"][:, 0] == incoming).mean() > 0.98  # the crossing, or else the centre
    assert (tensors["last"].sum(), set(tensors["actions"][:, 2])) == (4, {-1})
    edit(project / "example/arena.gd", "\tobey(seat", "\tact(seat")
    with pytest.raises(UserError, match=r"through the arena's obey\(\)"):
        record("keeper", None, experiment, 2, 0, tmp_path / "none.safetensors")
    assert not (tmp_path / "none.safetensors").exists()


def test_a_persons_keys_are_recorded_until_the_window_is_closed(project, tmp_path, monkeypatch):
    """The scene presses the keys itself: right for 30 ticks, and then one short tap."""
    keys = """	if OS.has_environment("RINKSIDE_RECORDING"):
		set_meta("tick", get_meta("tick", 0) + 1)
		for key: Array in [["ui_right", 1, 31], ["ui_accept", 44, 45]]:
			var is_down: bool = get_meta("tick") in range(key[1], key[2])
			Input.call("action_press" if is_down else "action_release", key[0])
		if get_meta("tick") == 63:
			get_tree().quit()
	hops +="""
    edit(use_scene(project, "arena_scene", "walker") / "tests/walker.gd", "\thops +=", keys)
    (program := tmp_path / "godot").write_text(f'#!/bin/sh\nexec "{godot()}" --headless "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("GODOT", str(program))
    (project / "walker.yaml").write_text("godot: .")
    record("person", None, str(project / "walker.yaml"), 5, 0, file := tmp_path / "me.safetensors")
    actions = read_demonstrations(file).tensors["actions"]
    assert actions[:, 0].tolist() == [2] * 5 + [0] * 5
    assert np.flatnonzero(actions[:, 1]).tolist() == [7]
