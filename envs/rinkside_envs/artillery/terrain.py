"""The ground: how it is generated, probed and carved.

Row 0 is bedrock, the sides of the map are walls, and the sky is open.
"""

import math

from rinkside_envs.artillery.rules import COLUMNS, CRATER_RADIUS, ROWS, Stream
from rinkside_envs.artillery.state import Point, Record
from rinkside_envs.jit import jit
from rinkside_envs.rng import draw

LOWEST_GROUND, HIGHEST_GROUND = 4, 13  # rows, leaving pits and ledges aside
CLIFF_CHANCE, PIT_CHANCE = 0.45, 0.2  # at the end of each stretch of ground
LEDGES = 2
OLD_CRATERS = 3

_DRAWS = 8  # random numbers set aside for one stretch, ledge or crater


@jit
def is_solid(terrain: Record, x: float, y: float) -> bool:
    if not (0 <= x < COLUMNS and y >= 1):
        return True
    return y < ROWS and terrain.solid[int(x), int(y)] != 0


@jit
def carve(terrain: Record, centre: Point) -> None:
    """Clear every cell whose middle lies within CRATER_RADIUS."""
    reach = int(CRATER_RADIUS) + 1
    for column in range(max(int(centre.x) - reach, 0), min(int(centre.x) + reach + 1, COLUMNS)):
        for row in range(max(int(centre.y) - reach, 1), min(int(centre.y) + reach + 1, ROWS)):
            if math.hypot(column + 0.5 - centre.x, row + 0.5 - centre.y) <= CRATER_RADIUS:
                terrain.solid[column, row] = 0


@jit
def generate(terrain: Record, seed: float) -> None:
    """Fill an empty grid with slopes, cliffs and pits, then add ledges and old craters."""
    _raise_ground(terrain, seed)
    for ledge in range(LEDGES):
        _float_ledge(terrain, seed, ledge * _DRAWS)
    for crater in range(OLD_CRATERS):
        x = COLUMNS * draw(seed, Stream.CRATERS.value, crater)
        carve(terrain, Point(x, 1.0 * _top(terrain, int(x))))


@jit
def between(low: int, high: int, share: float) -> int:
    """A whole number from low to high, evenly spread if `share` is."""
    return low + int(share * (high - low + 1))


@jit
def _raise_ground(terrain: Record, seed: float) -> None:
    stream, column = Stream.GROUND.value, 0
    height = between(LOWEST_GROUND, HIGHEST_GROUND, draw(seed, stream, COLUMNS * _DRAWS))
    while column < COLUMNS:
        index = column * _DRAWS
        slope = between(-1, 1, draw(seed, stream, index))
        for step in range(between(3, 7, draw(seed, stream, index + 1))):
            height = min(max(height + slope * (step % 2), LOWEST_GROUND), HIGHEST_GROUND)
            column = _fill(terrain, column, height)
        feature, size = draw(seed, stream, index + 2), between(2, 4, draw(seed, stream, index + 3))
        if feature < CLIFF_CHANCE:
            size *= 1 if feature < CLIFF_CHANCE / 2 else -1
            height += size if LOWEST_GROUND <= height + size <= HIGHEST_GROUND else -size
        elif feature < CLIFF_CHANCE + PIT_CHANCE:
            for _ in range(between(2, 4, draw(seed, stream, index + 4))):
                column = _fill(terrain, column, max(height - size - 1, 1))


@jit
def _fill(terrain: Record, column: int, height: int) -> int:
    """Raise one column, if it is on the map, and return the next."""
    if column < COLUMNS:
        for row in range(height):
            terrain.solid[column, row] = 1
    return column + 1


@jit
def _float_ledge(terrain: Record, seed: float, index: int) -> None:
    """A slab that a character can walk under, and reach with a double jump."""
    width = between(3, 6, draw(seed, Stream.LEDGES.value, index))
    left = between(0, COLUMNS - width, draw(seed, Stream.LEDGES.value, index + 1))
    row = 0
    for column in range(left, left + width):
        row = max(row, _top(terrain, column) + 3)
    for column in range(left, left + width):
        terrain.solid[column, min(row, ROWS - 2)] = 1


@jit
def _top(terrain: Record, column: int) -> int:
    """The row above the column's highest solid cell."""
    row = ROWS
    while row > 1 and not terrain.solid[column, row - 1]:
        row -= 1
    return row
