"""The sky and the ground, and where a point of the map lies in the picture."""

import functools
from collections.abc import Sequence

import numpy as np
import pygame

from rinkside_envs.artillery.rules import COLUMNS, ROWS
from rinkside_envs.viewer import paint
from rinkside_proto.table import Board

SIZE = (1024, 656)
CELL = 21  # pixels
FIELD = pygame.Rect(8, 96, COLUMNS * CELL, 552)

HORIZON = (58, 62, 112)
HILLS = (38, 44, 86)
GRASS = (104, 196, 116)
SOIL, DEEP_SOIL = (128, 92, 70), (62, 46, 50)
GRASS_DEPTH = 5  # pixels


def to_pixel(point: Sequence[float] | pygame.Vector2) -> pygame.Vector2:
    return pygame.Vector2(FIELD.left + point[0] * CELL, FIELD.bottom - point[1] * CELL)


def draw(picture: pygame.Surface, board: Board) -> None:
    picture.blit(_painted((board["terrain"]["solid"][0] != 0).tobytes()), FIELD, FIELD)


@functools.lru_cache(maxsize=2)
def _painted(cells: bytes) -> pygame.Surface:
    picture, solid = _sky().copy(), np.frombuffer(cells, bool).reshape(COLUMNS, ROWS)
    for column, row in np.argwhere(solid).tolist():
        cell = pygame.Rect(to_pixel((column, row + 1)), (CELL, CELL))
        grain = 0.05 * ((7 * column + 3 * row) * (column + row) % 3)
        picture.fill(paint.mix(DEEP_SOIL, SOIL, row / 12 + grain), cell)
        if not solid[column, row + 1 : row + 2].any():
            picture.fill(GRASS, (cell.topleft, (CELL, GRASS_DEPTH)))
    return picture


@functools.cache
def _sky() -> pygame.Surface:
    picture = pygame.Surface(SIZE, depth=32)
    for y in range(FIELD.top, FIELD.bottom, 8):
        colour = paint.mix(paint.PANEL, HORIZON, 1.5 * (y - FIELD.top) / FIELD.height)
        picture.fill(colour, (FIELD.left, y, FIELD.width, 8))
    x = np.linspace(0, COLUMNS, 97)
    ridge = np.column_stack((x, 11 + 2.5 * np.sin(x / 4) + 1.2 * np.sin(x / 1.7 + 2))).tolist()
    pygame.draw.polygon(
        picture, HILLS, [*map(to_pixel, ridge), FIELD.bottomright, FIELD.bottomleft]
    )
    return picture
