"""The navigation graph, and A* over it.

A node is a spot: a cell where a character can stand. Walks join neighbouring spots into segments,
and drops and leaps join the segments. Edges are worked out from the ground when a search asks for
them, so the graph follows every blast at the cost of one `survey`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.artillery.leaps import LEAPS, MAX_ACROSS, MAX_FALL, MAX_RISE
from rinkside_envs.artillery.rules import COLUMNS, HALF_WIDTH, ROWS, Edge
from rinkside_envs.artillery.state import Point, Record
from rinkside_envs.artillery.terrain import is_solid
from rinkside_envs.jit import jit
from rinkside_proto.table import Records

CELLS = COLUMNS * ROWS  # a spot's number is column × ROWS + row
UNREACHABLE = 1e9  # as a cost
# Numba would compile `search` anew for each plain constant that it is given.
EVERYWHERE: Any = np.int64(-1)  # as a start
ANY_EDGE: Any = np.int64(max(Edge))  # as the hardest

# Costs, in cells of walking. Jumps are dear, so a route takes no more of them than it must.
PRESS_COST = 4.0
AIR_COST = 1.1  # for each column of a leap: of two take-offs, the nearer wins
FALL_COST = 0.25  # for each row of a drop

MAX_ARRIVALS = 2 * (ROWS + MAX_ACROSS * (MAX_FALL + 1 + MAX_RISE))

STEP = np.dtype([("cost", np.float32), ("spot", np.int16), ("edge", np.int8), ("wait", np.int8)])
CHART = np.dtype(
    [
        ("ground", np.int64, COLUMNS),  # bit r says whether row r is solid
        ("steps", STEP, CELLS),  # from each spot: the cost to the goal, and the first edge
    ]
)


class Journey(NamedTuple):
    columns: int  # crossed, in either direction
    jumps: int  # presses: a double jump is two


@jit
def survey(chart: Record, terrain: Record) -> None:
    for column in range(COLUMNS):
        bits = 1
        for row in range(ROWS):
            bits |= (terrain.solid[column, row] != 0) << row
        chart.ground[column] = bits


@jit
def spots_in(chart: Record, column: int) -> int:
    """As bits: the rows with ground below them and room for a character."""
    if not 0 <= column < COLUMNS:
        return 0
    ground = chart.ground[column]
    return ground << 1 & ~ground & ~(ground >> 1) & (1 << ROWS) - 1


@jit
def spot_under(terrain: Record, body: Record) -> int:
    """Where a standing character stands. At a brink, its middle may hang over the next column."""
    x, y = np.float64(body.x), np.float64(body.y)
    if not is_solid(terrain, x, y - 1):
        x += HALF_WIDTH if x % 1 > 0.5 else -HALF_WIDTH
    return min(max(int(x), 0), COLUMNS - 1) * ROWS + min(max(int(y), 0), ROWS - 1)


@jit
def feet_at(spot: int) -> Point:
    return Point(spot // ROWS + 0.5, 1.0 * (spot % ROWS))


@jit
def arrivals(chart: Record, spot: int, out: Records) -> int:
    """Fill `out` with the edges that end here, each with the spot it leaves, and count them."""
    column, row, count = spot // ROWS, spot % ROWS, 0
    for side in (-1, 1):
        neighbours = spots_in(chart, column + side)
        for other in range(max(row - 1, 0), ROWS):
            if not neighbours >> other:
                break
            # The body crosses at the higher of the two rows, and needs room down to the lower.
            lower = column + side if other < row else column
            shaft = (4 << max(row, other)) - (1 << min(row, other))
            if neighbours >> other & 1 and not chart.ground[lower] & shaft:
                step = out[count]
                step.spot, step.wait = (column + side) * ROWS + other, 0
                step.edge = Edge.WALK.value if other <= row + 1 else Edge.DROP.value
                step.cost = 1 + FALL_COST * max(other - row - 1, 0)
                count += 1
        # A leap to any other spot could land at the brink of its segment instead, and walk on.
        on_map = 0 <= column + side < COLUMNS
        if on_map and not chart.ground[column + side] << 2 >> row & 0b111:
            count = _leaps_to(chart, spot, side, out, count)
    return count


@jit
def _leaps_to(chart: Record, spot: int, side: int, out: Records, count: int) -> int:
    column, row = spot // ROWS, spot % ROWS
    for across in range(1, MAX_ACROSS + 1):
        origin = column + side * across
        take_offs = spots_in(chart, origin)
        for other in range(max(row - MAX_RISE, 0), min(row + MAX_FALL + 1, ROWS)):
            if not take_offs >> other & 1:
                continue
            for index in range(LEAPS.shape[2]):
                leap = LEAPS[across, MAX_FALL + row - other, index]
                if leap.edge == Edge.NONE.value:
                    break
                struck = 0
                for n in range(across + 1):
                    struck |= chart.ground[origin - side * n] << MAX_FALL >> other & leap.swept[n]
                if not struck:
                    step = out[count]
                    step.spot, step.edge, step.wait = origin * ROWS + other, leap.edge, leap.wait
                    step.cost = AIR_COST * across + PRESS_COST * presses(leap.edge)
                    count += 1
                    break
    return count


@jit
def presses(edge: int) -> int:
    return max(edge - Edge.DROP.value, 0)


@jit
def search(chart: Record, start: int, goal: int, hardest: int) -> float:
    """The cost from start to goal by A*, over edges up to the `hardest` kind.

    It runs backwards and leaves its findings in `chart.steps`. From EVERYWHERE it has no
    heuristic and no early end, and so finds the true cost to the goal from every spot.
    """
    for spot in range(CELLS):
        chart.steps[spot].cost, chart.steps[spot].edge = UNREACHABLE, Edge.NONE.value
    frontier, edges = np.empty(CELLS, np.int64), np.empty(MAX_ARRIVALS, STEP)
    frontier[0], size, chart.steps[goal].cost = goal, 1, 0
    while size:
        best = _most_promising(chart, frontier[:size], start)
        spot, size = frontier[best], size - 1
        frontier[best] = frontier[size]
        if spot == start:
            return 1.0 * chart.steps[spot].cost
        for index in range(arrivals(chart, spot, edges)):
            edge = edges[index]
            step, cost = chart.steps[edge.spot], chart.steps[spot].cost + edge.cost
            if cost < step.cost and edge.edge <= hardest:
                if step.cost == UNREACHABLE:
                    frontier[size] = edge.spot
                    size += 1
                step.cost, step.spot, step.edge, step.wait = cost, spot, edge.edge, edge.wait
    return UNREACHABLE


@jit
def _most_promising(chart: Record, frontier: NDArray[np.int64], start: int) -> int:
    """No edge costs less than the columns that it crosses, so they are a sound heuristic."""
    best, least = 0, UNREACHABLE
    for index, spot in enumerate(frontier):
        total = chart.steps[spot].cost + (start != EVERYWHERE) * abs(spot // ROWS - start // ROWS)
        if total < least:
            best, least = index, total
    return best


@jit
def journey(chart: Record, start: int) -> Journey:
    """What the route takes that the last search found from here."""
    spot, columns, jumps = start, 0, 0
    while chart.steps[spot].edge != Edge.NONE.value:
        step = chart.steps[spot]
        columns += abs(step.spot // ROWS - spot // ROWS)
        jumps += presses(step.edge)
        spot = int(step.spot)
    return Journey(columns, jumps)
