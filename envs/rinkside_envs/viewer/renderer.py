"""What a game provides to be seen and played: the class `rinkside_envs.<game>.renderer.Renderer`.

A renderer sees only what the link sends, so one class serves people, live hosts and replays.
"""

import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol

import pygame

from rinkside_envs.registry import game_names, package_of
from rinkside_proto.errors import UserError
from rinkside_proto.table import Board, Records


@dataclass(frozen=True)
class Scene:
    """One match at one moment."""

    board: Board  # of that match alone, so its slot is 0; never written to
    names: tuple[str, ...]  # of the player on each seat
    elapsed: float = 0.0  # the game's seconds since the last picture; 0 while paused
    overlay: bool = False  # whether to show the game's workings too, such as a bot's paths


@dataclass(frozen=True)
class Controls:
    """What a person is holding down now. The viewer keeps Escape, Tab and Enter for itself."""

    keys: frozenset[int] = frozenset()  # pygame.K_*
    buttons: frozenset[int] = frozenset()  # pygame.BUTTON_*
    mouse: tuple[int, int] | None = None  # in the picture's pixels; None until it first moves


class Renderer(Protocol):
    """It may remember earlier pictures, for trails and sparks: a jump in time gets a new one.

    So making one must be quick, and it must work without a display. The viewer adds the key help,
    the timeline and the result of a finished match.
    """

    size: ClassVar[tuple[int, int]]  # of the picture, in pixels; a GIF shows it at half size
    help: ClassVar[Mapping[str, str]]  # each of a person's controls, and what it does

    def draw(self, picture: pygame.Surface, scene: Scene) -> None:
        """Paint the whole picture."""

    def command(self, board: Board, seat: int, controls: Controls, out: Records) -> None:
        """Turn a person's controls into out[0, seat]. It is called about 60 times a second."""


def find_renderer(game: str) -> type[Renderer]:
    module = f"{package_of(game)}.renderer" if game in game_names() else None
    if module is None or importlib.util.find_spec(module) is None:
        raise UserError(f"the game {game!r} has no renderer, so only its own window can show it")
    renderer: type[Renderer] = importlib.import_module(module).Renderer
    return renderer
