"""What scoreboards and messages call players and results, and how they list names."""

import os
from collections import Counter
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


def client_names(
    env: Env, slot: int, player: str, opponent: str, teammate: str | None = None
) -> dict[int, str]:
    own = env.players.seats[env.players.slots == slot].tolist()
    team = env.game.info.team_seats[env.teams[slot]]
    names = {seat: (seat in team and teammate) or opponent for seat in env.link.seats}
    return names | dict.fromkeys(own, player)


def describe_teams(info: GameInfo) -> str:
    """Who plays with whom, and in which roles."""
    teams = []
    for seats in info.team_seats:
        roles = Counter(info.role_of[list(seats)].tolist())
        members = " and ".join(f"{count} × {role or 'seat'}" for role, count in roles.items())
        teams.append(members if info.roles else f"{len(seats)}")
    if not info.has_rivals:
        return f"one team of {teams[0]}"
    if len(teams) > 2 and len(set(teams)) == 1:
        return f"{len(teams)} teams of {teams[0]}"
    return " against ".join(teams) if len(teams) == 2 else f"teams of {listed(teams)}"


def listed(items: Sequence[str]) -> str:
    rest = len(items) - MAX_LISTED
    return ", ".join(items[:MAX_LISTED]) + f" and {rest:,} more" * (rest > 0)
