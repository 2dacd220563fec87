"""The board as jit functions see it.

Numba counts references whenever an array is passed on, which would cost more than the rules do. A
record is a bare pointer into the board, so inner jit functions take only records and numbers.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from rinkside_envs.jit import jit
from rinkside_envs.polypuck.rules import COLUMNS, DOUBLES_HOME_Y, ROWS, SIDES
from rinkside_proto.table import Board, Records, as_floats

Record = Any
"""One element of a structured array, whose fields Numba reads and writes as attributes."""

PerSeat = tuple[Record, Record]

_GRID = np.dtype([("health", np.float32, (ROWS, COLUMNS))])


class Matches(NamedTuple):
    """The board's arrays, not copies of them."""

    setup: Records
    seats: Records
    puck: Records
    paddles: Records
    fireballs: Records
    clock: Records
    ready_at: Records
    score: Records
    moods: Records
    blocks: Records
    uses: Records


class Match(NamedTuple):
    """One slot of the board, with one pair of rivals. A `seat` in it is 0 or 1."""

    setup: Record
    seats: PerSeat
    puck: Record
    paddles: PerSeat
    fireballs: PerSeat
    clock: Record
    ready_at: PerSeat
    score: PerSeat
    moods: PerSeat
    blocks: Record  # the whole grid: blocks.health[row, column]
    uses: PerSeat
    pair: int
    home_y: float  # where this pair's paddles start


def matches_on(board: Board) -> Matches:
    grids = as_floats(board["blocks"]).view(_GRID)[:, 0]
    arrays = {**board, "setup": board["match"], "blocks": grids}
    return Matches(*(arrays[name] for name in Matches._fields))


@numba.njit(inline="always")  # a real call would return copies of the records
def match_in(matches: Matches, slot: int, pair: int) -> Match:
    left, right = SIDES * pair, SIDES * pair + 1
    return Match(
        matches.setup[slot],
        (matches.seats[slot, left], matches.seats[slot, right]),
        matches.puck[slot],
        (matches.paddles[slot, left], matches.paddles[slot, right]),
        (matches.fireballs[slot, left], matches.fireballs[slot, right]),
        matches.clock[slot],
        (matches.ready_at[slot, left], matches.ready_at[slot, right]),
        (matches.score[slot, 0], matches.score[slot, 1]),
        (matches.moods[slot, 0], matches.moods[slot, 1]),
        matches.blocks[slot],
        (matches.uses[slot, left], matches.uses[slot, right]),
        pair,
        DOUBLES_HOME_Y * (pairs_in(matches) - 1 - 2 * pair),
    )


@numba.njit(inline="always")
def pairs_in(matches: Matches) -> int:
    return matches.seats.shape[1] // SIDES


@jit
def stored(value: float) -> float:
    """A value as the board holds it, rounded to 32 bits, but widened to 64 for arithmetic."""
    return np.float64(np.float32(value))
