"""How a match opens: the map, where the characters stand, and who goes first."""

import numpy as np

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.body import stand
from rinkside_envs.artillery.navigation import (
    ANY_EDGE,
    CELLS,
    EVERYWHERE,
    feet_at,
    search,
    spots_in,
    survey,
)
from rinkside_envs.artillery.rules import COLUMNS, MIN_DISTANCE, ROWS, Bot, Mode, Stream
from rinkside_envs.artillery.state import Match, Record
from rinkside_envs.artillery.terrain import between, generate
from rinkside_envs.jit import jit
from rinkside_envs.rng import draw
from rinkside_proto.table import CLIENT

FIRST_AIMS = (0, 75)  # degrees
DETOUR = 1.5  # the dearest route of a moving drill, as a multiple of the option `distance`
MAX_TRIES = 50  # to find a target that can be reached

# Indices into the stream PLACES. An aim and a spot are drawn for each character.
_FIRST_SEAT, _GAP, _LEFT, _SIDE, _AIM, _SPOT, _TRIES = range(0, 14, 2)


@jit
def open_match(match: Match, chart: Record) -> None:
    """Set up a slot whose channels are all zero. The map and places depend on the seed alone."""
    setup = match.setup
    generate(match.terrain, setup.seed)
    survey(chart, match.terrain)
    if setup.mode == Mode.MOVE_DRILL.value:
        spots = _connected_spots(chart, setup)
    else:
        spots = _spots_apart(chart, setup)
    first = _first_seat(match)
    match.turn.seat = first
    for order, spot in enumerate(spots):
        body = match.bodies[first ^ order]
        body.x, body.y = feet_at(spot)
        share = draw(setup.seed, Stream.PLACES.value, _AIM + order)
        body.aim = between(FIRST_AIMS[0], FIRST_AIMS[1], share)
        stand(body)
        match.score[order].health = rules.MAX_HEALTH


@jit
def _first_seat(match: Match) -> int:
    """A drill goes to a client before a bot, and to any bot before `idle`. A toss does the rest."""
    left, right = match.seats[0].holder, match.seats[1].holder
    claim = int(right == CLIENT) - int(left == CLIENT)
    claim += int(left == Bot.IDLE.value) - int(right == Bot.IDLE.value)
    if claim and match.setup.mode != Mode.DUEL.value:
        return int(claim > 0)
    return int(2 * draw(match.setup.seed, Stream.PLACES.value, _FIRST_SEAT))


@jit
def _spots_apart(chart: Record, setup: Record) -> tuple[int, int]:
    seed, stream, widest = setup.seed, Stream.PLACES.value, int(setup.distance)
    least = max(widest // 2, MIN_DISTANCE) if setup.mode == Mode.DUEL.value else MIN_DISTANCE
    gap = between(least, max(widest, least), draw(seed, stream, _GAP))
    left = between(0, COLUMNS - 1 - gap, draw(seed, stream, _LEFT))
    one = _spot_in(chart, left, draw(seed, stream, _SPOT))
    other = _spot_in(chart, left + gap, draw(seed, stream, _SPOT + 1))
    return (one, other) if draw(seed, stream, _SIDE) < 0.5 else (other, one)


@jit
def _connected_spots(chart: Record, setup: Record) -> tuple[int, int]:
    """A start and a target such that the graph has a route between them, long but not too long."""
    seed, stream, dearest = setup.seed, Stream.PLACES.value, DETOUR * setup.distance
    starts, target = np.empty(CELLS, np.int64), 0
    for index in range(_TRIES, _TRIES + 3 * MAX_TRIES, 3):
        column = int(COLUMNS * draw(seed, stream, index))
        target, count = _spot_in(chart, column, draw(seed, stream, index + 1)), 0
        search(chart, EVERYWHERE, target, ANY_EDGE)
        for spot in range(CELLS):
            if dearest / 4 <= chart.steps[spot].cost <= dearest:
                starts[count] = spot
                count += 1
        if count:
            return starts[int(count * draw(seed, stream, index + 2))], target
    return target, target


@jit
def _spot_in(chart: Record, column: int, share: float) -> int:
    """One of a column's spots. Every column has at least one, on top."""
    spots, count = spots_in(chart, column), 0
    for row in range(ROWS):
        count += spots >> row & 1
    skip = int(share * count)
    for row in range(ROWS):
        skip -= spots >> row & 1
        if skip < 0:
            break
    return column * ROWS + row
