"""Lets policies play seats from this end of the link."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from rinkside_envs.env import Controller
from rinkside_envs.game import Game, PhasedTask, Players
from rinkside_proto.table import Board, Records
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS


class PolicyController:
    """Samples at the temperature. Without one, it acts in the way that the policy records."""

    def __init__(
        self, policy: Policy, game: Game, temperature: float = 0.0, seed: int | None = 0
    ) -> None:
        self.inference = Inference(policy)
        self._task = game.task()
        self._inputs = len(game.spaces.observations)
        self._temperature = temperature or float(policy.metadata.stochastic)
        self._random = np.random.default_rng(seed)

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        inference, count = self.inference, len(players.slots)
        observations = np.empty((count, self._inputs), np.float32)
        self._task.observe(board, players, observations)
        if self._temperature:
            noise = self._temperature * inference.noise(self._random, count)
            actions = inference.playable(
                inference.choose(inference.outputs({INPUTS: observations}) + noise)
            )
        else:
            actions = inference.likeliest(observations)
        self._task.command(board, players, actions, commands)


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
