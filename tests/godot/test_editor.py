"""The dock in the real editor, and `watch --live` in the real game."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from rinkside_rl.config.experiment import load_settings
from rinkside_rl.storage.policy_file import write_policy
from rinkside_rl.storage.run_folder import POLICY, RunFolder
from tests.godot.engine import edit, godot, use_scene
from tests.support.cli import RINKSIDE, Background, wait_for
from tests.support.learning import loop_for

pytestmark = pytest.mark.godot


def script(file, *words):
    file.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    file.chmod(0o755)
    return str(file)


def allow_ctrl_c():
    """A shell's background job, as the tests may be, passes on that it ignores it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_the_dock_checks_trains_stops_and_puts_the_bot_into_the_scene(project, tmp_path):
    use_scene(project, "arena_scene", "miner")
    edit(project / "tests/miner.gd", "gold += 1  # dig", "gold += 1\n\tluck = random.randf()")
    (plugin := project / "addons/user").mkdir()
    shutil.copy(Path(__file__).with_name("dock_user.gd"), plugin)
    fields = "".join(f'{key}=""\n' for key in ("name", "description", "author", "version"))
    (plugin / "plugin.cfg").write_text(f'[plugin]\n{fields}script="dock_user.gd"\n')
    edit(
        project / "project.godot",
        "PackedStringArray(",
        'PackedStringArray("res://addons/user/plugin.cfg", ',
    )
    env = os.environ | {
        "JOB": script(tmp_path / "rinkside", *RINKSIDE),
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    env["PATH"] = os.defpath
    command = [godot(), "--headless", "--editor", "--path", project]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=280)
    assert "SCRIPT ERROR" not in done.stderr, done.stderr
    shown = json.loads(re.search("shown: (.*)", done.stdout)[1])
    assert "Editor Settings > Rinkside > Program" in shown["without a program"]
    assert shown["check"].startswith("No faults found.")
    assert "rewards: fired: gold" in shown["check"]
    assert "lrr" in shown["typo"]
    assert re.match(r"Saved after [1-9]\d* steps", shown["stop"])
    [bot] = (project / "bots").glob("*.tres")
    scene = (project / "tests/miner.tscn").read_text()
    assert f"res://bots/{bot.name}" in scene
    assert 'name="RinksideBot"' in scene


def test_watch_live_takes_up_each_new_policy_and_leaves_nothing_behind(project, tmp_path):
    words = [f"godot={use_scene(project, 'arena_scene', 'miner')}"]
    policy = loop_for(*words).policy.changed(stochastic=False)
    env = {"GODOT": script(tmp_path / "godot", godot(), "--headless"), "PYTHONUNBUFFERED": "1"}

    def save(steps, choice):
        policy.weights["head.bias"][:2] = 9 * (1 - choice), 9 * choice
        write_policy(tmp_path / "run" / POLICY, policy.changed(steps=steps))

    with (
        RunFolder.create(tmp_path / "run", load_settings(None, words)),
        Background("watch", tmp_path / "run", "--live", env=env, preexec_fn=allow_ctrl_c) as watch,
    ):
        assert watch.stdout.readline() == "waiting for the run's first checkpoint\n"
        save(1, choice=0)
        assert watch.stdout.readline() == "after 1 steps of training: return 0\n"
        save(2, choice=1)
        wait_for(lambda: watch.stdout.readline() == "after 2 steps of training: return 20\n")
        watch.send_signal(signal.SIGINT)
        assert watch.wait(60) == 0
        wait_for(lambda: not watch.family())
