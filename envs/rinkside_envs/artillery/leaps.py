"""Every jump that the navigation graph knows, with the cells that the body sweeps on the way.

A leap starts in the middle of a cell. The character jumps, waits, steers at full speed to the
middle of its landing column and falls onto it. A double jump adds a second press at the apex.
Swept cells are bit masks, so checking a leap against the ground takes one AND for each column.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.rules import APEX_TICKS, GRAVITY, HEIGHT, JUMP_SPEED, Edge

MAX_ACROSS = 6  # columns
MAX_RISE = MAX_FALL = 4  # rows
WAITS = (0, 6, 12, 18, 30, 42)  # ticks before steering
MARGIN = 0.01  # cells of extra width, for rounding

LEAP = np.dtype(
    [
        ("edge", np.int32),
        ("wait", np.int32),
        ("swept", np.int32, MAX_ACROSS + 1),  # by column; bit MAX_FALL is the row of the take-off
    ]
)


def _heights(edge: Edge) -> Iterator[float]:
    y = vy = 0.0
    for tick in itertools.count():
        if tick == 0 or (tick == APEX_TICKS and edge == Edge.DOUBLE_JUMP):
            vy = JUMP_SPEED
        vy -= GRAVITY
        y += vy
        yield y


def _sweeps(edge: Edge, across: int, wait: int) -> Iterator[tuple[int, list[int]]]:
    """Each rise at which this flight could land, with the cells swept until then."""
    swept, before = [0] * (MAX_ACROSS + 1), 0.0
    for tick, y in enumerate(_heights(edge), start=1):
        x = 0.5 + min(max(tick - wait, 0) * rules.WALK_SPEED, across)
        if math.floor(y) < math.floor(before) and x == across + 0.5:
            yield math.floor(before), swept.copy()
        if y < -MAX_FALL:
            return
        low, high = math.floor(min(y, before)), math.ceil(max(y, before) + HEIGHT)
        for side in (-1, 1):
            column = int(x + side * (rules.HALF_WIDTH + MARGIN))
            swept[column] |= (1 << high + MAX_FALL) - (1 << low + MAX_FALL)
        before = y


def _table() -> NDArray[np.void]:
    table = np.zeros((MAX_ACROSS + 1, MAX_FALL + 1 + MAX_RISE, 2 * len(WAITS) + 1), LEAP)
    flights = itertools.product((Edge.JUMP, Edge.DOUBLE_JUMP), range(1, MAX_ACROSS + 1), WAITS)
    for edge, across, wait in flights:
        for rise, swept in _sweeps(edge, across, wait):
            floors = swept[0] << 1 >> MAX_FALL | swept[across] << 1 >> MAX_FALL + rise
            if not floors & 1:  # it passes through neither of the cells that it stands on
                leaps = table[across, MAX_FALL + rise]
                leaps[np.count_nonzero(leaps["edge"])] = (edge, wait, swept)
    return table


LEAPS = _table()
"""LEAPS[across, MAX_FALL + rise] lists single jumps, then double jumps, and ends in Edge.NONE."""
