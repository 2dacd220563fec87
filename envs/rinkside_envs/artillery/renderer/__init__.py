"""Artillery's picture, and how a person plays it."""

from collections.abc import Mapping
from typing import ClassVar

import pygame

from rinkside_envs.artillery.renderer import graph, landscape, scoreboard, shots
from rinkside_envs.artillery.renderer.figure import Figure
from rinkside_envs.artillery.rules import SEATS
from rinkside_envs.viewer import paint
from rinkside_envs.viewer.renderer import Controls, Scene
from rinkside_proto.table import Board, Records

_LEFT, _RIGHT = {pygame.K_LEFT, pygame.K_a}, {pygame.K_RIGHT, pygame.K_d}
_DOWN, _UP = {pygame.K_DOWN, pygame.K_s}, {pygame.K_UP, pygame.K_w}
_FIRE = {pygame.K_f, pygame.K_LSHIFT, pygame.K_RSHIFT}


class Renderer:
    size: ClassVar[tuple[int, int]] = landscape.SIZE
    help: ClassVar[Mapping[str, str]] = {
        "Left, right or A, D": "walk",
        "Space": "jump, and again in the air",
        "Up, down or W, S": "aim",
        "Hold F or Shift": "load, and release to fire",
    }

    def __init__(self) -> None:
        self._figures = [Figure(seat) for seat in range(SEATS)]

    def draw(self, picture: pygame.Surface, scene: Scene) -> None:
        picture.fill(paint.NIGHT)
        scoreboard.draw(picture, scene)
        picture.set_clip(landscape.FIELD)
        landscape.draw(picture, scene.board)
        if scene.overlay:
            graph.draw(picture, scene.board)
        for figure in self._figures:
            figure.draw(picture, scene.board, scene.elapsed)
        shots.draw(picture, scene.board)
        picture.set_clip(None)

    def command(self, board: Board, seat: int, controls: Controls, out: Records) -> None:
        def held(keys: set[int]) -> int:
            return bool(keys & controls.keys)

        jump = held({pygame.K_SPACE})
        out[0, seat] = (held(_RIGHT) - held(_LEFT), jump, held(_UP) - held(_DOWN), held(_FIRE))
