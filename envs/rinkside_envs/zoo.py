"""The built-in games as PettingZoo parallel environments. Needs the extra `pettingzoo`."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import Space
from pettingzoo import ParallelEnv

from rinkside_envs.game import Floats, Game
from rinkside_envs.gym_base import GymBase
from rinkside_proto import End
from rinkside_proto.errors import UserError

Infos = dict[str, dict[str, Any]]


class ParallelGameEnv(ParallelEnv):
    """One match in which the caller plays every seat, as `player_0`, `player_1` and so on."""

    def __init__(
        self,
        game: str | Game,
        rewards: Mapping[str, float] | None = None,
        options: Mapping[str, float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._base = base = GymBase(game, 1, rewards, options, render_mode, all_seats=True)
        seats = base.link.seats
        self._random = np.random.default_rng()
        self.metadata, self.render_mode = base.metadata, render_mode
        self.possible_agents = [f"player_{seat}" for seat in seats]
        self.agents: list[str] = []
        self.observation_spaces = self._by_agent([base.observation_space] * len(seats))
        self.action_spaces = self._by_agent([deepcopy(base.action_space) for _ in seats])

    def observation_space(self, agent: str) -> Space[Floats]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Floats], Infos]:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._base.start(self._base.env.slots, self._random, None)
        self._paid = np.zeros_like(
            self._base.env.returns
        )  # what is earned before the first decision comes with the first step
        self.agents = list(self.possible_agents)
        return self._by_agent(self._base.observe()), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Floats], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        base, env = self._base, self._base.env
        if not self.agents:
            raise UserError("no match is running; call reset")
        if set(actions) != set(self.agents):
            raise UserError(f"the actions are for {list(actions)}, but should be for {self.agents}")
        rows = np.concatenate([base.rows(actions[agent], 1) for agent in self.agents])
        env.act(rows)
        env.step()
        paid, self._paid, end = self._paid, env.returns, int(env.end[0])
        if end != End.RUNNING:
            self.agents = []
        return (
            self._by_agent(base.observe()),
            self._by_agent((self._paid - paid).tolist()),
            dict.fromkeys(self.possible_agents, end == End.FINISHED),
            dict.fromkeys(self.possible_agents, end == End.CUT),
            self._infos(),
        )

    def render(self) -> Any:
        return self._base.picture(0) if self.render_mode else None

    def _infos(self) -> Infos:
        seats = self._base.link.board["seats"][0]
        if self.agents:
            return self._by_agent([{"waiting": not acting} for acting in seats["acting"]])
        return self._by_agent([{"result": int(result)} for result in seats["result"]])

    def _by_agent(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
