"""Finds the game that an experiment names, and checks the settings that depend on it."""

import dataclasses
import os
import runpy
from collections.abc import Callable
from pathlib import Path

from rinkside_envs.choices import check_names, check_options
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
from rinkside_proto.errors import ProtocolError, UserError, unknown
from rinkside_proto.table import GameInfo
from rinkside_proto.udp import token_from_environment
from rinkside_proto.welcome import check_game
from rinkside_rl.folder import policy_path
from rinkside_rl.policy import check_fit, read_policy
from rinkside_rl.settings import AUTO, SELF, Opponent, Settings, Stage, as_mix

MAX_FRAGMENT_BYTES = 2**30
NOBODY = "nobody"  # the opponent in a game with one seat
IDLE = "an idle seat"  # the only fixed opponent in a game that has no bots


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


def resolve(settings: Settings, game: Game) -> Settings:
    """Check the settings against the game, and fill in its defaults."""
    _check_size(settings, game)
    stages = []
    for number, stage in enumerate(settings.curriculum):
        key = f"curriculum.{number}."
        check_choices(key, stage, game)
        opponent = stage.opponent and _opponent(f"{key}opponent", stage.opponent, game)
        stages.append(stage.model_copy(update={"opponent": opponent}))
    check_choices("", settings, game)
    if settings.exam.opponent == SELF:
        raise UserError("exam.opponent must stay fixed, so it cannot be 'self'")
    exam = settings.exam
    if exam.opponent != AUTO:
        exam = exam.model_copy(update={"opponent": _opponent("exam.opponent", exam.opponent, game)})
    resolved = {
        "exam": exam,
        "opponent": _opponent("opponent", settings.opponent, game),
        "options": {option.name: option.default for option in game.info.options} | settings.options,
        "rewards": dict(game.rewards) | settings.rewards,
        "curriculum": tuple(stages),
    }
    return settings.model_copy(update=resolved)


def check_choices(prefix: str, chosen: Settings | Stage, game: Game) -> None:
    check_names(f"{prefix}rewards", "reward term", chosen.rewards, game.rewards)
    check_options(f"{prefix}options", chosen.options, game.info)


def exam_opponent(settings: Settings, game: Game) -> str:
    """Who ranks this run's policies: its opponent if that is one fixed player, or the best bot."""
    if settings.exam.opponent != AUTO:
        return settings.exam.opponent
    first, *others = as_mix(settings.opponent)
    return first if first != SELF and not others else strongest(game.info)


def strongest(info: GameInfo) -> str:
    if info.seats == 1:
        return NOBODY
    return info.bots[-1] if info.bots else SELF


def _check_size(settings: Settings, game: Game) -> None:
    try:
        check_game(game.info, settings.matches_per_worker)
    except ProtocolError as error:
        raise UserError(f"matches_per_worker is too large for this game: {error}") from error
    steps = max(settings.ppo.horizon * settings.matches_per_worker, settings.ppo.batch)
    if (size := 4 * steps * len(game.spaces.observations)) > MAX_FRAGMENT_BYTES:
        raise UserError(
            f"ppo.batch, or ppo.horizon times matches_per_worker, is {steps:,} steps, whose "
            f"observations take {size / 2**30:.1f} GiB; the limit is 1 GiB"
        )


def _opponent(key: str, opponent: Opponent, game: Game) -> Opponent:
    """The same opponents, with saved policies named so that they are found from any folder."""
    if not isinstance(opponent, str):
        return {str(_opponent(key, name, game)): weight for name, weight in opponent.items()}
    if opponent == AUTO:
        return strongest(game.info)
    names = (*game.info.bots, SELF) if game.info.seats > 1 else (NOBODY,)
    if opponent in names:
        return opponent
    if not os.path.exists(opponent):
        raise UserError(
            f"{key} is no file or folder, and an {unknown('opponent', opponent, names)}"
        )
    path = policy_path(Path(opponent))
    check_fit(read_policy(path), game, path)
    return str(Path(opponent).resolve())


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
