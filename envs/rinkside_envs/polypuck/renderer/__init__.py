"""PolyPuck's picture, and how a person plays it."""

from collections.abc import Mapping
from typing import ClassVar

import pygame

from rinkside_envs.polypuck.renderer import arena, scoreboard
from rinkside_envs.polypuck.renderer.effects import Effects
from rinkside_envs.polypuck.renderer.hand import HELP, Hand
from rinkside_envs.viewer.renderer import Controls, Scene
from rinkside_proto.table import Board, Records


class Renderer:
    size: ClassVar[tuple[int, int]] = arena.SIZE
    help: ClassVar[Mapping[str, str]] = HELP

    def __init__(self) -> None:
        self._effects = Effects()
        self._hand = Hand()

    def draw(self, picture: pygame.Surface, scene: Scene) -> None:
        picture.blit(arena.backdrop())
        scoreboard.draw(picture, scene)
        picture.set_clip(arena.RINK)
        arena.draw_blocks(picture, scene.board)
        if scene.overlay:
            arena.draw_puck_path(picture, scene.board)
        self._effects.follow(scene.board, scene.elapsed)
        self._effects.draw(picture)
        arena.draw_bodies(picture, scene.board)
        picture.set_clip(None)

    def command(self, board: Board, seat: int, controls: Controls, out: Records) -> None:
        out[0, seat] = self._hand.command(board, seat, controls)
