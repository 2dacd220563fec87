"""Finds the game that an experiment names, and where to play it."""

import dataclasses
import runpy
from collections.abc import Callable
from pathlib import Path

from rinkside_envs.external import (
    GYM_PREFIX,
    ExternalTask,
    external_game,
    gym_command,
    no_simulation,
)
from rinkside_envs.external.godot import godot_command
from rinkside_envs.game import EXTERNAL, Game, load_game
from rinkside_envs.launcher import host_command
from rinkside_envs.venue import Where, visit
from rinkside_proto.errors import UserError, unknown
from rinkside_proto.udp import token_from_environment
from rinkside_rl.experiment import change_settings
from rinkside_rl.settings import AUTO, Settings


def launch_command(settings: Settings) -> list[str]:
    """How to start the game. Empty if it can only be attached to."""
    if settings.command:
        return list(settings.command)
    if settings.godot:
        return godot_command(Path(settings.godot))
    if settings.game.startswith(GYM_PREFIX):
        return gym_command(settings.game)
    return [] if settings.game == EXTERNAL else host_command(settings.game)


def locate(
    settings: Settings, matches: int, host: int | None = None, one_seat: bool = False
) -> Where:
    """Where to play: on one of the running `hosts`, or else in a game launched for the purpose.

    With `one_seat`, a running host's other seats stay free for other clients.
    """
    command = launch_command(settings)
    where = Where(command, matches, datagram_bytes=settings.link.datagram_bytes)
    if settings.hosts and (host is not None or not command):
        address = settings.hosts[host or 0]
        seats = 1 if one_seat else where.seats
        return dataclasses.replace(
            where, address=address, token=token_from_environment(), seats=seats
        )
    if not command:
        raise UserError("an external game needs one of the settings command, godot or hosts")
    return where


def attached(settings: Settings, address: str) -> Settings:
    """The same experiment on this one running host, with nothing to launch."""
    changes = {"hosts": [address], "workers": AUTO, "command": [], "godot": None}
    return change_settings(settings, changes)


def find_game(settings: Settings) -> Game:
    """The game with its task. An external game is asked for its handshake."""
    task = _load_task(settings.task) if settings.task else None
    if settings.game != EXTERNAL and not settings.game.startswith(GYM_PREFIX):
        game = load_game(settings.game)
    else:
        with visit(dataclasses.replace(locate(settings, matches=1), seats=0)) as link:
            info = link.game
        if task and hasattr(task, "spaces") and hasattr(task, "rewards"):
            game = Game(info, task.spaces, task.rewards, no_simulation, lambda: ExternalTask(info))
        else:
            game = external_game(info)
    return with_task(game, task) if task else game


def with_task(game: Game, task: type) -> Game:
    """The game under a user's task, which is given the game's own to build on."""
    return dataclasses.replace(
        game,
        spaces=getattr(task, "spaces", game.spaces),
        rewards=getattr(task, "rewards", game.rewards),
        task=lambda: task(game),
    )


def _load_task(name: str) -> type:
    """The class in `FILE.py:CLASS`. It belongs to no module, so Ray sends workers its code."""
    file, _, class_name = name.rpartition(":")
    if not Path(file).is_file():
        raise UserError(f"task is {name!r}, but should be FILE.py:CLASS, of a file that exists")
    defined: dict[str, Callable[..., object]] = runpy.run_path(file, run_name="rinkside_user_task")
    classes = {key: value for key, value in defined.items() if isinstance(value, type)}
    if class_name not in classes:
        raise UserError(f"task: {unknown('class', class_name, classes)}")
    for method in ("observe", "tally", "command"):
        if not hasattr(classes[class_name], method):
            raise UserError(f"task: {class_name} has no method {method!r}")
    return classes[class_name]
