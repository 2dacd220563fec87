"""Makes the paths in settings absolute, so that a run's settings hold from any folder."""

import copy
import os
from pathlib import Path
from typing import Any

from rinkside_envs.external import PREFIXES


def anchored(tree: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The same settings, with whatever names something in `folder` spelled out in full."""
    tree = copy.deepcopy(tree)
    if isinstance(godot := tree.get("godot"), str):
        tree["godot"] = _in(folder, godot)
    if isinstance(files := tree.get("imitate"), str | list):
        files = [files] if isinstance(files, str) else files
        tree["imitate"] = [_in(folder, file) if isinstance(file, str) else file for file in files]
    if isinstance(task := tree.get("task"), str) and ":" in task:
        file, _, name = task.rpartition(":")
        tree["task"] = f"{_in(folder, file)}:{name}"
    if isinstance(game := tree.get("game"), str) and game.startswith(PREFIXES) and ".py:" in game:
        kind, _, source = game.partition(":")
        file, _, name = source.rpartition(":")
        tree["game"] = f"{kind}:{_in(folder, file)}:{name}"
    if isinstance(roles := tree.get("roles"), dict):
        tree["roles"] = {role: _opponent(folder, player) for role, player in roles.items()}
    if isinstance(command := tree.get("command"), list):
        tree["command"] = [_in(folder, word) if _is_path(word) else word for word in command]
    for holder in (tree, *_sections(tree)):
        if "opponent" in holder:
            holder["opponent"] = _opponent(folder, holder["opponent"])
    return tree


def _sections(tree: dict[str, Any]) -> list[dict[str, Any]]:
    """The other sections that may name an opponent."""
    stages = tree.get("curriculum")
    sections = [tree.get("exam"), *(stages if isinstance(stages, list) else ())]
    if isinstance(sweep := tree.get("sweep"), dict):
        sections.append(sweep.get("parameters"))
    return [section for section in sections if isinstance(section, dict)]


def _is_path(word: object) -> bool:
    """A bare word, such as `run` or `goap`, means itself even beside a folder of that name."""
    return isinstance(word, str) and ("/" in word or "." in word)


def _opponent(folder: Path, opponent: Any, swept: bool = True) -> Any:
    if isinstance(opponent, list) and swept:
        return [_opponent(folder, each, swept=False) for each in opponent]
    if isinstance(opponent, dict):
        return {_opponent(folder, name): weight for name, weight in opponent.items()}
    return _in(folder, opponent) if _is_path(opponent) else opponent


def _in(folder: Path, name: str) -> str:
    path = os.path.abspath(os.path.join(folder, os.path.expanduser(name)))
    return path if os.path.exists(path) else name
