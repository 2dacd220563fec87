"""How a team did in matches that have ended: its result, its place and its points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats, Ints
from rinkside_proto.table import Board, GameInfo, Kind, as_floats


class Standings(NamedTuple):
    results: Floats  # 1 won, -1 lost, or else 0
    places: NDArray[np.intp]  # 1 and the number of teams that did better
    points: NDArray[np.float64]  # the share of the other teams that it beat, with a half for a tie


def standings(info: GameInfo, board: Board, slots: Ints, teams: NDArray[np.integer]) -> Standings:
    """Of teams[n] in slots[n]. Without places, teams that have the same result have tied."""
    order = np.argsort(info.team_of, kind="stable")
    firsts = np.searchsorted(info.team_of[order], range(len(info.team_seats)))
    results = np.maximum.reduceat(board["seats"]["result"][slots][:, order], firsts, axis=1)
    ranks, own = -results, (np.arange(len(slots)), teams)
    named = [channel.name for channel in info.channels if channel.kind == Kind.PLACES]
    for name in named:
        places = as_floats(board[name])[slots][:, order]
        places = np.minimum.reduceat(np.where(places > 0, places, np.inf), firsts, axis=1)
        ranks = np.where(np.isfinite(places).any(1, keepdims=True), places, ranks)
    better, worse = ((compare(ranks.T, ranks[own])).sum(0) for compare in (np.less, np.greater))
    lead = (worse - better) / (len(firsts) - 1) if len(firsts) > 2 else results[own]
    return Standings(results[own], 1 + better, (1 + lead.astype(float)) / 2)


def results_of(places: NDArray[np.integer]) -> NDArray[np.integer]:
    """For each team: the first place wins, or draws if it is shared, and all others lose."""
    first = places == places.min()
    return np.where(first, int(first.sum() == 1), -1)
