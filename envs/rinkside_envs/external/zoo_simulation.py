"""Steps one copy of a PettingZoo environment in each slot, and keeps the board up to date."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rinkside_envs.external.gym_actions import Actions, mask_of
from rinkside_envs.external.gym_observations import Observations
from rinkside_envs.external.zoo_match import Step, ZooMatch
from rinkside_envs.external.zoo_source import ZooSource
from rinkside_envs.game import Ints
from rinkside_envs.launcher import LOADING
from rinkside_envs.spaces import MASK
from rinkside_envs.standings import results_of
from rinkside_proto.errors import GameError
from rinkside_proto.table import (
    Board,
    Channel,
    End,
    GameInfo,
    Records,
    as_floats,
    as_values,
)

# PettingZoo pays an agent nothing once it has left, so dying for the team would earn no credit.
AFTER_DEATH = "team_after_death"
PLACES = "team places"  # no observation has a space in its name

copies = contextlib.ExitStack()  # closes every environment that this process has served


class AgentRole:
    """The agents that share their spaces, and the channels that carry what they see."""

    def __init__(self, name: str, seats: list[int], match: ZooMatch, flatten: bool) -> None:
        agent = match.env.possible_agents[seats[0]]
        self.seats, self._prefix = seats, name and f"{name}/"
        self._rows = {seat: row for row, seat in enumerate(seats)}
        self.observations = Observations(match.env.observation_space(agent), flatten)
        self.actions = Actions(match.env.action_space(agent))
        self.commands = [replace(f, name=self._prefix + f.name) for f in self.actions.fields]

    def channels(self, masked: bool) -> Iterator[Channel]:
        masks = [self.actions.mask_channel(0)] * (masked and self.actions.choices > 0)
        for each in (*self.observations.channels, *masks):
            shape = len(self.seats), *each.shape[1:]
            yield replace(each, name=self._prefix + each.name, shape=shape)

    def show(self, board: Board, seen: Sequence[tuple[int, int, Any, Any]]) -> None:
        """Write these (slot, seat, observation, info)."""
        slots, seats, observations, infos = zip(*seen, strict=True)
        index, channels = (slots, [self._rows[seat] for seat in seats]), self.observations.channels
        for channel, values in zip(channels, self.observations.encode(observations), strict=True):
            records = as_values(board[self._prefix + channel.name])
            records[index] = values.reshape(-1, *records.shape[2:])
        masks = [mask_of(None, *each) for each in zip(observations, infos, strict=True)]
        if self._prefix + MASK in board:
            board[self._prefix + MASK]["allowed"][index] = list(map(self.actions.allowed, masks))
        elif self.actions.choices and any(mask is not None for mask in masks):
            raise GameError(f"info[{MASK!r}] came late in a match; give it from `reset` on")

    def clear(self, board: Board, slot: int, seat: int) -> None:
        """An agent that is not there sees zeros, so that its value is not that of a living one."""
        for channel in self.observations.channels:
            as_values(board[self._prefix + channel.name])[slot, self._rows[seat]] = 0


class ZooSimulation:
    """A match is over when no agent is left. It was cut short if the last were truncated."""

    def __init__(self, source: ZooSource, info: GameInfo, board: Board) -> None:
        self.hidden: Board = {}
        self._info, self._board, self._matches = info, board, []
        for number in range(len(board["match"])):
            print(f"{LOADING}copy {number + 1} of {source.name}", flush=True)
            self._matches.append(match := source.make())
            copies.callback(match.env.close)
        self._agents = list(match.env.possible_agents)
        self._seat_of = {agent: seat for seat, agent in enumerate(self._agents)}
        self._roles = agent_roles(match, info.role_of.tolist(), source.flatten)
        self._role_at = {seat: role for role in self._roles for seat in role.seats}
        self._acting, self._end = board["seats"]["acting"], board["match"]["end"]
        self._returns = np.zeros(as_values(board["rewards"]).shape)  # 64 bits add up exactly
        self._dead = np.zeros(self._acting.shape, bool)
        self._team_sizes = np.bincount(info.team_of)
        spaces = [match.env.observation_space(agent) for agent in self._agents]
        lineups = [[spaces[seat] for seat in seats] for seats in info.team_seats]
        self._alike = all(lineup == lineups[0] for lineup in lineups)

    def start(self, slots: Ints) -> None:
        for channel in self._info.channels:
            as_values(self._board[channel.name])[slots] = 0
        self._returns[slots], self._dead[slots] = 0, False
        seeds = self._board["match"]["seed"].astype(int).tolist()
        self._apply({slot: self._matches[slot].reset(seeds[slot]) for slot in slots.tolist()})

    def advance(self, ticks: Ints, commands: Records) -> None:
        running = (ticks > 0) & (self._end == End.RUNNING.value)
        actions: dict[int, dict[Any, Any]] = {slot: {} for slot in running.nonzero()[0].tolist()}
        start = 0
        for role in self._roles:
            slots, rows = (running[:, None] & (self._acting[:, role.seats] > 0)).nonzero()
            seats = np.take(role.seats, rows)
            own = as_values(commands)[slots, seats, start : (start := start + len(role.commands))]
            decoded = role.actions.decode(own) if len(own) else []
            for slot, seat, action in zip(slots.tolist(), seats.tolist(), decoded, strict=True):
                actions[slot][self._agents[seat]] = action
        if actions:
            self._apply({slot: self._matches[slot].step(own) for slot, own in actions.items()})

    def _apply(self, steps: dict[int, Step]) -> None:
        seen: dict[AgentRole, list[tuple[int, int, Any, Any]]] = {}
        rewards = np.zeros(self._acting.shape)
        for slot, step in steps.items():
            acting = self._seats(step.acting)
            self._acting[slot], self._acting[slot, acting] = 0, 1
            rewards[slot, self._seats(step.rewards)] = list(step.rewards.values())
            for agent in step.seen.keys() & self._seat_of.keys():
                if step.gone.get(agent, True):
                    seat = self._seat_of[agent]
                    seen.setdefault(self._role_at[seat], []).append((slot, seat, *step.seen[agent]))
        for role, own in seen.items():
            role.show(self._board, own)
        self._pay(rewards)
        for slot, step in steps.items():
            if self._dead[slot].any():  # an agent may come back
                self._dead[slot, self._seats(step.acting)] = False
            for seat, cut in zip(self._seats(step.gone), step.gone.values(), strict=True):
                self._dead[slot, seat] = True
                if not cut:
                    self._role_at[seat].clear(self._board, slot, seat)
            if not step.acting:
                self._conclude(slot, cut=any(step.gone.values()))

    def _pay(self, rewards: np.ndarray) -> None:
        self._returns[..., 0] += rewards
        if self._returns.shape[-1] > 1:
            for slot in self._dead.any(1).nonzero()[0]:
                means = np.bincount(self._info.team_of, rewards[slot]) / self._team_sizes
                unpaid = self._dead[slot] & (rewards[slot] == 0)
                self._returns[slot, :, 1] += unpaid * means[self._info.team_of]
        as_values(self._board["rewards"])[:] = self._returns

    def _conclude(self, slot: int, cut: bool) -> None:
        """Teams are placed by their mean returns, unless unlike teams only ran out of time."""
        self._end[slot], team_of = End.CUT if cut else End.FINISHED, self._info.team_of
        if self._info.has_rivals and (self._alike or not cut):
            means = np.bincount(team_of, self._returns[slot, :, 0]) / self._team_sizes
            places = 1 + (means > means[:, None]).sum(1)
            self._board["seats"]["result"][slot] = results_of(places)[team_of]
            if PLACES in self._board:
                as_floats(self._board[PLACES])[slot] = places[team_of]

    def _seats(self, agents: Any) -> list[int]:
        try:
            return [self._seat_of[agent] for agent in agents]
        except KeyError as error:
            raise GameError(f"the agent {error} is not among `possible_agents`") from error


def agent_roles(match: ZooMatch, roles: list[str], flatten: bool) -> list[AgentRole]:
    return [
        AgentRole(name, [seat for seat, role in enumerate(roles) if role == name], match, flatten)
        for name in dict.fromkeys(roles)
    ]
