"""The built-in games as PettingZoo parallel environments. Needs the extra `pettingzoo`."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import Space
from pettingzoo import ParallelEnv

from rinkside_envs.game import Floats, Game, Players
from rinkside_envs.rink import Rink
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
        self._rink = rink = Rink(game, 1, rewards, options, render_mode)
        seats = np.array(rink.link.seats, np.int32)
        self._players = Players(np.zeros_like(seats), seats)
        self._totals = np.zeros((len(seats), len(rink.weights)), np.float32)
        self._random = np.random.default_rng()
        self.metadata, self.render_mode = rink.metadata, render_mode
        self.possible_agents = [f"player_{seat}" for seat in seats]
        self.agents: list[str] = []
        self.observation_spaces = self._by_agent([rink.observation_space] * len(seats))
        self.action_spaces = self._by_agent([deepcopy(rink.action_space) for _ in seats])

    def observation_space(self, agent: str) -> Space[Floats]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Floats], Infos]:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._rink.start(self._rink.env.players.slots, self._random, None)
        self._totals[:] = 0
        self.agents = list(self.possible_agents)
        return self._by_agent(self._rink.observe(self._players)), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Floats], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        rink, link = self._rink, self._rink.link
        if not self.agents:
            raise UserError("no match is running; call reset")
        if set(actions) != set(self.agents):
            raise UserError(f"the actions are for {list(actions)}, but should be for {self.agents}")
        rows = np.concatenate([rink.rows(actions[agent], 1) for agent in self.agents])
        rink.task.command(link.board, self._players, rows, link.commands)
        link.step()
        before = self._totals.copy()
        rink.task.tally(link.board, self._players, self._totals)
        end = int(link.board["match"]["end"][0])
        if end != End.RUNNING:
            self.agents = []
        return (
            self._by_agent(rink.observe(self._players)),
            self._by_agent(((self._totals - before) @ rink.weights).tolist()),
            dict.fromkeys(self.possible_agents, end == End.FINISHED),
            dict.fromkeys(self.possible_agents, end == End.CUT),
            self._infos(),
        )

    def render(self) -> Any:
        return self._rink.picture(0) if self.render_mode else None

    def _infos(self) -> Infos:
        seats = self._rink.link.board["seats"][0]
        if self.agents:
            return self._by_agent([{"waiting": not acting} for acting in seats["acting"]])
        return self._by_agent([{"result": int(result)} for result in seats["result"]])

    def _by_agent(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
