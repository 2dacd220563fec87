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

from rinkside_envs.game import Game, GroupedTask, Task
from rinkside_proto.errors import UserError, unknown


class UserTask(NamedTuple):
    cls: Any
    folder: Path

    def over(self, game: Game) -> Game:
        """The game under this task, which is given the game's own to build on."""
        for module in _modules_in(self.folder):  # other nodes have no copy of them
            cloudpickle.register_pickle_by_value(module)
        _Pickler(code := io.BytesIO()).dump(self.cls)
        spaces = getattr(self.cls, "spaces", game.spaces)
        masked = spaces.masked or (game.spaces.masked and spaces.actions == game.spaces.actions)
        spaces = dataclasses.replace(spaces, normalize=True, masked=masked)
        missing = spaces.groups.keys() - game.spaces.groups.keys()
        if missing and not hasattr(self.cls, "observe_groups"):
            raise UserError(f"task: {min(missing)!r} in its spaces needs a method 'observe_groups'")
        return dataclasses.replace(
            game,
            spaces=spaces,
            rewards=getattr(self.cls, "rewards", game.rewards),
            task=functools.partial(_build, self.folder, code.getvalue(), game),
        )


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


def _build(folder: Path, code: bytes, game: Game) -> Task:
    """The class is unpacked only here, where a worker can report a failed import."""
    _allow_imports_from(folder)
    task = _unpack(code)(game)
    if game.spaces.groups and not hasattr(task, "observe_groups"):
        task.observe_groups = cast(GroupedTask, game.task()).observe_groups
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
