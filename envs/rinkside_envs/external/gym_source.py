"""Makes the environment that `game: gym:...` and `arguments` name."""

import functools
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple, Self

import gymnasium
from gymnasium.envs.registration import EnvSpec

from rinkside_envs.external import GYM_PREFIX
from rinkside_envs.launcher import WINDOW_VARIABLE
from rinkside_proto.errors import UserError, unknown


class Source(NamedTuple):
    name: str  # ID, MODULE:ID or FILE.py:CLASS
    arguments: str = "{}"  # as JSON
    flatten: bool = False  # whether grids are part of the flat list

    @classmethod
    def of(cls, game: str, arguments: dict[str, Any], flatten: bool) -> Self:
        return cls(game.removeprefix(GYM_PREFIX), json.dumps(arguments), flatten)

    @property
    def words(self) -> list[str]:
        """For a host's command. A path has a word of its own, since a cluster may move it."""
        return [self.name, self.arguments, *["flatten"] * self.flatten]

    def make(self) -> gymnasium.Env[Any, Any]:
        file, _, member = self.name.rpartition(":")
        if file:
            allow_imports_from(os.getcwd())
        try:
            spec = _spec_in(file, member) if file.endswith(".py") else self.name
            return gymnasium.make(spec, **constructor_arguments(self.arguments))
        except (gymnasium.error.Error, ImportError, SyntaxError, TypeError, ValueError) as error:
            reason = str(error).partition(" was raised from the environment creator")[0]
            hint = "; the setting `arguments` holds those" * (" argument" in reason)
            raise UserError(f"Gymnasium cannot make {self.name!r}: {reason}{hint}") from error


def constructor_arguments(arguments: str) -> dict[str, Any]:
    """From their JSON. An environment that a person is to watch opens its own window."""
    window = {"render_mode": "human"} if WINDOW_VARIABLE in os.environ else {}
    return {**json.loads(arguments), **window}


@functools.cache
def _spec_in(file: str, name: str) -> EnvSpec:
    """Gymnasium would read a class's `metadata`, which in a wrapper is a property."""
    return EnvSpec(name, functools.partial(class_in(file, name)))


@functools.cache
def class_in(file: str, name: str) -> Any:
    """`name` may also be a function that returns an environment."""
    path = Path(file).resolve()
    if not path.is_file():
        raise UserError(f"there is no file {file}")
    allow_imports_from(str(path.parent))
    found = importlib.util.spec_from_file_location(f"rinkside_user_{path.stem}", path)
    assert found
    assert found.loader
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    if not callable(getattr(module, name, None)):
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == found.name]
        raise UserError(f"{file}: {unknown('class', name, own)}")
    return getattr(module, name)


def allow_imports_from(folder: str) -> None:
    if folder not in sys.path:
        sys.path.append(folder)  # last, so that a user's files shadow nothing
