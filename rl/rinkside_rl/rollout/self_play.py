"""Divides the matches against `self` between the policy as it is now and its past versions.

In a mirror match the policy holds every team, and learns from them all. Such matches have slots of
their own, so that a worker's rows stay the same from one match to the next.
"""

from collections.abc import Mapping

from rinkside_envs.game import Players
from rinkside_envs.seating import one_team, seats_of
from rinkside_proto import Link
from rinkside_rl.rollout.league import PAST
from rinkside_rl.rollout.messages import Assignment

MIRROR_SHARE = 0.75  # the past versions keep it from going round in circles


def mirror_slots(opponents: Mapping[str, float], slots: int) -> int:
    """How many there are. They come first."""
    return int(MIRROR_SHARE * _own_share(opponents) * slots + 1e-6)


def learning_players(link: Link, assignment: Assignment) -> Players:
    mirrored = mirror_slots(assignment.conditions.opponents, link.matches)
    return one_team(link, seats_of(link.game, assignment.policy.trained), mirrored)


def players_per_match(assignment: Assignment) -> float:
    """That learn, on average."""
    seats, teams = _trained(assignment)
    mirrored = MIRROR_SHARE * _own_share(assignment.conditions.opponents)
    return seats * (mirrored + (1 - mirrored) / teams)


def fewest_matches(assignment: Assignment) -> int:
    """With which every role and both kinds of self-play get a slot, if the link can carry them."""
    wanted = 4 if _own_share(assignment.conditions.opponents) else 1
    wanted *= 2 if wanted > 1 and assignment.game.roles else 1  # so that two teams meet the pool
    if assignment.game.roles:
        wanted = max(wanted, 2 ** (_trained(assignment)[1] - 1).bit_length())
    return min(wanted, assignment.config.most_matches)


def other_opponents(opponents: Mapping[str, float], slots: int) -> dict[str, float]:
    """Each one's share of the other slots' matches."""
    mirrored, own = mirror_slots(opponents, slots) / slots, _own_share(opponents)
    return {
        name: share * (1 - mirrored / own if name.startswith(PAST) else 1) / (1 - mirrored)
        for name, share in opponents.items()
    }


def _trained(assignment: Assignment) -> tuple[int, int]:
    """The numbers of the seats that are trained, and of the teams that have any."""
    seats = seats_of(info := assignment.game.info, assignment.policy.trained)
    return len(seats), len({*info.team_of[seats]})


def _own_share(opponents: Mapping[str, float]) -> float:
    return sum(share for name, share in opponents.items() if name.startswith(PAST))
