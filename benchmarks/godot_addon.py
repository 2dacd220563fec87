"""The CPU time that Godot spends on a step of a game that does next to nothing, by who spends it.

python -m benchmarks.godot_addon [--addon FOLDER]      # to compare with another version
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import psutil

from rinkside_envs.env import Env
from rinkside_envs.external import external_game
from rinkside_envs.external.godot import FLAGS, import_project
from rinkside_envs.launcher import HostProcess
from rinkside_envs.random_controller import RandomController
from rinkside_proto import Link
from tests.godot.engine import edit, fresh_copy, godot, use_scene

SECONDS = 2.0
TICKS = 6


def godot_microseconds(project, matches):
    """For each match's step."""
    command = [godot(), *FLAGS, "--path", project]
    with HostProcess(command, matches) as host, Link(host.address(), token=host.token) as link:
        env, process = Env(game := external_game(link.game), link), psutil.Process(host.pid)
        player, due, steps = RandomController(game, 0), env.slots, 0
        before, until = sum(process.cpu_times()[:2]), time.monotonic() + SECONDS
        while time.monotonic() < until:
            if len(due):
                env.begin(due, due, None, player=player)
            due, steps = env.step(), steps + matches
        return 1e6 * (sum(process.cpu_times()[:2]) - before) / steps


def engine_microseconds(project, frames=60_000):
    """The scene's ticks with no host, as the difference between a long and a short run."""

    def seconds(count):
        command = [godot(), *FLAGS, "--path", project, "res://tests/miner.tscn"]
        with psutil.Popen(
            [*command, "--quit-after", str(count)], stdout=DEVNULL, stderr=DEVNULL
        ) as process:
            started = time.monotonic()
            process.wait()
        return time.monotonic() - started

    return 1e6 * TICKS * np.diff([seconds(1), seconds(frames)])[0] / frames


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--addon", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = use_scene(fresh_copy(Path(scratch, "project")), "arena_scene", "miner")
        edit(project / "tests/miner.gd", "decision_ticks = 3", f"decision_ticks = {TICKS}")
        edit(project / "tests/miner.gd", "TICKS := 60", "TICKS := 1200")
        if options.addon:
            shutil.rmtree(project / "addons/rinkside")
            shutil.copytree(options.addon, project / "addons/rinkside")
        import_project(project, godot())
        print(f"the engine alone: {engine_microseconds(project):.0f} µs a step")
        for matches in (1, 16, 256):
            print(
                f"{matches} matches: {godot_microseconds(project, matches):.1f} µs a step of each"
            )


if __name__ == "__main__":
    main()
