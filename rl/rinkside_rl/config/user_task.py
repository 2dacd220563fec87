"""Loads the user's `task: FILE.py:CLASS` in a form that travels to the workers."""

import contextlib
import dataclasses
import functools
import inspect
import io
import marshal
import runpy
import sys
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple, cast

import cloudpickle

from rinkside_envs.external import ExternalTask
from rinkside_envs.game import Game, GroupedTask, Players, Task
from rinkside_envs.spaces import Groups, Spaces
from rinkside_proto.errors import UserError, unknown
from rinkside_proto.table import Board


class UserTask(NamedTuple):
    cls: Any
    folder: Path

    def over(self, game: Game) -> Game:
        """The game under this task, which is given the game's own to build on."""
        if game.roles:
            roles = {name: self.over(role) for name, role in game.roles.items()}
            rewards = Game.of_roles(game.info, game.simulation, roles).rewards
            return dataclasses.replace(game, rewards=rewards, roles=roles)
        for module in _modules_in(self.folder):  # other nodes have no copy of them
            cloudpickle.register_pickle_by_value(module)
        _Pickler(code := io.BytesIO()).dump(self.cls)
        spaces = getattr(self.cls, "spaces", game.spaces)
        masked = spaces.masked or (game.spaces.masked and self._keeps_branches(spaces, game.spaces))
        spaces = dataclasses.replace(spaces, normalize=True, masked=masked)
        if game.spaces.masked and not masked:
            print(
                "The task has actions of its own, so the game's mask is not used.", file=sys.stderr
            )
        inherited = [
            name for name, own in spaces.groups.items() if game.spaces.groups.get(name) == own
        ]
        if (own := spaces.groups.keys() - inherited) and not _overrides(self.cls, "observe_groups"):
            raise UserError(f"task: {min(own)!r} in its spaces needs a method 'observe_groups'")
        same_amounts = spaces.amounts == game.spaces.amounts and not _overrides(self.cls, "command")
        return dataclasses.replace(
            game,
            spaces=spaces,
            ranges=game.ranges if same_amounts else {},
            rewards=getattr(self.cls, "rewards", game.rewards),
            task=functools.partial(_build, self.folder, code.getvalue(), game, inherited),
        )

    def _keeps_branches(self, own: Spaces, games: Spaces) -> bool:
        """Other names will do if they are turned into commands in the game's way."""
        if _overrides(self.cls, "command"):
            return [*own.actions.items()] == [*games.actions.items()]
        return [*map(len, own.actions.values())] == [*map(len, games.actions.values())]


def _overrides(cls: Any, method: str) -> bool:
    return getattr(cls, method, None) not in (None, getattr(ExternalTask, method))


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """cloudpickle would drop the file's name, which a traceback needs."""
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def load_task(name: str) -> UserTask:
    file, _, class_name = name.rpartition(":")
    if not Path(file).is_file():
        raise UserError(f"task is {name!r}, but should be FILE.py:CLASS, of a file that exists")
    _allow_imports_from(folder := Path(file).resolve().parent)
    with contextlib.redirect_stdout(sys.stderr):  # --json needs standard output for itself
        defined = runpy.run_path(file, run_name="rinkside_user_task")
    classes = {key: value for key, value in defined.items() if isinstance(value, type)}
    if class_name not in classes:
        raise UserError(f"task: {unknown('class', class_name, classes)}")
    for method in ("observe", "tally", "command"):
        if not hasattr(classes[class_name], method):
            raise UserError(f"task: {class_name} has no method {method!r}")
    try:
        inspect.signature(classes[class_name]).bind("game")
    except TypeError as error:
        raise UserError(f"task: {class_name} is made with the game alone, but {error}") from error
    return UserTask(classes[class_name], folder)


def _build(folder: Path, code: bytes, game: Game, inherited: list[str]) -> Task:
    """The class is unpacked only here, where a worker can report a failed import."""
    _allow_imports_from(folder)
    task = _unpack(code)(game)
    if inherited:
        base = cast(GroupedTask, game.task())
        own = task.observe_groups if _overrides(type(task), "observe_groups") else None

        def observe_groups(board: Board, players: Players, out: Groups) -> None:
            base.observe_groups(board, players, theirs := game.spaces.allocate(len(players.slots)))
            for name in inherited:
                out[name][:] = theirs[name]
            if own:
                own(board, players, out)

        task.observe_groups = observe_groups
    return cast(Task, task)


_unpack = functools.cache(cloudpickle.loads)


def _allow_imports_from(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that a user's files shadow nothing


def _modules_in(folder: Path) -> list[Any]:
    return [
        module
        for name, module in list(sys.modules.items())
        if getattr(module, "__dict__", {}).get("__file__")
        in (f"{folder / name}.py", str(folder / name / "__init__.py"))
    ]
