"""Finds the game that an experiment names, and where to play it."""

import dataclasses
import functools
import json
import sys
from pathlib import Path

from rinkside_envs.connection import Connection, Endpoint
from rinkside_envs.external import (
    GYM_PREFIX,
    PREFIXES,
    ZOO_PREFIX,
    ExternalTask,
    external_game,
    external_spaces,
    no_simulation,
)
from rinkside_envs.external.godot import godot_command
from rinkside_envs.external.gym_host import gym_command, gym_game
from rinkside_envs.external.gym_source import Source
from rinkside_envs.external.zoo_host import zoo_command, zoo_game
from rinkside_envs.external.zoo_source import ZooSource
from rinkside_envs.game import EXTERNAL, Game
from rinkside_envs.launcher import host_command
from rinkside_envs.registry import load_game
from rinkside_proto.errors import UserError
from rinkside_proto.table import GameInfo, Kind
from rinkside_proto.udp import token_from_environment
from rinkside_rl.config.experiment import change_settings
from rinkside_rl.config.settings import AUTO, Settings
from rinkside_rl.config.user_task import UserTask, load_task


def launch_command(settings: Settings) -> list[str]:
    """How to start the game. Empty if it can only be attached to."""
    if settings.command:
        return list(settings.command)
    if settings.godot:
        return godot_command(Path(settings.godot))
    if settings.game.startswith(GYM_PREFIX):
        return gym_command(_source(settings))
    if settings.game.startswith(ZOO_PREFIX):
        return zoo_command(_zoo_source(settings), settings.teams)
    return [] if settings.game == EXTERNAL else host_command(settings.game)


def locate(
    settings: Settings, matches: int, host: int | None = None, one_team: bool = False
) -> Endpoint:
    """Where to play: on one of the running `hosts`, or else in a game launched for the purpose.

    With `one_team`, a running host's other teams stay free for other clients.
    """
    command = launch_command(settings)
    endpoint = Endpoint(command, matches, datagram_bytes=settings.link.datagram_bytes)
    if settings.hosts and (host is not None or not command):
        address = settings.hosts[host or 0]
        seats, token = 1 if one_team else endpoint.seats, token_from_environment()
        return dataclasses.replace(
            endpoint, address=address, token=token, seats=seats, whole_team=one_team
        )
    if not command:
        raise UserError("an external game needs one of the settings command, godot or hosts")
    return endpoint


def attached(settings: Settings, address: str) -> Settings:
    """The same experiment on this one running host, with nothing to launch."""
    changes = {"hosts": [address], "workers": AUTO, "command": [], "godot": None}
    return change_settings(settings, changes)


def find_game(settings: Settings) -> Game:
    """The game with its task. An external game is asked for its handshake."""
    task = load_task(settings.task) if settings.task else None
    made_here = not (settings.hosts or settings.command)
    if settings.game.startswith(GYM_PREFIX) and made_here:
        game = external_game(gym_game(_source(settings)).info)
    elif settings.game.startswith(ZOO_PREFIX) and made_here:
        game = zoo_game(_zoo_source(settings), settings.teams)
    elif settings.game != EXTERNAL and not settings.game.startswith(PREFIXES):
        game = load_game(settings.game)
    else:
        info = _handshake(dataclasses.replace(locate(settings, matches=1), seats=0))
        if task and hasattr(task.cls, "spaces") and hasattr(task.cls, "rewards"):
            game = external_game(info, functools.partial(_raw_game, task))
        else:
            game = external_game(info)
    return task.over(game) if task else game


def _handshake(endpoint: Endpoint) -> GameInfo:
    with (connection := Connection(endpoint)).job() as link:
        for note in connection.notes:
            print(note, file=sys.stderr)
        return link.game


def _raw_game(task: UserTask, info: GameInfo, role: str) -> Game:
    """For a task with spaces and rewards of its own, so that the game need declare neither."""
    inheritable = any(channel.kind not in (Kind.STATE, Kind.PLACES) for channel in info.channels)
    spaces = external_spaces(info, role) if inheritable else task.cls.spaces
    return Game(info, spaces, task.cls.rewards, no_simulation, lambda: ExternalTask(info, role))


def game_folder(settings: Settings) -> Path | None:
    """What a cluster's nodes need to launch the game. Never a home folder, which holds keys."""
    if settings.hosts or not (
        settings.command or settings.godot or settings.game.startswith(PREFIXES)
    ):
        return None
    folder = Path.cwd()
    if settings.godot:
        game = Path(settings.godot).resolve()
        if folder == Path.home() or not game.is_relative_to(folder):
            folder = game if game.is_dir() else game.parent
    return None if Path.home().is_relative_to(folder) else folder


def _source(settings: Settings) -> Source:
    return Source.of(settings.game, settings.arguments, settings.flatten)


def _zoo_source(settings: Settings) -> ZooSource:
    name = settings.game.removeprefix(ZOO_PREFIX)
    return ZooSource(name, json.dumps(settings.arguments), settings.flatten)
