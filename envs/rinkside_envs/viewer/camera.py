"""Turns boards into pictures: the game's renderer, and over it what all games share."""

from collections.abc import Sequence
from itertools import compress
from typing import Protocol

import pygame

from rinkside_envs.viewer import paint
from rinkside_envs.viewer.renderer import Scene, find_renderer
from rinkside_proto.table import Board, End

BANNER_HEIGHT = 120
BANNER_OPACITY = 225


class Footage(Protocol):
    """Something to watch. `board` has one slot, and shows the moment last sought."""

    @property
    def board(self) -> Board: ...

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def seconds(self) -> float:
        """Its length."""

    def seek(self, seconds: float) -> None: ...


class Camera:
    def __init__(self, game: str) -> None:
        self.renderer = find_renderer(game)()
        self.picture = pygame.Surface(self.renderer.size, depth=32)
        self.overlay = False
        self._match = -1.0

    def cut(self) -> None:
        """Forget earlier pictures, because time has jumped."""
        self.renderer = type(self.renderer)()

    def shoot(
        self, board: Board, names: Sequence[str], elapsed: float, notice: str = ""
    ) -> pygame.Surface:
        """The picture, which the next call paints over. Any notice goes under the result."""
        if (number := board["match"]["number"][0]) != self._match:
            self._match = number
            self.cut()
        self.renderer.draw(self.picture, Scene(board, tuple(names), elapsed, self.overlay))
        result, colour = describe_result(board, names)
        if result or notice:
            self._banner(result or notice, colour, notice if result else "")
        return self.picture

    def _banner(self, title: str, colour: paint.Colour, small_print: str) -> None:
        width, (x, y) = self.picture.get_width(), self.picture.get_rect().center
        band = pygame.Surface((width, BANNER_HEIGHT))
        band.fill(paint.NIGHT)
        band.set_alpha(BANNER_OPACITY)
        self.picture.blit(band, band.get_rect(center=(x, y)))
        paint.write(self.picture, title, 64, colour, center=(x, y - 14 * bool(small_print)))
        paint.write(self.picture, small_print, 28, paint.MUTED, center=(x, y + 32))


def describe_result(board: Board, names: Sequence[str]) -> tuple[str, paint.Colour]:
    """How the match in slot 0 ended, and the winner's colour. Empty while it runs."""
    end, results = board["match"]["end"][0], board["seats"]["result"][0]
    if end != End.FINISHED:
        return "" if end == End.RUNNING else "Match cut short", paint.WHITE
    if results.max() > 0:
        seat, winners = int(results.argmax()), dict.fromkeys(compress(names, results > 0))
        return f"{' and '.join(winners)} won", paint.SEAT_COLOURS[seat % len(paint.SEAT_COLOURS)]
    return f"{names[results.argmin()]} lost" if results.any() else "Draw", paint.WHITE
