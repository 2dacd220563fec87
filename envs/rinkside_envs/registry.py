"""Finds the installed games, through the entry points in the group `rinkside.games`.

An entry point names a `Game` in a package. Importing that package must stay light, without Numba,
because settings are checked against it before anything starts. The package may also hold a folder
`experiments` and a module `renderer`.
"""

import functools
import importlib.util
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError, unknown

GROUP = "rinkside.games"


@functools.cache
def _entries() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=GROUP), key=lambda e: e.name)}


def game_names() -> list[str]:
    return list(_entries())


def package_of(name: str) -> str:
    if name not in _entries():
        raise UserError(unknown("game", name, game_names()))
    return _entries()[name].module


def load_game(name: str) -> Game:
    package = package_of(name)
    game = _entries()[name].load()
    if not isinstance(game, Game) or game.info.name != name:
        raise UserError(f"the entry point {name!r} of {package} should be a Game of that name")
    return game


def experiment_files() -> dict[str, Path]:
    """Every game's experiments, by name. The one named like a game holds its defaults."""
    files: dict[str, Path] = {}
    for package in ("rinkside_envs.external", *map(package_of, game_names())):
        spec = importlib.util.find_spec(package)
        for folder in (spec and spec.submodule_search_locations) or ():
            for file in Path(folder, "experiments").glob("*.yaml"):
                if files.setdefault(file.stem, file) != file:
                    raise UserError(
                        f"two games bring the same experiment: {files[file.stem]} and {file}"
                    )
    return files
