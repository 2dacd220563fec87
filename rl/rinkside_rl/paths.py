"""Makes the paths in settings absolute, so that a run's settings hold from any folder."""

import os
from pathlib import Path
from typing import Any


def anchored(tree: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The same settings, with whatever names something in `folder` spelled out in full."""
    tree = dict(tree)
    if isinstance(godot := tree.get("godot"), str):
        tree["godot"] = _in(folder, godot)
    if isinstance(task := tree.get("task"), str) and ":" in task:
        file, _, name = task.rpartition(":")
        tree["task"] = f"{_in(folder, file)}:{name}"
    if isinstance(command := tree.get("command"), list):
        tree["command"] = [_in(folder, word) if _is_path(word) else word for word in command]
    for holder in (tree, *_copies(tree)):
        opponent = holder.get("opponent")
        if isinstance(opponent, dict):
            holder["opponent"] = {_player(folder, name): w for name, w in opponent.items()}
        elif opponent:
            holder["opponent"] = _player(folder, opponent)
    return tree


def _copies(tree: dict[str, Any]) -> list[dict[str, Any]]:
    """Copy, within the tree, the other sections that name an opponent."""
    if isinstance(tree.get("exam"), dict):
        tree["exam"] = dict(tree["exam"])
    if isinstance(stages := tree.get("curriculum"), list):
        stages = tree["curriculum"] = [dict(s) if isinstance(s, dict) else s for s in stages]
    sections = (tree.get("exam"), *(stages if isinstance(stages, list) else ()))
    return [section for section in sections if isinstance(section, dict)]


def _is_path(word: object) -> bool:
    """A bare word, such as `run` or `goap`, means itself even beside a folder of that name."""
    return isinstance(word, str) and ("/" in word or "." in word)


def _player(folder: Path, name: Any) -> Any:
    return _in(folder, name) if _is_path(name) else name


def _in(folder: Path, name: str) -> str:
    path = os.path.abspath(os.path.join(folder, os.path.expanduser(name)))
    return path if os.path.exists(path) else name
