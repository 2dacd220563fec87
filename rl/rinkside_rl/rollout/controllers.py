"""Lets policies play seats from this end of the link."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from rinkside_envs.env import Controller
from rinkside_envs.game import Floats, Game, PhasedTask, Players
from rinkside_envs.observer import deciding, observe_groups
from rinkside_proto.table import Board, Records
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS, MEMORY


class PolicyController:
    """Samples at the temperature. Without one, it acts in the way that the policy records."""

    def __init__(
        self, policy: Policy, game: Game, temperature: float = 0.0, seed: int | None = 0
    ) -> None:
        self.inference = Inference(policy)
        self._task, self._spaces = game.task(), game.spaces
        self._memories = _Memories(policy.metadata.memory)
        self._temperature = temperature or float(policy.metadata.stochastic)
        self._random = np.random.default_rng(seed)

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        inference, count = self.inference, len(players.slots)
        observations = self._spaces.allocate(count)
        observe_groups(self._task, self._spaces, board, players, observations)
        if self._spaces.observations:
            observations[INPUTS] = np.empty((count, len(self._spaces.observations)), np.float32)
            self._task.observe(board, players, observations[INPUTS])
        if units := self._memories.units:
            observations[MEMORY] = self._memories.read(board, players)
        outputs = inference.outputs(observations, memory := np.empty((count, units), np.float32))
        if units:
            self._memories.write(board, players, memory)
        if self._temperature:
            outputs = outputs + self._temperature * inference.noise(self._random, count)
        self._task.command(board, players, inference.playable(inference.choose(outputs)), commands)


class _Memories:
    """The state of each [slot, seat], which belongs to one match of one board."""

    def __init__(self, units: int) -> None:
        self.units = units
        self._match: Records | None = None

    def read(self, board: Board, players: Players) -> Floats:
        if board["match"] is not self._match:
            self._match, self._numbers = board["match"], np.zeros(board["seats"].shape)
            self._states = np.zeros((*self._numbers.shape, self.units), np.float32)
        numbers = board["match"]["number"][players.slots]
        self._states[players] *= (numbers == self._numbers[players])[:, None]
        self._numbers[players] = numbers
        return self._states[players]

    def write(self, board: Board, players: Players, states: Floats) -> None:
        acting = deciding(board, players)
        self._states[players.slots[acting], players.seats[acting]] = states[acting]


class PhaseController:
    """Lets the task say which of several controllers plays each seat."""

    def __init__(self, controllers: Sequence[Controller], game: Game) -> None:
        self._controllers = controllers
        self._task = cast(PhasedTask, game.task())

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        phases = self._task.phase(board, players)
        for phase, controller in enumerate(self._controllers):
            if (theirs := phases == phase).any():
                controller(board, Players(players.slots[theirs], players.seats[theirs]), commands)
