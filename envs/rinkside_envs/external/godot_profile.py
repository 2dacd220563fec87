"""Finds out how a Godot game has to be run, by running it, and remembers that until it changes.

A profile is a text file. Its first line says whether the game needs a display. Any further lines
say why its copies cannot share a process; the addon adds one if it finds that out later.
"""

import functools
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from rinkside_envs.connection import Connection, Endpoint
from rinkside_envs.external.interference import MIN_STEPS, compare
from rinkside_envs.launcher import LOADING
from rinkside_proto.errors import GameError

FILE_VARIABLE, COMPARING_VARIABLE = "RINKSIDE_PROFILE", "RINKSIDE_COMPARING"
DISPLAY, HEADLESS = "display", "headless"
NEEDS_DISPLAY = "a camera sensor needs a display"  # the addon's words
SOURCES = {".gd", ".cs", ".tscn", ".scn", ".tres", ".res", ".godot", ".gdextension", ".pck"}
# Two copies may draw from `randf()` in the same physics callback. With another lag they do not.
LAGS = (1, 2, 3)
RETRY_FACTOR = 2  # a difference is cleared only by a comparison that lasts this much longer
SHOWN_LINES = 10
_ERROR = re.compile(r"ERROR: (?:Rinkside: )?(.*)(?:\n\s+at: .*?( \(res://.*?\)))?")


class Profile(NamedTuple):
    needs_display: bool = False
    objections: tuple[str, ...] = ()  # to running several copies in one process
    file: Path | None = None

    @property
    def notes(self) -> list[str]:
        slower = "Each copy of the game runs in a process of its own, which is right but slower."
        return [slower, *self.objections] if self.objections else []


def profile_of(game: Path, command: Callable[[bool], list[str]]) -> Profile:
    """`command` runs the game, with a display or without. A game that fails gets no file."""
    cache = Path.home() / ".cache" / "rinkside" / "profiles" / _digest(game.resolve())
    folder = game / ".godot" / "rinkside" if game.is_dir() else cache
    folder.mkdir(parents=True, exist_ok=True)
    file = folder.resolve() / f"{_digest(sorted(_sources(game)))}.txt"
    with FileLock(folder / "lock"):  # several workers may start at once
        if not file.is_file():
            try:
                needs_display, objections = _examine(command)
            except _FailsAloneError as error:
                return Profile(error.needs_display)  # it will fail again, in its own words
            for outdated in folder.glob("*.txt"):
                outdated.unlink()
            lines = (DISPLAY if needs_display else HEADLESS, *objections)
            file.write_text("".join(f"{line}\n" for line in lines))
    first, *rest = file.read_text().splitlines() or [HEADLESS]
    return Profile(first == DISPLAY, tuple(dict.fromkeys(rest)), file)


class _FailsAloneError(Exception):
    def __init__(self, needs_display: bool) -> None:
        self.needs_display = needs_display


def _examine(command: Callable[[bool], list[str]]) -> tuple[bool, list[str]]:
    for needs_display in (False, True):
        endpoint = Endpoint(command(needs_display), variables={COMPARING_VARIABLE: "1"})
        try:
            with (connection := Connection(endpoint)).job():
                lines = connection.warnings  # that use what the copies have in common
            reason = _objection(endpoint, has_such_lines=bool(lines))
        except GameError as error:
            if needs_display or NEEDS_DISPLAY not in str(error):
                raise _FailsAloneError(needs_display) from error
        else:
            break
    if reason and lines:
        heading = "To share a process, keep a match's state in its own scene. Look at these lines:"
        return needs_display, [reason, heading, *(f"  {line}" for line in lines[:SHOWN_LINES])]
    return needs_display, [reason] * bool(reason)


def _objection(endpoint: Endpoint, has_such_lines: bool) -> str:
    """Raises GameError if the game fails even when each copy is alone."""
    played = functools.partial(compare, endpoint, thorough=has_such_lines)
    try:
        steps = 0
        for lag in LAGS:
            print(f"{LOADING}comparing copies", flush=True)
            comparison = played(together=True, lag=lag, least_steps=RETRY_FACTOR * steps)
            if not comparison.difference:
                break
            steps = max(steps, comparison.steps)
    except GameError as error:
        found = _ERROR.search(str(error))
        reason = "".join(found.groups("")) if found else str(error).splitlines()[0]
        if reason.startswith("copies cannot"):
            return f"{reason[0].upper()}{reason[1:]}."
        played(together=False, lag=LAGS[-1])
        return f"With two in one process, it stopped at an error: {reason}"
    if not comparison.difference:
        if has_such_lines and (silent := comparison.silent_terms):
            return f"Random play never earned {', '.join(silent)}, so copies could not be compared."
        is_short = has_such_lines and comparison.steps < MIN_STEPS
        return is_short * "The game is too slow for its copies to be compared."
    if not played(together=False, lag=LAGS[-1], least_steps=comparison.steps).difference:
        return f"With two in one process, {comparison.difference} was not what it is alone."
    return has_such_lines * "The same seed gave another match, so copies could not be compared."


def _sources(game: Path) -> Iterator[tuple[str, int, int]]:
    """The name, size and time of each file that may change how the game behaves."""
    files = [game, game.with_suffix(".pck")] if game.is_file() else []
    for folder, folders, names in game.walk(follow_symlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += (folder / name for name in names if os.path.splitext(name)[1] in SOURCES)
    for file in filter(Path.is_file, files):
        yield (
            str(file.relative_to(game if game.is_dir() else game.parent)),
            file.stat().st_size,
            file.stat().st_mtime_ns,
        )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]
