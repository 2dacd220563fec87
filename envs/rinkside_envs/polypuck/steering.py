"""Finding a way round a seat's own blocks. All points are in the seat's frame.

Paths run along the grid's corners. A paddle on a corner covers the four cells round it, so it can
go straight from one free corner to the next, and wherever it stands the nearest corner is free.
Nothing is remembered: a path changes as soon as a block breaks.
"""

import math

import numpy as np

from rinkside_envs.game import Ints
from rinkside_envs.jit import jit
from rinkside_envs.polypuck.blocks import overlaps
from rinkside_envs.polypuck.rules import HALF_LENGTH, HALF_WIDTH, PADDLE_RADIUS, ROWS
from rinkside_envs.polypuck.sight import Point, facing, length, within_half
from rinkside_envs.polypuck.state import Record

PROBE_SPACING = 0.5  # cells between the points at which a straight line is tested
_LINES = ROWS + 1  # corners in a column. They are numbered column by column, from the goal line.
_UNSEEN = -1


@jit
def steer(blocks: Record, seat: int, columns: int, start: Point, wish: Point) -> Point:
    """Where to head now, to get as near to `wish` as the blocks allow."""
    goal = within_half(wish.x, wish.y)
    in_the_open = min(start.x, goal.x) - PADDLE_RADIUS >= columns - HALF_LENGTH
    if in_the_open or _is_clear(blocks, seat, start, goal):
        return goal
    first = _nearest_corner(start, columns)
    came_from = np.full((columns + 2) * _LINES, _UNSEEN, np.int32)
    corner = _search(blocks, seat, first, _nearest_corner(goal, columns), came_from)
    while corner != first and not _is_clear(blocks, seat, start, _position(corner)):
        corner = came_from[corner]
    return _position(corner)


@jit
def _search(blocks: Record, seat: int, first: int, last: int, came_from: Ints) -> int:
    """Search breadth first, filling `came_from`. Returns the reachable corner nearest to `last`."""
    queue = np.empty_like(came_from)
    queue[0] = came_from[first] = first
    goal, best, best_distance = _position(last), first, math.inf
    done, queued = 0, 1
    while done < queued and best != last:
        corner = int(queue[done])
        done += 1
        here = _position(corner)
        distance = length(goal.x - here.x, goal.y - here.y)
        if distance < best_distance:
            best, best_distance = corner, distance
        for step in (_LINES, -_LINES, 1, -1):
            beside = corner + step
            unseen = beside < len(came_from) and came_from[beside] == _UNSEEN
            if unseen and _is_free(blocks, seat, _position(beside)):
                came_from[beside] = corner
                queue[queued] = beside
                queued += 1
    return best


@jit
def _is_clear(blocks: Record, seat: int, start: Point, end: Point) -> bool:
    dx, dy = end.x - start.x, end.y - start.y
    probes = math.ceil(length(dx, dy) / PROBE_SPACING)
    for probe in range(1, probes + 1):
        share = probe / probes
        if overlaps(
            blocks, facing(seat) * (start.x + share * dx), start.y + share * dy, PADDLE_RADIUS
        ):
            return False
    return True


@jit
def _is_free(blocks: Record, seat: int, corner: Point) -> bool:
    inside = corner.x > -HALF_LENGTH and abs(corner.y) < HALF_WIDTH
    return inside and not overlaps(blocks, facing(seat) * corner.x, corner.y, PADDLE_RADIUS)


@jit
def _nearest_corner(point: Point, columns: int) -> int:
    """Only corners up to the first line in front of the wall count: beyond it all is open."""
    return min(round(point.x) + HALF_LENGTH, columns + 1) * _LINES + round(point.y) + HALF_WIDTH


@jit
def _position(corner: int) -> Point:
    return Point(float(corner // _LINES - HALF_LENGTH), float(corner % _LINES - HALF_WIDTH))
