"""Chooses the seats that an environment's players take in each slot."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Players
from rinkside_proto import Link
from rinkside_proto.errors import UserError
from rinkside_proto.table import GameInfo


def one_seat(link: Link) -> Players:
    """A lone player in each slot, who takes the link's seats in turn."""
    slots = np.arange(link.matches, dtype=np.int32)
    return Players(slots, np.array(link.seats, np.int32)[slots % len(link.seats)])


def one_team(link: Link, seats: Collection[int] | None = None, mirrored: int = 0) -> Players:
    """The teams take turns from slot to slot, so that the players meet every side.

    Only those of `seats` that the link holds are taken. The first `mirrored` slots get them all.
    """
    held = np.zeros(link.game.seats, bool)
    held[[seat for seat in link.seats if seats is None or seat in seats]] = True
    if not held.any():
        raise UserError("the host has no free seat of a role that is to be played")
    teams, slots = np.unique(link.game.team_of[held]), np.arange(link.matches)[:, None]
    own = link.game.team_of == teams[slots % len(teams)]
    return players_in(held & (own | (slots < mirrored)))


def every_seat(link: Link) -> Players:
    """A player on each seat that the link holds, in every match."""
    return one_team(link, mirrored=link.matches)


def players_in(seats: NDArray[np.bool_]) -> Players:
    """Those that are true in seats[slot, seat]."""
    return Players(*(indices.astype(np.int32) for indices in seats.nonzero()))


def seats_of(info: GameInfo, roles: Collection[str]) -> list[int]:
    return [seat for seat, role in enumerate(info.role_of) if role in roles]


def with_teammates(info: GameInfo, seats: Collection[int]) -> list[int]:
    return np.flatnonzero(np.isin(info.team_of, info.team_of[list(seats)])).tolist()
