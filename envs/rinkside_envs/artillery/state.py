"""The board as jit functions see it: records, which Numba passes on as bare pointers."""

from typing import Any, NamedTuple

import numba
import numpy as np

from rinkside_envs.artillery.rules import COLUMNS, ROWS
from rinkside_proto.table import Board, Records, as_floats

Record = Any
"""One element of a structured array, whose fields Numba reads and writes as attributes."""

TERRAIN = np.dtype([("solid", np.float32, (COLUMNS, ROWS))])


class Point(NamedTuple):
    x: float
    y: float


class Controls(NamedTuple):
    """What a player holds down for one tick."""

    walk: float  # from -1, full speed to the left, to 1
    jump: bool
    aim: float  # from -1, down, to 1
    fire: bool


class Matches(NamedTuple):
    """The board's arrays, not copies of them."""

    setup: Records
    seats: Records
    bodies: Records
    turn: Records
    shell: Records
    route: Records
    score: Records
    terrain: Records


class Match(NamedTuple):
    """One slot of the board."""

    setup: Record
    seats: tuple[Record, Record]
    bodies: tuple[Record, Record]
    turn: Record
    shell: Record
    route: Record  # the next edge on the way of the character whose turn it is
    score: tuple[Record, Record]
    terrain: Record  # the whole grid: terrain.solid[column, row]


def terrains_on(board: Board) -> Records:
    return as_floats(board["terrain"]).view(TERRAIN)[:, 0]


def matches_on(board: Board) -> Matches:
    arrays = {**board, "setup": board["match"], "terrain": terrains_on(board)}
    return Matches(*(arrays[name] for name in Matches._fields))


@numba.njit(inline="always")  # a real call would return copies of the records
def match_in(matches: Matches, slot: int) -> Match:
    return Match(
        matches.setup[slot],
        (matches.seats[slot, 0], matches.seats[slot, 1]),
        (matches.bodies[slot, 0], matches.bodies[slot, 1]),
        matches.turn[slot],
        matches.shell[slot],
        matches.route[slot],
        (matches.score[slot, 0], matches.score[slot, 1]),
        matches.terrain[slot],
    )
