"""Lets policies play seats from this end of the link."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from rinkside_envs.env import Contestant, Controller
from rinkside_envs.game import Floats, Game, PhasedTask, Players
from rinkside_envs.observer import deciding, observe_groups
from rinkside_envs.random_controller import RandomController
from rinkside_proto.table import Board, Records
from rinkside_rl.model.batch import Observations
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS, MEMORY


def contestant_for(
    player: Policy | str, game: Game, temperature: float = 0.0, seed: int | None = 0
) -> Contestant:
    """What plays any seat as this policy or script does."""
    if player in game.info.bots:
        return str(player)
    if not game.roles:
        if isinstance(player, str):
            return RandomController(game, seed)
        return PolicyController(player, game, temperature, seed)
    players = {} if isinstance(player, str) else {**player.by_role, **player.fixed}
    seeds = np.random.default_rng(seed).integers(2**63, size=len(game.roles)).tolist()
    return {
        role: contestant_for(players.get(role, player), own, temperature, own_seed)
        for (role, own), own_seed in zip(game.roles.items(), seeds, strict=True)
    }


def fixed_contestants(
    policy: Policy, game: Game, temperature: float, seed: int
) -> dict[str, Contestant]:
    """For the roles that the policy does not train. They play on every team."""
    return {
        role: contestant_for(player, game.roles[role], temperature, seed + number)
        for number, (role, player) in enumerate(policy.fixed.items())
    }


def beside(
    fixed: Mapping[str, Contestant], others: Contestant | None, game: Game
) -> Contestant | None:
    """The fixed contestants in their roles, and another in all the rest."""
    return {role: fixed.get(role, others) for role in game.roles} if fixed else others


class PolicyController:
    """For the seats of one role.

    It samples at the temperature. Without one, it acts in the way that the policy records.
    """

    def __init__(
        self, policy: Policy, game: Game, temperature: float = 0.0, seed: int | None = 0
    ) -> None:
        self.inference = Inference(policy)
        self._task, self._spaces = game.task(), game.spaces
        self._memories = _Memories(policy.metadata.state_width)
        self._sliders = np.array([s.value for s in policy.metadata.sliders.values()], np.float32)
        self._temperature = temperature or float(policy.metadata.stochastic)
        self._random = np.random.default_rng(seed)

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        inference, count, acting = self.inference, len(players.slots), deciding(board, players)
        state = self._memories.read(board, players)
        memory, limits_state = np.hsplit(state, [inference.spec.memory])
        observations = self._observe(board, players, limits_state)
        if memory.size:
            observations[MEMORY] = memory.copy()
        choosing = (
            acting & limiter.is_free(limits_state) if (limiter := inference.limiter) else acting
        )
        outputs = inference.outputs_for(choosing, observations, memory)
        if memory.size:
            np.copyto(memory, observations[MEMORY], where=~choosing[:, None])
        if self._temperature:
            outputs = outputs + self._temperature * inference.noise(self._random, count)
        actions = inference.playable(inference.choose(outputs))
        if limiter:
            actions = limiter.advance(limits_state, actions, acting)
        self._memories.write(players, state)
        self._task.command(board, players, actions, commands)

    def _observe(self, board: Board, players: Players, limits_state: Floats) -> Observations:
        observations = self._spaces.allocate(count := len(players.slots))
        observe_groups(self._task, self._spaces, board, players, observations)
        if self.inference.spec.inputs:
            seen = np.empty((count, len(self._spaces.observations)), np.float32)
            if seen.size:
                self._task.observe(board, players, seen)
            sliders = np.broadcast_to(self._sliders, (count, len(self._sliders)))
            observations[INPUTS] = self.inference.inputs(seen, sliders, limits_state)
        return observations


class _Memories:
    """The state of each [slot, seat], which belongs to one match of one board."""

    def __init__(self, units: int) -> None:
        self._units = units
        self._match: Records | None = None

    def read(self, board: Board, players: Players) -> Floats:
        if not self._units:
            return np.empty((len(players.slots), 0), np.float32)
        if board["match"] is not self._match:
            self._match, self._numbers = board["match"], np.zeros(board["seats"].shape)
            self._states = np.zeros((*self._numbers.shape, self._units), np.float32)
        numbers = board["match"]["number"][players.slots]
        self._states[players] *= (numbers == self._numbers[players])[:, None]
        self._numbers[players] = numbers
        return self._states[players]

    def write(self, players: Players, states: Floats) -> None:
        if self._units:
            self._states[players] = states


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
