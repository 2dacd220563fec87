"""What scoreboards and messages call players and results, and how they list names."""

import os
from collections.abc import Mapping, Sequence

from rinkside_envs.env import Env
from rinkside_proto.table import CLIENT, GameInfo, Records

MAX_LISTED = 8
PERSON = "You"
STRANGER = "client"
RESULTS = {1: "won", 0: "drew", -1: "lost"}


def seat_names(info: GameInfo, seats: Records, clients: Mapping[int, str]) -> tuple[str, ...]:
    """Who is on each of one match's seats, given the names of the clients that are known."""
    return tuple(
        clients.get(seat, STRANGER) if holder == CLIENT else info.bots[int(holder) - 1]
        for seat, holder in enumerate(seats["holder"])
    )


def short_name(player: str) -> str:
    """A player as a scoreboard names it: a path loses its folders."""
    return os.path.basename(os.path.abspath(player)) if os.path.exists(player) else player


def client_names(env: Env, slot: int, player: str, opponent: str) -> dict[int, str]:
    return dict.fromkeys(env.link.seats, opponent) | {int(env.players.seats[slot]): player}


def listed(items: Sequence[str]) -> str:
    rest = len(items) - MAX_LISTED
    return ", ".join(items[:MAX_LISTED]) + f" and {rest:,} more" * (rest > 0)
