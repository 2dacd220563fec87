"""The two walls: how they are built, what runs into them and how strong they are.

The puck and the paddles meet blocks as their bounding squares. A square that only touches a block
does not overlap it.
"""

import math

import numpy as np

from rinkside_envs.jit import jit
from rinkside_envs.polypuck.rules import COLUMNS, HALF_LENGTH, HALF_WIDTH, MAP, MAX_HEALTH, ROWS
from rinkside_envs.polypuck.state import Record
from rinkside_envs.rng import draw

NOISE_SCALE = 2.5  # cells between independent values
NOISE_CUT = 0.25  # noise below this leaves a cell empty
_RUN = 4  # cells
_COUNT_BITS = 8  # enough to count the cells of half the arena


@jit
def build_walls(blocks: Record, seed: float, columns: int) -> None:
    for row in range(ROWS):
        for depth in range(HALF_LENGTH):
            health = 0
            if depth < columns:
                noise = _noise(seed, depth / NOISE_SCALE, row / NOISE_SCALE)
                health = max(0, math.ceil((noise - NOISE_CUT) / (1 - NOISE_CUT) * MAX_HEALTH))
            blocks.health[row, depth] = blocks.health[row, COLUMNS - 1 - depth] = health


@jit
def _noise(seed: float, x: float, y: float) -> float:
    """Value noise in [0, 1): a blend of the random values at the four nearest whole points."""
    blend = 0.0
    for near_x in range(int(x), int(x) + 2):
        for near_y in range(int(y), int(y) + 2):
            weight = (1 - abs(x - near_x)) * (1 - abs(y - near_y))
            blend += weight * draw(seed, MAP, near_x * ROWS + near_y)
    return blend


@jit
def _cells(centre: float, radius: float, half: int) -> range:
    """The rows or columns under a square, on an axis that runs from -half to half."""
    return range(
        max(math.floor(centre - radius), -half) + half, min(math.ceil(centre + radius), half) + half
    )


@jit
def overlaps(blocks: Record, x: float, y: float, radius: float) -> bool:
    for row in _cells(y, radius, HALF_WIDTH):
        for column in _cells(x, radius, HALF_LENGTH):
            if blocks.health[row, column] > 0:
                return True
    return False


@jit
def damage_square(blocks: Record, x: float, y: float, radius: float, damage: int) -> float:
    """Damage each block under a square. Returns the health that they lost."""
    lost = 0.0
    for row in _cells(y, radius, HALF_WIDTH):
        for column in _cells(x, radius, HALF_LENGTH):
            lost += damage_cell(blocks, row, column, damage)
    return lost


@jit
def damage_cell(blocks: Record, row: int, column: int, damage: int) -> float:
    lost = min(blocks.health[row, column], damage)
    blocks.health[row, column] -= lost
    return lost


@jit
def row_at(y: float) -> int:
    return min(max(math.floor(y) + HALF_WIDTH, 0), ROWS - 1)


@jit
def row_middle(row: int) -> float:
    return row - HALF_WIDTH + 0.5


@jit
def wall_column(seat: int, depth: int) -> int:
    """The column that lies `depth` cells in front of a seat's goal."""
    return depth if seat == 0 else COLUMNS - 1 - depth


@jit
def row_health(blocks: Record, seat: int, columns: int, row: int) -> float:
    """All the health between the field and a seat's goal, along one row."""
    # Cells beyond a wall are empty, so whole runs can be added, which the compiler unrolls.
    # Unsigned indices spare it the test for negative ones.
    total = np.float32(0)
    for depth in range(0, columns, _RUN):
        first = np.uint64(depth if seat == 0 else COLUMNS - _RUN - depth)
        for cell in range(_RUN):
            total += blocks.health[np.uint64(row), first + np.uint64(cell)]
    return np.float64(total)


@jit
def median_health(blocks: Record, seat: int, columns: int, y: float) -> int:
    """The lower median of a seat's wall, gaps included, in the row at y and those beside it."""
    middle = row_at(y)
    rows = range(max(middle - 1, 0), min(middle + 2, ROWS))
    counts = 0  # a histogram of health, packed into one number so that nothing is allocated
    for row in rows:
        for depth in range(columns):
            counts += 1 << _COUNT_BITS * int(blocks.health[row, wall_column(seat, depth)])
    cells_to_go = (len(rows) * columns + 1) // 2
    for health in range(MAX_HEALTH):
        cells_to_go -= (counts >> _COUNT_BITS * health) % (1 << _COUNT_BITS)
        if cells_to_go <= 0:
            return health
    return MAX_HEALTH


@jit
def weakest_row(blocks: Record, seat: int, columns: int, y: float) -> int:
    """The row of a seat's wall with the least health left but not none: of equals, the nearest."""
    best, best_rank = row_at(y), math.inf
    for row in range(ROWS):
        health = row_health(blocks, seat, columns, row)
        rank = health * ROWS + abs(row_middle(row) - y)
        if health > 0 and rank < best_rank:
            best, best_rank = row, rank
    return best
