"""Works out the roles and the teams of a PettingZoo environment, which declares neither.

Agents whose names differ only in a number, and whose spaces are equal, share a role. Teams follow
from those names, and from how the agents' returns go together in seeded random play.
"""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.external.gym_actions import Actions, mask_of
from rinkside_envs.external.zoo_match import Agent, ZooMatch
from rinkside_proto.errors import UserError, unknown
from rinkside_proto.limits import MAX_ROLE_LENGTH, MAX_ROLES

MOST_MATCHES, MOST_DECISIONS = 100, 10_000  # of random play
FEWEST_MATCHES, AMPLE_MATCHES = 4, 30  # to go by
RIVALS = "player"  # the name that PettingZoo's own board games give their sides
ALLIED = 0.9  # the correlation of teammates' returns
OPPOSED = 0.6  # of the variance that the sum of independent returns would have

Returns = NDArray[np.float64]  # [match, agent]


def find_roles(match: ZooMatch) -> list[str]:
    """Each agent's. With more names than there may be roles, the spaces alone decide."""
    env, roles = match.env, []
    stems = [_stem(agent) for agent in env.possible_agents]
    stems = stems if len(set(stems)) <= MAX_ROLES else ["agent"] * len(stems)
    kinds: dict[str, list[tuple[object, object]]] = {}
    for agent, stem in zip(env.possible_agents, stems, strict=True):
        spaces = env.observation_space(agent), env.action_space(agent)
        if spaces not in (known := kinds.setdefault(stem, [])):
            known.append(spaces)
        roles.append(f"{stem}-{number + 1}" if (number := known.index(spaces)) else stem)
    return roles


def named_teams(agents: Sequence[Agent], teams: Sequence[Sequence[str]]) -> list[int]:
    """Each agent's team, from lists of agents, or of their names without the numbers."""
    known = dict.fromkeys([*map(str, agents), *map(_stem, agents)])
    for name in itertools.chain(*teams):
        if name not in known:
            raise UserError(f"teams: {unknown('agent', name, known)}")
    found = []
    for agent in agents:
        name = str(agent) if any(str(agent) in team for team in teams) else _stem(agent)
        own = [number for number, team in enumerate(teams) if name in team]
        if len(own) != 1:
            raise UserError(f"teams: {agent} is in {len(own)} teams, but should be in one")
        found += own
    return found


def find_teams(match: ZooMatch) -> list[int]:
    """Each agent's."""
    stems = np.array([_stem(agent) for agent in match.env.possible_agents])
    returns = _random_returns(match) if stems[1:].size else np.zeros((0, 1))
    groups: list[list[int]] = []
    for stem in dict.fromkeys(stems.tolist()):
        members = np.flatnonzero(stems == stem).tolist()
        apart = stem == RIVALS or _are_opposed(returns[:, members])
        groups += [[member] for member in members] if apart else [members]
    totals = [returns[:, group].sum(1) for group in groups]
    teams = np.zeros(len(stems), int)
    for number, group in enumerate(groups):
        allies = (groups[n][0] for n in range(number) if _are_allied(totals[n], totals[number]))
        teams[group] = next((teams[ally] for ally in allies), number)
    return teams.tolist()


def _stem(agent: Agent) -> str:
    stem = re.sub(r"\W", "_", str(agent)).rstrip("0123456789").strip("_")
    return stem[: MAX_ROLE_LENGTH - len("-256")] or "agent"


def _are_opposed(returns: Returns) -> bool:
    """Whether what one gains the others lose. Few matches have to show it more clearly."""
    if len(returns) < FEWEST_MATCHES:
        return False
    limit = OPPOSED * min(len(returns) / AMPLE_MATCHES, 1)
    return bool(returns.sum(1).var() < limit * returns.var(0).sum())


def _are_allied(ours: Returns, theirs: Returns) -> bool:
    if len(ours) < FEWEST_MATCHES or not (spread := math.sqrt(ours.var() * theirs.var())):
        return False
    return bool(np.mean((ours - ours.mean()) * (theirs - theirs.mean())) > ALLIED * spread)


def _random_returns(match: ZooMatch) -> Returns:
    """Of the matches that ended."""
    env, rng, decisions = match.env, np.random.default_rng(0), 0
    actions = {agent: Actions(env.action_space(agent)) for agent in env.possible_agents}
    ended: list[list[float]] = []
    while len(ended) < MOST_MATCHES and decisions < MOST_DECISIONS:
        step, totals = match.reset(len(ended)), dict.fromkeys(env.possible_agents, 0.0)
        while step.acting and decisions < MOST_DECISIONS:
            masks = {agent: mask_of(None, *step.seen[agent]) for agent in step.acting}
            step = match.step({agent: actions[agent].sample(rng, masks[agent]) for agent in masks})
            decisions += len(masks)
            for agent in totals.keys() & step.rewards.keys():
                totals[agent] += step.rewards[agent]
        ended += [list(totals.values())] * (not step.acting)
    return np.array(ended).reshape(-1, len(actions))
