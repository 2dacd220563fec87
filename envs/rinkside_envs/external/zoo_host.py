"""Declares a PettingZoo environment as a game, and serves it over the link."""

import contextlib
import functools
import itertools
import json
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Dict

from rinkside_envs.external import external_game
from rinkside_envs.external.gym_actions import mask_of
from rinkside_envs.external.gym_host import declare
from rinkside_envs.external.zoo_match import ZooMatch
from rinkside_envs.external.zoo_simulation import (
    AFTER_DEATH,
    PLACES,
    ZooSimulation,
    agent_roles,
    copies,
)
from rinkside_envs.external.zoo_source import ZooSource
from rinkside_envs.external.zoo_teams import find_roles, find_teams, named_teams
from rinkside_envs.game import Game
from rinkside_envs.host import serve_launcher
from rinkside_envs.spaces import MASK
from rinkside_proto.errors import UserError
from rinkside_proto.limits import MAX_SEATS
from rinkside_proto.table import (
    FIRST_GAME_CHANNEL,
    Channel,
    Field,
    Kind,
)


@functools.cache
def zoo_game(source: ZooSource, named: tuple[tuple[str, ...], ...] = ()) -> Game:
    """`named` are the teams, unless they are to be worked out."""
    with contextlib.redirect_stdout(sys.stderr), contextlib.closing((match := source.make()).env):
        agents, roles = match.env.possible_agents, find_roles(match)
        if len(agents) > MAX_SEATS:
            raise UserError(f"{source.title} has {len(agents):,} agents; the limit is {MAX_SEATS}")
        roles = roles if len(set(roles)) > 1 else []
        parts = agent_roles(match, roles or [""] * len(agents), source.flatten)
        masked = _gives_masks(match)
        teams = named_teams(agents, named) if named else find_teams(match)
    for role in parts:
        role.observations.tell_what_is_left_out()
    terms = ["reward", *[AFTER_DEATH] * (len(set(teams)) < len(teams))]
    channels = [
        *itertools.chain(*(role.channels(masked) for role in parts)),
        Channel(0, "rewards", tuple(map(Field, terms)), (len(agents),)),
        *[Channel(0, PLACES, (Field("place"),), (len(agents),), kind=Kind.PLACES)]
        * (len(set(teams)) > 2),
    ]
    info = declare(
        source.title,
        getattr(match.env, "metadata", {}),
        seats=len(agents),
        channels=tuple(replace(c, id=n) for n, c in enumerate(channels, FIRST_GAME_CHANNEL)),
        commands=tuple(field for role in parts for field in role.commands),
        teams=tuple(np.unique(teams, return_inverse=True)[1].tolist()),
        roles=tuple(roles),
    )
    return replace(external_game(info), objective="reward", unreported=tuple(terms[1:]))


def zoo_command(source: ZooSource, named: tuple[tuple[str, ...], ...]) -> list[str]:
    """How to serve it. The host is told the teams, so that it need not work them out again."""
    teams, agents = zoo_game(source, named).info.team_seats, _agents(source)
    names = [[str(agents[seat]) for seat in seats] for seats in teams]
    words = source.name, source.arguments, json.dumps(names), *["flatten"] * source.flatten
    return [sys.executable, "-P", "-m", __name__, *words]


@functools.cache
def _agents(source: ZooSource) -> list[Any]:
    with contextlib.redirect_stdout(sys.stderr), contextlib.closing(source.make().env) as env:
        return list(env.possible_agents)


def _gives_masks(match: ZooMatch) -> bool:
    """No space declares a mask in `info`, so only a reset can tell of that."""
    spaces = map(match.env.observation_space, match.env.possible_agents)
    if any(isinstance(space, Dict) and MASK in space.spaces for space in spaces):
        return True
    infos = [info for _, info in match.reset(0).seen.values()]
    return any(
        mask_of(None, None, info) is not None
        for info in (*infos, *getattr(match.env, "infos", {}).values())
    )


def _serve(name: str, arguments: str, teams: str, flatten: str = "") -> None:
    source = ZooSource(name, arguments, bool(flatten))
    game = zoo_game(source, tuple(map(tuple, json.loads(teams))))
    simulation = functools.partial(ZooSimulation, source, game.info)
    serve_launcher(replace(game, simulation=simulation), copies.close)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
